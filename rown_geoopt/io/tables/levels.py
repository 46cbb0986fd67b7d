"""Tables with a column for each level, or two: a code and a name."""

import itertools
import re
from collections import Counter
from typing import NamedTuple

from ..messages import option, quote
from ..record import Builder, Record
from .filters import drop_obsolete, relation_column
from .proof import doubt_first_row
from .rows import CODE, NOTHING, NUMBER, mostly
from .table import Table
from .tree import TOP, Tree
from .words import find_words

_LOWEST = re.compile(r"sub.*|(item|product|species|genus|city)( name)?")
_SHORT = re.compile(r"[^\s\d]*\d\S*|[A-Z]{1,4}")
_NO_LEVEL = ["definition", "synonyms", "former_ids", "note", "time", "weight", "distance", "tally"]
_NO_LEVEL += ["status", "obsolete", "active", "depth", "path", "parent"]


class Level(NamedTuple):
    name: int | None
    code: int | None = None

    @property
    def key(self) -> int:
        return self.name or 0 if self.code is None else self.code

    def values(self, table: Table) -> list[str]:
        return [row.cell(self.code) + row.cell(self.name) for row in table.rows]


def find_levels(table: Table) -> list[Level]:
    """The levels as they stand: those that are headed so, and those that nest with them."""
    given = [table.given(f"{role}_column") for role in ("definition", "synonym")]
    row_numbers = [] if table.title(0) else table.having("index")[:1]
    unfit = [*given, *row_numbers, relation_column(table), *table.having(*_NO_LEVEL)]
    free = [i for i in table.filled[:60] if i not in unfit]
    code = _SHORT if table.header else CODE
    codes = [i for i in free if mostly(code, table.first(i)) or i in table.having("id")]
    headed = table.having("level")
    pairs = max(_pairs(table, free, codes), _pairs(table, free[::-1], codes), key=len)
    paired = {column for pair in pairs for column in pair}
    lone = [i for i in free if i not in paired and i not in table.having("id", "description")]
    lone = [i for i in lone if i in headed or not mostly(NUMBER, table.first(i))]
    if not table.header and lone[:1] == codes[:1] == free[:1] and _is_id(table, free[0]):
        lone = lone[1:]
    if table.header and len(pairs) + len(set(lone) & set(headed)) > 1:
        sure = pairs + [Level(i) for i in lone if i in headed]
        first, last = min(level.key for level in sure), max(level.key for level in sure)
        others = [i for i in lone if i not in headed and i not in codes]
        lone = [i for i in lone if i in headed]
        lone += [i for i in others if first < i < last or _extends(table, i, sure)]
    return sorted(pairs + [Level(i) for i in lone], key=lambda level: level.key)


def _pairs(table: Table, free: list[int], codes: list[int]) -> list[Level]:
    """Neighbours, of which one has a code wherever the other has that code's name."""
    pairs: list[Level] = []
    for left, right in itertools.pairwise(free):
        code, name = (left, right) if left in codes else (right, left)
        is_free = not pairs or left not in pairs[-1]
        titles = [
            re.sub(r" ?(id|code|name|title|label|desc|description)$", "", table.title(i))
            for i in (code, name)
        ]
        are_alike = bool(titles[0]) and (titles[0] == titles[1] or not table.title(name))
        if not is_free or code not in codes or (name in codes and not are_alike):
            continue
        both = set(zip(table.values(code), table.values(name), strict=True))
        is_local = not table.title(code) or len(codes) > 1  # its numbers may start again at 1
        is_named = all(bool(a) == bool(b) for a, b in both) and (
            is_local or len(dict(both)) == len(both)
        )
        is_own = 4 * len({b for _, b in both}) >= 3 * len(both)
        is_other_level = name in table.having("level") and bool(table.title(code)) and not are_alike
        is_other = is_other_level or (
            name in table.having("description") and not mostly(CODE, table.first(code))
        )
        if are_alike or (code == left and is_named and is_own and not is_other):
            pairs.append(Level(name, code))
    return pairs


def _is_id(table: Table, column: int) -> bool:
    return len(set(table.values(column))) == len(table.rows) > 1


def _extends(table: Table, column: int, levels: list[Level]) -> bool:
    """Whether a column divides every level more finely, or gathers them all."""
    orders = {_nesting(table, level, Level(column)) for level in levels}
    return orders in ({1}, {-1}) and len(set(table.values(column))) > 1


def _nesting(table: Table, left: Level, right: Level) -> int:
    """1 if the left level lies above the right, -1 if below, and 0 if the values do not tell."""
    columns = left.values(table), right.values(table)
    pairs = {(a, b) for a, b in zip(*columns, strict=True) if a and b}
    n_left, n_right = (len({pair[side] for pair in pairs}) for side in (0, 1))
    if 4 * max(n_left, n_right) < 3 * len(pairs):
        return 0
    all_left, all_right = (len(set(column) - {""}) for column in columns)
    return (n_left < n_right) - (n_left > n_right and all_left > all_right)


def _from_the_top(table: Table, levels: list[Level]) -> list[Level]:
    """By the numbers in their headings, or else by their counts of distinct values."""
    titles = [table.title(level.key) for level in levels]
    numbers = [int(found[0]) for title in titles if (found := re.search(r"\d+", title))]
    if len(set(numbers)) == len(levels):
        levels = [level for _, level in sorted(zip(numbers, levels, strict=True))]
    steps = [_nesting(table, a, b) for a, b in itertools.pairwise(levels)]
    starts_low, ends_low = (bool(_LOWEST.fullmatch(title)) for title in (titles[0], titles[-1]))
    if len(set(numbers)) == len(levels) or (len(levels) == 2 and not table.header):
        return levels[::-1] if len(steps) > 1 and max(steps) < 0 else levels
    if 1 not in steps and (starts_low > ends_low or (-1 in steps and starts_low >= ends_low)):
        return levels[::-1]
    if -1 in steps and 1 in steps:
        by_count = sorted(levels, key=lambda level: len(set(level.values(table))))
        if all(_nesting(table, a, b) > 0 for a, b in itertools.pairwise(by_count)):
            return by_count
        if steps[0] < 0 or not table.header:
            cause = (
                f"Its columns do not nest as levels do. {table.show()} Put them in order, or set"
            )
            table.doubt(f"{cause} {option('parent_column')} or {option('separator')}.")
    return levels


def are_levels(table: Table, levels: list[Level]) -> bool:
    """Whether headings or codes mark several levels, or else the columns nest."""
    if len(levels) < 2:
        return False
    headed = table.having("level")
    if sum(None not in level or level.key in headed for level in levels) > 1:
        return True
    steps = [_nesting(table, a, b) for a, b in itertools.pairwise(levels)]
    if table.header:
        return (len(levels) > 2 and len(set(steps)) == 1 and steps[0] != 0) or (
            any(steps) and any(level.key in headed for level in levels)
        )
    first, second = (set(table.values(level.key)) - {""} for level in levels[:2])
    repeats = len(first) < len(table.rows) or -1 in steps
    return len(levels) > 2 and repeats and 2 * len(first & second) <= len(first) + 1


def read_levels(table: Table, levels: list[Level]) -> Record:
    drop_obsolete(table, Builder(), None)
    used = [column for level in levels for column in level]
    of_levels = [i for i in range(table.width) if _is_of_upper_level(table, i, levels)]
    words = find_words(table, used + of_levels)
    ids = [i for i in table.having("id") if i not in used + of_levels]
    if not table.header and 0 not in used and _is_id(table, 0):
        ids = [0]
    texts = [i for i in table.having("label", "description") if i not in used + of_levels]
    label = table.given("label_column")
    are_codes = all(mostly(_SHORT, table.first(one.key)) for one in levels)
    if label is None and texts and are_codes and mostly(CODE, table.first(levels[-1].key)):
        label, levels = texts[0], [Level(one.code and one.name, one.key) for one in levels]
    if table.header:
        others = table.having("status", "obsolete", "index", "id")
        advice = "To use one as a level, head the levels Level 1, Level 2 and so on."
        table.mention_unused([*used, *words.columns, label, *others], advice)
    else:
        doubt_first_row(table, [level.key for level in levels], "child_column")
    levels, tree, above = _from_the_top(table, levels), Tree(table), list[int]()
    blanks = _blanks(table, levels)
    for row in table.rows:
        keys = [cell if (cell := row.cell(one.key)) not in blanks else "" for one in levels]
        first = next((i for i, key in enumerate(keys) if key), len(keys))
        above = (above + above[-1:] * first or [TOP] * first)[:first]  # as below a merged cell
        for level, key in zip(levels[first:], keys[first:], strict=True):
            parent = above[-1] if above else TOP
            code = "" if level.code is None else key
            above.append(tree.below(parent, row.cell(level.name), code) if key else parent)
        node = above[-1] if any(keys) else TOP
        tree.describe(node, row, row.cell(ids[0]) if len(ids) == 1 else "", row.cell(label))
    return tree.record(words)


def _is_of_upper_level(table: Table, column: int, levels: list[Level]) -> bool:
    """A "Category description" is not that of the subcategory beside it."""
    stem = table.title(column).rpartition(" ")[0]
    lowest = max(levels, key=lambda level: len(set(table.first(level.key))))
    return bool(stem) and any(
        table.title(one.key).startswith(stem) for one in levels if one != lowest
    )


def _blanks(table: Table, levels: list[Level]) -> set[str]:
    """Where no level is empty, a word such as NULL is how the table's writer spells that."""
    cells = Counter(cell for level in levels for cell in table.values(level.key))
    words = set(filter(NOTHING.fullmatch, cells)) - set(table.values(levels[0].key))
    if "" not in cells:
        return words
    for word in sorted(word for word in words if cells[word] > 1 or not word.isalpha()):
        table.doubt(f"If {quote(word)} means that a level is empty, leave those cells empty.")
    return set()
