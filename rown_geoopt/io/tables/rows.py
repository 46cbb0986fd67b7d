"""Rows of text cells, and what a single cell may be."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

SAMPLE = 200
"""How many rows decide a table's separator, header and layout."""

NUMBER = re.compile(r"[-+−]?(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?")
FRACTION = re.compile(r"[-+−]?(?:\d*[.,]\d+(?:[eE][-+]?\d+)?|\d+[eE]-\d+)")
CODE = re.compile(r"[^\s\d]*\d\S*")
NOTHING = re.compile(r"(?i)null|none|nil|#?n/?a|<na>|nan|undefined|\\n|[-–—]|\((null|none|blank)\)")
"""How programs and people write an empty cell."""
NOTE = re.compile(
    r"(?i)[#*©].*|.*:( .*)?|(\S+ ){5}.*|(our|my) .*"
    r"|.*\b((19|20)\d\d|taxonomy|hierarchy|categories|classification|list|export|version)\b.*"
)
"""A text that reads like a title or a footnote, and not like a name."""

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u202a\u202c\u2060\ufeff\xad"), "")
_INVISIBLE |= dict.fromkeys(map(ord, "\xa0\u2002\u2003\u2007\u2008\u2009\u200a\u202f"), " ")
_JOINER = re.compile(r"(?<![^\0-\u05ff])[\u200c\u200d]|[\u200c\u200d]$")  # some scripts need it
_ESCAPE = re.compile(r"'(?=['\t\n]|\s*[=+@-])")


class Row(NamedTuple):
    line: int
    cells: list[str]
    indent: int = 0
    """The most spaces that stood before one of its cells."""

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def is_apart_from(self, above: "Row") -> bool:
        """Whether a blank line lies between."""
        return self.line > above.line + 1 + "".join(above.cells).count("\n")


class Cells(NamedTuple):
    """A file that is split into rows, but not yet interpreted."""

    rows: Iterator[Row]
    separator: str = ""
    """Empty unless the file is text."""
    comments: Sequence[str] = ()


def tidy(row: Row) -> Row:
    """The row without outer or invisible spaces, and with accents in one Unicode form."""
    cells = [cell.strip() if cell.isascii() else _plain(cell) for cell in row.cells]
    if cells == row.cells:
        return row
    margins = (cell.removesuffix(cell.lstrip()) for cell in row.cells if cell.strip())
    return Row(row.line, cells, max((len(margin.expandtabs(4)) for margin in margins), default=0))


def _plain(cell: str) -> str:
    visible = _JOINER.sub("", cell.translate(_INVISIBLE)).strip()
    return unicodedata.normalize("NFC", visible)


def unescape(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking a text for a formula."""
    return cell[1:] if _ESCAPE.match(cell) else cell


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of cells; in a tie, that of the later row."""
    return Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]


def mostly(pattern: re.Pattern[str], cells: Iterable[str]) -> bool:
    """Whether at least three in four of the filled cells match."""
    filled = [cell for cell in cells if cell and not NOTHING.fullmatch(cell)]
    return 4 * sum(bool(pattern.fullmatch(cell)) for cell in filled) >= 3 * len(filled) > 0


def decimal_mark(cells: Iterable[str]) -> str:
    """The mark that most cells use. It takes a cell like 0,5 to show that 1,234 is a fraction."""
    marked = [cell for cell in cells if "," in cell or "." in cell]
    commas = [cell for cell in marked if "," in cell]
    is_clear = not all(re.fullmatch(r"\D?[1-9]\d{0,2}(,\d{3})+", cell) for cell in commas)
    return "," if is_clear and 2 * len(commas) > len(marked) else "."


def as_number(cell: str, mark: str) -> float:
    """NaN unless the cell is a number with this decimal mark, and none for thousands."""
    is_number = NUMBER.fullmatch(cell) and (mark in cell or not re.search("[.,]", cell))
    return float(cell.replace(",", ".").replace("−", "-") if is_number else "nan")


def numbers(cells: Sequence[str]) -> list[float]:
    """A column's numbers, with NaN for each cell that holds none.

    >>> numbers(["0,5", "1,234", "many"])
    [0.5, 1.234, nan]
    """
    mark = decimal_mark(cells)
    return [as_number(cell, mark) for cell in cells]
