"""The cells of an xlsx workbook."""

import io
import re
import threading
import warnings
import zipfile
from collections.abc import Collection
from typing import Any

from ..limits import require_unpacked
from ..messages import option, quote, some, warn
from .rows import Cells, Row

_FILTERS = threading.Lock()
"""catch_warnings swaps a list of the whole process, which overlapping calls put back wrongly."""
_NOTES = re.compile(
    r"(?i).*\b(read ?me|notes?|about|info(rmation)?|meta ?data|cover|contents|legend|instructions"
    r"|licen[sc]e|copyright|change ?log|introduction)\b.*"
)
_NOT_STREAMED = re.compile(rb'mergeCell ref="[A-Z]+(\d+):[A-Z]+(?!\1")|f>(<v ?/>|<v></v>)?</c>')
"""The XML of a cell that is merged over several rows, or of a formula without a value."""
_DAMAGED = zipfile.BadZipFile, LookupError, OSError, RuntimeError, SyntaxError, TypeError


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def split_workbook(content: bytes, sheet: str | int | None, headings: Collection[str]) -> Cells:
    """The chosen sheet, or else the only one that holds a table, with formulas as their values."""
    from openpyxl import load_workbook

    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        require_unpacked(sum(part.file_size for part in archive.filelist), len(content))
        with _FILTERS, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles and extensions
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = {one.title: _rows(one) for one in _candidates(book.worksheets, sheet)}
            title = _choose(sheets, headings)
            parts = (archive.read(name) for name in archive.namelist() if "sheets/" in name)
            if sheets[title] and any(map(_NOT_STREAMED.search, parts)):
                whole = load_workbook(io.BytesIO(content))[title]
                _require_values(whole, book[title], max(len(row.cells) for row in sheets[title]))
                _fill_merged(whole, {row.line: row.cells for row in sheets[title]})
    except _DAMAGED as error:
        raise ValueError(
            "It is an archive or an office file, but not a whole xlsx workbook. Unpack it, or save "
            "it as xlsx or CSV."
        ) from error
    if sum(map(bool, sheets.values())) > 1:
        warn(f"The sheet {quote(title)} was read. For another, set {option('sheet')}.")
    return Cells(iter(sheets[title]))


def _candidates(sheets: list[Any], chosen: str | int | None) -> list[Any]:
    if chosen is None:
        return [sheet for sheet in sheets if sheet.sheet_state == "visible"] or sheets
    named = [one for one in sheets if one.title.strip().casefold() == str(chosen).casefold()]
    numbered = [one for place, one in enumerate(sheets, 1) if str(place) == str(chosen)]
    if not (named or numbered):
        raise ValueError(
            f"{option('sheet')} is {chosen!r}, but it must be a number from 1 to {len(sheets)}, or "
            f"one of {', '.join(quote(sheet.title) for sheet in sheets)}."
        )
    return named or numbered


def _choose(sheets: dict[str, list[Row]], headings: Collection[str]) -> str:
    """Each test narrows the choice, unless no sheet passes it."""
    titles = list(sheets)
    for is_likely in (
        lambda title: len(sheets[title]) > 1,
        lambda title: not _NOTES.fullmatch(title),
        lambda title: len(sheets[title]) > 5 or any(row.filled[1:] for row in sheets[title]),
        lambda title: any({*headings} <= {*map(str.casefold, r.cells)} for r in sheets[title][:30]),
    ):
        titles = list(filter(is_likely, titles)) or titles
    if len(titles) > 1 and any(sheets.values()):
        raise ValueError(
            f"Several of its sheets hold a table: {some(titles)}. Set {option('sheet')} to the "
            "name or the number of one."
        )
    return titles[0]


def _rows(sheet: Any) -> list[Row]:
    is_wide, width = (sheet.max_column or 0) > 256, 1
    sheet.reset_dimensions()  # some programs state them wrongly
    for values in sheet.values if is_wide else []:  # its last columns may be merely formatted
        if values[width:].count(None) < len(values) - width:
            width = max(i for i, value in enumerate(values, 1) if value is not None)
    lines = enumerate(sheet.iter_rows(max_col=width if is_wide else None), 1)
    rows = (Row(line, list(map(_as_shown, cells))) for line, cells in lines)
    return [row for row in rows if any(row.cells)]


def _as_shown(cell: Any) -> str:
    """With the cell's indentation, and the zeros that a format such as 000 or 0.00 adds."""
    from openpyxl.utils.escape import unescape

    value = cell.value
    if isinstance(value, str):
        text = unescape(value).replace("\r\n", "\n") if "_x" in value else value
        return "  " * int(cell.alignment.indent) + text if text else ""
    if type(value) in (int, float) and re.fullmatch(r"00+|0+\.0+", shape := cell.number_format):
        shown = f"{value:0{len(shape)}.{len(shape.partition('.')[2])}f}"
        return shown if float(shown) == value else str(value)
    return "" if value is None else str(value)


def _require_values(whole: Any, streamed: Any, width: int) -> None:
    for line, cells in enumerate(streamed.iter_rows(max_col=max(width, 1)), 1):
        for column, cell in enumerate(cells, 1):
            is_unsaved = cell.value is None and cell.data_type == "n" and hasattr(cell, "row")
            if is_unsaved and whole.cell(line, column).data_type == "f":
                raise ValueError(
                    f"The formula in {cell.coordinate} has no saved value. Open the workbook in a "
                    "spreadsheet program, and save it again."
                )


def _fill_merged(whole: Any, rows: dict[int, list[str]]) -> None:
    """A merged cell belongs to each row that it spans. Across columns, it counts once."""
    for column, top, _, bottom in (merged.bounds for merged in whole.merged_cells.ranges):
        value = Row(top, rows.get(top, [])).cell(column - 1)
        for cells in filter(None, map(rows.get, range(top + 1, bottom + 1))):
            cells += [""] * (column - len(cells))
            cells[column - 1] = value
