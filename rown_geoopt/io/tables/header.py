"""The one rule that finds a table's header, and the titles above it."""

import re
from collections import Counter

from .headings import find_ends, roles_of, title_of
from .rows import CODE, FRACTION, NOTE, NUMBER, Row, mostly, usual_width

_MOST_TITLES, _MOST_COLUMNS = 30, 60
_PLAIN = {"id", "child", "parent", "name", "label", "source", "target", "definition", "parent id"}
_WEAK = {"level", "class", "text", "time", "note", "weight"}
"""The roles whose headings end in everyday words."""
_OF_LIST = re.compile(
    r"((new|term|category|full|item|product) )?"
    r"(names?|terms?|labels?|titles?|words?|concepts?|texts?|items?|products?|descriptions?|definitions?"
    r"|categor(y|ies)|paths?|breadcrumbs?|taxon(omy)?|hierarchy|lineage)"
)
"""The heading of a table's only column. Others are too like the entries below them."""


def find_header(rows: list[Row], comment: list[str], wanted: set[str]) -> tuple[list[str], int]:
    """The header, which may be empty, and the place of the first row of data.

    It is the row that looks most like one, of those that have only titles above them. If there is
    none, it may be ``comment``, the last of the comments. ``wanted`` are headings in lower case.
    """
    uses = Counter(
        cell for cells in {tuple(r.cells[:_MOST_COLUMNS]) for r in rows} for cell in {*cells}
    )
    shared = {cell for cell, count in uses.items() if count > 1 and cell}
    scores = {}
    for place, row in enumerate(rows[:_MOST_TITLES]):
        if _has_only_titles_above(rows, place, shared) or wanted & {*map(str.casefold, row.cells)}:
            scores[place] = _score(row, rows[place + 1 :], shared, wanted)
    best = max(scores, key=scores.__getitem__)
    if scores[best] > 0:
        return rows[best].cells, best + 1
    if len(comment) == usual_width(rows) > 1 and _is_known(comment, wanted):
        return comment, 0
    return [], _count_titles(rows, shared)


def _has_only_titles_above(rows: list[Row], place: int, shared: set[str]) -> bool:
    """Titles are narrower than the header, have the form Key: value, or stand apart."""
    header, above = rows[place], rows[:place]
    is_apart = place > 0 and header.is_apart_from(above[-1])
    if len(header.filled) == 1:
        return place < 3 and (is_apart or all(NOTE.fullmatch(row.filled[0]) for row in above))
    return all(
        len(row.filled) == 1
        or row.filled[0].endswith(":")
        or (shared.isdisjoint(row.cells) and (is_apart or _is_unlike(row, header)))
        for row in above
    )


def _is_unlike(row: Row, header: Row) -> bool:
    is_shaped_alike = len(row.cells) == len(header.cells) and len(row.filled) >= len(header.filled)
    return not is_shaped_alike and not any(map(FRACTION.fullmatch, row.cells))


def _score(row: Row, below: list[Row], shared: set[str], wanted: set[str]) -> float:
    """Above 0 for a header: it has known headings, or words above numbers, and names no node."""
    cells, below = row.cells[:_MOST_COLUMNS], below[:_MOST_TITLES]
    if n_wanted := len(wanted & {*map(str.casefold, row.cells)}):
        return 1000 * n_wanted + len(row.filled)
    if len(row.filled) == 1:
        is_list = all(len(other.filled) == 1 for other in below)
        tops_outline = any(other.indent > row.indent or not other.cell(0) for other in below[:1])
        return is_list and not tops_outline and bool(_OF_LIST.fullmatch(title_of(row.filled[0])))
    if any(FRACTION.fullmatch(cell) or " > " in cell for cell in cells):
        return 0
    columns = [(cell, [other.cell(i) for other in below]) for i, cell in enumerate(cells) if cell]
    if numbered := [(cell, column) for cell, column in columns if NUMBER.fullmatch(cell)]:
        return len(columns) * _are_column_numbers(numbered, row)
    n_contrasts = sum(
        mostly(CODE, column)
        and (not CODE.fullmatch(cell) or (cell[0].isalpha() and mostly(NUMBER, column)))
        for cell, column in columns
        if len(cell) > 1 or not cell.isupper() or all(len(other) < 3 for other in cells)
    )
    known = _count_known(cells)
    if (n_plain := sum(title_of(cell) in _PLAIN for cell in cells)) < 2:
        is_named = 2 * known >= len(columns) or known >= 2
        has_code = any(
            CODE.fullmatch(c) and mostly(CODE, v) and not roles_of(c) for c, v in columns
        )
        n_shared = len(shared.intersection(cells))
        if 3 * n_shared >= len(columns) or not (n_contrasts or (is_named and not has_code)):
            return 0
    return known + n_plain + n_contrasts + len(row.filled)


def _count_known(cells: list[str]) -> float:
    """A heading such as "blood type" may well be a name, and counts less."""
    count = 2.0 * any(cells[end] not in "AaXx" for end in find_ends(cells)[:1])
    for cell in filter(None, cells):
        if roles := roles_of(cell) - {"index"}:
            is_weak = " " in title_of(cell) and roles <= _WEAK
            count += 2 if "parent" in roles else 0.75 if is_weak else 1
    return count


def _is_known(comment: list[str], wanted: set[str]) -> bool:
    is_wanted = any(cell.casefold() in wanted for cell in comment)
    return is_wanted or _count_known(comment) >= max(2, len(comment) / 2)


def _are_column_numbers(numbered: list[tuple[str, list[str]]], row: Row) -> bool:
    """Whether whole numbers head the columns, as pandas' 0, 1, 2 do, or years."""
    cells = [cell for cell, _ in numbered]
    if len(cells) < 2 or not all(map(str.isdecimal, cells)) or len(set(cells)) < len(cells):
        return False
    is_counting = cells == list(map(str, range(len(cells))))
    is_named = not row.cells[0] or any(roles_of(cell) for cell in row.filled if cell not in cells)
    is_unlike = all(any(c and not c.lstrip("-").isdecimal() for c in v) for _, v in numbered)
    return (is_unlike and (is_counting or is_named)) or (
        is_counting and (is_named or len(cells) > 3)
    )


def _count_titles(rows: list[Row], shared: set[str]) -> int:
    """Without a header, a title must stand apart, or plainly be one. A list keeps all its lines."""
    width = usual_width(rows)
    for place, row in enumerate(rows[: _MOST_TITLES if width > 1 else 0]):
        is_odd = len(row.filled) == 1 or row.filled[0].endswith(":") or len(row.cells) != width
        if not is_odd or shared.intersection(row.filled[:1]) or not row.cells[0]:
            above = rows[:place]
            is_apart = bool(above) and row.is_apart_from(above[-1]) and bool(row.cells[0])
            is_plain = all(NOTE.fullmatch(" ".join(one.filled)) for one in above)
            return place if len(row.filled) > 1 and (is_apart or is_plain) else 0
    return 0
