"""Which row of an edge table is its header, and which columns hold child, parent and label."""

import re
from typing import NamedTuple

from ..messages import option
from ..table import SAMPLE, Column, Row, usual_width
from .cells import are_numbers, filled_columns, recurs, titles_of, values_in
from .ids import plain
from .row_filters import heads_filter
from .word_columns import heads_only_words

# Patterns of a header's words, joined by spaces.
_PARENT = re.compile(
    r"(.* )?(parents?(id|key|code|name)?|hypernyms?|broader|super ?(class|type|category)|ancestors?"
    r"|sub ?class ?of|child of|is ?a|reports to|manager|pid|id 2)( .*)?"
)
_CHILD = re.compile(r"(.* )?(child(ren|id)?|hyponyms?|narrower|sub ?class|descendants?|id 1)( .*)?")
_KIN = r"(child(ren|s)?|parents?|descendants?|ancestors?|hyponyms?|sub ?class(es)?)"
_ABOUT_KIN = re.compile(
    rf"(.* )?(num|n|nb|no|nr|number|count|total|has|is|first|last|max)( \w+){{0,2}} ?{_KIN}( \w+)?"
    rf"(?<! of)|(.* )?{_KIN} ?(count|cnt|total|flag|order|position|type|level|depth)"
)
_CHILDREN = re.compile(r"(children|descendants|hyponyms|subclasses)( \w+)?|child (ids|names|codes)")
_NUMBERING = r"\d+|first|second|third|primary|secondary|main|other|additional|extra|alt"
_ID = re.compile(r"(.* )?(id|code|key|iri|uri|node)")
_NOT_A_NAME = re.compile(r"(weight|count|depth|level|score)?|unnamed \d+")
_LABELS = ["label", "preflabel", "name", "title", "term", "text", "category", "description"]
_ENDS = [("source", "target"), ("src", "dst"), ("from", "to"), ("node 1", "node 2"), ("u", "v")]


class Columns(NamedTuple):
    child: int
    parent: int
    label: int | None
    parent_label: int | None
    more_parents: list[int]
    is_downward: bool = False
    """Whether ``parent`` lists the row's children instead."""


def find_header(top: list[Row], rows: list[Row], given: dict[str, Column | None]) -> Row | None:
    """The row among the first that heads a parent column, or a column that the user named."""
    wanted = {c.casefold() for c in given.values() if isinstance(c, str) and not c.isdecimal()}
    width, found = usual_width(rows[:SAMPLE]), []
    for row in top:
        is_comment = not row.line
        if wanted & {cell.casefold() for cell in row.cells} or _heads_edges(row, rows):
            if not is_comment or len(row.cells) == width:
                found.append(row)
        elif not is_comment and len(row.filled) > 1 and recurs(row, rows[:SAMPLE]):
            break  # the edges have begun

    def unlikeliness(row: Row) -> tuple[bool, bool, bool]:
        is_wordy = len(" ".join(row.cells).split()) > 2 * len(row.filled)
        return not row.line, len(row.cells) != width, is_wordy

    return min(found, key=unlikeliness, default=None)


def _heads_edges(row: Row, rows: list[Row]) -> bool:
    """Whether the row heads a parent column, and is not an edge between such names."""
    titles = dict(zip(row.filled, titles_of(row.filled), strict=True))
    parents = [cell for cell, title in titles.items() if _PARENT.fullmatch(title)]
    others = [title for cell, title in titles.items() if cell not in parents]
    if not (parents and others) or any(len(cell.split()) > 4 or ">" in cell for cell in titles):
        lists_children = _children_column(row.cells, rows) is not None and not recurs(row, rows)
        return lists_children or bool(find_ends(list(titles.values())))
    if any(_CHILD.fullmatch(title) or _ID.fullmatch(title) for title in others):
        is_plain = parents[0].isalpha()
        return is_plain or not any(
            parents[0] in r.cells and r.cells != row.cells for r in rows[:SAMPLE]
        )
    return bool(row.line) and not recurs(row, rows)


def _children_column(header: list[str], rows: list[Row]) -> int | None:
    """The column that lists each row's children, as one that counts them does not."""
    titles = titles_of(header)
    has_owner = any(_names_nodes(title) or _PARENT.fullmatch(title) for title in titles)
    for column, title in enumerate(titles):
        if has_owner and _CHILDREN.fullmatch(title) and not _ABOUT_KIN.fullmatch(title):
            cells = [cell for row in rows[:SAMPLE] if (cell := row.cell(column))]
            if any(re.search(r"[|;,\[]", cell) for cell in cells) or len(set(cells)) == len(cells):
                return column
    return None


def _names_nodes(title: str) -> bool:
    is_own = not (_PARENT.fullmatch(title) or _CHILDREN.fullmatch(title))
    return is_own and bool(_ID.fullmatch(title) or title.rpartition(" ")[2] in _LABELS)


def find_link(rows: list[Row]) -> int | None:
    """The column whose values are mostly those of the first column, as parents are."""
    first, *others = filled_columns(rows)
    spread = rows[:: 1 + len(rows) // 5000]
    candidates = {i: set(map(plain, values_in(spread, i))) for i in others[:4]}
    firsts = (plain(row.cell(first)) for row in rows)
    children = set().union(*candidates.values()).intersection(firsts)
    shared = {
        column: len(values & children)
        for column, values in candidates.items()
        if len(values) <= min(2 * len(values & children), len(values_in(spread, first)))
    }
    return max(shared, key=shared.__getitem__, default=None)


def are_pairs(rows: list[Row]) -> bool:
    """Whether there are two columns, or those and a weight."""
    columns = filled_columns(rows)
    return len(columns) == 2 or (
        len(columns) == 3 and are_numbers(values_in(rows[:SAMPLE], columns[2]))
    )


def choose_columns(
    header: list[str],
    rows: list[Row],
    child: int | None,
    parent: int | None,
    label: int | None,
    words: list[int | None],
) -> Columns:
    """``words`` are the columns that the user gave for definitions and synonyms."""
    if child is not None and child == parent:
        raise ValueError(f"{option('child_column')} and {option('parent_column')} must differ.")
    titles = dict(enumerate(titles_of(header)))
    free = [i for i in (titles or filled_columns(rows)) if i not in (child, parent, label, *words)]
    free = [i for i in free if not (header and _NOT_A_NAME.fullmatch(titles[i]))] or free
    free = _without_counts(free, titles)
    above = [i for i in free if _PARENT.fullmatch(titles.get(i, ""))]
    ends = [i for i in find_ends(list(titles.values())) if i in free]
    below = _children_column(header, rows) if parent is None and child is None else None
    owners = [i for i in free if _names_nodes(titles.get(i, ""))]
    if below is not None and not ends and not (above and owners):
        owner, _ = _best_pair([(i, below) for i in above or owners or free], titles, rows)
        rest = [i for i in free if i not in (owner, below) and not heads_only_words(titles[i])]
        label = find_label(rest, titles, rows) if label is None else label
        return Columns(owner, below, label, None, [], is_downward=True)
    if parent is not None:
        parents = [parent]
    elif above or ends:
        parents = above or ends[-1:]
    elif not header and len(free) > 1 + (child is None) and (link := find_link(rows)) in free:
        parents = [link]
    else:
        parents = free[1:2] if child is None else free[:1]
    others = sorted((i for i in free if i not in parents), key=above.__contains__)
    headed = [i for i in others if _CHILD.fullmatch(titles.get(i, "")) or i in ends]
    is_paired = ends or any(
        _topic(titles[i]) == _topic(titles.get(p, "")) for i in headed for p in parents
    )
    ids = [] if is_paired else [i for i in others if _ID.fullmatch(titles.get(i, ""))]
    children = (
        (list(dict.fromkeys(ids + headed)) if headed else others) if child is None else [child]
    )
    pairs = [(c, p) for c in children for p in parents]
    if not pairs:
        raise ValueError(
            "It needs a column for the child and one for the parent: set "
            f"{option('child_column')} and {option('parent_column')}."
        )
    child, parent = pairs[0] if len(pairs) == 1 else _best_pair(pairs, titles, rows)
    rest = [i for i in free if i not in (child, parent) and not heads_only_words(titles.get(i, ""))]
    more = [i for i in rest if i in above and _unnumbered(titles[i]) == _unnumbered(titles[parent])]
    if label is None:
        label = find_label([i for i in rest if i not in above], titles, rows)
    of_parent = [i for i in rest if i in above and i not in more]
    return Columns(child, parent, label, find_label(of_parent, titles, rows), more)


def _without_counts(free: list[int], titles: dict[int, str]) -> list[int]:
    """Columns such as num_children or is_parent say something of a node, and name none."""
    kept = [i for i in free if not _ABOUT_KIN.fullmatch(titles.get(i, ""))]
    if not any(_PARENT.fullmatch(titles.get(i, "")) for i in kept):  # has_parent may name it
        kept = [i for i in free if i in kept or titles[i].startswith("has parent")]
    if any(_names_nodes(titles.get(i, "")) for i in kept):
        kept = [i for i in kept if not _CHILDREN.fullmatch(titles[i])]
    return kept if kept[1:] or any(_names_nodes(titles.get(i, "")) for i in kept) else free


def _topic(title: str) -> set[str]:
    """What remains of child_name or parent_name. Only its like names the other end for sure."""
    ends = (_CHILD.fullmatch, _PARENT.fullmatch, _ID.fullmatch, str.isdecimal)
    return {word for word in title.split() if not any(is_end(word) for is_end in ends)}


def _unnumbered(title: str) -> list[str]:
    return [word for word in title.split() if not re.fullmatch(_NUMBERING, word)]


def _best_pair(
    pairs: list[tuple[int, int]], titles: dict[int, str], rows: list[Row]
) -> tuple[int, int]:
    """The child and parent columns that share the most values; in a tie, those headed as ids."""
    values = {i: _mentioned(rows, i) for i in {i for pair in pairs for i in pair}}
    return max(
        pairs,
        key=lambda pair: (
            len(values[pair[0]] & values[pair[1]]),
            sum(bool(_ID.fullmatch(titles.get(i, ""))) for i in pair),
        ),
    )


def _mentioned(rows: list[Row], column: int) -> set[str]:
    """The cells and their parts, but for the 0 that may mean no parent."""
    cells = values_in(rows, column)
    lists = filter(re.compile(r"[|;,\[]").search, cells)
    parts = {part.strip("[]'\" ") for cell in lists for part in re.split("[|;,]", cell)}
    return set(map(plain, cells | parts)) - {"0", ""}


def find_label(columns: list[int], titles: dict[int, str], rows: list[Row]) -> int | None:
    """The column headed as a label, or else the first of mostly distinct texts."""
    headed = [i for word in _LABELS for i in columns if titles.get(i, "").split()[-1:] == [word]]
    for column in headed:  # a column that says is_a throughout labels the edges
        if len(values_in(rows, column)) > 1 or titles[column] != "label":
            return column
    sample, columns = rows[:SAMPLE], [i for i in columns if not heads_filter(titles.get(i, ""))]
    for column in columns if len(columns) == 1 or not titles else []:
        values = values_in(sample, column)
        if 2 * len(values) > len(sample) and not are_numbers(values):
            return column
    return None


def find_ends(titles: list[str]) -> list[int]:
    """The columns of a header that names an edge's two ends, but not which is the parent."""
    return next(([*map(titles.index, ends)] for ends in _ENDS if set(ends) <= set(titles)), [])
