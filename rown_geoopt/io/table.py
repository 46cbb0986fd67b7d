"""Rows of text cells, and how their columns are named. No cell is interpreted here."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from .messages import option, quote

Column = str | int
"""A column's header, or its place, counted from 1."""

SAMPLE = 200
"""How many rows decide a table's layout."""

SPACES = " "
NUMBER = r"[-+−]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class Table(NamedTuple):
    rows: Iterator[Row]
    """Cells are stripped of spaces; blank rows and comments are left out."""
    separator: str = ""
    """Empty for a workbook."""
    comment: Row | None = None
    """The comment just above the rows, where numpy and others write the header."""
    as_typed: Callable[[Row], str] = lambda row: " ".join(row.filled)
    """A row's line, or in a workbook its first filled cell, with the indentation."""


def usual_width(rows: list[Row]) -> int:
    """The commonest number of cells; in a tie, that of the later row."""
    return Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]


def words(header: str) -> list[str]:
    """The words of a header, however it joins them.

    >>> words("ParentID"), words("parent_id"), words("Level2")
    (['parent', 'id'], ['parent', 'id'], ['level', '2'])
    """
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).casefold())


def find_columns(header: list[str], width: int, **given: Column | None) -> list[int | None]:
    """The place, from 0, of the column that a user gave for each argument."""
    return [
        None if column is None else _find_column(argument, column, header, width)
        for argument, column in given.items()
    ]


def _find_column(argument: str, column: Column, header: list[str], width: int) -> int:
    folded = [cell.casefold() for cell in header]
    if isinstance(column, str) and column.strip().casefold() in folded:
        return folded.index(column.strip().casefold())
    if str(column).isdecimal() and 1 <= int(column) <= width:
        return int(column) - 1
    shown = header if len(header) <= 12 else [*header[:6], "...", *header[-5:]]
    named = f", or one of {', '.join(map(quote, shown))}" if header else "; there is no header"
    raise ValueError(
        f"{option(argument)} is {column!r}, but it must be a number from 1 to {width}{named}."
    )


def cite_column(column: int, header: list[str]) -> str:
    """A column in a message."""
    title = header[column] if column < len(header) else ""
    return f"column {column + 1}" + (f" ({quote(title)})" if title else "")


def too_many_cells(row: Row, width: int) -> ValueError:
    return ValueError(
        f"Line {row.line} has {len(row.cells)} cells, but the table has {width}. Put quotes "
        "around a cell that holds the separator."
    )
