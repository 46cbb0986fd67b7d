"""A k-d tree of the rows of `Cloud.table`, whose cells are known by the boxes round them."""

import math

from ....._arrays import Array, Indices
from ....._kernels.jit import inline, kernel
from ....._kernels.lanes import LANES, Lanes, Tile, fill, where
from .trees import divide


@inline
def least_separation(queries: Tile, boxes: Array, cell: int) -> Lanes:
    """No point of the cell has a smaller separation from a query."""
    last, square = len(queries) - 1, fill(0.0)
    for i in range(last):
        x, low, high = queries[i], boxes[cell, 0, i], boxes[cell, 1, i]
        inside = where(x < low, low, x)
        gap = x - where(high < inside, high, inside)
        square += gap * gap
    return square * queries[last] * boxes[cell, 0, last]


@inline
def _enclose(table: Array, rows: Indices, box: Array) -> None:
    for i in range(table.shape[1]):
        box[0, i], box[1, i] = math.inf, -math.inf
    for row in rows:
        for i in range(table.shape[1]):
            box[0, i], box[1, i] = min(box[0, i], table[row, i]), max(box[1, i], table[row, i])


@inline
def _axis(table: Array, rows: Indices, box: Array) -> int:
    """The coordinate that varies most, or the last column if the radii differ by still more."""
    last, axis, greatest = table.shape[1] - 1, 0, 0.0
    sample = rows[:: 1 + len(rows) // 128]
    for i in range(last):
        total, squares = 0.0, 0.0
        for row in sample:
            offset = table[row, i] - box[0, i]
            total, squares = total + offset, squares + offset * offset
        spread = squares - total * total / len(sample)
        if spread > greatest:
            axis, greatest = i, spread
    length = 2 * math.asinh((box[1, axis] - box[0, axis]) * box[0, last])
    return last if math.log(box[1, last] / box[0, last]) > length else axis


@kernel
def split(
    table: Array, keys: Array, order: Indices, boxes: Array, spans: Indices, first: int, last: int
) -> None:
    """Set the two corners of each of a range of cells, and divide its points.

    ``order`` lists the table's rows leaf by leaf. ``keys`` is scratch of its length.
    """
    for cell in range(first, last):
        start, stop = spans[cell, 0], spans[cell, 1]
        _enclose(table, order[start:stop], boxes[cell])
        if stop - start > LANES:
            axis = _axis(table, order[start:stop], boxes[cell])
            for i in range(start, stop):
                keys[i] = table[order[i], axis]
            divide(keys, keys, order, spans, cell)
