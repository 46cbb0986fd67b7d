"""The shape that both k-d trees share.

A cell holds a range of the points, and gives half of its leaves to each child. A leaf holds
``LANES`` points, or what is left for the last one. Cells are numbered in preorder, so one of m
leaves takes 2m - 1 numbers, and a walk needs no stack to skip it.
"""

import math

import numpy as np

from ....._arrays import Array, Indices
from ....._kernels.jit import inline
from ....._kernels.lanes import LANES, Lanes


@inline
def n_leaves(start: int, stop: int) -> int:
    return (stop - start + LANES - 1) // LANES


@inline
def second_child(spans: Indices, cell: int) -> int:
    """The first child is ``cell + 1``. ``spans`` holds each cell's range of points."""
    return cell + n_leaves(spans[cell, 0], spans[cell, 1]) // 2 * 2


@inline
def least(x: Lanes) -> float:
    result = x[0]
    for lane in range(1, LANES):
        result = min(result, x[lane])
    return result


@inline
def _partition(
    keys: Array, others: Array, order: Indices, start: int, stop: int, pivot: float
) -> int:
    """Bring the keys below ``pivot`` to the front, and return where the others begin.

    It swaps at every step, which is quicker than a branch that cannot be foreseen.
    """
    j = np.uint64(start)  # Numba checks signed indices for wrapping round
    for i in range(np.uint64(start), np.uint64(stop)):
        key, other, row = keys[i], others[i], order[i]
        keys[i], others[i], order[i] = keys[j], others[j], order[j]
        keys[j], others[j], order[j] = key, other, row
        j += np.uint64(key < pivot)
    return np.int64(j)  # type: ignore[return-value]


@inline
def _pivot(keys: Array, start: int, stop: int, middle: int) -> float:
    """The least, the median or the greatest of three keys, by where ``middle`` lies."""
    quarter = (stop - start) // 4
    a, b, c = keys[start + quarter], keys[(start + stop) // 2], keys[stop - 1 - quarter]
    low, high = min(a, b), max(a, b)
    if middle < start + quarter:
        return min(low, c)
    return max(high, c) if middle >= stop - quarter else max(low, min(high, c))


@inline
def divide(keys: Array, others: Array, order: Indices, spans: Indices, cell: int) -> None:
    """Give a cell's lesser keys to its first child. ``others`` and ``order`` move with them."""
    start, stop, second = spans[cell, 0], spans[cell, 1], second_child(spans, cell)
    middle = start + n_leaves(start, stop) // 2 * LANES
    spans[cell + 1, 0], spans[cell + 1, 1] = start, middle
    spans[second, 0], spans[second, 1] = middle, stop
    while start < middle < stop:
        pivot = _pivot(keys, start, stop, middle)
        edge = _partition(keys, others, order, start, stop, pivot)
        if edge == start:  # it is the least key, which may repeat
            edge = _partition(keys, others, order, start, stop, np.nextafter(pivot, math.inf))
            if edge == start or middle <= edge:  # the former only for NaN
                return
        start, stop = (start, edge) if middle < edge else (edge, stop)
