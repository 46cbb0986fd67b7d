"""Points from tables and word2vec text."""

import array
import csv
import io
import itertools
import math
import re
from collections.abc import Iterator

import numpy as np

from ..messages import option, quote, warn
from ..table import NUMBER, SAMPLE, SPACES, Column, Row, Table, cite_column, too_many_cells
from .layout import Layout, find_layout
from .points import Points

_ESCAPE = re.compile(r"^'(?=['\t\n]|\s*[=+@-])")  # which keeps a formula text in a spreadsheet


def is_export(text: str) -> bool:
    """Whether it is a CSV file as `rown export` writes it."""
    return text.startswith(('"name","label","x0"', '"name","label","x1"'))


def read_export(text: str, name_column: Column | None, label_column: Column | None) -> Points:
    """Its cells were not typed, so their spaces are part of the names, and none is a comment."""
    reader = csv.reader(io.StringIO(text))
    rows = (Row(reader.line_num, cells) for cells in reader if any(cells))
    try:
        return read_rows(Table(rows, ","), name_column, label_column)
    except csv.Error as error:
        raise ValueError(f"Line {reader.line_num} is not valid CSV: {error}.") from error


def read_rows(table: Table, name_column: Column | None, label_column: Column | None) -> Points:
    sample = list(itertools.islice(table.rows, SAMPLE))
    if not sample:
        raise ValueError("It is empty.")
    layout = find_layout(table, sample, name_column, label_column)
    parser = _Parser(layout, sample[layout.start :])
    values, names, labels = array.array("d"), [], []
    for row in _fit_rows(
        itertools.chain(sample[layout.start :], table.rows), layout, table.separator
    ):
        values.extend(parser.coordinates(row))
        names.append(row.cells[layout.name or 0])
        labels.append(row.cells[layout.label or 0])
    if layout.n_announced not in (None, len(names)):
        raise ValueError(
            f"Its first line announces {layout.n_announced:,} points, but {len(names):,} follow. "
            "Copy the file again or, if you cut it on purpose, delete that line."
        )
    coordinates = np.frombuffer(values).reshape(len(names), -1)
    if "total" in names[-1].casefold() and np.allclose(coordinates[:-1].sum(0), coordinates[-1]):
        warn(f"The last point, {quote(names[-1])}, is the sum of the others; delete its row.")
    if layout.header:  # word vectors have none, and are never escaped
        names, labels = ([_ESCAPE.sub("", text) for text in texts] for texts in (names, labels))
    is_row_number = layout.header[:1] == [""] and names == list(map(str, range(len(names))))
    return Points(
        coordinates,
        None if layout.name is None or is_row_number else names,
        None if layout.label is None else labels,
    )


def _fit_rows(rows: Iterator[Row], layout: Layout, separator: str) -> Iterator[Row]:
    """The rows, each at least as wide as the table, and with nothing beyond it."""
    for line, cells in rows:
        surplus = len(cells) - layout.width
        if surplus > 0 and any(cells[layout.width :]):
            has_phrase = separator == SPACES and layout.name == 0
            if not has_phrase or re.fullmatch(NUMBER, cells[1]):
                raise too_many_cells(Row(line, cells), layout.width)
            cells[: surplus + 1] = [" ".join(cells[: surplus + 1])]
        yield Row(line, cells + [""] * -surplus)


class _Parser:
    """Reads coordinates with one decimal mark: the one that the first rows use most."""

    def __init__(self, layout: Layout, sample: list[Row]) -> None:
        self._layout = layout
        cells = [row.cell(i) for row in sample for i in layout.coordinates]
        commas = [cell for cell in cells if "," in cell]
        # Without a cell such as 0,5 nothing shows that 1,234 is less than a thousand.
        is_clear = not all(re.fullmatch(r"\D?[1-9]\d{0,2}(,\d{3})+", cell) for cell in commas)
        has_commas = is_clear and len(commas) > sum("." in cell for cell in cells)
        self._mark, self._other_mark = (",", ".") if has_commas else (".", ",")

    def coordinates(self, row: Row) -> list[float]:
        cells = [row.cells[i] for i in self._layout.coordinates]
        if values := self._numbers(cells):
            return values
        raise self._error(
            row, next(i for i in self._layout.coordinates if not self._numbers([row.cells[i]]))
        )

    def _numbers(self, cells: list[str]) -> list[float]:
        """Empty unless every cell is a finite number."""
        text = "\0".join(cells).replace("−", "-")  # one pass for the row, not one for each cell
        try:
            values = list(map(float, text.replace(self._mark, ".").split("\0")))
        except ValueError:
            return []
        return values if self._other_mark not in text and all(map(math.isfinite, values)) else []

    def _error(self, row: Row, column: int) -> ValueError:
        cell = row.cells[column]
        if self._other_mark in cell and re.fullmatch(r"[-+−\d.,eE]+", cell):
            fix = f"Use {self._mark!r} as the decimal mark throughout, and none for thousands."
        else:
            fix = (
                "Correct it or delete the row. If the column holds no coordinate, set "
                f"{option('name_column')} or {option('label_column')} to {column + 1}."
            )
        return ValueError(
            f"Line {row.line}, {cite_column(column, self._layout.header)}, is "
            f"{quote(cell) if cell else 'empty'}, where a finite number belongs. {fix}"
        )
