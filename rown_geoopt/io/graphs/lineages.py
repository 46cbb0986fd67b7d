"""A lineage in one column, ``d__Bacteria;p__Bacillota``, beside the ids or counts of samples."""

import re

from ..messages import option, warn
from ..table import Row, words
from .cells import (
    are_numbers,
    filled_columns,
    id_columns,
    mention_unused,
    require_width,
    titles_of,
    values_in,
)
from .graph import Graph
from .paths import HEADING, Path, from_paths, split_off_title, split_path
from .row_filters import status_columns, without_obsolete
from .word_columns import Given, find_word_columns

_ID = re.compile(r"(.* )?(taxid|otu|asv|accession|feature|genome|sequence|sample)")
_NAME = re.compile(r"(.* )?(name|label|organism|species)")


def find_lineages(sample: list[Row], is_linked: bool) -> tuple[int, str] | None:
    """The column of the lineages, and the mark between their ranks."""
    headed = [
        i
        for row in sample[:3]
        for i, cell in enumerate(row.cells)
        if HEADING.fullmatch(word := "".join(words(cell)[-1:])) and word != "name"
    ]
    for column in dict.fromkeys(headed + ([] if is_linked else filled_columns(sample))):
        for mark in ";", "|", "::", *[","] * (column in headed):
            marked = [row for row in sample if mark in row.cell(column)]
            paths = [split_path(row.cell(column), mark) for row in marked]
            if 3 * len(marked) < len(sample) or not all(paths):
                continue
            if column in headed or _are_lineages(
                values_in(sample, 0) if column else set(), marked, paths
            ):
                return column, mark
    return None


def _are_lineages(names: set[str], marked: list[Row], paths: list[list[str]]) -> bool:
    """They share their tops. A list of parents does too, but names the nodes of other rows."""
    parts = {part for path in paths for part in path}
    end_in_own = all(path[-1] in row.cells for row, path in zip(marked, paths, strict=True))
    shares_tops = len(paths) == 1 or len({path[0] for path in paths}) < len(paths)
    is_numbers = are_numbers(parts)
    lists_nodes = not is_numbers and 3 * len(parts & names) >= len(parts)
    return shares_tops and (end_in_own or not (is_numbers or lists_nodes))


def read_lineages(rows: list[Row], column: int, mark: str, given: Given) -> Graph:
    header, rows = split_off_title(rows, column, mark)
    rows = without_obsolete(header, rows)
    require_width(header, rows)
    titles = titles_of(header)
    id = _id_column(header, rows, column, mark)
    named = (
        i for i, title in enumerate(titles) if _NAME.fullmatch(title) and i not in (column, id)
    )
    name = next(named, None)
    taken = [column, id, name]
    found = find_word_columns(header, max(len(row.cells) for row in rows), given, taken)
    advice = "Only the lineages, their ids, names, definitions and synonyms are read."
    mention_unused(header, [*taken, *found.places, *status_columns(header)], advice)
    paths = [
        Path("" if id is None else row.cell(id), split_path(row.cell(column), mark), row)
        for row in rows
    ]
    if not header and all(len(path.parts) <= 2 for path in paths):
        warn(
            f"Column {column + 1} was read as lineages, from the top down. If it lists several "
            f"parents, head it parents, or set {option('parent_column')} to {column + 1}."
        )
    n_lineages = len({tuple(path.parts) for path in paths})
    are_own = n_lineages == len(paths) and all(path.id.isdecimal() for path in paths)
    for path in paths:  # unless it is the number of the last rank, an id is a leaf below that
        leaf = path.row.cell(name) if name is not None else "" if are_own else path.id
        if leaf and [leaf] != path.parts[-1:]:
            path.parts.append(leaf)
    return from_paths(paths, " > ", found)


def _id_column(header: list[str], rows: list[Row], lineages: int, mark: str) -> int | None:
    """One that is headed so, or else one of distinct cells. Numbers after a lineage count it."""
    headed = id_columns(header) + [i for i, t in enumerate(titles_of(header)) if _ID.fullmatch(t)]
    for column in headed + filled_columns(rows):
        cells = values_in(rows, column)
        may_count = column not in headed and are_numbers(cells) and (header or column > 0)
        is_lineage = column == lineages or any(mark in cell for cell in cells)
        if len(cells) == len(rows) and not (may_count or is_lineage):
            return column
    return None
