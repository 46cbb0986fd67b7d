"""Outlines, in which a row lies below the last one that is indented less, or of a lower level."""

import itertools
import re
from typing import NamedTuple

from ..messages import option, quote, warn
from ..table import SAMPLE, SPACES, Row, Table, words
from .cells import are_numbers, filled_columns, id_columns, mention_unused, titles_of, values_in
from .edge_layout import find_label
from .graph import Graph
from .paths import HEADING, Path, from_paths
from .word_columns import Given, find_word_columns

# Spaces, the lines that `tree` draws, dashes, and a bullet or the number of a list's item.
_MARGIN = re.compile(r"((?:\s|[│├└─]|[|`+\\]--+|\|(?=\s\s)|[-–—*+•◦▪·]+(?=\s))*)(\d+[.)]\s+)?")
_LEVEL = re.compile(r"(outline |hierarchy |indent )?(level|lvl|depth|indent)")


class _Item(NamedTuple):
    depth: int
    name: str
    row: Row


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


def is_outline(table: Table, rows: list[Row], is_linked: bool) -> bool:
    if _level_column(rows) is not None:
        return True
    sample = rows[:SAMPLE]
    lines = [table.as_typed(row).lstrip('"') for row in sample]
    depths = [_margin(line)[0] for line in lines]
    n_indented = sum(depth > min(depths) for depth in depths)
    may_be_sparse = table.separator == SPACES and not is_linked and max(depths) > min(depths) + 1
    if depths[0] > min(depths) or not (may_be_sparse or 3 * n_indented >= len(sample)):
        return False
    if not any(_margin(line.lstrip("\t"))[0] for line in lines):  # tabs make columns of levels
        return False
    if any(len(row.filled) < 2 for row in sample):
        return True
    is_aligned = len(set(map(len, lines))) == 1 or are_numbers(values_in(sample, 0))
    has_bullets = any(re.match(r"\s*([-*•]|\d+[.)])\s", line) for line in lines)
    return has_bullets or not (is_linked or is_aligned or max(depths) == min(depths) + 1)


def read_outline(table: Table, rows: list[Row], given: Given) -> Graph:
    level = _level_column(rows)
    header, items, taken = _indented(table, rows) if level is None else _levelled(rows, level)
    ids = [i for i in id_columns(header) if i not in taken][:1]
    found = find_word_columns(header, max(len(row.cells) for row in rows), given, taken + ids)
    used = taken + ids + found.places
    mention_unused(header, used, "Only an outline's names, ids, definitions and synonyms are read.")
    above, paths, uneven = list[_Item](), [], []
    steps = [b.depth - a.depth for a, b in itertools.pairwise(items) if b.depth > a.depth]
    usual_step = max(set(steps), key=lambda step: (steps.count(step), step), default=0)
    for item in items:
        closed = None
        while above and above[-1].depth >= item.depth:
            closed = above.pop()
        is_slight = above and 2 * (item.depth - above[-1].depth) <= min(usual_step, 2)
        if (closed and closed.depth != item.depth) or is_slight:
            uneven.append(item)
        above.append(item)
        paths.append(Path(item.row.cell(ids[0]) if ids else "", [i.name for i in above], item.row))
    for item in uneven[:1]:
        warn(
            f"Line {item.row.line}, {quote(item.name)}, is not in line with others of its level, "
            "and was put below the last one that is indented less. Indent each level alike."
        )
    return from_paths(paths, " > ", found)


def _margin(line: str) -> tuple[int, str]:
    """How far a line is indented, with any bullet, and the rest of it."""
    found = _MARGIN.match(line)
    assert found is not None
    return len(found[1].expandtabs(4)) + 2 * bool(found[2]), line[found.end() :].strip()


def _indented(table: Table, rows: list[Row]) -> tuple[list[str], list[_Item], list[int]]:
    """The header, the items, and the columns that they were made of."""
    others = {cell for row in rows[1:SAMPLE] for cell in row.filled[1:]}
    is_headed = len(rows[0].filled) > 1 and _is_heading(rows[0].filled[0])
    has_columns = table.separator in ("", "\t") or (
        table.separator != SPACES and (is_headed or (bool(others) and are_numbers(others)))
    )
    items = []
    for row in rows:
        line = table.as_typed(row)
        if line.startswith('"') and (has_columns or line.rstrip().endswith('"')):
            line = line[1:] if has_columns else line.rstrip()[1:-1].replace('""', '"')
        depth, name = _margin(line)
        items.append(_Item(depth, _margin(row.filled[0])[1] if has_columns else name, row))
    header: list[str] = []
    while len(items) > 1 and items[1].depth <= items[0].depth:
        first = items[0]
        heads_numbers = (
            has_columns and are_numbers(others) and not are_numbers(set(first.row.filled[1:]))
        )
        if not (_is_heading(first.name) or heads_numbers or items[1].row.line > first.row.line + 1):
            warn(
                f"Line {first.row.line}, {quote(first.name)}, was read as a root with nothing "
                "below it. If it is a title, put '# ' before it."
            )
            break
        header = items.pop(0).row.cells if has_columns else items.pop(0).row.cells[:0]
    return header, [item for item in items if item.name], filled_columns(rows)[:1]


def _is_heading(text: str) -> bool:
    return len(words(text)) <= 2 and bool(HEADING.fullmatch("".join(words(text)[-1:])))


def _level_column(rows: list[Row]) -> tuple[int, int] | None:
    """The header's place and the column, if one numbers the levels and never skips one."""
    for place, row in enumerate(rows[:5]):
        for column, title in enumerate(titles_of(row.cells)):
            cells = [below.cell(column) for below in rows[place + 1 : SAMPLE]]
            if _LEVEL.fullmatch(title) and len(row.filled) > 1 and all(map(str.isdecimal, cells)):
                levels = list(map(int, cells))
                is_stepwise = all(b <= a + 1 for a, b in itertools.pairwise(levels))
                if is_stepwise and len(set(levels)) > 1 and levels[0] == min(levels):
                    return place, column
    return None


def _levelled(rows: list[Row], level: tuple[int, int]) -> tuple[list[str], list[_Item], list[int]]:
    (place, column), items = level, []
    header, rows = rows[place].cells, rows[place + 1 :]
    free = [i for i in filled_columns(rows) if i != column]
    name = find_label(free, dict(enumerate(titles_of(header))), rows)
    name = next(i for i in (name, find_label(free, {}, rows), *free, column) if i is not None)
    for row in rows:
        if not (row.cell(column).isdecimal() and row.cell(name)):
            raise ValueError(
                f"Line {row.line} needs a level and a name. Fill them in, or delete it."
            )
        items.append(_Item(int(row.cell(column)), row.cell(name), row))
    depths = [item.depth for item in items]
    if depths == sorted(depths) and len(set(depths)) < len(depths) - depths.count(depths[-1]) + 1:
        warn(
            "The rows seem sorted by level, but each was put below the last row of the level "
            f"above. If a column holds the parents, set {option('parent_column')}."
        )
    return header, items, [column, name]
