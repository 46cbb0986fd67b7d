"""The push of all points on each, from the tree of `polar_tree.py`."""

from ....._arrays import Array, Indices
from ....._kernels.jit import inline, kernel
from ....._kernels.lanes import LANES, bits
from ....._kernels.singles import SingleRows, Singles, load, narrow, sqrt, where, widen
from .pairs import LEAST, ROWS, SEPARATION, WEIGHT, add, finish, gradient, note, separation
from .polar_tree import (
    ANGULAR_REACH,
    CENTRE,
    N_PROXIES,
    POINT,
    PROXIES,
    RADIAL_REACH,
    SHARE,
    CellTree,
)
from .trees import n_leaves

SCRATCH_ROWS = 4 * LANES * ROWS
"""So many stay in the processor's first cache."""

Point = tuple[Singles, Singles, Singles, Singles, Singles]


@inline
def _gap(p: Point, q: SingleRows, column: int) -> tuple[Singles, Singles, Singles, Singles]:
    """The first arguments of a pair, whose source begins at a column of ``q``."""
    dx = (p[0] - q[column]) + (p[2] - q[column + 2])
    dy = (p[1] - q[column + 1]) + (p[3] - q[column + 3])
    return dx, dy, p[4], narrow(q[column + 4])


@inline
def _walk(
    target: Point, tree: CellTree, cell: int, gamma: float, opening: float, pairs: SingleRows
) -> tuple[int, int]:
    """Note proxies and near points from a cell on, until ``pairs`` is full. Return both places."""
    norm, end = sqrt(target[0] * target[0] + target[1] * target[1]), 0
    sinh_radius = 2.0 * target[4] * norm
    while cell < len(tree.spans) and end + LANES * ROWS <= len(pairs):
        start, stop, summary = tree.spans[cell, 0], tree.spans[cell, 1], tree.summary[cell]
        reach = summary[RADIAL_REACH] + summary[ANGULAR_REACH] * sinh_radius
        dx, dy, a, b = _gap(target, summary, CENTRE)
        flat = (gamma * opening) ** 2 / 16  # the kernel is so, well within γ
        if not bits(separation(dx, dy, a * opening**2, b) + flat < reach):
            for i in range(N_PROXIES):
                dx, dy, a, b = _gap(target, summary, PROXIES + POINT * i)
                end = note(pairs, end, dx, dy, a, b, narrow(summary[SHARE]))
            cell += 2 * n_leaves(start, stop) - 1
            continue
        if stop - start <= LANES:
            for lane in range(stop - start):
                dx, dy, a, b = _gap(target, tree.leaves[start // LANES, :, lane], 0)
                end = note(pairs, end, dx, dy, a, b, narrow(1.0))
        cell += 1
    return cell, end


@kernel
def repel(
    targets: SingleRows,
    rows: Indices,
    tree: CellTree,
    gamma: float,
    opening: float,
    pairs: SingleRows,
    out: Array,
) -> None:
    """Set the given rows of ``out`` to Σ w and its gradient, over all points of the tree.

    The targets are leaves of this tree or another; those of one leaf walk together. ``opening`` is
    Barnes and Hut's θ: how large a cell may be beside its distance. ``pairs`` is scratch.
    """
    zero = narrow(0.0)
    for number in range(len(targets)):
        leaf = targets[number]
        target = load(leaf, 0), load(leaf, 1), load(leaf, 2), load(leaf, 3), load(leaf, 4)
        sums, others, equals, cell = (zero, zero, zero), zero, zero, 0
        while cell < len(tree.spans):
            cell, end = _walk(target, tree, cell, gamma, opening, pairs)
            for at in range(0, end, ROWS):
                (w, factor), weight = finish(pairs, at, gamma), load(pairs, at + WEIGHT)
                # Beside a point's own 1, float32 would lose the others under a narrow kernel.
                is_equal = load(pairs, at + SEPARATION) < 2 * LEAST
                equals = where(is_equal, equals + weight, equals)
                w = where(is_equal, 0.0, weight * w)
                others, sums = others + w, add(sums, w * factor, pairs, at)
        x, y = gradient(sums, widen(target[0]), widen(target[1]))
        total = widen(others) + widen(equals)
        for lane, row in enumerate(rows[number * LANES : (number + 1) * LANES]):
            out[row, 0], out[row, 1], out[row, 2] = total[lane], -x[lane], -y[lane]
