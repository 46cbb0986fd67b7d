"""Outlines, in which a row lies below the last one that is indented less, or of a lower level."""

import itertools
import re
from collections import Counter
from typing import NamedTuple

from ..messages import option, quote
from ..record import Record
from .rows import CODE, SAMPLE, Row, mostly
from .table import Table
from .tree import TOP, Tree
from .words import find_label, find_words

# The lines that `tree` draws, dashes or dots, and a bullet or the number of a list's item. A
# capital letter is no such number, since "E. coli" is a name.
_MARGIN = re.compile(
    r"((?:\s|[│├└─]|[|`+\\]--+|\|(?=\s\s)|[-–—*+•◦▪·.>]+(?=\s)|--+|\.\.+)*)"
    r"(\(?(?:\d+|[a-z]|[ivx]+)[.)]\s+)?"
)


class Outline(NamedTuple):
    depths: list[int]
    names: list[str]
    columns: list[int]
    """Those that the depths and the names were taken from."""
    ids: list[str] | None = None


def indent_headings(text: str) -> str:
    """Markdown's headings, which a table takes for comments, as the upper levels of an outline."""
    marks = re.findall(r"(?m)^(#+ |[ \t]*[-*+] |.*\S)", text[:100_000])
    headings = [mark for mark in marks if re.fullmatch("#+ ", mark)]
    are_comments = marks[: len(headings)] == ["# "] * len(headings)
    if are_comments or not all(re.fullmatch(r"#+ |\s*[-*+] ", mark) for mark in marks):
        return text
    lines, margin = [], ""
    for line in text.split("\n"):
        if heading := re.match(r"#(#*) +", line):
            margin, line = "  " * len(heading[1]), line[heading.end() :]
        lines.append(margin + line)
    return "\n".join(lines)


def find_outline(table: Table) -> Outline | None:
    return _staircase(table) or _by_level(table) or _indented(table)


def _staircase(table: Table) -> Outline | None:
    """Each row fills one of the first columns. If that is with a code, its name may follow."""
    if not table.rows or len(table.filled) < 2:
        return None
    places = [next(i for i, cell in enumerate(row.cells) if cell) for row in table.rows]
    stairs = sorted(set(places))
    cells = [row.filled[0] for row in table.rows]
    are_codes = mostly(CODE, cells[:SAMPLE])
    depths = [4 * place + row.indent for row, place in zip(table.rows, places, strict=True)]
    if stairs[1:] and are_codes and all(len(row.filled) == 2 for row in table.rows):
        return Outline(depths, [row.filled[1] for row in table.rows], table.filled, cells)
    if len(stairs) < 2 or any(sum(bool(row.cell(i)) for i in stairs) > 1 for row in table.rows):
        return None
    label = find_label(table, stairs, may_guess=True) if are_codes else None
    if label is None:
        return Outline(depths, cells, stairs)
    return Outline(depths, table.values(label), [*stairs, label], cells)


def level_numbers(table: Table, column: int) -> list[int] | None:
    """A column's levels, as its numbers or in the order in which their names first appear."""
    cells = table.values(column)
    kinds = list(dict.fromkeys(cells))
    digits = [re.fullmatch(r"\D*?\.*(\d{1,9})(\.0)?", kind) for kind in kinds]
    if all(digits):
        numbers = {kind: int(found[1]) for kind, found in zip(kinds, digits, strict=True) if found}
    else:
        numbers = {kind: place for place, kind in enumerate(kinds)}
    is_scale = len(kinds) > 1 and all(kinds) and (all(digits) or len(kinds) <= 10)
    return [numbers[cell] for cell in cells] if is_scale else None


def _by_level(table: Table) -> Outline | None:
    for column in table.having("depth"):
        name = find_label(table, [column], may_guess=True)
        if name is not None and (depths := level_numbers(table, column)):
            _doubt_order(table, depths)
            return Outline(depths, table.values(name), [column, name])
    return None


def _doubt_order(table: Table, depths: list[int]) -> None:
    """Levels give the parents only while each node stands just below its own."""
    fix = f"If a column holds the parents, set {option('parent_column')}."
    counts = Counter(depths)
    if depths == sorted(depths) and any(
        counts[depth] > 1 for depth in counts if depth < depths[-1]
    ):
        cause = "The rows seem sorted by level, so their order does not show the parents."
        table.doubt(f"{cause} {fix}")
    for row, above, depth in zip(table.rows, [min(depths) - 1, *depths], depths, strict=False):
        if depth > above + 1:
            table.doubt(f"Line {row.line} skips a level. {fix}")


def _indented(table: Table) -> Outline | None:
    texts = [i for i in table.filled[:5] if not mostly(CODE, table.first(i))]
    if len(table.filled) > 1 and not (texts and (table.header or len(texts) == 1)):
        return None
    column = (texts or table.filled or [0])[0]
    depths = [_depth(row, column) for row in table.sample]
    if len(set(depths)) < 2 or depths[0] > min(depths):
        return None
    pairs = zip(table.sample, depths, strict=True)
    lettered = {row.cell(column)[:2] for row, depth in pairs if depth == depths[0]}
    if {"I.", "A."} <= lettered:
        table.doubt("Its levels are marked by I. and A., but not indented. Indent each level.")
    names = [_MARGIN.sub("", cell, count=1).removesuffix(":") for cell in table.values(column)]
    return Outline([_depth(row, column) for row in table.rows], names, [column])


def _depth(row: Row, column: int) -> int:
    found = _MARGIN.match(row.cell(column))
    return row.indent + (len(found[1].expandtabs(4)) + 2 * bool(found[2]) if found else 0)


def read_outline(table: Table, outline: Outline) -> Record:
    ids = [i for i in table.having("id") if i not in outline.columns]
    if not table.header and outline.columns[0] > table.filled[0]:
        ids = [i for i in table.filled[:1] if len(set(table.values(i))) == len(table.rows)]
    words = find_words(table, outline.columns + ids[:1])
    own = outline.ids or [row.cell(ids[0]) if ids else "" for row in table.rows]
    steps = Counter(b - a for a, b in itertools.pairwise(outline.depths) if b > a)
    usual_step = max(steps, key=lambda step: (steps[step], step), default=0)
    tree, above = Tree(table), list[tuple[int, int]]()
    for row, depth, name, id in zip(table.rows, outline.depths, outline.names, own, strict=True):
        if not name:
            if any(map(str.isalnum, "".join(row.cells))):
                raise ValueError(f"Line {row.line} has no name. Give it one, or delete the line.")
            continue
        closed = depth
        while above and above[-1][0] >= depth:
            closed = above.pop()[0]
        if closed != depth or (above and 2 * (depth - above[-1][0]) <= min(usual_step, 2)):
            cause = f"Line {row.line}, {quote(name)}, is not in line with the others of its level."
            table.doubt(f"{cause} Indent each level alike.")
        node = tree.below(above[-1][1] if above else TOP, name, id)
        tree.describe(node, row, id)
        above.append((depth, node))
    return tree.record(words)
