"""Paths in one column: ``A > B > C``, ``A/B/C``, or a lineage such as ``d__Bacteria;p__X``."""

import re
from collections import Counter

from ..messages import doubt, option
from ..record import Builder, Record
from .filters import drop_obsolete
from .rows import CODE, NUMBER, mostly
from .table import Table
from .text import LINES
from .tree import Tree
from .words import find_words

_MARKS = [">", "»", "›", "→", "::", ";", "|", "/", "\\", ",", "."]
_OF_LINEAGES = ("::", ";", "|", ",")
_ID = re.compile(r"[\w.:-]*\d[\w.:-]*")
_NO_RANK = re.compile(r"\.?|[a-z]__")
_WITH_ID = re.compile(r"(\S+?)(?:\s+[-–—:]|(?<=\d)[,:])\s+(.+)")  # as Google's and Shopify's


def find_paths(table: Table, is_linked: bool) -> tuple[int, str] | None:
    """The column of the paths, and the mark between their levels.

    Unless it is headed so, a column must show it by a spaced ``>``, or by paths that share their
    tops. ``is_linked`` says that one column refers to another, as in a list of edges.
    """
    headed, n_rows = table.having("path"), len(table.sample)
    prose = table.having("definition", "description", "synonyms", "note")
    for mark in [" > ", *_MARKS]:
        for column in dict.fromkeys(headed + table.filled[:20]):
            marked = [cell for cell in table.first(column) if _is_marked(cell, mark)]
            if not marked or column in prose:
                continue
            is_lone = len(table.filled) == 1
            if column in headed or (mark == " > " and (is_lone or 3 * len(marked) >= n_rows)):
                return column, mark.strip()
            if not is_linked and mark not in ",." and _share_tops(table, column, marked, mark):
                return column, mark.strip()
    return None


def _is_marked(cell: str, mark: str) -> bool:
    """The marks of an arrow or of a web address divide no levels."""
    return mark in cell and (mark == " > " or not re.search(r"[-=]>|://", cell[-200:]))


def _share_tops(table: Table, column: int, marked: list[str], mark: str) -> bool:
    """A list of parents shares its first entries too, but names the nodes of other rows."""
    paths = [split_path(_without_id(cell), mark) for cell in marked]
    every_path = (split_path(_without_id(cell), mark) for cell in table.first(column))
    tops, n_rows = Counter(path[0] for path in every_path if path), len(table.sample)
    if 3 * len(marked) < n_rows or not all(paths) or max(tops.values()) < min(2, n_rows):
        return False
    others = [i for i in table.filled if i != column]
    parts = {part for path in paths for part in path}
    if mostly(NUMBER, parts):
        return not others
    if mark in _OF_LINEAGES:
        return not column or 3 * len(parts & {*table.first(0)}) < len(parts)
    is_headed = bool(table.header) and len(table.having("level")) < 2
    return is_headed or all(mostly(CODE, table.first(i)) for i in others)


def split_path(text: str, mark: str) -> list[str]:
    parts = text.split(" > " if mark == ">" and " > " in text else mark)
    return [name for part in parts if not _NO_RANK.fullmatch(name := part.strip())]


def _without_id(cell: str) -> str:
    return found[2] if (found := _WITH_ID.fullmatch(cell)) else cell


def read_paths(table: Table, column: int, mark: str) -> Record:
    drop_obsolete(table, Builder(), None)
    id_column = _id_column(table, column)
    name = table.given("label_column")
    if name is None:
        name = next((i for i in table.having("label") if i not in (column, id_column)), None)
    words = find_words(table, [column, id_column, name])
    ids, texts = [row.cell(id_column) for row in table.rows], table.values(column)
    if table.separator == LINES or (id_column is None and len(table.filled) == 1):
        ids, texts = _ids_in_front(texts, mark)
    paths = [tuple(split_path(text, mark)) for text in texts]
    distinct = set(paths)
    if mark in _OF_LINEAGES and not table.header and column and max(map(len, paths)) <= 2:
        cause = f"Column {column + 1} may hold lineages, or lists of parents. For parents, set"
        is_chosen = table.options.as_is or table.options.format == "paths"
        doubt(f"{cause} {option('parent_column')} to {column + 1}.", is_chosen)
    long = [path for path in distinct if path[1:]]
    if len({path[0] for path in long}) == len(long) >= 2 * len({path[-1] for path in long}) > 0:
        cause = "Its paths share their ends, and not their beginnings, so they look upside down."
        table.doubt(f"{cause} Write each from the root down.")
    tops, ends = ({path[end] for path in long if path[0] != path[-1]} for end in (0, -1))
    if all(len(path) == 2 for path in long) and 2 * len(tops & ends) >= len(tops) > 0:
        cause = "Its paths go on from one another, as edges do. Write each from the root down, or"
        table.doubt(f"{cause} save them as a table of children and parents.")
    lists_nodes = len(distinct) == len(paths) and all(p[:-1] in distinct for p in paths if p[1:])
    are_own = len(distinct) == len(paths) and all(id.isdecimal() for id in ids)
    has_samples = mark in _OF_LINEAGES and not (lists_nodes or are_own)
    tree = Tree(table, mark if mark in "/\\" else " > ")
    for id, path, row in zip(ids, paths, table.rows, strict=True):
        node, label = tree.follow(path), row.cell(name)
        leaf = label or (id if has_samples and path else "")
        if leaf and not lists_nodes and (leaf,) != path[-1:] and (id,) != path[-1:]:
            node = tree.below(node, leaf, id)
        tree.describe(node, row, id, label)
    return tree.record(words)


def _id_column(table: Table, paths: int) -> int | None:
    """One that is headed so, or else one of distinct codes. Numbers after a path count it."""
    for column in table.having("id"):
        if column != paths:
            return column
    for column in (i for i in table.filled if i != paths):
        cells = [cell for cell in table.values(column) if cell]
        may_count = (table.header or column > paths) and mostly(NUMBER, cells[:100])
        is_other = column in table.having("label") or (
            column > paths and not mostly(_ID, cells[:100])
        )
        if len(set(cells)) == len(cells) and not may_count and not is_other:
            return column
    return None


def _ids_in_front(lines: list[str], mark: str) -> tuple[list[str], list[str]]:
    """Each line's id and path, if nearly all have the form ``id - path`` with distinct ids."""
    found = [_WITH_ID.fullmatch(line) for line in lines]
    pairs = {(match[1], match[2]) for match in found if match and mark not in match[1]}
    if 5 * sum(map(bool, found)) < 4 * len(found) or len(dict(pairs)) < len(pairs) or not pairs:
        return [""] * len(lines), lines
    split = [(m[1], m[2]) if m else ("", line) for m, line in zip(found, lines, strict=True)]
    return [id for id, _ in split], [text for _, text in split]
