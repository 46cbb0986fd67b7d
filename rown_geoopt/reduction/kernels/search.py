"""Exact nearest neighbours, for ``LANES`` queries at a time. Rows are those of `Cloud.table`."""

import numpy as np
from numpy.typing import NDArray

from ..._compiled.jit import inline, kernel
from ..._compiled.lanes import LANES, Lanes, Tile, as_tile, bits, fill, trailing_zeros

Array = NDArray[np.float64]
Indices = NDArray[np.int64]


@inline
def _separation(queries: Tile, table: Array, row: int) -> Lanes:
    last, square = len(queries) - 1, fill(0.0)
    for i in range(last):
        difference = queries[i] - table[row, i]
        square += difference * difference
    return square * queries[last] * table[row, last]


@inline
def _replace_largest(keys: Array, values: Indices, heap: int, key: float, value: int) -> None:
    """Put an entry in place of the top of the max-heap in row ``heap``."""
    size, place = keys.shape[1], 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += keys[heap, min(child + 1, size - 1)] > keys[heap, child]
        if keys[heap, child] <= key:
            break
        keys[heap, place], values[heap, place] = keys[heap, child], values[heap, child]
        place = child
    keys[heap, place], values[heap, place] = key, value


@kernel
def nearest(queries: Array, table: Array, bounds: Array, found: Array, rows: Indices) -> None:
    """Fill ``found`` with each query's least separations, unordered, and ``rows`` with whose.

    ``found`` starts at infinity. ``bounds`` is one tile of scratch.
    """
    for tile in range(len(queries)):
        points, bound = as_tile(queries[tile]), as_tile(bounds)
        bound[0] = np.inf
        for row in range(len(table)):
            separation = _separation(points, table, row)
            nearer = bits(separation < bound[0])
            while nearer:
                lane = trailing_zeros(nearer)
                nearer &= nearer - np.uint64(1)
                _replace_largest(found, rows, tile * LANES + lane, separation[lane], row)
                bounds[0, lane] = found[tile * LANES + lane, 0]
