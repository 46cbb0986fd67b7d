"""A k-d tree of points of the plane, in polar coordinates.

Far apart, d ≈ r₁ + r₂ + 2·log sin(Δθ/2). So a cell that is thin in r, and narrow beside its angle
to a target, acts on it as a few points would, however large its hyperbolic diameter.
"""

import math
from typing import NamedTuple

from ....._arrays import Array, Indices
from ....._kernels.jit import inline, kernel
from ....._kernels.lanes import LANES, as_tile, fill, where
from ....._kernels.singles import SingleRows
from .trees import divide, least, n_leaves, second_child

N_PROXIES = 3

POINT = 5
"""A row (x, y, a) of `Cloud.table` in float32: x, y, what rounding took from each, and a."""

# The columns of a cell's summary. Its centre and each proxy take those of a point.
RADIAL_REACH, ANGULAR_REACH, SHARE, CENTRE = range(4)
PROXIES = CENTRE + POINT
WIDTH = PROXIES + N_PROXIES * POINT

_WIDEST = 1.0  # seen from the origin every cell is far, but a wider one pushes in many directions

# The columns of a cell's moments: the means of r and θ, and their sums of centred products.
_R, _T, _RR, _RT, _TT = range(N_MOMENTS := 5)

# The corners of a triangle whose mean is zero and whose covariance is the identity.
_CORNERS = tuple(
    (math.sqrt(2) * math.cos(angle), math.sqrt(2) * math.sin(angle))
    for angle in (math.pi / 12 + 2 * math.pi * i / N_PROXIES for i in range(N_PROXIES))
)


class CellTree(NamedTuple):
    disk: Array
    """Each point's (x, y) in the Poincaré disk. All below is in the order of the leaves."""
    order: Indices
    radii: Array
    angles: Array
    """These two are filled up with NaN to whole leaves."""
    leaves: SingleRows
    """Each has a point a lane. The last point fills any lanes that are left."""
    spans: Indices
    moments: Array
    summary: SingleRows


@kernel
def chart(x: Array, y: Array, tree: CellTree, radii: Array, start: int, stop: int) -> None:
    """Enter a range of points, given by their spatial coordinates. ``radii`` gets a copy."""
    for i in range(start, stop):
        square = x[i] * x[i] + y[i] * y[i]
        factor = 1 / (1 + math.sqrt(1 + square))
        tree.disk[i, 0], tree.disk[i, 1] = x[i] * factor, y[i] * factor
        tree.radii[i] = radii[i] = math.log1p(math.sqrt(square) + square * factor)
        tree.order[i], tree.angles[i] = i, math.atan2(y[i], x[i])


@inline
def _extent(values: Array, start: int, stop: int) -> tuple[float, float]:
    """The greatest value in a range of leaves, and how far below it the least lies."""
    leaves, lows, highs = as_tile(values.reshape(-1, LANES)), fill(math.inf), fill(-math.inf)
    for leaf in range(start // LANES, n_leaves(0, stop)):
        x = leaves[leaf]
        lows, highs = where(x < lows, x, lows), where(highs < x, x, highs)
    greatest = -least(-highs)
    return greatest, greatest - least(lows)


@kernel
def split(tree: CellTree, first: int, last: int) -> None:
    """Set the reach of each of a range of cells, and divide its points.

    At θ = 1, a cell's proxies serve a target at radius r if its centre's separation exceeds
    ``RADIAL_REACH + ANGULAR_REACH · sinh r``.
    """
    for cell in range(first, last):
        start, stop = tree.spans[cell, 0], tree.spans[cell, 1]
        outer, thickness = _extent(tree.radii, start, stop)
        _, width = _extent(tree.angles, start, stop)
        radial, stretch = math.sinh(thickness / 2) ** 2, math.sinh(outer)
        tree.summary[cell, RADIAL_REACH] = math.inf if width > _WIDEST else radial
        tree.summary[cell, ANGULAR_REACH] = angular = stretch * width * width / 4
        if stop - start > LANES:
            is_thick = radial > angular * stretch
            keys, others = (tree.radii, tree.angles) if is_thick else (tree.angles, tree.radii)
            divide(keys, others, tree.order, tree.spans, cell)


@inline
def _enter(out: SingleRows, x: float, y: float) -> None:
    out[0], out[1], out[4] = x, y, 1 / (1 - x * x - y * y)
    out[2], out[3] = x - out[0], y - out[1]


@inline
def _fill_leaf(tree: CellTree, start: int, stop: int) -> None:
    for lane in range(LANES):
        row = tree.order[min(start + lane, stop - 1)]
        _enter(tree.leaves[start // LANES, :, lane], tree.disk[row, 0], tree.disk[row, 1])


@inline
def _measure(tree: CellTree, start: int, stop: int, out: Array) -> None:
    r = t = rr = rt = tt = 0.0
    for i in range(start, stop):
        dr, dt = tree.radii[i] - tree.radii[start], tree.angles[i] - tree.angles[start]
        r, t, rr, rt, tt = r + dr, t + dt, rr + dr * dr, rt + dr * dt, tt + dt * dt
    share = 1 / (stop - start)
    out[_R], out[_T] = tree.radii[start] + r * share, tree.angles[start] + t * share
    out[_RR], out[_RT], out[_TT] = rr - r * r * share, rt - r * t * share, tt - t * t * share


@inline
def _merge(a: Array, b: Array, size_a: int, size: int, out: Array) -> None:
    """The moments of two sets together."""
    dr, dt, share_b = b[_R] - a[_R], b[_T] - a[_T], 1 - size_a / size
    out[_R], out[_T] = a[_R] + dr * share_b, a[_T] + dt * share_b
    out[_RR] = a[_RR] + b[_RR] + dr * dr * size_a * share_b
    out[_RT] = a[_RT] + b[_RT] + dr * dt * size_a * share_b
    out[_TT] = a[_TT] + b[_TT] + dt * dt * size_a * share_b


@inline
def _place(summary: SingleRows, column: int, radius: float, angle: float) -> None:
    growth = math.exp(radius)
    norm = (growth - 1) / (growth + 1)
    _enter(summary[column:], norm * math.cos(angle), norm * math.sin(angle))


@inline
def _place_proxies(moments: Array, size: int, limit: float, summary: SingleRows) -> None:
    """The centre, and proxies with the points' polar mean and covariance, out to ``limit``."""
    r, t = moments[_R], moments[_T]
    deviation = math.sqrt(max(moments[_RR] / size, 0.0))
    slant = moments[_RT] / size / deviation if deviation > 0 else 0.0
    rest = math.sqrt(max(moments[_TT] / size - slant * slant, 0.0))
    _place(summary, CENTRE, min(r, limit), t)
    for i, (u, v) in enumerate(_CORNERS):
        _place(
            summary, PROXIES + POINT * i, min(r + deviation * u, limit), t + slant * u + rest * v
        )
    summary[SHARE] = size / N_PROXIES


@kernel
def summarise(tree: CellTree, limit: float, first: int, last: int) -> None:
    """Finish a range of cells that are split, from the last; any children beyond it are done."""
    spans, moments = tree.spans, tree.moments
    for cell in range(last - 1, first - 1, -1):
        start, stop = spans[cell, 0], spans[cell, 1]
        if stop - start <= LANES:
            _fill_leaf(tree, start, stop)
            _measure(tree, start, stop, moments[cell])
        else:
            a, b = moments[cell + 1], moments[second_child(spans, cell)]
            _merge(a, b, spans[cell + 1, 1] - start, stop - start, moments[cell])
        _place_proxies(moments[cell], stop - start, limit, tree.summary[cell])
