"""Edge lists, closures and tables of ids and parents."""

import re

from ..messages import option, quote, warn
from ..table import Row, cite_column, find_columns, too_many_cells, usual_width
from .cells import (
    are_numbers,
    filled_columns,
    id_columns,
    starts_apart,
    titles_of,
    values_in,
    whole,
)
from .edge_layout import Columns, choose_columns, find_ends
from .graph import Builder, Graph, mention_lookalikes, upside_down
from .word_columns import Given, WordColumns, add_words, find_word_columns


def read_edges(header: list[str], rows: list[Row], given: Given, words: Given) -> Graph:
    if not rows or (not header and len(filled_columns(rows)) < 2):
        raise ValueError("It has no row with a child and a parent.")
    width = len(header) or max(2, usual_width([row for row in rows if len(row.cells) > 1]))
    child, parent, label = find_columns(header, width, **given)
    columns = choose_columns(
        header, rows, child, parent, label, find_columns(header, width, **words)
    )
    taken = columns.child, columns.parent, label
    graph = _build(header, rows, columns, find_word_columns(header, width, words, taken), width)
    is_chosen = given["child_column"] is not None or given["parent_column"] is not None
    if not is_chosen and (doubt := upside_down(graph)):
        fix = f"set {option('parent_column')} to {columns.child + 1}"
        if find_ends(titles_of(header)):
            raise ValueError(
                f"Its header does not say which column is the parent. {doubt} To turn it "
                f"over, {fix}; to keep it, to {columns.parent + 1}."
            )
        warn(f"{doubt} If the parent is in {cite_column(columns.child, header)}, {fix}.")
    if not header:
        _doubt_first_row(rows, columns)
    _mention_weights(header, rows, columns)
    return graph


def _build(
    header: list[str], rows: list[Row], columns: Columns, words: WordColumns, width: int
) -> Graph:
    builder, ids = Builder(), values_in(rows, columns.child)
    for row in rows:
        child, parent = row.cell(columns.child), row.cell(columns.parent)
        if len(row.cells) > width and any(row.cells[width:]):
            raise too_many_cells(row, width)
        if not child and row.filled != [parent]:
            raise ValueError(
                f"Line {row.line} has no child in {cite_column(columns.child, header)}. Fill it "
                f"in, or set {option('child_column')}."
            )
        if columns.label is None and child and parent in ids:  # the usual row, and the quick way
            builder.add_edge(child, parent)
            continue
        label = "" if columns.label is None else row.cell(columns.label)
        if label and builder.labels.get(child, label) != label:
            raise ValueError(
                f"Line {row.line} labels {quote(child)} as {quote(label)}, but an earlier line as "
                f"{quote(builder.labels[child])}. Give each node its own id, or set "
                f"{option('label_column')}."
            )
        builder.add_node(child or parent, label)
        for one in _parents_in(parent, ids) if child else []:
            builder.add_edge(child, one)
    if columns.parent_label is not None:
        for row in rows:
            builder.labels.setdefault(row.cell(columns.parent), row.cell(columns.parent_label))
    add_words(builder, words, ((row.cell(columns.child), row) for row in rows))
    graph = builder.graph("a child and its parent on each line")
    unlisted = [name for name in graph.names if name not in ids]
    if columns.label is not None or columns.child in id_columns(header):
        _mention_placeholders(unlisted)
    mention_lookalikes(unlisted, graph.names)
    return graph


def _parents_in(cell: str, ids: set[str]) -> list[str]:
    """A cell may list several ids, or hold one that pandas wrote as a float."""
    if not cell or cell in ids:
        return [cell] if cell else []
    parts = [whole(part.strip()) for part in re.split("[|;,]", cell)]
    return parts if ids.issuperset(parts) else [cell]


def _mention_placeholders(unlisted: list[str]) -> None:
    for name in unlisted:
        if name.casefold() in ("0", "-1", "-", "null", "none", "na", "n/a", "nan", r"\n"):
            warn(
                f"The parent {quote(name)} has no row of its own, and was read as a root's name. "
                "If it means no parent, leave those cells empty."
            )


def _doubt_first_row(rows: list[Row], columns: Columns) -> None:
    child, parent = (rows[0].cell(i) for i in columns[:2])
    if child and parent and starts_apart(rows):
        warn(
            f"Line {rows[0].line} was read as an edge, but no other line names {quote(child)} or "
            f"{quote(parent)}. If it is a header, set {option('parent_column')} to the parent's "
            "heading."
        )


def _mention_weights(header: list[str], rows: list[Row], columns: Columns) -> None:
    titles = titles_of(header) or ["", "", "weight"]
    if "weight" in titles and (column := titles.index("weight")) not in columns:
        weights = values_in(rows, column)
        if len(weights) > 1 and are_numbers(weights):
            warn(f"The weights in {cite_column(column, header)} differ, but all edges count alike.")
