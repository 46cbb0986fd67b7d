"""Tables without parents, whose codes say where each row belongs."""

import re
from typing import NamedTuple

from ..messages import doubt, option, quote, some
from ..record import Builder, Record
from .code_parents import Parents, find_parents
from .filters import drop_obsolete
from .outlines import level_numbers
from .proof import doubt_names
from .table import Table
from .words import add_label, add_words, find_label, find_words

_CODE = re.compile(r"(?=\S*\d)[A-Z\d]\w{0,15}(?:[-–.]\w{1,15}| \d{2,4}\b)*\.?|\d+,0|[A-Z]{1,5}\.?")
NUMBERED_LINE = re.compile(
    r"[\s*•-]*+((?=\S*\d)[A-Z\d][\w.–-]{0,99}|\d+,0|[A-Z]\.?)[):]?\s+(?:[-–—:]\s+)?(.+)"
)


class Codes(NamedTuple):
    column: int
    parents: Parents


def find_codes(table: Table) -> Codes | None:
    """The column whose codes nest best. Unless the user asked for codes, it must leave no doubt."""
    given, is_asked = table.given("child_column"), table.options.format == "codes"
    found: dict[tuple[bool, int], Codes] = {}
    for column in table.filled[:12] if given is None else [given]:
        first = list(filter(_CODE.fullmatch, table.first(column)))
        if 2 * len(first) <= len(table.sample) or 4 * len(set(first)) <= 3 * len(first):
            continue
        codes = list(dict.fromkeys(filter(_CODE.fullmatch, table.values(column))))
        parents, is_headed = find_parents(codes), "code" in table.title(column)
        label = find_label(table, [column], may_guess=True)
        has_label = label is not None and 10 * len(table.first(label)) >= 9 * len(first)
        if parents.of and (is_asked or (has_label and _are_nested(codes, parents, is_headed))):
            merit = _are_nested(codes, parents, is_headed=True), len(parents.of)
            found.setdefault(merit, Codes(column, parents))
    return found[max(found)] if found else None


def _are_nested(codes: list[str], parents: Parents, is_headed: bool) -> bool:
    """Of ids that count 1, 2, 3, the twelfth begins with the first by chance."""
    if parents.are_numbered and not parents.orphans:
        return True
    has_few_children = (3 if is_headed else 2) * len(parents.of) < len(codes)
    if has_few_children or 3 * len(parents.orphans) > len(codes):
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
    table.require_width()
    for row in table.rows:
        if not _CODE.fullmatch(row.cell(column)):
            cause = f"Line {row.line}, {quote(' '.join(row.filled))}, has no code, or several."
            table.doubt(f"{cause} Give it one, or delete it.")
    table.rows = [row for row in table.rows if _CODE.fullmatch(row.cell(column))]
    moved = _placed_by_levels(table, column, found.parents.of)
    if orphans := [code for code in found.parents.orphans if code not in moved]:
        doubt(
            f"No row has the code of the level above {some(orphans)}. Add those rows, or set "
            f"{option('parent_column')}. If codes lost zeros, format their column as text.",
            as_is or table.options.partial,
        )
    drop_obsolete(table, builder, column)
    named, parents = [(row.cell(column), row) for row in table.rows], found.parents.of | moved
    for code, row in named:
        add_label(builder, code, row.cell(label), row)
        builder.add_edge(code, parents.get(code, code))
    add_words(builder, table, find_words(table, [column, table.given("label_column")]), named)
    record = builder.record("codes that begin with one another", as_is)
    doubt_names(record, as_is)
    return record


def _placed_by_levels(table: Table, column: int, parents: dict[str, str]) -> dict[str, str]:
    """A column of levels that mostly agrees with the codes places those that break the rule."""
    codes = table.values(column)
    for levels in filter(None, (level_numbers(table, i) for i in table.having("depth", "level"))):
        path, placed = dict[int, str](), {}
        for code, level in zip(codes, levels, strict=True):
            path = {upper: one for upper, one in path.items() if upper < level} | {level: code}
            if level - 1 in path:
                placed[code] = path[level - 1]
        level_of = dict(zip(codes, levels, strict=True))
        if 4 * len(placed.items() & parents.items()) >= 3 * len(parents):
            fits = {code for code in parents if level_of[parents[code]] == level_of[code] - 1}
            return {code: parent for code, parent in placed.items() if code not in fits}
    return {}
