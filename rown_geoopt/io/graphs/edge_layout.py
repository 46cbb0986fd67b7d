"""Which row of an edge table is its header, and which columns hold child, parent and label."""

import re
from typing import NamedTuple

from ..messages import option
from ..table import SAMPLE, Column, Row, usual_width
from .cells import are_numbers, filled_columns, recurs, titles_of, values_in, whole
from .word_columns import heads_only_words

# Patterns of a header's words, joined by spaces.
_PARENT = re.compile(
    r"(.* )?(parents?(id|key|code|name)?|hypernyms?|broader|super ?(class|type|category)|ancestors?"
    r"|sub ?class ?of|child of|is ?a|reports to|manager|pid|id 2)( .*)?"
)
_CHILD = re.compile(r"(.* )?(child(ren|id)?|hyponyms?|narrower|sub ?class|descendants?|id 1)( .*)?")
_ID = re.compile(r"(.* )?(id|code|key|iri|uri|node)")
_NOT_A_NAME = re.compile(r"(weight|count|depth|level|score)?|unnamed \d+")
_LABELS = ["label", "preflabel", "name", "title", "term", "text", "category", "description"]
_ENDS = [("source", "target"), ("src", "dst"), ("from", "to"), ("node 1", "node 2"), ("u", "v")]


class Columns(NamedTuple):
    child: int
    parent: int
    label: int | None
    parent_label: int | None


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
        return bool(find_ends(list(titles.values())))
    if any(_CHILD.fullmatch(title) or _ID.fullmatch(title) for title in others):
        is_plain = parents[0].isalpha()
        return is_plain or not any(
            parents[0] in r.cells and r.cells != row.cells for r in rows[:SAMPLE]
        )
    return bool(row.line) and not recurs(row, rows)


def find_link(rows: list[Row]) -> int | None:
    """The column whose values are mostly those of the first column, as parents are."""
    first, *others = filled_columns(rows)
    spread = rows[:: 1 + len(rows) // 5000]
    candidates = {i: set(map(whole, values_in(spread, i))) for i in others[:4]}
    children = set().union(*candidates.values()).intersection(row.cell(first) for row in rows)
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
    above = [i for i in free if _PARENT.fullmatch(titles.get(i, ""))]
    ends = [i for i in find_ends(list(titles.values())) if i in free]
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
    children = (headed or others) if child is None else [child]
    pairs = [(c, p) for c in children for p in parents]
    if not pairs:
        raise ValueError(
            "It needs a column for the child and one for the parent: set "
            f"{option('child_column')} and {option('parent_column')}."
        )
    child, parent = pairs[0] if len(pairs) == 1 else _best_pair(pairs, titles, rows)
    rest = [i for i in free if i not in (child, parent) and not heads_only_words(titles.get(i, ""))]
    if label is None:
        label = _find_label([i for i in rest if i not in above], titles, rows)
    return Columns(child, parent, label, _find_label([i for i in rest if i in above], titles, rows))


def _best_pair(
    pairs: list[tuple[int, int]], titles: dict[int, str], rows: list[Row]
) -> tuple[int, int]:
    """The child and parent columns that share the most values; in a tie, those headed as ids."""
    values = {i: set(map(whole, values_in(rows, i))) for i in {i for pair in pairs for i in pair}}
    return max(
        pairs,
        key=lambda pair: (
            len(values[pair[0]] & values[pair[1]]),
            sum(bool(_ID.fullmatch(titles.get(i, ""))) for i in pair),
        ),
    )


def _find_label(columns: list[int], titles: dict[int, str], rows: list[Row]) -> int | None:
    """The column headed as a label, or else the first of mostly distinct texts."""
    headed = [i for word in _LABELS for i in columns if titles.get(i, "").split()[-1:] == [word]]
    for column in headed:  # a column that says is_a throughout labels the edges
        if len(values_in(rows, column)) > 1 or titles[column] != "label":
            return column
    sample = rows[:SAMPLE]
    for column in columns if len(columns) == 1 or not titles else []:
        values = values_in(sample, column)
        if 2 * len(values) > len(sample) and not are_numbers(values):
            return column
    return None


def find_ends(titles: list[str]) -> list[int]:
    """The columns of a header that names an edge's two ends, but not which is the parent."""
    return next(([*map(titles.index, ends)] for ends in _ENDS if set(ends) <= set(titles)), [])
