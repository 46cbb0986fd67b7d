"""Tables with one column for each level."""

import re

from ..messages import quote, warn
from ..table import Row
from .cells import (
    filled_columns,
    id_columns,
    mention_unused,
    recurs,
    require_width,
    starts_apart,
    titles_of,
    values_in,
)
from .edges import read_edges
from .graph import Graph
from .paths import Path, from_paths
from .row_filters import status_columns, without_obsolete
from .word_columns import Given, find_word_columns

# Patterns of a header's words, joined by spaces.
_LOWEST = re.compile(r"sub.*|(item|product|species|city)( name)?")
_LEVEL = re.compile(
    r"(.* )?(level|lvl|l|tier|rank|cat|category) \d+( name)?|(.* )?(sub|super)*"
    r"(domain|kingdom|phylum|class|order|family|genus|species|continent|country|region|state|city"
    r"|sector|industry|division|department|section|segment|group|category|type|product|item)"
    r"( name)?"
)


def find_header(top: list[Row]) -> Row | None:
    """The first row in which two or more cells, and half of all but the words', head a level."""
    for row in top:
        if row.line and len(row.filled) > 1 and recurs(row, top):
            break  # the paths have begun
        n_words = len(find_word_columns(row.cells, len(row.cells), {}).places)
        if len(_headed(row.cells)) >= max(2, (len(row.filled) - n_words) / 2):
            return row
    return None


def _headed(header: list[str]) -> list[int]:
    return [i for i, title in enumerate(titles_of(header)) if _LEVEL.fullmatch(title)]


def are_levels(rows: list[Row]) -> bool:
    """Whether the first column, after any ids, repeats a few roots or leaves them blank."""
    columns = filled_columns(rows)[_starts_with_ids(rows) :]
    if len(columns) < 2:
        return False
    roots, below = (values_in(rows, i) for i in columns[:2])
    return len(roots) < len(rows) and 2 * len(roots & below) <= len(roots) + 1


def _starts_with_ids(rows: list[Row]) -> bool:
    ids = values_in(rows, 0)
    return len(ids) == len(rows) > 1 and all(re.search(r"\d", id) for id in ids)


def read_levels(header: list[str], rows: list[Row], given: Given) -> Graph:
    rows = without_obsolete(header, rows)
    require_width(header, rows)
    width = len(header) or max(len(row.cells) for row in rows)
    words = find_word_columns(header, width, given, _not_words(header))
    if header:
        columns, ids = (
            [i for i in places if i not in words.places]
            for places in (_level_columns(header), id_columns(header))
        )
        if len(columns) == 2 and _are_edges(rows, *columns):
            parent, child = (column + 1 for column in columns)
            return read_edges(
                header,
                rows,
                {"child_column": child, "parent_column": parent, "label_column": None},
                given,
            )
        ids = ids if len(ids) == 1 else []
        mention_unused(
            header,
            columns + ids + words.places + status_columns(header),
            "To use one, head the levels Level 1, Level 2, ...",
        )
    else:
        ids = [0] if _starts_with_ids(rows) else []
        columns = [i for i in range(len(ids), width) if i not in words.places]
        if starts_apart(rows):
            warn(
                f"Line {rows[0].line} was read as a path, but no other line names "
                f"{quote(rows[0].filled[0])}. If it is a header, put '# ' before it."
            )
    paths, above = [], list[str]()
    for row in rows:
        cells = [row.cell(i) for i in columns]
        first = next((i for i, cell in enumerate(cells) if cell), None)
        if first is not None:  # merged cells and outlines leave the upper levels blank
            above = (above + [""] * first)[:first] + cells[first:]
            paths.append(Path(row.cell(ids[0]) if ids else "", [*filter(None, above)], row))
        else:
            paths.append(Path("", [], row))
    return from_paths(paths, " > ", words)


def _not_words(header: list[str]) -> list[int]:
    """A sole id is the node's own, and a ``Category description`` is not that of the row's end."""
    headed, ids = _headed(header), id_columns(header)
    between = range(headed[0], headed[-1] + 1) if headed else []
    firsts = [title.partition(" ")[0] for title in titles_of(header)]
    owned = [i for i, first in enumerate(firsts) if _LEVEL.fullmatch(first)]
    return [*between, *owned, *(ids if len(ids) == 1 else [])]


def _level_columns(header: list[str]) -> list[int]:
    """The levels from the top down: by their numbers, or else as they stand, or the reverse."""
    headed = _headed(header)
    numbers = {i: int(match[0]) for i in headed if (match := re.search(r"\d+", header[i]))}
    if len(numbers) == len(headed):
        return sorted(headed, key=numbers.__getitem__)
    columns = [i for i in range(headed[0], headed[-1] + 1) if i not in id_columns(header)]
    return columns[::-1] if _LOWEST.fullmatch(titles_of(header)[headed[0]]) else columns


def _are_edges(rows: list[Row], upper: int, lower: int) -> bool:
    """Whether most nodes of the upper of two levels are in the lower too, as in a list of edges."""
    rows = [row for row in rows if row.cell(upper) != row.cell(lower)]
    parents = values_in(rows, upper)
    return 2 * len(parents & values_in(rows, lower)) >= len(parents)
