"""Whether a table lists edges, paths, codes or an outline."""

import re

from ..delimited import find_separator, split_text
from ..limits import require_few_rows
from ..messages import option, quote, warn
from ..table import SAMPLE, SPACES, Row, Table, usual_width
from ..workbook import is_workbook, read_workbook
from . import codes, edge_layout, edges, levels, lineages, outlines, paths
from .cells import recurs
from .graph import Graph, Source
from .relations import Relations, mention_unheeded
from .word_columns import Given

_WHOLE_LINES = "\x1f"


def read_tabular(source: Source, format: str | None, relations: Relations, given: Given) -> Graph:
    if is_workbook(source.content):
        return read_table(read_workbook(source.content), format, relations, given)
    text = outlines.indent_headings(source.text)
    separator = find_separator(text)
    are_paths = " > " in text[:1000] and separator == SPACES
    require_few_rows(text, _WHOLE_LINES if are_paths else separator)
    return read_table(split_text(text, separator), format, relations, given, text)


def read_table(
    table: Table, format: str | None, relations: Relations, columns: Given, text: str = ""
) -> Graph:
    """A header decides first, and then the cells. ``text`` is what the table was split from."""
    given = {role: columns[role] for role in ("child_column", "parent_column", "label_column")}
    words = {role: column for role, column in columns.items() if role not in given}
    if format is None and any(column is not None for column in given.values()):
        format = "edges"
    rows = list(table.rows)
    if not rows:
        raise ValueError("It is empty.")
    top = [table.comment, *rows[:20]] if table.comment else rows[:20]
    header = edge_layout.find_header(top, rows, given) if format in (None, "edges") else None
    if header and (format or table.separator != SPACES or not _is_typed_outline(table, rows)):
        _mention_above(header, rows)
        return edges.read_edges(header.cells, _below(header, rows), given, words, relations)
    body = _without_title(table, rows)
    is_linked = format in (None, "edges") and edge_layout.find_link(body) is not None
    if format != "edges":
        graph = _read_without_parents(table, rows, top, format, is_linked, given, words, text)
        if graph is not None:
            mention_unheeded(relations)
            return graph
    if not format and not is_linked and _is_word_list(table, rows):
        raise ValueError(
            "Its lines are neither pairs nor paths. Give a child and its parent on each line, or "
            f"a path such as Animal > Mammal > Cat; or set {option('format')} to outline or codes."
        )
    if body[0] != rows[0] and body[0].line == rows[len(rows) - len(body) - 1].line + 1:
        warn(f"Line {rows[0].line}, {quote(' '.join(rows[0].filled))}, was left out as a title.")
    if format == "edges" or (not format and (is_linked or edge_layout.are_pairs(body))):
        return edges.read_edges([], body, given, words, relations)
    if format == "paths" or (table.separator != SPACES and levels.are_levels(body)):
        mention_unheeded(relations)
        return levels.read_levels([], body, words)
    raise ValueError(
        f"Nothing shows which column is the parent; line {body[0].line} is "
        f"{body[0].cells[:8]}. Set {option('parent_column')} and {option('child_column')} to a "
        f"header or a number or, if each column is a level, {option('format')} to paths."
    )


def _read_without_parents(
    table: Table,
    rows: list[Row],
    top: list[Row],
    format: str | None,
    is_linked: bool,
    given: Given,
    words: Given,
    text: str,
) -> Graph | None:
    """The forms in which a row's own cells, or its place, say where it belongs."""
    if format == "codes":
        return codes.read_codes(table, rows, given, words)
    if format == "outline":
        return outlines.read_outline(table, rows, words)
    is_prose = _may_be_prose(text, table)
    mark = paths.find_mark(rows[:SAMPLE], is_prose, is_linked)
    if mark != ">" and (header := levels.find_header(top)):
        return levels.read_levels(header.cells, _below(header, rows), words)
    if mark != ">" and not format:
        if graph := codes.read_if_codes(table, rows, given, words):
            return graph
        if outlines.is_outline(table, rows, is_linked):
            return outlines.read_outline(table, rows, words)
    if mark:
        is_cut = table.separator == "," and not paths.has_columns(rows, mark, is_prose)
        if is_cut or table.separator == SPACES:
            rows = list(split_text(text, _WHOLE_LINES).rows)
        return paths.read_paths(rows, mark, words)
    if found := lineages.find_lineages(rows[:SAMPLE], is_linked):
        return lineages.read_lineages(rows, *found, words)
    return None


def _may_be_prose(text: str, table: Table) -> bool:
    if table.separator == ",":
        return not re.search(r",\S", text[:100_000])
    return table.separator == SPACES


def _is_word_list(table: Table, rows: list[Row]) -> bool:
    """Whether there is one column, though spaces may have split a few of its names."""
    n_split = sum(len(row.filled) > 1 for row in rows)
    return table.separator == SPACES and 2 * n_split < len(rows)


def _is_typed_outline(table: Table, rows: list[Row]) -> bool:
    """Split at its spaces, a name such as Parent guides passes for a header."""
    is_linked = edge_layout.find_link(rows[:SAMPLE]) is not None
    return not is_linked and outlines.is_outline(table, rows, is_linked)


def _mention_above(header: Row, rows: list[Row]) -> None:
    """Titles are narrower than the table, stand apart, or have the form Key: value."""
    for row in rows[:20]:
        is_like = len(row.filled) == len(header.filled) and ":" not in "".join(row.cells)
        if row.line == header.line - 1 and is_like:
            warn(
                f"Line {header.line} was taken for the header, and those above it were left out. "
                "If they hold edges, move the header to the top."
            )


def _below(header: Row, rows: list[Row]) -> list[Row]:
    """Files that were joined end to end repeat their header."""
    return [row for row in rows if row.line > header.line and row.cells != header.cells]


def _without_title(table: Table, rows: list[Row]) -> list[Row]:
    """Leave out the first lines while they are not of the table's shape, and name no node."""
    width = usual_width(rows[:SAMPLE])
    for start, row in enumerate(rows[:-1][:20]):
        is_sentence = table.separator == SPACES and len(row.cells) != width
        tops_outline = rows[start + 1].filled == [rows[start + 1].cell(1)]
        if not (is_sentence or len(row.filled) == 1) or tops_outline or recurs(row, rows):
            return rows[start:]
    return rows[-1:] if len(rows) <= 20 else rows
