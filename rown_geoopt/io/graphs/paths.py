"""Path lists: ``A > B > C`` or ``A/B/C``, with or without an id for each path."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ..limits import require_nodes, require_size
from ..messages import quote, some, warn
from ..table import Row, usual_width, words
from .cells import id_columns, mention_unused, require_width
from .doubts import OF_TABLE, mention_lookalikes
from .graph import Builder, Graph
from .row_filters import status_columns, without_obsolete
from .word_columns import Given, WordColumns, add_words, find_word_columns

_MARKS = [">", "»", "›", "→", "/", "\\"]
HEADING = re.compile(
    r"paths?|categor(y|ies)|breadcrumbs?|taxon(omy)?|hierarchy|lineage|classification|name"
)
_NO_RANK = re.compile(r"[a-z]__")  # as lineages write one that is unknown
_ID = re.compile(r"[\w.:-]*\d[\w.:-]*")
_WITH_ID = re.compile(r"(\S+)\s+[-–—:]\s+(.+)")  # Google's and Shopify's taxonomies


class Path(NamedTuple):
    id: str
    """Empty where there is none."""
    parts: list[str]
    row: Row


def find_mark(sample: list[Row], is_prose: bool, is_linked: bool) -> str | None:
    """What separates the levels. In other tables, only a spaced ``>`` is not part of a name.

    ``is_prose`` says that the rows were split at what may be the spaces or commas of names, and
    ``is_linked`` that one column refers to another.
    """
    lines = [" ".join(row.filled) for row in sample]
    enough = max(1, sum(len(row.filled) > 1 for row in sample) / 3)
    if sum(" > " in line for line in lines) >= enough:
        return ">"
    has_heading = any(words(cell)[-1:] == ["path"] for cell in sample[0].cells)
    for mark in [] if is_linked else _MARKS:
        marked = [line for line in lines if mark in line and not re.search("[-=]>|://", line)]
        if len(marked) < enough:
            continue
        n_names = sum(not _is_not_a_name(cells) for cells in _marked_columns(sample, mark))
        tops = Counter(part for line in lines for part in set(split_path(line, mark)[:2]))
        if n_names == 1 or has_heading or (is_prose and max(tops.values()) > 1):
            return mark
    return None


def has_columns(rows: list[Row], mark: str, is_prose: bool) -> bool:
    """Whether commas set other columns beside the paths, or only occur in names."""
    for row in itertools.takewhile(lambda row: mark not in "".join(row.cells), rows[:5]):
        headings = [cell for cell in row.cells if HEADING.fullmatch(" ".join(words(cell)))]
        if headings and len(row.filled) > 1 and len(row.cells) == usual_width(rows):
            return True
    columns = list(_marked_columns(rows, mark))
    return any(map(_is_not_a_name, columns)) or (not is_prose and all(columns[-1]))


def _marked_columns(rows: list[Row], mark: str) -> Iterator[tuple[str, ...]]:
    marked = (row.cells for row in rows if any(mark in cell for cell in row.cells))
    return itertools.zip_longest(*marked, fillvalue="")


def _is_not_a_name(cells: tuple[str, ...]) -> bool:
    """Whether a column holds ids, numbers or nothing."""
    are_ids = len(set(cells)) > len(cells) / 2 and all(map(_ID.fullmatch, cells))
    return are_ids or not any(re.search(r"[^\d.]", cell) for cell in cells)


def read_paths(rows: list[Row], mark: str, given: Given) -> Graph:
    counts = Counter(i for row in rows for i, cell in enumerate(row.cells) if mark in cell)
    column = max(counts, key=lambda i: (counts[i], i))
    header, rows = split_off_title(rows, column, mark)
    rows = without_obsolete(header, rows)
    require_width(header, rows)
    beside = _id_column(header, rows, column, mark)
    words = find_word_columns(header, max(len(row.cells) for row in rows), given, [column, beside])
    advice = "Only the paths, their ids, definitions and synonyms are read."
    mention_unused(header, [column, beside, *words.places, *status_columns(header)], advice)
    entries = [(row.cell(beside) if beside is not None else "", row.cell(column)) for row in rows]
    if beside is None and (matches := _ids_in_front([text for _, text in entries])):
        entries = matches
    paths = [
        Path(id, split_path(text, mark), row) for (id, text), row in zip(entries, rows, strict=True)
    ]
    return from_paths(paths, mark if mark in "/\\" else " > ", words)


def split_path(text: str, mark: str) -> list[str]:
    return [name for part in text.split(mark) if (name := part.strip()) not in ("", ".")]


def split_off_title(rows: list[Row], column: int, mark: str) -> tuple[list[str], list[Row]]:
    """The header, if any, and the rows from the first one that is a path or a root."""
    first = next(i for i, row in enumerate(rows) if mark in row.cell(column))
    tops = {top for row in rows[first:] for top in split_path(row.cell(column), mark)[:1]}
    start, have_ids = 0, _WITH_ID.fullmatch(rows[first].cell(column))
    for i, row in enumerate(rows[:first]):
        text = row.cell(column)
        if text in tops or _WITH_ID.fullmatch(text):
            break
        is_heading = not text or HEADING.fullmatch("".join(words(text)[-1:]))
        heads_numbers = _has_digits_beside(rows[first], column) > _has_digits_beside(row, column)
        if (
            have_ids
            or is_heading
            or (heads_numbers and len(row.filled) > 1)
            or rows[i + 1].line > row.line + 1
        ):
            start = i + 1
    line, text = rows[start].line, rows[start].cell(column)
    if start == 0 < first and text not in tops and not have_ids and rows[0].filled == [text]:
        warn(
            f"Line {line}, {quote(text)}, was read as a root with nothing below it. If it is a "
            "title, put '# ' before it."
        )
    return (rows[start - 1].cells if start else []), rows[start:]


def _has_digits_beside(row: Row, column: int) -> bool:
    return any(re.search(r"\d", cell) for i, cell in enumerate(row.cells) if i != column)


def _id_column(header: list[str], rows: list[Row], path_column: int, mark: str) -> int | None:
    if sum(map(bool, header)) > 1:
        return next(iter(id_columns(header)), None)
    if not (path_column and rows[-1].cell(0)):
        return None
    ends = {(row.cell(0), *split_path(row.cell(path_column), mark)[-1:]) for row in rows}
    ids = [id for id, *_ in ends if id]
    if len(set(ids)) == len(ids):
        return 0
    warn("Left out column 1: different paths share its values, so they are not ids.")
    return None


def _ids_in_front(lines: list[str]) -> list[tuple[str, str]]:
    """Each line as its id and its path, if all have the form ``id - path`` and ids are distinct."""
    found = [(match[1], match[2]) for line in lines if (match := _WITH_ID.fullmatch(line))]
    return found if len(found) == len(lines) and len(dict(found)) == len(set(found)) else []


def from_paths(paths: list[Path], joint: str, words: WordColumns) -> Graph:
    """A node for each distinct beginning of a path, named by its id or else by that path."""
    numbers: dict[tuple[int, str], int] = {}
    names: list[str] = []
    ids, ends, empty, size = set(), [], [], 0
    for id, parts, row in paths:
        node = -1
        for part in itertools.filterfalse(_NO_RANK.fullmatch, parts):
            parent, node = node, numbers.setdefault((node, part), len(numbers))
            if node == len(names):
                names.append(names[parent] + joint + part if parent >= 0 else part)
                require_nodes(len(names))
                require_size(size := size + len(names[node]))
        if node < 0 and row.filled not in (["."], ["/"], ["./"]):
            empty.append(row)
        if id and node >= 0:
            ids.add((node, id))
        if node >= 0 and words.places:
            ends.append((node, row))
    if empty:
        warn(
            f"Left out the rows without a path, from line {empty[0].line} on: "
            f"{some([' '.join(row.filled) for row in empty])}. To read one, give it a path."
        )
    below = (name for name, (parent, _) in zip(names, numbers, strict=True) if parent >= 0)
    mention_lookalikes(below, names)
    if len(dict(ids)) < len(ids):
        warn("Some paths have several ids, so the ids were left out and the paths serve as names.")
    else:
        for node, id in ids:
            names[node] = id
    builder = Builder()
    for name, (parent, label) in zip(names, numbers, strict=True):
        builder.add_node(name, label)
        if parent >= 0:
            builder.add_edge(name, names[parent])
    add_words(builder, words, ((names[node], row) for node, row in ends))
    graph = builder.graph("paths of two or more levels")
    graph._account = OF_TABLE._replace(turn="A path must lead from the root down.")
    return graph
