"""A table from an xlsx workbook."""

import io
import re
import threading
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree import ElementTree

from .limits import require_size
from .messages import quote, some, warn
from .table import Row, Table

_FILTERS = threading.Lock()
"""catch_warnings swaps a list of the whole process, which overlapping calls put back wrongly."""


class _Sheet(NamedTuple):
    rows: list[Row]
    indents: dict[int, str]
    """By line, the spaces before the first filled cell."""
    unsaved: list[str]
    """The cells whose formula has no saved value."""


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_workbook(content: bytes) -> Table:
    """The visible sheet with the most cells, with formulas as their saved values."""
    import openpyxl

    try:
        require_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).filelist))
        with _FILTERS, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles and extensions
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            sheets = {sheet.title: _read_sheet(sheet) for sheet in visible}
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
    sizes = {name: sum(len(row.filled) for row in sheet.rows) for name, sheet in sheets.items()}
    title = max(sizes, key=sizes.__getitem__, default="")
    if (n_filled := sum(map(bool, sizes.values()))) > 1:
        warn(
            f"Only the fullest of {n_filled} sheets was read, {quote(title)}. To read another, "
            "hide the rest."
        )
    rows, indents, unsaved = sheets.get(title, _Sheet([], {}, []))
    if unsaved:
        warn(
            f"The formula in {some(unsaved)} has no saved value, and was read as an empty cell. "
            "Open the workbook in a spreadsheet program, and save it again."
        )
    return Table(iter(rows), as_typed=lambda row: indents.get(row.line, "") + row.filled[0])


def _read_sheet(sheet: Any) -> _Sheet:
    sheet.reset_dimensions()  # some programs state them wrongly
    rows, indents, unsaved = {}, {}, []
    for line, cells in enumerate(sheet.iter_rows(), 1):
        texts = list(map(_as_shown, cells))
        if filled := [i for i, text in enumerate(texts) if text.strip()]:
            rows[line], first = [text.strip() for text in texts], texts[filled[0]]
            steps = int(cells[filled[0]].alignment.indent)
            indents[line] = "  " * steps + first.removesuffix(first.lstrip())
    for tag, reference in _merged_and_unsaved(sheet):
        if tag == "mergeCell":
            _fill_down(rows, reference)
        else:
            unsaved.append(reference)
    return _Sheet([Row(*row) for row in rows.items()], indents, unsaved)


def _as_shown(cell: Any) -> str:
    """A format such as 000 shows the zeros in front of a code."""
    if type(cell.value) is int and re.fullmatch("00+", cell.number_format):
        return str(cell.value).zfill(len(cell.number_format))
    return "" if cell.value is None else str(cell.value)


def _merged_and_unsaved(sheet: Any) -> Iterator[tuple[str, str]]:
    """While it streams a sheet, openpyxl shows neither merged ranges nor formulas beside values."""
    with sheet._get_source() as source:
        content = source.read()
    if not re.search(rb"<(\w+:)?(f|mergeCell)\b", content):
        return
    for _, element in ElementTree.iterparse(io.BytesIO(content)):
        tag = element.tag.rpartition("}")[2]
        if tag == "mergeCell":
            yield tag, element.attrib["ref"]
        elif tag == "c" and element.find("{*}f") is not None:
            value = element.findtext("{*}v")
            if value is None or not (value or element.get("t") == "str"):
                yield tag, element.get("r", "a cell")
        elif tag == "row":
            element.clear()


def _fill_down(rows: dict[int, list[str]], reference: str) -> None:
    """A merged cell belongs to each row that it spans. Across columns, it counts once."""
    from openpyxl.utils import range_boundaries

    column, top, _, bottom = range_boundaries(reference)
    if not (column and top and bottom) or column > len(rows.get(top, [])):
        return
    for cells in filter(None, map(rows.get, range(top + 1, bottom + 1))):
        cells += [""] * (column - len(cells))
        cells[column - 1] = rows[top][column - 1]
