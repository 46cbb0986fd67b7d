"""The two sums of the KL divergence's gradient in the plane; `exact.py` states the formulas.

A point is a row of `Cloud.table`: its place (x, y) in the disk, and a = 1/(1 - x² - y²).
"""

from ..._compiled.elementary import log
from ..._compiled.jit import inline, kernel
from ..._compiled.lanes import LANES, Lanes, as_tile, bits, fill, sqrt, total
from ..._compiled.memory import gather_four
from .cells import ANGULAR_REACH, CENTRE, N_PROXIES, PROXIES, RADIAL_REACH, SHARE, n_leaves
from .search import Array, Indices

Point = tuple[Lanes, Lanes, Lanes]


@inline
def _separation(p: Point, q: Point) -> Lanes:
    dx, dy = p[0] - q[0], p[1] - q[1]
    return (dx * dx + dy * dy) * (p[2] * q[2]) + 1e-200  # so that equal points give no 0/0


@inline
def _pair(p: Point, q: Point, gamma: float) -> tuple[Lanes, Lanes, Lanes]:
    """The kernel w, and the gradient of -log w at ``p``."""
    s = _separation(p, q)
    half_sinh = sqrt(s * (1.0 + s))
    distance = log(1.0 + 2.0 * (s + half_sinh))
    inverse = 1.0 / ((gamma * gamma + distance * distance) * half_sinh)
    slope = 2.0 * distance * inverse
    along_x, along_y = q[2] * (p[0] - q[0]) + s * p[0], q[2] * (p[1] - q[1]) + s * p[1]
    return gamma * gamma * half_sinh * inverse, slope * along_x, slope * along_y


@inline
def _row(table: Array, row: int, column: int) -> Point:
    return fill(table[row, column]), fill(table[row, column + 1]), fill(table[row, column + 2])


@kernel
def attract(
    targets: Array,
    sources: Array,
    starts: Indices,
    neighbours: Indices,
    weights: Array,
    gamma: float,
    with_energy: bool,
    out: Array,
) -> None:
    """Set each row of ``out`` to -Σ p·log w and its gradient.

    A target's neighbours, and their weights p, fill the tiles from one of ``starts`` to the next.
    ``sources`` has a spare fourth column.
    """
    p = as_tile(weights)
    for i in range(len(targets)):
        target = _row(targets, i, 0)
        energy = sum_x = sum_y = fill(0.0)
        for tile in range(starts[i], starts[i + 1]):
            w, x, y = _pair(target, gather_four(sources, neighbours[tile], 0)[:3], gamma)
            sum_x, sum_y = sum_x + p[tile] * x, sum_y + p[tile] * y
            if with_energy:
                energy -= p[tile] * log(w)
        out[i, 0], out[i, 1], out[i, 2] = total(energy), total(sum_x), total(sum_y)


@inline
def _add(sums: Point, target: Point, source: Point, share: float, gamma: float) -> Point:
    w, x, y = _pair(target, source, gamma)
    w = w * share
    return sums[0] + w, sums[1] - w * x, sums[2] - w * y


@kernel
def repel(
    targets: Array, sources: Array, spans: Indices, summary: Array, gamma: float, out: Array
) -> None:
    """Set each tile of ``out`` to Σ w and its gradient, over all sources, for a tile of targets.

    The targets of a tile walk the tree together, so they should lie near each other.
    """
    for tile in range(len(targets)):
        points = as_tile(targets[tile])
        target, sums = (points[0], points[1], points[2]), (fill(0.0), fill(0.0), fill(0.0))
        sinh_radius = 2.0 * target[2] * sqrt(target[0] * target[0] + target[1] * target[1])
        cell = 0
        while cell < len(spans):
            start, stop = spans[cell, 0], spans[cell, 1]
            reach = summary[cell, RADIAL_REACH] + summary[cell, ANGULAR_REACH] * sinh_radius
            gap = _separation(target, _row(summary, cell, CENTRE))
            if not bits(gap + gamma * gamma / 16 < reach):  # the kernel is flat well within γ
                for i in range(N_PROXIES):
                    proxy = _row(summary, cell, PROXIES + 3 * i)
                    sums = _add(sums, target, proxy, summary[cell, SHARE], gamma)
                cell += 2 * n_leaves(start, stop) - 1
                continue
            if stop - start <= LANES:
                for row in range(start, stop):
                    sums = _add(sums, target, _row(sources, row, 0), 1.0, gamma)
            cell += 1
        results = as_tile(out[tile])
        results[0], results[1], results[2] = sums
