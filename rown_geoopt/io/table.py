"""Rows of text cells, from delimited text or a workbook. No cell is interpreted here."""

import csv
import io
import itertools
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from .limits import require_size
from .source import decode, option, quote, warn

Column = str | int
"""A column's header, or its place, counted from 1."""

SAMPLE = 200
"""How many rows decide a table's layout."""

SPACES = " "
NUMBER = r"[-+−]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?"

_VECTOR = re.compile(  # a word, numbers and perhaps a label; or two numbers
    rf"\s*\S+[ \t]+{NUMBER}(?: +{NUMBER}(?= |$))+(?: +[^\s,;|]+)? *| *{NUMBER} +{NUMBER} *"
)
_COMMENT = re.compile(r"#+(?:\s|$)|```|sep=.$")
_WORD = re.compile(r'"([^"]+)"(?![^ \t])|([^ \t]+)')


class Row(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class Table(NamedTuple):
    rows: Iterator[Row]
    """Cells are stripped of spaces; blank rows and comments are left out."""
    separator: str = ""
    """Empty for a workbook."""
    comment: Row | None = None
    """The comment just above the rows, where numpy and others write the header."""


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_table(content: bytes) -> Table:
    return read_workbook(content) if is_workbook(content) else split_text(decode(content))


def split_text(text: str, separator: str | None = None) -> Table:
    """Split at ``separator``, or else at the one that the first lines use."""
    lines, comment = text.split("\n"), ""
    sample = [line for line in lines[: 10 * SAMPLE] if not _is_comment(line)]
    separator = separator or _find_separator(sample)
    for line in itertools.takewhile(lambda line: _is_comment(line) or not line.strip(), lines):
        comment = line.lstrip("# ") or comment
    kept = ["" if _is_comment(line) else line for line in lines]
    header = Row(0, [cell.strip() for cell in comment.split(separator)]) if comment else None
    rows = _split_at_spaces(kept) if separator == SPACES else _split_at(separator, kept)
    return Table((row for row in rows if any(row.cells)), separator, header)


def _is_comment(line: str) -> bool:
    """Word vectors have an entry for ``#``, and spreadsheets a column of that name."""
    return bool(_COMMENT.match(line)) and line[:2] != "#\t" and not _VECTOR.fullmatch(line)


def _find_separator(lines: list[str]) -> str:
    """The separator that splits the most lines, and at least half of them or all below a title."""
    blank = next((i for i, line in enumerate(lines[:6]) if not line.strip()), 0)
    below_title = [line for line in lines[blank:] if line.strip()]
    sample = (below_title if len(below_title) > 1 else list(filter(str.strip, lines)))[:SAMPLE]
    if 2 * sum(bool(_VECTOR.fullmatch(line)) for line in sample) > len(sample):
        return SPACES  # whose commas are decimal marks, or words
    unquoted = [re.sub(r'"[^"]*"', "_", line) for line in sample]
    counts = {mark: sum(mark in line for line in unquoted) for mark in "\t;|,"}
    common = [
        mark
        for mark, count in counts.items()
        if 2 * count >= len(sample)
        or (count > 1 and all(mark in line for line in unquoted[-count:]))
    ]
    has_bare_comma = any(re.search(r"\D,\S|,[^\s\d]", line) for line in unquoted)
    if len(common) > 1 and (common[0] == "\t" or not has_bare_comma):
        return common[0]  # the commas are those of prose, or decimal marks
    return max(common, key=counts.__getitem__, default=SPACES)


def _split_at_spaces(lines: list[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line.isascii() and '"' not in line:
            yield Row(number, line.split())
        else:  # a word may hold a no-break space
            yield Row(number, [quoted or bare for quoted, bare in _WORD.findall(line)])


def _split_at(separator: str, lines: list[str]) -> Iterator[Row]:
    def parse(part: Iterable[str], strict: bool = False) -> Any:
        ended = (line + "\n" for line in part)
        return csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=strict)

    reader, done = parse(lines), 0
    try:
        for cells in reader:
            if reader.line_num > done + 1:  # a stray quote would swallow lines in silence
                list(parse(lines[done : reader.line_num], strict=True))
            yield Row(done + 1, list(map(str.strip, cells)))
            done = reader.line_num
    except csv.Error as error:
        raise ValueError(
            f"Line {done + 1}, {quote(lines[done])}, opens a quote that does not close, or has an "
            f'overlong cell ({error}). Within quotes, write a quote as "".'
        ) from error


def read_workbook(content: bytes) -> Table:
    """The visible sheet with the most cells, with formulas as their saved values."""
    import openpyxl

    try:
        require_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).filelist))
        with warnings.catch_warnings(action="ignore"):  # of styles, which do not matter here
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            sheets = {sheet.title: rows for sheet in visible if (rows := list(_sheet_rows(sheet)))}
    except (
        zipfile.BadZipFile,
        LookupError,
        OSError,
        RuntimeError,
        SyntaxError,
        TypeError,
    ) as error:
        raise ValueError(
            "It is an archive or an office file, but not a whole xlsx workbook. Unpack it, or save "
            "it as xlsx or CSV."
        ) from error
    title = max(sheets, key=lambda title: sum(len(row.filled) for row in sheets[title]), default="")
    if len(sheets) > 1:
        warn(
            f"Only the fullest of {len(sheets)} sheets was read, {quote(title)}. To read another, "
            "hide the rest."
        )
    return Table(iter(sheets.get(title, [])))


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs state them wrongly
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = ["" if value is None else str(value).strip() for value in values]
        if any(cells):
            yield Row(number, cells)


def usual_width(rows: list[Row]) -> int:
    """The commonest number of cells; in a tie, that of the later row."""
    return Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]


def words(header: str) -> list[str]:
    """The words of a header, however it joins them.

    >>> words("ParentID"), words("parent_id"), words("Level2")
    (['parent', 'id'], ['parent', 'id'], ['level', '2'])
    """
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).casefold())


def find_columns(header: list[str], width: int, **given: Column | None) -> list[int | None]:
    """The place, from 0, of the column that a user gave for each argument."""
    return [
        None if column is None else _find_column(argument, column, header, width)
        for argument, column in given.items()
    ]


def _find_column(argument: str, column: Column, header: list[str], width: int) -> int:
    folded = [cell.casefold() for cell in header]
    if isinstance(column, str) and column.strip().casefold() in folded:
        return folded.index(column.strip().casefold())
    if str(column).isdecimal() and 1 <= int(column) <= width:
        return int(column) - 1
    shown = header if len(header) <= 12 else [*header[:6], "...", *header[-5:]]
    named = f", or one of {', '.join(map(quote, shown))}" if header else "; there is no header"
    raise ValueError(
        f"{option(argument)} is {column!r}, but it must be a number from 1 to {width}{named}."
    )


def cite_column(column: int, header: list[str]) -> str:
    """A column in a message."""
    title = header[column] if column < len(header) else ""
    return f"column {column + 1}" + (f" ({quote(title)})" if title else "")
