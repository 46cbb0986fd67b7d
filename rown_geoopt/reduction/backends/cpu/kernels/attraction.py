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

_WINDOW = np.repeat(np.array([0, 1, 0], dtype=np.float32), LANES)


class Edges(NamedTuple):
    """The affinities as compressed rows, with at least ``LANES`` entries in the last two arrays."""

    starts: Indices
    neighbours: NDArray[np.uint32]
    weights: SingleRows


@inline
def _entries(edges: Edges, start: int, stop: int) -> tuple[NDArray[np.uint32], Singles]:
    """``LANES`` entries that hold the first ones of a range. Those outside it weigh nothing."""
    first = min(start, len(edges.weights) - LANES)
    weights = load(edges.weights[first:], 0)
    if stop - start < LANES:
        weights = weights * load(_WINDOW[LANES - (start - first) :], 0)
        weights = weights * load(_WINDOW[2 * LANES - (stop - first) :], 0)
    return edges.neighbours[first:], weights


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
        for start in range(edges.starts[i], edges.starts[i + 1], LANES):
            neighbours, p = _entries(edges, start, edges.starts[i + 1])
            u, v = gather_points(sources, neighbours)
            end = note(pairs, end, narrow(x - u), narrow(y - v), a, _factor(u, v), p)
        for at in range(0, end, ROWS):
            sums = add(sums, load(pairs, at + WEIGHT) * finish(pairs, at, gamma)[1], pairs, at)
        for at in range(0, end * with_energy, ROWS):
            ratio = distance(pairs, at) * (1 / gamma)
            energy = energy + load(pairs, at + WEIGHT) * log1p(ratio * ratio)
        x, y = gradient(sums, x, y)
        out[i, 0], out[i, 1], out[i, 2] = total(widen(energy)), total(x), total(y)
