"""The files of ``rown classify``: items, labelled examples, and the items with their codes."""

import contextlib
import os
import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from ..hierarchy import Hierarchy, Name
from ..io.messages import option
from ..io.options import Column, ReadOptions
from ..io.outputs import Output
from ..io.sheets import sheet_output, write_sheet
from ..io.source import reading
from ..io.tables import Table
from ..io.tables.rows import CODE, NUMBER, mostly, unescape
from ..io.tables.words import whole
from ..io.terms import read_list
from .classifier import Coding, node_of_example

_ADDED = ["code", "label", "path", "probability"]
_PREFIX = "predicted_"
"""Stands before the added headings, if the user's table has one of them."""
_SAFE_NUMBER = re.compile(r"(0|[1-9]\d{0,10})(\.\d{0,3}[1-9])?|-(0|[1-9]\d*)(\.\d+)?")
"""A cell that a spreadsheet may hold as a number: no code such as 007 or 1.10."""


class Items(NamedTuple):
    table: Table
    column: int

    @property
    def texts(self) -> list[str]:
        return self.table.values(self.column)


def coded_output(hierarchy: Hierarchy) -> Output:
    """A sheet stops being an earlier output once a code or a label in it has been corrected."""
    pairs = {("", ""), *zip(map(str, hierarchy.names), hierarchy.labels, strict=True)}

    def is_ours(rows: list[list[str]]) -> bool:
        header, *body = rows
        start = len(header) - len(_ADDED)
        answers = (tuple(map(unescape, [*row, "", ""][start:][:2])) or ("", "") for row in body)
        titles = [title.replace(_PREFIX, "") for title in header[start:]]
        return titles == _ADDED and pairs.issuperset(answers)

    return sheet_output("an uncorrected sheet of classified items", is_ours)


def read_items(
    path: str | os.PathLike[str], options: ReadOptions, text_column: Column | None = None
) -> Items:
    """A table with a column of texts, or a list of lines."""
    with reading(path) as content:
        table = _table(content, options, text_column)
        return Items(table, _text_column(table, "text_column", text_column, ()))


def read_examples(
    path: str | os.PathLike[str],
    hierarchy: Hierarchy,
    options: ReadOptions,
    text_column: Column | None = None,
    code_column: Column | None = None,
) -> tuple[list[str], list[Name]]:
    """The texts of a table and their nodes. A bad example is refused with its line."""
    with reading(path) as content:
        table = _table(content, options, text_column, code_column)
        named = {i: _nodes_in(table.values(i)[:20], hierarchy) for i in table.filled}
        firsts = {i: _nodes_in(table.first(i)[:20], hierarchy) for i in table.filled}
        coded = [i for i, nodes in firsts.items() if 2 * nodes.count(-1) <= len(nodes)]
        code = table.find("code_column", code_column)
        code = _code_column(table, {i: named[i] for i in coded}) if code is None else code
        others = [i for i in coded if named[i] == named.get(code)]  # such as the code's label
        texts = table.values(_text_column(table, "example_column", text_column, [code, *others]))
        nodes = _nodes_in(table.values(code), hierarchy)
        for row, text, node in zip(table.rows, texts, nodes, strict=True):
            if node < 0 or not text:
                node_of_example(hierarchy, text, row.cell(code), f"Line {row.line}")
        return texts, [hierarchy.names[node] for node in nodes]


def _table(content: bytes, options: ReadOptions, *columns: Column | None) -> Table:
    table = read_list(content, options, ("job title", *map(str, filter(None, columns))))
    if not table.rows:
        raise ValueError("It has no rows below its header.")
    return table


def _nodes_in(cells: list[str], hierarchy: Hierarchy) -> list[int]:
    """The node that each cell names, or -1. pandas may have written the code 12 as 12.0."""

    def node(cell: str) -> int:
        for text in cell, whole(cell):
            with contextlib.suppress(KeyError):
                return hierarchy.index(text)
        return -1

    return list(map(node, cells))


def _code_column(table: Table, named: dict[int, list[int]]) -> int:
    """Of the columns that name nodes, the one that is headed so, or else all of them must agree."""
    headed = [i for i in named if re.search("code|categor|class|node", table.title(i))]
    columns = sorted(headed or named, key=lambda i: named[i].count(-1))
    pairs = (zip(named[columns[0]], named[i], strict=True) for i in columns)
    if not columns or any(a != b >= 0 for some in pairs for a, b in some):
        raise ValueError(
            f"{'Several columns name' if columns else 'No column names'} nodes of the hierarchy. "
            f"{table.show()} Set {option('code_column')} to that of the examples' codes."
        )
    return columns[0]


def _text_column(table: Table, argument: str, given: Column | None, taken: Collection[int]) -> int:
    if (column := table.find(argument, given)) is not None:
        return column
    free = [i for i in table.filled if i not in taken and not mostly(NUMBER, table.first(i))]
    worded = [i for i in free if not mostly(CODE, table.first(i))]
    titled = table.having("text", "label", "description", "definition")
    headed = [i for i in worded if i in titled and i not in table.having("id")]
    headed = [i for i in headed if not table.title(i).endswith("category")]
    for columns in free, worded, headed:
        if len(columns) == 1:
            return columns[0]
    raise ValueError(
        f"It is not clear which column has the texts. {table.show()} Set {option(argument)}."
    )


def write_coded(
    path: str | os.PathLike[str],
    items: Items,
    found: Sequence[Coding],
    hierarchy: Hierarchy,
    force: bool = False,
) -> None:
    """The items' own rows and columns, in their order, and then `_ADDED`."""
    coded_output(hierarchy).require(path, force)
    table, added = items.table, _ADDED
    header = table.header or [
        "text" if i == items.column else f"column_{i + 1}" for i in range(table.width)
    ]
    while not set(added).isdisjoint(table.titles):
        added = [_PREFIX + title for title in added]
    parents, described = hierarchy.deepest_parent, dict[Name | None, list[Any]]({None: [None] * 3})
    for name in {one.node for one in found if one.node is not None}:
        line = [hierarchy.index(name)]
        while parents[line[-1]] >= 0:
            line.append(parents[line[-1]])
        labels = [hierarchy.labels[node] for node in reversed(line)]
        described[name] = [str(name), labels[-1], " > ".join(labels)]
    rows: list[list[Any]] = [[*header, *added]]
    for row, (node, chance) in zip(table.rows, found, strict=True):
        cells = map(row.cell, range(len(header)))
        own = [Decimal(cell) if _SAFE_NUMBER.fullmatch(cell) else cell or None for cell in cells]
        rows.append([*own, *described[node], chance and round(chance, 4)])
    write_sheet(path, rows)
