"""The doubts that need a table's rows, and what the check after reading is told of them."""

import itertools
import re

import numpy as np

from ..messages import ShapeWarning, option, quote, some, warn, warn_as
from ..table import SAMPLE, Row, cite_column
from .cells import are_numbers, filled_columns, id_columns, starts_apart, titles_of, values_in
from .doubts import NO_PARENT, OF_TABLE, Account
from .edge_layout import Columns
from .graph import Graph


def doubt_rows(header: list[str], rows: list[Row], columns: Columns, graph: Graph) -> None:
    if not header:
        _doubt_first_row(rows, columns, graph)
        _mention_further_nodes(rows, columns, graph)
    _mention_footers(rows, columns, graph)
    _mention_weights(header, rows, columns)


def account_of(
    header: list[str], rows: list[Row], columns: Columns, graph: Graph, ids: set[str]
) -> Account:
    """Parents need rows of their own in a table of ids, or once any root has a row."""
    account = OF_TABLE
    unlisted = [name for name in graph.names if name not in ids]
    if columns.is_downward or not unlisted:
        return account
    blank = {row.cell(columns.child): row.line for row in rows if not row.cell(columns.parent)}
    blank.pop("", None)
    alone = _alone(list(blank), graph)
    if len(alone) == len(blank) > 1:
        warn_as(
            ShapeWarning,
            f"The parent's cell is empty for {some(alone)}, from line {blank[alone[0]]} on, so "
            "they have neither parent nor child. If it means the same as above, fill it in.",
        )
    has_ids = columns.label is not None or columns.child in id_columns(header)
    if columns.parent_label is None and (
        len(alone) < len(blank) or (has_ids and (blank or len(unlisted) > 1))
    ):
        return account._replace(unlisted=unlisted)
    return account._replace(unlisted=[n for n in unlisted if has_ids and NO_PARENT.fullmatch(n)])


def _alone(names: list[str], graph: Graph) -> list[str]:
    """Those of the names that are nodes without an edge."""
    degrees = np.bincount(graph.edges.ravel(), minlength=len(graph.names))
    unlinked = {graph.names[node] for node in np.flatnonzero(degrees == 0)}
    return [name for name in names if name in unlinked]


def _mention_further_nodes(rows: list[Row], columns: Columns, graph: Graph) -> None:
    """Without a header, a column of further parents would pass for labels or notes."""
    for column in set(filled_columns(rows)) - {columns.child, columns.parent}:
        cells = {
            row.cell(column) for row in rows[:SAMPLE] if row.cell(column) != row.cell(columns.child)
        }
        cells -= {""}
        if not are_numbers(cells) and 2 * len(cells.intersection(graph.names)) > len(cells):
            warn(
                f"Column {column + 1} names nodes too, but gave no edges. For further parents, "
                "head the columns child, parent 1 and parent 2; for levels, set "
                f"{option('format')} to paths."
            )


def _mention_footers(rows: list[Row], columns: Columns, graph: Graph) -> None:
    """A note below the table is a lone cell, which stands apart or lacks the others' label."""
    last, notes = len(rows) - 1, list[str]()
    while last > 0 and len(rows[last].filled) == 1:
        last -= 1
    for above, row in itertools.pairwise(rows[last:]):
        text = row.filled[0]
        if notes or columns.label is not None or row.line > above.line + 1 or ": " in text:
            notes.append(text)
    if alone := _alone(notes, graph):
        warn(
            f"The last lines hold {some(alone)}, read as a node without "
            "parent or child. If that is a note, put '# ' before it."
        )


def _doubt_first_row(rows: list[Row], columns: Columns, graph: Graph) -> None:
    child, parent = (rows[0].cell(i) for i in columns[:2])
    others = values_in(rows[1:SAMPLE], columns.child) | values_in(rows[1:SAMPLE], columns.parent)
    heads_numbers = len(rows) > 2 and are_numbers(others) and not re.search(r"\d", child + parent)
    if child and parent in graph.names[:2] and (heads_numbers or starts_apart(rows)):
        warn(
            f"Line {rows[0].line} was read as an edge, but no other line names {quote(child)} or "
            f"{quote(parent)}. If it is a header, set {option('parent_column')} to the parent's "
            "heading."
        )


def _mention_weights(header: list[str], rows: list[Row], columns: Columns) -> None:
    titles = titles_of(header) or ["", "", "weight"]
    if "weight" in titles and (column := titles.index("weight")) not in columns[:3]:
        weights = values_in(rows, column)
        if len(weights) > 1 and are_numbers(weights):
            warn(f"The weights in {cite_column(column, header)} differ, but all edges count alike.")
