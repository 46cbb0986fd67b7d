"""Tables without parents, whose codes say where each row belongs."""

import re
from typing import NamedTuple

from ..messages import doubt, option, quote, some
from ..record import Builder, Record
from .code_parents import Parents, find_parents
from .filters import drop_obsolete
from .outlines import level_numbers
from .proof import doubt_names
from .rows import Row, usual_width
from .table import Table
from .words import add_label, add_words, find_label, find_words, split_list

_ONE = r"(?=[^\s|;]*\d)[A-Z\d]\w{0,15}(?:[-–.]\w{1,15}| \d{2,4}\b)*\.?|\d+,0|[A-Z]{1,5}\.?"
_CODES = re.compile(rf"(?:{_ONE})(?: ?[|;] ?(?:{_ONE}))*")
NUMBERED_LINE = re.compile(
    r"[\s*•-]*+((?=\S*\d)[A-Z\d][\w.–-]{0,99}|\d+,0|[A-Z]\.?)[):]?\s+(?:[-–—:]\s+)?(.+)"
)


class Codes(NamedTuple):
    column: int
    parents: Parents


def find_codes(table: Table) -> Codes | None:
    """The column whose codes nest best. Unless the user asked for codes, it must leave no doubt."""
    given, is_asked = table.given("child_column"), table.options.format == "codes"
    found = []
    for column in table.filled[:12] if given is None else [given]:
        first = list(filter(_CODES.fullmatch, table.first(column)))
        if 2 * len(first) <= len(table.sample) or 4 * len(set(first)) <= 3 * len(first):
            continue
        codes = list(dict.fromkeys(c for row in table.rows for c in _codes_in(row, column)))
        parents, is_headed = find_parents(codes), "code" in table.title(column)
        label = find_label(table, [column], may_guess=True)
        has_label = label is not None and 10 * len(table.first(label)) >= 9 * len(first)
        if parents.of and (is_asked or (has_label and _are_nested(codes, parents, is_headed))):
            found.append(
                (_are_nested(codes, parents, True), len(parents.of), Codes(column, parents))
            )
    return max(found, key=lambda one: one[:2])[2] if found else None


def _codes_in(row: Row, column: int) -> list[str]:
    return split_list(row.cell(column), "[|;]") if _CODES.fullmatch(row.cell(column)) else []


def _are_nested(codes: list[str], parents: Parents, is_headed: bool) -> bool:
    """Of ids that count 1, 2, 3, the twelfth begins with the first by chance."""
    if parents.are_numbered and not parents.orphans:
        return True
    if (3 if is_headed else 2) * len(parents.of) < len(codes) or 3 * len(parents.orphans) > len(
        codes
    ):
        return False
    counted = [found for code in codes if (found := re.fullmatch(r"(\D*)(\d+)", code))]
    if parents.are_numbered or len(counted) < len(codes) or len({c[1] for c in counted}) > 1:
        return True
    numbers = sorted(int(code[2]) for code in counted)
    low = numbers[: max(50, len(numbers) // 2)]  # a few large ids must not hide that others count
    density = len(low) / (low[-1] - low[0] + 1)
    return density < (0.95 if codes == sorted(codes) else 0.5 if is_headed else 0.25)


def read_codes(table: Table, found: Codes) -> Record:
    column, builder, as_is = found.column, Builder(), table.options.as_is
    label = find_label(table, [column], may_guess=True)
    for row in table.rows:
        if not table.header and any(row.cells[(width := usual_width(table.sample)) :]):
            raise table.too_wide(row, width)
        if not _codes_in(row, column):
            cause = f"Line {row.line}, {quote(' '.join(row.filled))}, has no code."
            doubt(f"{cause} Give it one, or delete it.", as_is)
    table.rows = [row for row in table.rows if _codes_in(row, column)]
    parents = _with_levels(table, column, found.parents.of)
    if orphans := [
        code for code in found.parents.orphans if parents.get(code) == found.parents.of.get(code)
    ]:
        doubt(
            f"No row has the code of the level above {some(orphans)}. Add those rows, or set "
            f"{option('parent_column')}. If codes lost zeros, format their column as text.",
            as_is or table.options.partial,
        )
    name = _name_column(table, column)
    names = {code: _name(row, name) for row in table.rows for code in _codes_in(row, column)}
    drop_obsolete(table, builder, name)
    for row in table.rows:
        add_label(builder, _name(row, name), row.cell(label), row)
        for code in filter(parents.__contains__, _codes_in(row, column)):
            builder.add_edge(names[code], names[parents[code]])
    words = find_words(table, [column, table.given("label_column")])
    add_words(builder, table, words, ((_name(row, name), row) for row in table.rows))
    record = builder.record("codes that begin with one another", as_is)
    doubt_names(record, as_is)
    return record


def _name_column(table: Table, column: int) -> int:
    """A node that has several codes, as in MeSH, is named by its id."""
    has_several = any(re.search("[|;]", cell) for cell in table.values(column))
    return next((i for i in table.having("id") if has_several and i != column), column)


def _name(row: Row, column: int) -> str:
    return re.split(" ?[|;]", row.cell(column))[0]


def _with_levels(table: Table, column: int, parents: dict[str, str]) -> dict[str, str]:
    """A column of levels that mostly agrees with the codes places those that break the rule."""
    codes = table.values(column)
    for levels in filter(None, (level_numbers(table, i) for i in table.having("depth", "level"))):
        last, placed = dict[int, str](), {}
        for code, level in zip(codes, levels, strict=True):
            last[level] = code
            if level - 1 in last:
                placed[code] = last[level - 1]
        level_of = dict(zip(codes, levels, strict=True))
        if 4 * len(placed.items() & parents.items()) >= 3 * len(parents):
            misfits = (c for c in placed if level_of.get(parents.get(c, "")) != level_of[c] - 1)
            return parents | {
                code: placed[code] for code in misfits if _is_near(code, placed, parents)
            }
    return parents


def _is_near(code: str, placed: dict[str, str], parents: dict[str, str]) -> bool:
    """The row above must lie within the code's own parent, lest a skipped level move it away."""
    above = placed[code]
    while above in parents and above != parents.get(code):
        above = parents[above]
    return code not in parents or above == parents[code]
