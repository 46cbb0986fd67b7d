"""Tables for people to read, as CSV or xlsx. Text stays text, whatever it begins with."""

import csv
import io
import os
import re
import zipfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from .atomic import write_atomically
from .messages import warn
from .outputs import Output, ending_of

Cell = str | int | float | None
Rows = Sequence[Sequence[Cell]]
"""The first is the header."""

_MOST_ROWS, _LONGEST_CELL = 2**20, 32_767
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # a spreadsheet would read it as a character


def require_sheet_path(path: str | os.PathLike[str]) -> None:
    ending_of(path, _WRITERS)


def write_sheet(path: str | os.PathLike[str], rows: Rows) -> None:
    """The file's ending decides its format."""
    write_atomically(path, _WRITERS[ending_of(path, _WRITERS)](rows))


def sheet_output(noun: str, is_ours: Callable[[list[list[str]]], bool]) -> Output:
    """The kind of sheet whose rows, as text with the header first, satisfy ``is_ours``."""

    def recognises(path: Path) -> bool:
        try:
            rows = _written_rows(path)
        except (ValueError, KeyError, csv.Error, zipfile.BadZipFile):
            return False
        return bool(rows) and is_ours(rows)

    return Output(noun, recognises)


def _written_rows(path: Path) -> list[list[str]]:
    """What `write_sheet` would have written. A workbook of several sheets gives nothing."""
    if path.suffix.lower() != ".xlsx":
        with path.open(encoding="utf-8", newline="") as file:
            return list(csv.reader(file))
    from openpyxl import load_workbook

    first, *others = load_workbook(io.BytesIO(path.read_bytes()), read_only=True).worksheets
    rows = [] if others else first.iter_rows(values_only=True)
    return [["" if cell is None else str(cell) for cell in row] for row in rows]


def as_csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    text = io.StringIO()
    # All text is quoted, lest a spreadsheet that splits at semicolons find a formula within.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_as_text, row) for row in rows)
    return text.getvalue().encode()


def _as_text(cell: Cell) -> Cell:
    """Put an apostrophe before a formula; and before an apostrophe, so that it can be undone."""
    return f"'{cell}" if isinstance(cell, str) and re.match(r"['\t\r]|\s*[=+@-]", cell) else cell


def _as_xlsx(rows: Rows) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    if len(rows) > _MOST_ROWS:
        raise ValueError(f"xlsx holds at most {_MOST_ROWS:,} rows. Write a .csv instead.")
    texts = (cell for row in rows for cell in row if isinstance(cell, str))
    if any(len(text) > _LONGEST_CELL or _NOT_XML.search(text) for text in texts):
        warn(
            f"xlsx holds no control characters, and at most {_LONGEST_CELL:,} characters in a "
            "cell, so a text was changed. CSV keeps it whole."
        )
    book, content = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(rows[0]))}{len(rows)}"
    for number, column in enumerate(zip(*rows[:200], strict=True), 1):
        longest = max(len(str(value or "")) for value in column)
        sheet.column_dimensions[get_column_letter(number)].width = min(longest + 3, 45)

    def as_cell(value: Cell, is_header: bool) -> object:
        if not isinstance(value, str):
            return value
        cell = WriteOnlyCell(sheet, _LIKE_AN_ESCAPE.sub("_x005F_", _NOT_XML.sub("\ufffd", value)))
        cell.data_type = "s"  # openpyxl takes what begins with = for a formula
        if is_header:
            cell.font = Font(bold=True)
        return cell

    for number, row in enumerate(rows):
        sheet.append([as_cell(value, not number) for value in row])
    book.save(content)
    return content.getvalue()


_WRITERS: dict[str, Callable[[Rows], bytes]] = {".csv": as_csv, ".xlsx": _as_xlsx}
