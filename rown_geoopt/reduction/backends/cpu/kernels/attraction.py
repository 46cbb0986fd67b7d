"""The pull of each point's neighbours. A point is a row (x, y) of the Poincaré disk."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....._arrays import Array, Indices
from ....._kernels.jit import inline, kernel
from ....._kernels.lanes import LANES, Lanes, fill, total
from ....._kernels.memory import gather_points
from ....._kernels.singles import SingleRows, Singles, load, log1p, narrow, widen
from .pairs import ROWS, WEIGHT, add, distance, finish, gradient, note


class Edges(NamedTuple):
    """The affinities. A target's fill the rows from its entry of ``starts`` to the next."""

    starts: Indices
    neighbours: NDArray[np.uint32]
    weights: SingleRows


@kernel
def pack(pointers: Indices, columns: NDArray[np.int32], values: Array, edges: Edges) -> None:
    """Copy compressed rows into ``edges``, which starts as zeros."""
    for i in range(len(pointers) - 1):
        for j in range(pointers[i + 1] - pointers[i]):
            place, entry = (edges.starts[i] + j // LANES, j % LANES), pointers[i] + j
            edges.neighbours[place], edges.weights[place] = columns[entry], values[entry]


@inline
def _factor(x: Lanes, y: Lanes) -> Singles:
    """The last column of `Cloud.table`, which is quicker to compute than to fetch."""
    return 1.0 / narrow(1.0 - x * x - y * y)


@kernel
def attract(
    targets: Array,
    sources: Array,
    edges: Edges,
    gamma: float,
    with_energy: bool,
    pairs: SingleRows,
    out: Array,
) -> None:
    """Set each row of ``out`` to -Σ p·log w and its gradient.

    ``pairs`` is scratch for all edges of any one target.
    """
    zero = narrow(0.0)
    for i in range(len(targets)):
        x, y = fill(targets[i, 0]), fill(targets[i, 1])
        a, energy, sums, end = _factor(x, y), zero, (zero, zero, zero), 0
        for row in range(edges.starts[i], edges.starts[i + 1]):
            (u, v), p = gather_points(sources, edges.neighbours[row]), load(edges.weights, row)
            end = note(pairs, end, narrow(x - u), narrow(y - v), a, _factor(u, v), p)
        for at in range(0, end, ROWS):
            sums = add(sums, load(pairs, at + WEIGHT) * finish(pairs, at, gamma)[1], pairs, at)
        for at in range(0, end * with_energy, ROWS):
            ratio = distance(pairs, at) * (1 / gamma)
            energy = energy + load(pairs, at + WEIGHT) * log1p(ratio * ratio)
        x, y = gradient(sums, x, y)
        out[i, 0], out[i, 1], out[i, 2] = total(widen(energy)), total(x), total(y)
