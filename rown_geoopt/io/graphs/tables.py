"""Whether a table lists edges or paths."""

import re

from ..delimited import split_text
from ..messages import option, quote, warn
from ..table import SAMPLE, SPACES, Row, Table, usual_width
from ..workbook import read_workbook
from . import edge_layout, edges, levels, paths
from .cells import recurs
from .graph import Graph
from .word_columns import Given


def read_tabular(source: bytes | str, format: str | None, given: Given, words: Given) -> Graph:
    """Read a workbook's bytes, or text. A header decides first, and then the cells."""
    table = read_workbook(source) if isinstance(source, bytes) else split_text(source)
    rows = list(table.rows)
    if not rows:
        raise ValueError("It is empty.")
    top = [table.comment, *rows[:20]] if table.comment else rows[:20]
    if format != "paths" and (header := edge_layout.find_header(top, rows, given)):
        return edges.read_edges(header.cells, _below(header, rows), given, words)
    body = _without_title(table, rows)
    is_linked = format != "paths" and edge_layout.find_link(body) is not None
    is_prose = _may_be_prose(source, table)
    mark = paths.find_mark(rows[:SAMPLE], is_prose, is_linked)
    if format != "edges" and (header := levels.find_header(top)) and mark != ">":
        return levels.read_levels(header.cells, _below(header, rows), words)
    if format != "edges" and mark:
        is_cut = table.separator == "," and not paths.has_columns(rows, mark, is_prose)
        if isinstance(source, str) and (is_cut or table.separator == SPACES):
            rows = list(split_text(source, separator="\x1f").rows)  # whole lines
        return paths.read_paths(rows, mark, words)
    if not format and not is_linked and _is_word_list(table, rows):
        raise ValueError(
            "Its lines are neither pairs nor paths. Give a child and its parent on each line, or "
            "a path such as Animal > Mammal > Cat."
        )
    if body[0] != rows[0] and body[0].line == rows[len(rows) - len(body) - 1].line + 1:
        warn(f"Line {rows[0].line}, {quote(' '.join(rows[0].filled))}, was left out as a title.")
    if format == "edges" or (not format and (is_linked or edge_layout.are_pairs(body))):
        return edges.read_edges([], body, given, words)
    if format == "paths" or (table.separator != SPACES and levels.are_levels(body)):
        return levels.read_levels([], body, words)
    raise ValueError(
        f"Nothing shows which column is the parent; line {body[0].line} is "
        f"{body[0].cells[:8]}. Set {option('parent_column')} and {option('child_column')} to a "
        f"header or a number or, if each column is a level, {option('format')} to paths."
    )


def _may_be_prose(source: bytes | str, table: Table) -> bool:
    if isinstance(source, str) and table.separator == ",":
        return not re.search(r",\S", source[:100_000])
    return table.separator == SPACES


def _is_word_list(table: Table, rows: list[Row]) -> bool:
    """Whether there is one column, though spaces may have split a few of its names."""
    n_split = sum(len(row.filled) > 1 for row in rows)
    return table.separator == SPACES and 2 * n_split < len(rows)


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
