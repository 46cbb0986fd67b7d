"""Edge lists, closures and tables of ids and parents."""

import re

from ..messages import option, quote
from ..table import Row, cite_column, find_columns, too_many_cells, usual_width
from .cells import filled_columns, titles_of, values_in
from .doubts import AS_GRAPH, upside_down
from .edge_doubts import account_of, doubt_rows
from .edge_layout import Columns, choose_columns, find_ends
from .graph import Builder, Graph
from .ids import Ids
from .parent_cells import resolve
from .relations import Relations
from .row_filters import of_relations, split_off_obsolete
from .word_columns import Given, WordColumns, add_words, find_word_columns


def read_edges(
    header: list[str], rows: list[Row], given: Given, words: Given, relations: Relations = None
) -> Graph:
    if not rows or (not header and len(filled_columns(rows)) < 2):
        raise ValueError("It has no row with a child and a parent.")
    width = len(header) or max(2, usual_width([row for row in rows if len(row.cells) > 1]))
    child, parent, label = find_columns(header, width, **given)
    columns = choose_columns(
        header, rows, child, parent, label, find_columns(header, width, **words)
    )
    rows = of_relations(header, rows, relations)
    taken = columns.child, columns.parent, label
    graph = _build(header, rows, columns, find_word_columns(header, width, words, taken), width)
    if child is None and parent is None:
        upper, lower = (columns.child + 1, columns.parent + 1)[:: -1 if columns.is_downward else 1]
        fix = f"set {option('parent_column')} to {upper}"
        if find_ends(titles_of(header)) and (doubt := upside_down(len(graph.names), graph.edges)):
            raise ValueError(
                f"Its header does not say which column is the parent. {doubt} To turn it "
                f"over, {fix}; to keep it, to {lower}. {AS_GRAPH}"
            )
        turn = f"If the parent is in {cite_column(upper - 1, header)}, {fix}."
        graph._account = graph._account._replace(turn=turn)
    doubt_rows(header, rows, columns, graph)
    return graph


def _build(
    header: list[str], rows: list[Row], columns: Columns, words: WordColumns, width: int
) -> Graph:
    builder, ids = Builder(), values_in(rows, columns.child)
    listed = _resolve_parents(header, rows, columns, Ids(ids))
    rows = split_off_obsolete(builder, header, rows, columns.child)
    is_plain = columns.label is None and not columns.more_parents and not columns.is_downward
    for row in rows:
        child, parent = row.cell(columns.child), row.cell(columns.parent)
        if len(row.cells) > width and any(row.cells[width:]):
            raise too_many_cells(row, width)
        if not child and row.filled != [parent]:
            raise ValueError(
                f"Line {row.line} has no child in {cite_column(columns.child, header)}. Fill it "
                f"in, or set {option('child_column')}."
            )
        if is_plain and child and parent in ids:  # the usual row, and the quick way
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
        for cell in filter(None, [parent, *map(row.cell, columns.more_parents)] if child else []):
            for one in listed.get(cell, [cell]):
                builder.add_edge(*((one, child) if columns.is_downward else (child, one)))
    if columns.parent_label is not None:
        for row in rows:
            builder.labels.setdefault(row.cell(columns.parent), row.cell(columns.parent_label))
    add_words(builder, words, ((row.cell(columns.child), row) for row in rows))
    graph = builder.graph("a child and its parent on each line")
    graph._account = account_of(header, rows, columns, graph, ids)
    return graph


def _resolve_parents(
    header: list[str], rows: list[Row], columns: Columns, ids: Ids
) -> dict[str, list[str]]:
    title = "".join(titles_of(header)[columns.parent : columns.parent + 1])
    is_plural = columns.is_downward or bool(re.search(r"\w[^s\W]s\b|\bs\b|\blist\b", title))
    places = columns.parent, *columns.more_parents
    cells = set().union(*(values_in(rows, place) for place in places))
    odd = cells - ids.ids
    pairs = [(r.cell(columns.child), r.cell(p)) for p in places for r in rows if r.cell(p) in odd]
    return resolve(pairs, ids, is_plural, has_exact=len(odd) < len(cells))
