"""Tables without parents, whose codes say where each row belongs."""

import re
from typing import NamedTuple

from ..messages import option, quote, some, warn
from ..table import SAMPLE, SPACES, Row, Table, find_columns, too_many_cells, usual_width
from .cells import filled_columns, titles_of, values_in
from .code_parents import Parents, find_parents
from .edge_layout import find_label, find_link
from .edges import read_edges
from .graph import Graph
from .word_columns import Given, heads_only_words

_CODE = r"(?=\S*\d)[A-Z\d]\w{0,15}(?:[-–.]\w{1,15})*\.?|\d+,0|[A-Z]{1,4}\.?"
_NUMBERED_LINE = re.compile(rf"[\s*•-]*({_CODE})[):]?\s+(?:[-–—:]\s+)?(.*?)\s*")
_LETTER = re.compile(r"[^\W\d]")
_LEVEL = re.compile(r"(.* )?(level|lvl|depth|tier|rank|digits)")


class _Coded(NamedTuple):
    header: list[str]
    rows: list[Row]
    column: int
    others: list[Row]
    """The rows that have no code, but for the header and the titles above it."""

    @property
    def codes(self) -> list[str]:
        return list(dict.fromkeys(row.cell(self.column) for row in self.rows))


def read_if_codes(table: Table, rows: list[Row], given: Given, words: Given) -> Graph | None:
    if not any(map(_has_texts, _candidates(table, rows[:SAMPLE], None))):  # before all are split
        return None
    for coded in _candidates(table, rows, None):
        if _has_texts(coded) and _are_nested(coded, parents := find_parents(coded.codes)):
            in_order = coded.codes == sorted(coded.codes) and 2 * len(parents.of) >= len(
                coded.codes
            )
            is_headed = "code" in "".join(titles_of(coded.header)[coded.column :][:1])
            if not (parents.are_numbered or in_order or is_headed):
                child, parent = next(iter(parents.of.items()))
                warn(
                    f"Column {coded.column + 1} was read as codes, with {quote(child)} below "
                    f"{quote(parent)}. If they are plain ids, set {option('parent_column')}; if "
                    f"not, {option('format')} to codes."
                )
            return _read(coded, parents, given, words)
    return None


def read_codes(table: Table, rows: list[Row], given: Given, words: Given) -> Graph:
    readings = [(c, find_parents(c.codes)) for c in _candidates(table, rows, given["child_column"])]
    if not any(parents.of for _, parents in readings):
        raise ValueError(
            "No column holds codes that begin with one another, such as 1, 1.1 or 11, 111. Set "
            f"{option('child_column')} to theirs, or give a column of parents."
        )
    best = max(readings, key=lambda reading: (_are_nested(*reading), len(reading[1].of)))
    return _read(*best, given, words)


def _candidates(table: Table, rows: list[Row], chosen: str | int | None) -> list[_Coded]:
    """The columns that mostly hold codes, or else the code at the start of each line."""
    columns = [] if table.separator == SPACES else filled_columns(rows)[:4]
    if chosen is not None:
        names = (
            row.cells for row in rows[:20] if str(chosen).casefold() in str(row.cells).casefold()
        )
        header = [] if str(chosen).isdecimal() else next(names, [])
        columns = [find_columns(header, usual_width(rows), child_column=chosen)[0] or 0]
    found = [_split(rows, column, table.comment) for column in columns if _has_codes(rows, column)]
    if not found and _has_codes(_by_lines(table, rows[:SAMPLE]), 0):
        return [_split(_by_lines(table, rows), 0, None)._replace(header=[])]
    return found


def _by_lines(table: Table, rows: list[Row]) -> list[Row]:
    lines = [(row.line, table.as_typed(row)) for row in rows]
    found = ((line, text, _NUMBERED_LINE.fullmatch(text)) for line, text in lines)
    return [
        Row(line, list(parts.groups()) if parts else [text.strip()]) for line, text, parts in found
    ]


def _has_codes(rows: list[Row], column: int) -> bool:
    codes = [row.cell(column) for row in rows[:SAMPLE] if re.fullmatch(_CODE, row.cell(column))]
    return 2 * len(codes) > len(rows[:SAMPLE]) and 4 * len(set(codes)) > 3 * len(codes)


def _split(rows: list[Row], column: int, comment: Row | None) -> _Coded:
    def is_coded(row: Row) -> bool:
        cell = row.cell(column)
        return bool(re.fullmatch(_CODE, cell)) and cell not in ("ID", "CODE", "NO", "NO.", "WBS")

    start = next((i for i, row in enumerate(rows) if is_coded(row)), 0)
    above = [row for row in [comment, *rows[:start]] if row and len(row.filled) > 1]
    above = [row for row in above if row.line or len(row.cells) == len(rows[start].cells)]
    header = above[-1].cells if above else []
    others = [row for row in rows[start:] if not is_coded(row) and row.cells != header]
    return _Coded(header, list(filter(is_coded, rows[start:])), column, others)


def _has_texts(coded: _Coded) -> bool:
    """Whether a column names the rows, and none holds their parents."""
    sample, titles = coded.rows[:SAMPLE], dict(enumerate(titles_of(coded.header)))
    others = [i for i in filled_columns(sample) if i != coded.column]
    kept = [coded.column, *(i for i in others if not _LEVEL.fullmatch(titles.get(i, "")))]
    narrowed = [Row(row.line, list(map(row.cell, kept))) for row in sample]
    texts = (list(filter(_LETTER.search, values_in(sample, i))) for i in others)
    has_labels = any(2 * len(distinct) > len(sample) for distinct in texts)
    return has_labels and find_link(narrowed) is None


def _are_nested(coded: _Coded, parents: Parents) -> bool:
    """Of ids that count 1, 2, 3, the twelfth begins with the first by chance."""
    codes = coded.codes
    if parents.of and parents.are_numbered and not parents.orphans:
        return True
    if not parents.of or 3 * len(parents.of) < len(codes) or 3 * len(parents.orphans) > len(codes):
        return False
    counted = [re.fullmatch(r"(\D*)(\d+)", code) for code in codes]
    if parents.are_numbered or not all(counted) or len({c[1] for c in counted if c}) > 1:
        return True
    numbers = [int(code[2]) for code in counted if code]
    density = len(numbers) / (max(numbers) - min(numbers) + 1)
    return density < (0.95 if codes == sorted(codes) else 0.5)


def _read(coded: _Coded, parents: Parents, given: Given, words: Given) -> Graph:
    """As a table of ids, with the parents in a further column."""
    width = len(coded.header) or usual_width(coded.rows)
    for row in coded.rows:
        if any(row.cells[width:]):
            raise too_many_cells(row, width)
    if coded.others:
        warn(
            f"Left out the rows without a code, from line {coded.others[0].line} on: "
            f"{some([' '.join(row.filled) for row in coded.others])}. To read one, give it a code."
        )
    if parents.orphans:
        warn(
            f"No row has the code of the level above {some(parents.orphans)}. Add those rows, or "
            "give a column of parents. If codes lost zeros, format their column as text."
        )
    rows = [
        Row(row.line, [*map(row.cell, range(width)), parents.of.get(row.cell(coded.column), "")])
        for row in coded.rows
    ]
    titles = dict(enumerate(titles_of(coded.header)))
    free = [
        i for i in range(width) if i != coded.column and not heads_only_words(titles.get(i, ""))
    ]
    label = given["label_column"]
    if label is None and find_label(free, titles, rows) is None:
        label = None if (text := find_label(free, {}, rows)) is None else text + 1
    columns = {"child_column": coded.column + 1, "parent_column": width + 1, "label_column": label}
    return read_edges([*coded.header, "parent"] if coded.header else [], rows, columns, words)
