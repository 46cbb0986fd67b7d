"""Questions about a table's cells, from which its layout is told."""

import re
from collections.abc import Container

from ..messages import warn
from ..table import NUMBER, SAMPLE, Row, cite_column, too_many_cells, words


def titles_of(header: list[str]) -> list[str]:
    """Each heading as its words in lower case, joined by spaces."""
    return [" ".join(words(cell)) for cell in header]


def recurs(row: Row, rows: list[Row]) -> bool:
    """Whether a cell of ``row`` stands in another row too, as a header's or a title's do not."""
    cells = set(row.filled)
    return any(not cells.isdisjoint(other.cells) and other.cells != row.cells for other in rows)


def starts_apart(rows: list[Row]) -> bool:
    """Whether the first row shares no cell with the others, while the next few do."""
    are_joined = len(rows) > 2 and all(recurs(row, rows) for row in rows[1:4])
    return are_joined and not recurs(rows[0], rows)


def id_columns(header: list[str]) -> list[int]:
    return [i for i, cell in enumerate(header) if words(cell)[-1:] in (["id"], ["code"])]


def filled_columns(rows: list[Row]) -> list[int]:
    return sorted({i for row in rows[:SAMPLE] for i, cell in enumerate(row.cells) if cell})


def values_in(rows: list[Row], column: int) -> set[str]:
    return {row.cell(column) for row in rows} - {""}


def whole(cell: str) -> str:
    """pandas writes a column of whole numbers as floats if one cell is empty."""
    return cell.removesuffix(".0")


def are_numbers(values: set[str]) -> bool:
    return all(re.fullmatch(NUMBER, value) for value in values)


def mention_unused(header: list[str], used: Container[int | None], advice: str) -> None:
    unused = [cite_column(i, header) for i, cell in enumerate(header) if cell and i not in used]
    if unused:
        warn(f"Left out {', '.join(unused)}. {advice}")


def require_width(header: list[str], rows: list[Row]) -> None:
    """A cell beyond the header is most often the rest of a name that holds the separator."""
    for row in rows if sum(map(bool, header)) > 1 else []:
        if any(row.cells[len(header) :]):
            raise too_many_cells(row, len(header))
