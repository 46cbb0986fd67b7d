"""Which layout a table of a hierarchy has: edges, paths, levels, codes or an outline."""

from ..messages import AS_GRAPH, option
from ..options import ReadOptions
from ..record import Record, Source
from .codes import NUMBERED_LINE, find_codes, read_codes
from .edges import Columns, find_columns, find_link, read_edges
from .headings import find_ends
from .levels import Level, are_levels, find_levels, read_levels
from .opening import read_table, table_of_text
from .outlines import find_outline, indent_headings, read_outline
from .paths import find_paths, read_paths
from .rows import Cells, Row
from .table import Table
from .text import LINES, SPACES, find_separator
from .workbook import is_workbook

LAYOUTS = ["edges", "paths", "codes", "outline"]
_OF_SUGGESTIONS = {"finding", "node"}, {"probability_1"}, {"code", "path", "probability"}


def hierarchy_of_file(source: Source, options: ReadOptions) -> Record:
    if is_workbook(source.content):
        return _read(read_table(source.content, options))
    text = indent_headings(source.text)
    separator = find_separator(text, options.separator)
    if separator is None and options.format != "edges" and options.parent_column is None:
        lines, words = table_of_text(text, options, separator=LINES), table_of_text(text, options)
        is_list = options.format or not _are_pairs(words, lines)
        return (_without_parents(lines) if is_list else None) or _read(words)
    return _read(table_of_text(text, options, separator=separator))


def hierarchy_of_rows(rows: list[list[str]], options: ReadOptions) -> Record:
    """The hierarchy in rows of text, of which the first may be a header."""
    return _read(Table(Cells(map(Row, range(1, len(rows) + 1), rows)), options))


def _are_pairs(words: Table, lines: Table) -> bool:
    """Whether the lines, once split at spaces, are equally wide and refer to each other."""
    widths = {len(row.cells) for row in words.sample} - {1}
    if len(widths) != 1 or any(row.cells[0] in "-*+•" or ">" in row.cells for row in words.sample):
        return False
    is_indented = any(row.indent for row in lines.sample)
    if is_indented and any(len(row.cells) == 1 for row in words.sample):
        return False
    return bool(words.having("parent")) > is_indented or find_link(words, words.filled) is not None


def _read(table: Table) -> Record:
    _refuse_others(table)
    options = table.options
    if not table.rows:
        raise ValueError("It has no row below its header.")
    columns = find_columns(table) if options.format in (None, "edges") else None
    is_chosen = options.format == "edges" or options.parent_column is not None
    has_ends = find_ends(table.header) and not table.having("path")
    is_headed = bool(table.having("parent", "children") or has_ends)
    if columns and (is_chosen or is_headed):
        return read_edges(table, columns)
    if not is_chosen and (record := _without_parents(table)):
        return record
    if columns:
        return read_edges(table, columns)
    raise ValueError(
        f"Nothing shows which column is the parent. {table.show()} Set {option('parent_column')} "
        f"and {option('child_column')} to a heading or a number; or {option('format')} to paths if "
        f"each column is a level, to codes or to outline; or {option('separator')}."
    )


def _without_parents(table: Table) -> Record | None:
    """The layouts in which a row's own cells, or its place, say where it belongs."""
    format, is_list = table.options.format, len(table.filled) == 1
    is_linked = not (format or table.header) and find_link(table, table.filled) is not None
    paths = find_paths(table, is_linked) if format in (None, "paths") else None
    if paths and paths[1] == ">" and not (is_list and find_outline(table)):
        return read_paths(table, *paths)
    if format in (None, "codes") and not is_linked:
        coded = _split_off_codes(table) if is_list else table
        if coded and (codes := find_codes(coded)):
            return read_codes(coded, codes)
    if format in (None, "outline") and not is_linked and (outline := find_outline(table)):
        return read_outline(table, outline)
    if format not in (None, "paths"):
        return None
    levels = find_levels(table) if format or table.header or table.separator != SPACES else []
    has_headed_levels = table.header and are_levels(table, levels)
    if paths and (paths[0] in table.having("path") or not has_headed_levels):
        return read_paths(table, *paths)
    if format is None and (columns := _as_edges(table, levels)):
        return read_edges(table, columns)
    if len(levels) > 1 and not is_linked and (format or are_levels(table, levels)):
        return read_levels(table, levels)
    return None


def _split_off_codes(table: Table) -> Table | None:
    """Lines such as "1.2 Birds", as a column of codes and one of names."""
    n_numbered = sum(bool(NUMBERED_LINE.fullmatch(row.filled[0])) for row in table.sample)
    if 2 * n_numbered <= len(table.sample):
        return None
    found = ((row, NUMBERED_LINE.fullmatch(row.filled[0])) for row in table.rows)
    rows = (Row(row.line, list(parts.groups()) if parts else row.filled) for row, parts in found)
    return Table(Cells(rows), table.options)


def _as_edges(table: Table, levels: list[Level]) -> Columns | None:
    """Two headed levels are a list of edges if most nodes of the upper are in the lower too."""
    if not table.header or len(levels) != 2 or not are_levels(table, levels):
        return None
    upper, lower = (level.key for level in levels)
    is_sub = [table.title(column).startswith("sub") for column in (upper, lower)]
    if (is_sub[0], len(set(table.values(upper)))) > (is_sub[1], len(set(table.values(lower)))):
        upper, lower = lower, upper
    pairs = {(row.cell(lower), row.cell(upper)) for row in table.rows}
    parents = {parent for child, parent in pairs if parent not in ("", child)}
    children = {child for child, parent in pairs if parent != child}
    return Columns(lower, [upper]) if 2 * len(parents & children) >= len(parents) > 0 else None


def _refuse_others(table: Table) -> None:
    """Our own sheets have parents that are only proposed, and undirected edges have none."""
    if any(headings <= set(table.titles) for headings in _OF_SUGGESTIONS):
        raise ValueError(
            "It is a sheet of suggestions, as rown audit, place and classify write them, and no "
            "hierarchy. Give the hierarchy itself, or apply marks with rown update."
        )
    if any(cell.casefold() == "undirected" for row in table.sample[:1] for cell in row.cells[2:]):
        raise ValueError(f"It says that its edges are undirected. {AS_GRAPH}")
