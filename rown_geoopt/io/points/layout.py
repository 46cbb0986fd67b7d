"""Which columns of a table hold the coordinates, the names and the labels of points."""

import itertools
import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..messages import option
from ..tables import Table
from ..tables.rows import FRACTION, NUMBER, usual_width

EMBED = "Embed it first, with `rown embed FILE -o MODEL`, and give the model."
_NUMBER = re.compile(rf"(?!0\d+$)(?:{NUMBER.pattern})|[-+]?(?i:nan|inf)")
_MEASURE = re.compile(rf"(?!-?\d+[.,]0*$)(?:{FRACTION.pattern})")
_NAME = re.compile(r"(.* )?(names?|word|token|cell|sample)")
_AXIS = re.compile(
    r"(.* )?(pca?|umap|t ?sne|phate|dim(ension)?|comp(onent)?|coord\w*|emb\w*|x) \d+"
)
_OURS = re.compile(r"space|scale(_\d+){0,2}|distance_from_root|drawn_[xy]")


class Layout(NamedTuple):
    width: int
    coordinates: list[int]
    name: int | None
    label: int | None


def find_layout(table: Table) -> Layout:
    while table.sample[1:] and not table.header and _is_title(table.sample[0].filled):
        del table.sample[0]
    width = table.width if table.header else usual_width(table.sample)
    name, label = table.given("name_column"), table.given("label_column")
    ours = [
        i for i, cell in enumerate(table.header) if _OURS.fullmatch(cell) and "x1" in table.header
    ]
    cells = {i: table.first(i) for i in range(width) if i not in (name, label, *ours)}
    cells = {i: column for i, column in cells.items() if column}
    numeric = {i for i, column in cells.items() if _is_numeric(column)}
    measures = {i for i in numeric if any(map(_MEASURE.fullmatch, cells[i]))}
    if table.header:
        classes, names = _headed(table, cells, measures)
    else:
        is_id = 0 in cells and 0 not in measures and _is_distinct(cells[0]) and len(measures) > 1
        classes, names = [], [0] * (is_id and len(cells[0]) > 1)
    counters = [
        i for i in list(cells)[:1] if i in numeric - measures and measures and _counts(cells[i])
    ]
    coordinates = _axes(table, [i for i in cells if i in numeric - {*classes, *names, *counters}])
    if not coordinates:
        raise ValueError(
            f"It has no column of numbers. {table.show()} Give a row for each point and a column "
            f"for each coordinate, or set {option('separator')}. Is it a hierarchy? {EMBED}"
        )
    texts = [i for i in cells if i not in numeric and i not in classes + names]
    if name is None:
        named = [i for i in names if i not in table.having("index")]
        distinct = [i for i in texts if _is_distinct(cells[i])]
        leading = [i for i in texts[:1] if i < coordinates[0] and len(texts + classes) > 1]
        name = next(iter(named + distinct + leading + names + counters), None)
    if label is None:
        label = next((i for i in classes + texts if i != name), None)
    used = {*coordinates, *names, *counters, *ours, name, label, *range(width, table.width)}
    table.mention_unused(used, f"To use one as the label, set {option('label_column')}.")
    return Layout(width, coordinates, name, label)


def _headed(
    table: Table, cells: dict[int, list[str]], measures: set[int]
) -> tuple[list[int], list[int]]:
    """The columns that are headed as classes, and as names. Measurements are neither."""

    def fitting(columns: list[int]) -> list[int]:
        is_plain = {i: table.title(i) in ("name", "id", "label") for i in columns}
        return [i for i in is_plain if i in cells and (i not in measures or is_plain[i])]

    classes = fitting(table.having("class"))
    classes.sort(key=lambda i: "label" not in table.title(i))
    worded = [i for i in cells if i not in measures and _NAME.fullmatch(table.title(i))]
    worded.sort(key=lambda i: "name" not in table.title(i))
    indexes = [i for i in table.having("index") if i < 2 or table.header[i]]
    return classes, [i for i in fitting(worded + table.having("id") + indexes) if i not in classes]


def _axes(table: Table, numeric: list[int]) -> list[int]:
    """Beside PC1 and PC2, a column such as n_genes is no coordinate."""
    axes = [i for i in numeric if _AXIS.fullmatch(table.title(i))]
    kinds = sorted({table.title(i).rpartition(" ")[0] for i in axes})
    if len(axes) < 2 or len(numeric) > 2 * len(axes) + 20 or table.options.as_is:
        return numeric
    if len(kinds) > 1:
        table.doubt(f"It has several sets of coordinates: {', '.join(kinds)}. Keep one.")
    return axes


def doubt_whole_numbers(table: Table, layout: Layout, points: NDArray[np.float64]) -> None:
    """Among measurements, a first or last column of whole numbers may number rows or clusters."""
    are_whole = (points == points.round()).all(0)
    if len(points) < 4 or are_whole.sum() > 3 or (~are_whole).sum() < max(2, are_whole.sum()):
        return
    for place in np.flatnonzero(are_whole):
        column, values = layout.coordinates[place], points[:, place]
        is_outer = are_whole[:place].all() or are_whole[place:].all()
        n_distinct = len(np.unique(values))
        is_numbering = (
            n_distinct > 1 and np.ptp(values) < 3 * n_distinct + 20 and values.min() >= -1
        )
        if is_outer and is_numbering and not _AXIS.fullmatch(table.title(column)):
            table.doubt(
                f"The whole numbers in {table.cite(column)} look like those of clusters or rows, "
                f"not like coordinates. Set {option('label_column')} or {option('name_column')} "
                f"to {column + 1}, or delete the column."
            )


def _is_title(cells: list[str]) -> bool:
    return len(cells) == 1 and not _NUMBER.fullmatch(cells[0])


def _is_distinct(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells)


def _counts(cells: list[str]) -> bool:
    if len(cells) < 3 or not all(map(str.isdecimal, cells)):
        return False
    return all(int(b) == int(a) + 1 for a, b in itertools.pairwise(cells))


def _is_numeric(cells: list[str]) -> bool:
    """Whether the column is meant to hold numbers, so that any text in it is a mistake."""
    share = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) / len(cells)
    return share > 0.75 or (share >= 0.25 and any(map(FRACTION.fullmatch, cells)))
