"""A table whose header is found, and whose columns can be asked for by their roles."""

import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property

from ..messages import doubt, option, quote, warn
from ..options import Column, ReadOptions
from .header import find_header
from .headings import roles_of, title_of
from .rows import FRACTION, NOTE, NUMBER, SAMPLE, Cells, Row, tidy, usual_width
from .text import SPACES

WRITTEN = ["id", "label", "parents", "definition", "synonyms", "former_ids"]
"""The header that `Hierarchy.write` gives a table."""
TOTAL = re.compile(
    r"(?i)(grand |sub-? ?)?(totals?|sum|summe|gesamt\w*|totale|totaal|итого|всего|合計|合计)"
    r"( rows| count| items)?:?( \(?\d+\)?)?"
)
_UNIT = re.compile(r"-|\[.{0,12}\]|\(.{0,12}\)")
_RULE = re.compile(r"(?=.*[-=]{3})[-=+:| ]*+")  # as Markdown and databases draw them


class Table:
    """The rows below a header. Only the first `SAMPLE` are built until more are asked for.

    ``headings`` are those that the caller expects. With ``is_verbatim`` cells are not tidied.
    """

    def __init__(
        self,
        cells: Cells,
        options: ReadOptions,
        headings: Collection[str] = (),
        is_verbatim: bool = False,
    ) -> None:
        self.options, self.separator, self.comments = options, cells.separator, cells.comments
        self.is_verbatim = is_verbatim
        rows = cells.rows if is_verbatim else map(tidy, cells.rows)
        self._rest = (row for row in rows if any(row.cells))
        top = list(itertools.islice(self._rest, SAMPLE))
        if not is_verbatim:
            top = [row for row in top[:9] if not _RULE.fullmatch("".join(row.cells))] + top[9:]
        if not top:
            raise ValueError("It is empty.")
        last = "".join(self.comments[-1:]).split(self.separator.strip(SPACES) or None)
        comment = [cell.strip(' "') for cell in last]
        self.header, start = find_header(top, comment, wanted_headings(options, headings))
        self.is_written = self.header[: len(WRITTEN)] == WRITTEN
        self.sample, self._repeated = top[start:], None if is_verbatim else list(self.header)
        may_be_row = self.separator != SPACES and len(comment) == usual_width(top) > 1
        if (
            may_be_row
            and not self.header
            and any(cell and cell in row.cells for cell in comment for row in top)
        ):
            cause = f"The comment {quote(self.comments[-1])} looks like a row."
            self.doubt(f"{cause} To read it, put its first cell in quotes.")
        has_units = self.sample and all(map(_UNIT.fullmatch, self.sample[0].filled))
        if has_units and len(self.header) > 1 and not is_verbatim:
            del self.sample[0]
        if self.header and self._has_row_names():
            self.header = ["", *self.header]
        self.width = max(len(row.cells) for row in self.sample or top)
        if self.header:
            self.width = len(self.header) if self.separator else max(len(self.header), self.width)
            self.header = self.header + [""] * (self.width - len(self.header))

    def _has_row_names(self) -> bool:
        """R writes no heading above the names of its rows."""
        firsts = [row.cells[0] for row in self.sample]
        if len(set(firsts)) < max(2, len(firsts)) or any(map(FRACTION.fullmatch, firsts)):
            return False
        is_shifted = all(len(r.cells) == len(self.header) + 1 and r.cells[-1] for r in self.sample)
        has_numbers = any(FRACTION.fullmatch(row.cell(1)) for row in self.sample)
        return is_shifted and (has_numbers or firsts[:2] == ["1", "2"])

    def stream(self) -> Iterator[Row]:
        """Each row, once, without the header that files repeat when they are joined."""
        rows = itertools.chain(self.sample, self._rest)
        if self._repeated is None or len(self._repeated) < 2:
            return rows
        return (row for row in rows if row.cells != self._repeated)

    @cached_property
    def rows(self) -> list[Row]:
        """All rows but the footnotes. A row of totals is refused, as is one that is too wide."""
        rows = list(self.stream())
        if self._repeated is not None and rows and usual_width(self.sample) > 1:
            rows = _without_footnotes(rows)
            first, *others = rows[-1].filled
            if TOTAL.fullmatch(first) and all(map(NUMBER.fullmatch, others)):
                cause = f"Line {rows[-1].line} looks like a row of totals; delete it."
                is_named = any(first in row.cells for row in rows[:-1])
                doubt(cause, self.options.as_is or is_named)
        if not (self.header and self.separator):
            self.width = max([self.width, *(len(row.cells) for row in rows)])
        for row in rows:
            if len(row.cells) > self.width and any(row.cells[self.width :]):
                raise self.too_wide(row, self.width)
        return rows

    @cached_property
    def titles(self) -> list[str]:
        """The header in lower case."""
        return [cell.casefold() for cell in self.header]

    @cached_property
    def filled(self) -> list[int]:
        """The columns in which some row has a cell."""
        rows = self.rows
        return [i for i in range(self.width) if any(row.cell(i) for row in rows)]

    def title(self, column: int) -> str:
        """The words of a column's heading."""
        return title_of(self.header[column]) if column < len(self.header) else ""

    def values(self, column: int) -> list[str]:
        return [cells[column] if column < len(cells) else "" for _, cells, _ in self.rows]

    def first(self, column: int) -> list[str]:
        """A column's first filled cells. Later rows count only if they are built and needed."""
        cells = [cell for row in self.sample if (cell := row.cell(column))]
        if not cells and "rows" in vars(self):
            return list(filter(None, self.values(column)))[:SAMPLE]
        return cells

    def having(self, *roles: str) -> list[int]:
        """The columns that are headed as one of the roles, in the order of the roles."""
        headed = list(enumerate(map(roles_of, self.header)))
        return list(dict.fromkeys(i for role in roles for i, found in headed if role in found))

    def given(self, argument: str) -> int | None:
        """The column that the user gave in one of the options."""
        return self.find(argument, getattr(self.options, argument))

    def find(self, argument: str, column: Column | None) -> int | None:
        """The place, from 0, of the column that a user gave by its heading or its number."""
        if column is None:
            return None
        if isinstance(column, str) and column.strip().casefold() in self.titles:
            return self.titles.index(column.strip().casefold())
        if str(column).isdecimal() and 1 <= int(column) <= self.width:
            return int(column) - 1
        named = f", or one of {_listed(self.header)}" if self.header else "; there is no header"
        raise ValueError(
            f"{option(argument)} is {column!r}, but it must be a number from 1 to "
            f"{self.width}{named}."
        )

    def cite(self, column: int) -> str:
        """A column in a message."""
        heading = "".join(self.header[column : column + 1])
        return f"column {column + 1}" + (f" ({quote(heading)})" if heading else "")

    def show(self) -> str:
        """A sentence that shows the columns, for a refusal."""
        if self.header or not self.sample:
            return f"Its columns are {_listed(self.header)}."
        row = self.sample[0]
        return f"It has no header, and the cells of line {row.line} are {_listed(row.cells)}."

    def doubt(self, cause: str) -> None:
        """Refuse the table, unless the user has said that it is right as it is."""
        doubt(cause, self.options.as_is)

    def too_wide(self, row: Row, width: int) -> ValueError:
        return ValueError(
            f"Line {row.line} has {len(row.cells)} cells, but the table has {width}. Put quotes "
            f"around a cell that holds the separator, or set {option('separator')} to another."
        )

    def require_width(self) -> None:
        """Without a header too, refuse a row that is wider than most."""
        width = self.width if self.header else max(2, usual_width(self.sample))
        for row in self.rows:
            if len(row.cells) > width and any(row.cells[width:]):
                raise self.too_wide(row, width)

    def mention_unused(self, used: Collection[int | None], advice: str) -> None:
        if unused := [i for i in range(self.width) if i not in used and self.first(i)]:
            more = " and more" * (len(unused) > 5)
            warn(f"Left out {', '.join(map(self.cite, unused[:5]))}{more}. {advice}")


def wanted_headings(options: ReadOptions, headings: Iterable[str]) -> set[str]:
    """Those that the caller expects, and those by which the user chose a column."""
    given = [value for name, value in options.given().items() if name.endswith("_column")]
    names = {str(name).strip().casefold() for name in [*given, *headings] if name is not None}
    return {name for name in names if not name.isdecimal()} - {"none"}


def _listed(cells: list[str]) -> str:
    return ", ".join(map(quote, cells if len(cells) <= 12 else [*cells[:6], "...", *cells[-5:]]))


def _without_footnotes(rows: list[Row]) -> list[Row]:
    """Footnotes are lone cells at the end, which begin below a blank line and read like notes."""
    end = len(rows)
    while end > 1 and len(rows[end - 1].filled) == 1:
        end -= 1
    is_apart = end < len(rows) and rows[end].is_apart_from(rows[end - 1])
    if not (end > 1 and is_apart and any(NOTE.fullmatch(r.filled[0]) for r in rows[end : end + 2])):
        return rows
    warn(f"The notes from line {rows[end].line} on were left out: {quote(rows[end].filled[0])}.")
    return rows[:end]
