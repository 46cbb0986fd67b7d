"""Points from tables and word2vec text."""

import array
import math
import re
from collections.abc import Iterator

import numpy as np

from ..export import SPACES
from ..messages import option, quote
from ..tables import Row, Table
from ..tables.rows import NUMBER, as_number, decimal_mark
from ..tables.table import TOTAL
from .layout import Layout, doubt_whole_numbers, find_layout
from .points import Points


def read_rows(table: Table) -> Points:
    layout = find_layout(table)
    mark = decimal_mark(row.cell(i) for row in table.sample for i in layout.coordinates)
    values, names, labels = array.array("d"), [], []
    for row in _fit_rows(table, layout):
        values.extend(_coordinates(table, row, layout.coordinates, mark))
        names.append(row.cell(layout.name))
        labels.append(row.cell(layout.label))
    coordinates = np.frombuffer(values).reshape(len(names), -1)
    sums = coordinates[:-1].sum(0)
    is_sum = len(names) > 3 and sums.any() and np.allclose(sums, coordinates[-1])
    is_total = any(map(TOTAL.fullmatch, [names[-1], labels[-1]]))  # among words, it may be one
    if (is_sum and is_total) or (table.header and (is_total or (is_sum and not names[-1]))):
        table.doubt(f"Line {row.line} looks like a row of totals; delete it.")
    doubt_whole_numbers(table, layout, coordinates)
    is_row_number = table.header[:1] == [""] and names == list(map(str, range(len(names))))
    has_title = layout.label is not None and "".join(table.header[layout.label :][:1])
    return Points(
        coordinates,
        None if layout.name is None or is_row_number else names,
        None if layout.label is None else labels,
        _space(table),
        has_title or "label",
    )


def read_vectors(text: str) -> Points | None:
    """The word2vec text whose first line gives the counts of words and dimensions, if it is one."""
    found = re.match(r"(\d+) (\d+) ?(\t*)\n(?=(.*))", text)
    if not found or not 2 <= int(found[2]) < len(found[4].split()):
        return None
    size, dim, values, names = int(found[1]), int(found[2]), array.array("d"), []
    for number, line in enumerate(text.split("\n")[1:], 2):
        if cells := list(filter(None, line.replace("\t", " ").split(" "))):
            numbers = _finite(cells[-dim:], ".")
            if len(cells) <= dim or not numbers or any(map(NUMBER.fullmatch, cells[1:-dim])):
                raise ValueError(
                    f"Line {number}, {quote(line)}, is not a word and {dim} finite numbers, as the "
                    "first line announces. Correct it."
                )
            values.extend(numbers)
            names.append(" ".join(cells[:-dim]))
    if size != len(names):
        raise ValueError(
            f"Its first line announces {size:,} points, but {len(names):,} follow. Copy the file "
            "again or, if you cut it on purpose, delete that line."
        )
    space = dict(enumerate(SPACES, 1)).get(len(found[3]))  # our own end that line with tabs
    return Points(np.frombuffer(values).reshape(size, dim), names, None, space)


def _space(table: Table) -> str | None:
    """What our own tables say. The first exports said it only by a time coordinate, x0."""
    if "space" in table.header and {*table.first(table.header.index("space"))} < {*SPACES}:
        return table.sample[0].cell(table.header.index("space"))
    return "lorentz" if table.header[:3] == ["name", "label", "x0"] else None


def _fit_rows(table: Table, layout: Layout) -> Iterator[Row]:
    """The rows, with nothing beyond the table's width. A word of GloVe's may hold spaces."""
    for row in table.stream():
        surplus = len(row.cells) - layout.width
        if surplus > 0 and any(row.cells[layout.width :]):
            if table.separator != " " or layout.name != 0 or NUMBER.fullmatch(row.cells[1]):
                raise table.too_wide(row, layout.width)
            row.cells[: surplus + 1] = [" ".join(row.cells[: surplus + 1])]
        yield row


def _finite(cells: list[str], mark: str) -> list[float]:
    """Empty unless every cell is a finite number with this decimal mark."""
    text = "\0".join(cells).replace("−", "-")  # one pass for the row, not one for each cell
    try:
        values = list(map(float, text.replace(mark, ".").split("\0")))
    except ValueError:
        return []
    has_other_mark = mark == "," and "." in text
    return values if not has_other_mark and all(map(math.isfinite, values)) else []


def _coordinates(table: Table, row: Row, columns: list[int], mark: str) -> list[float]:
    cells = row.cells + [""] * (columns[-1] + 1 - len(row.cells))
    if values := _finite([cells[i] for i in columns], mark):
        return values
    column = next(i for i in columns if not math.isfinite(as_number(cells[i], mark)))
    fix = (
        "Correct it or delete the row. If the column holds no coordinate, set "
        f"{option('name_column')} or {option('label_column')} to {column + 1}."
    )
    if re.fullmatch(r"[-+−]?\d[\d ]*[.,][\d.,]+", cells[column]):
        fix = f"Use {mark!r} as the decimal mark throughout, and none for thousands."
    found = quote(cells[column]) if cells[column] else "empty"
    raise ValueError(
        f"Line {row.line}, {table.cite(column)}, is {found}, where a finite number belongs. {fix}"
    )
