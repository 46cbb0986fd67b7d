"""Where the points of a table begin, and what each of its columns holds."""

import re
from typing import NamedTuple

from ..messages import option, warn
from ..table import (
    NUMBER,
    SPACES,
    Column,
    Row,
    Table,
    cite_column,
    find_columns,
    usual_width,
    words,
)

# Headers, by their last word. An earlier one is preferred.
_NAMES = [
    "name",
    "word",
    "token",
    "node",
    "id",
    "barcode",
    "cell",
    "sample",
    "index",
    "unnamed",
    "",
]
_LABELS = ["label", "class", "cluster", "group", "category", "type", "celltype", "target", "digit"]

_NUMBER = re.compile(rf"(?!0\d+$){NUMBER}|[-+]?(?:nan|inf)", re.IGNORECASE)
_INTEGER = re.compile(r"[-+−]?\d+")
_SCALE = re.compile(r"scale(_\d+){0,2}|distance_from_root")  # what our own files add
EMBED = "Embed it first, with `rown embed FILE -o MODEL`, and give the model."
_SHAPE = f"Give a row for each point, and a column for each coordinate. Is it a hierarchy? {EMBED}"


class Layout(NamedTuple):
    start: int
    """How many rows lie above the first point."""
    header: list[str]
    width: int
    coordinates: list[int]
    name: int | None
    label: int | None
    n_announced: int | None
    """The number of points that a word2vec file announces."""


def find_layout(
    table: Table, sample: list[Row], name_column: Column | None, label_column: Column | None
) -> Layout:
    count, header = None, list[str]()
    if table.separator == SPACES and _is_count_line(sample):
        count, dim = map(int, sample[0].cells)
        start, width = 1, dim + 1
    else:
        start, header, width = _find_header(table, sample)
    columns = [[row.cell(i) for row in sample[start:] if row.cell(i)] for i in range(width)]
    name, label = find_columns(header, width, name_column=name_column, label_column=label_column)
    if name is None and label != 0 and not header and (count or _holds_ids(columns)):
        name = 0
    coordinates, name, label = _assign_columns(header, columns, name, label)
    if label is None and not header and not count and _ends_in_classes(columns, coordinates):
        warn(
            f"Column {coordinates[-1] + 1} alone holds whole numbers, and was read as a "
            f"coordinate. If they are classes, set {option('label_column')} to that number."
        )
    return Layout(start, header, width, coordinates, name, label, count)


def _assign_columns(
    header: list[str], columns: list[list[str]], name: int | None, label: int | None
) -> tuple[list[int], int | None, int | None]:
    """The coordinates' columns, and those of the name and the label where none was given."""
    free = [i for i, cells in enumerate(columns) if cells and i not in (name, label)]
    names, labels = (_with_role(roles, free, header, columns) for roles in (_NAMES, _LABELS))
    scales = [i for i, title in enumerate(header) if _SCALE.fullmatch(title) and "x1" in header]
    free = [i for i in free if i not in names + labels + scales]
    coordinates = [i for i in free if _is_numeric(columns[i])]
    texts = [i for i in free if i not in coordinates]
    if not coordinates:
        raise ValueError(f"It has no column of numbers. {_SHAPE}")
    if name is None:
        headed = [i for i in names if _role(header[i]) not in ("unnamed", "")]
        distinct = [i for i in texts if _is_distinct(columns[i])]
        leading = [i for i in texts[:1] if i < coordinates[0] and len(texts + labels) > 1]
        name = next(iter(headed + distinct + leading + names), None)
    if label is None:
        label = next((i for i in labels + texts if i != name), None)
    empty = [
        i
        for i, title in enumerate(header)
        if _role(title) not in _NAMES + _LABELS and not columns[i]
    ]
    if unused := [cite_column(i, header) for i in labels + texts + empty if i not in (name, label)]:
        warn(
            f"Left out {', '.join(unused[:5])}{' and more' * (len(unused) > 5)}: neither "
            f"coordinates nor the one label. To use one, set {option('label_column')}."
        )
    return coordinates, name, label


def _is_count_line(sample: list[Row]) -> bool:
    """Whether the first row is word2vec's ``count dimension``."""
    cells = sample[0].cells
    is_pair = len(cells) == 2 and all(map(str.isdecimal, cells))
    return is_pair and len(sample) > 1 and 2 <= int(cells[1]) < usual_width(sample[1:])


def _find_header(table: Table, sample: list[Row]) -> tuple[int, list[str], int]:
    """The number of rows above the points, the header among them, and the table's width."""
    width = usual_width(sample)
    start = next(
        (i for i, row in enumerate(sample) if _is_point(row, sample[i + 1 :], width)), None
    )
    if start is None:
        raise ValueError(f"It has no row of numbers. {_SHAPE}")
    width = usual_width(sample[start:])
    titles = [row for row in sample[:start] if len(row.filled) > 1]
    if table.comment and not titles and len(table.comment.cells) == width:
        return start, table.comment.cells, width
    if table.separator == SPACES:
        titles = [row for row in titles if width - 1 <= len(row.cells) <= width]
    if not titles:
        return start, [], width
    line, header = max(titles, key=lambda row: (len(row.filled), _has_role(row), row.line))
    if len(header) >= width:
        return start, header, len(header)
    if len(header) == width - 1 and not _has_fraction(sample[start].cells[:1]):
        return start, ["", *header], width  # R writes no header over its row names
    if line < sample[start].line - 1:
        return start, [], width  # a title
    raise ValueError(
        f"The header on line {line} has {len(header)} cells, but the rows have {width}. With "
        "decimal commas, separate the cells by semicolons or tabs."
    )


def _is_point(row: Row, below: list[Row], width: int) -> bool:
    numbers = [cell for cell in row.cells if _NUMBER.fullmatch(cell)]
    if _has_fraction(numbers):
        return len(row.cells) >= width or 2 * len(numbers) >= len(row.cells)
    expected = sum(bool(_NUMBER.fullmatch(cell)) for cell in (below or [row])[-1].cells)
    is_title = len(row.cells) != width and 2 * len(numbers) <= len(row.cells)
    if not numbers or 2 * len(numbers) < expected or is_title or row.cells[0].endswith(":"):
        return False
    return not (below and _is_numbered_header(row, numbers, below))


def _is_numbered_header(row: Row, numbers: list[str], below: list[Row]) -> bool:
    """Whether whole numbers head the columns, as pandas' 0, 1, 2 do, or years."""
    are_whole = [_INTEGER.fullmatch(other.cell(row.cells.index(numbers[-1]))) for other in below]
    if len(numbers) > 1 and numbers == list(map(str, range(len(numbers)))):
        return len(numbers) > 3 or not any(are_whole) or _has_role(row)
    return _has_role(row) and not all(are_whole) and _is_distinct(numbers)


def _role(header: str) -> str:
    """The word of a header that says what the column is: of ``cluster_id``, the first."""
    found = [word.removesuffix("s") if word != "class" else word for word in words(header)]
    if found[:1] == ["unnamed"] or (len(found) == 2 and found[0] in _LABELS and found[1] in _NAMES):
        return found[0]
    return found[-1] if found else ""


def _has_role(row: Row) -> bool:
    return any(_role(cell) in _NAMES + _LABELS for cell in row.filled)


def _with_role(
    roles: list[str], free: list[int], header: list[str], columns: list[list[str]]
) -> list[int]:
    """The columns headed by one of ``roles``, the best first. Measurements have no role."""
    found = {i: _role(header[i]) for i in free} if header else {}
    fitting = [
        i
        for i, role in found.items()
        if role in roles
        and (role or i == free[0])
        and (role in ("name", "id", "label") or not _measures(columns[i]))
    ]
    return sorted(fitting, key=lambda i: roles.index(found[i]))


def _is_distinct(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells)


def _has_fraction(cells: list[str]) -> bool:
    return any(re.fullmatch(NUMBER, cell) and not _INTEGER.fullmatch(cell) for cell in cells)


def _is_numeric(cells: list[str]) -> bool:
    """Whether the column is meant to hold numbers, so that any text in it is a mistake."""
    share = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) / len(cells)
    return share > 0.75 or (share >= 0.25 and _has_fraction(cells))


def _measures(cells: list[str]) -> bool:
    return _has_fraction(cells) and _is_numeric(cells)


def _holds_ids(columns: list[list[str]]) -> bool:
    """Whether distinct whole numbers, or words, stand before two or more measurements."""
    first, *others = columns
    is_id = len(first) > 1 and _is_distinct(first) and not _measures(first)
    return is_id and sum(map(_measures, others)) >= 2


def _ends_in_classes(columns: list[list[str]], coordinates: list[int]) -> bool:
    *others, last = (_has_fraction(columns[i]) for i in coordinates)
    return len(others) > 1 and all(others) and not last and len(columns[coordinates[-1]]) > 3
