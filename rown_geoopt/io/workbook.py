"""A table from an xlsx workbook."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from .limits import require_size
from .messages import quote, warn
from .table import Row, Table


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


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
