"""Exact neighbours and ranks, for ``LANES`` queries at a time. Rows are those of `Cloud.table`."""

from typing import NamedTuple

import numpy as np

from ....._arrays import Array, Indices
from ....._kernels.jit import inline, kernel
from ....._kernels.lanes import LANES, Lanes, Tile, as_tile, bits, fill, trailing_zeros, where
from .boxes import least_separation
from .heaps import pop, push, replace_top
from .trees import least, second_child

_SCAN_UP_TO = 4 * LANES  # points; the boxes of smaller cells save less than they cost


class BoxTree(NamedTuple):
    """What `boxes.split` makes, with the points of each leaf as a tile."""

    leaves: Array
    order: Indices
    boxes: Array
    spans: Indices


class Heaps(NamedTuple):
    """For each lane, the least separations so far with the greatest first, and whose they are."""

    separations: Array
    rows: Indices
    bounds: Array
    """One tile: the first of each."""
    nearness: Array
    cells: Indices
    """With the above, the cells that wait for a visit. There is room for one a leaf."""


@inline
def _separation(points: Tile, other: Array) -> Lanes:
    last, square = len(points) - 1, fill(0.0)
    for i in range(last):
        difference = points[i] - other[i]
        square += difference * difference
    return square * points[last] * other[last]


@inline
def _scan(
    query: Array, barred: int, tree: BoxTree, cell: int, keys: Array, values: Indices
) -> None:
    """Bring one query's heap up to date with the points of a cell."""
    start, stop = tree.spans[cell, 0], tree.spans[cell, 1]
    for first in range(start, stop, LANES):
        separations = _separation(as_tile(tree.leaves[first // LANES]), query)
        nearer = bits(separations < keys[0])
        while nearer:
            lane = trailing_zeros(nearer)
            nearer &= nearer - np.uint64(1)
            place = first + lane
            if place < stop and separations[lane] < keys[0] and tree.order[place] != barred:
                replace_top(keys, values, len(keys), separations[lane], tree.order[place])


@inline
def _walk(queries: Array, barred: Indices, tree: BoxTree, heaps: Heaps) -> int:
    """Visit the cells that could hold a nearer point for some lane, the nearest first."""
    heaps.cells[0], n_waiting, n_read = 0, 1, 0
    while n_waiting:
        _, cell = pop(heaps.nearness, heaps.cells, n_waiting)
        n_waiting -= 1
        if tree.spans[cell, 1] - tree.spans[cell, 0] > _SCAN_UP_TO:
            for child in cell + 1, second_child(tree.spans, cell):
                gaps = least_separation(as_tile(queries), tree.boxes, child)
                gap = least(where(gaps < as_tile(heaps.bounds)[0], gaps, np.inf))
                if gap < np.inf:
                    push(heaps.nearness, heaps.cells, n_waiting, -gap, child)
                    n_waiting += 1
            continue
        lanes = bits(
            least_separation(as_tile(queries), tree.boxes, cell) < as_tile(heaps.bounds)[0]
        )
        while lanes:
            lane = trailing_zeros(lanes)
            lanes &= lanes - np.uint64(1)
            keys = heaps.separations[lane]
            _scan(queries[:, lane], barred[lane], tree, cell, keys, heaps.rows[lane])
            heaps.bounds[0, lane] = keys[0]
            n_read += tree.spans[cell, 1] - tree.spans[cell, 0]
    return n_read


@kernel
def nearest(
    queries: Array,
    places: Indices,
    barred: Indices,
    tree: BoxTree,
    heaps: Heaps,
    found: Array,
    rows: Indices,
) -> int:
    """Write each query's least separations to ``found``, ascending, and whose they are to ``rows``.

    For each lane of the tiles, ``places`` gives its row in those two, and ``barred`` a point to
    pass over. ``heaps`` is scratch. Return how many pairs were read.
    """
    n_read = 0
    for tile in range(len(queries)):
        heaps.separations[:] = np.inf
        heaps.bounds[:] = np.inf
        n_read += _walk(queries[tile], barred[tile], tree, heaps)
        for lane, place in enumerate(places[tile]):
            keys, values = heaps.separations[lane], heaps.rows[lane]
            for i in range(len(keys) - 1, -1, -1):
                found[place, i], rows[place, i] = pop(keys, values, i + 1)
    return n_read


@kernel
def count_nearer(queries: Array, asked: Indices, table: Array, bounds: Array, out: Array) -> None:
    """Add to ``out[tile, j]`` the points that are nearer to each query than ``asked[tile, j]``.

    ``bounds`` is scratch of the shape of ``out[tile]``.
    """
    for tile in range(len(queries)):
        points, limits, counts = as_tile(queries[tile]), as_tile(bounds), as_tile(out[tile])
        widest = fill(0.0)
        for j in range(len(limits)):
            for lane in range(LANES):
                bounds[j, lane] = _separation(points, table[asked[tile, j, lane]])[lane]
            widest = where(widest < limits[j], limits[j], widest)
        for row in range(len(table)):
            separation = _separation(points, table[row])
            if bits(separation < widest):
                for j in range(len(limits)):
                    counts[j] += where(separation < limits[j], 1.0, 0.0)
