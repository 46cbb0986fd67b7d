"""From a file's content to its `Table`."""

import itertools
from collections.abc import Collection

from ..messages import option
from ..options import ReadOptions
from ..source import decode
from .table import WRITTEN, Table, wanted_headings
from .text import find_separator, loose_separator, split_text
from .workbook import is_workbook, split_workbook

_AS_WRITTEN = ",".join(f'"{heading}"' for heading in WRITTEN), '"name","label","x'
"""How the CSV files of `Hierarchy.write` and `export` begin. Their spaces are parts of names."""


def read_table(
    content: bytes, options: ReadOptions | None = None, headings: Collection[str] = ()
) -> Table:
    """The table in a workbook or a text. ``headings`` help to find its sheet and its header."""
    options = options or ReadOptions()
    if not is_workbook(content):
        return table_of_text(decode(content, options.encoding), options, headings)
    cells = split_workbook(content, options.sheet, wanted_headings(options, headings))
    top = list(itertools.islice(cells.rows, 1))
    is_verbatim = any(row.cells[: len(WRITTEN)] == WRITTEN for row in top)
    cells = cells._replace(rows=itertools.chain(top, cells.rows))
    return Table(cells, options, headings, is_verbatim)


def table_of_text(
    text: str, options: ReadOptions, headings: Collection[str] = (), separator: str | None = None
) -> Table:
    if options.sheet is not None:
        raise ValueError(f"It is text, and {option('sheet')} applies only to a workbook.")
    if text.startswith(_AS_WRITTEN):
        return Table(split_text(text, ","), options, headings, is_verbatim=True)
    separator = separator or find_separator(text, options.separator) or loose_separator(text)
    return Table(split_text(text, separator), options, headings)
