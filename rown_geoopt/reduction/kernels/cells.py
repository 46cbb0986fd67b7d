"""A k-d tree of points of the plane, in polar coordinates.

Far apart, d ≈ r₁ + r₂ + 2·log sin(Δθ/2). So a cell that is thin in r, and narrow beside its angle
to a target, acts on it as a few points would, however large its hyperbolic diameter.

Cells are numbered in preorder, and a leaf holds ``LANES`` points. A cell of m leaves thus takes
2m - 1 numbers, and a walk needs no stack to skip it.
"""

import math

from ..._compiled.jit import inline, kernel
from ..._compiled.lanes import LANES
from .search import Array, Indices

N_PROXIES = 3

# The columns of a cell's summary: its centre as a row of a table, then its proxies' rows.
CENTRE, PROXIES = 0, 3
RADIAL_REACH = PROXIES + 3 * N_PROXIES
ANGULAR_REACH, SHARE = RADIAL_REACH + 1, RADIAL_REACH + 2
WIDTH = SHARE + 1

_RADIUS, _ANGLE = 0, 1

# The corners of a triangle whose mean is zero and whose covariance is the identity.
_CORNERS = tuple(
    (math.sqrt(2) * math.cos(angle), math.sqrt(2) * math.sin(angle))
    for angle in (math.pi / 12 + 2 * math.pi * i / N_PROXIES for i in range(N_PROXIES))
)


@inline
def n_leaves(start: int, stop: int) -> int:
    return (stop - start + LANES - 1) // LANES


@inline
def _select(polar: Array, order: Indices, axis: int, start: int, stop: int, middle: int) -> None:
    """Rearrange a range so that nothing before ``middle`` is larger than anything after it."""
    low, high = start, stop - 1
    while low < high:
        pivot, i, j = polar[middle, axis], low, high
        while i <= j:
            while polar[i, axis] < pivot:
                i += 1
            while pivot < polar[j, axis]:
                j -= 1
            if i <= j:
                polar[i, 0], polar[j, 0] = polar[j, 0], polar[i, 0]
                polar[i, 1], polar[j, 1] = polar[j, 1], polar[i, 1]
                order[i], order[j] = order[j], order[i]
                i, j = i + 1, j - 1
        if j < middle:
            low = i
        if middle < i:
            high = j


@inline
def _extent(polar: Array, axis: int, start: int, stop: int) -> tuple[float, float]:
    """The greatest value in a range, and how far below it the least lies."""
    least = greatest = polar[start, axis]
    for i in range(start + 1, stop):
        least, greatest = min(least, polar[i, axis]), max(greatest, polar[i, axis])
    return greatest, greatest - least


@inline
def _place(summary: Array, cell: int, column: int, radius: float, angle: float) -> None:
    growth = math.exp(radius)
    norm = (growth - 1) / (growth + 1)
    summary[cell, column] = norm * math.cos(angle)
    summary[cell, column + 1] = norm * math.sin(angle)
    summary[cell, column + 2] = (growth + 2 + 1 / growth) / 4


@inline
def _summarise(polar: Array, start: int, stop: int, summary: Array, cell: int) -> None:
    """Place the centre, and proxies with the same polar mean and covariance as the points."""
    r = t = rr = rt = tt = 0.0
    for i in range(start, stop):
        dr, dt = polar[i, 0] - polar[start, 0], polar[i, 1] - polar[start, 1]
        r, t, rr, rt, tt = r + dr, t + dt, rr + dr * dr, rt + dr * dt, tt + dt * dt
    size = stop - start
    r, t = r / size, t / size
    deviation = math.sqrt(max(rr / size - r * r, 0.0))
    slant = (rt / size - r * t) / deviation if deviation > 0 else 0.0
    rest = math.sqrt(max(tt / size - t * t - slant * slant, 0.0))
    r, t = r + polar[start, 0], t + polar[start, 1]
    _place(summary, cell, CENTRE, r, t)
    for i, (u, v) in enumerate(_CORNERS):
        _place(summary, cell, PROXIES + 3 * i, r + deviation * u, t + slant * u + rest * v)
    summary[cell, SHARE] = size / N_PROXIES


@kernel
def split(
    polar: Array,
    order: Indices,
    spans: Indices,
    summary: Array,
    opening: float,
    first: int,
    last: int,
) -> None:
    """Summarise a range of cells, and divide the points of each between its two children.

    ``spans`` holds each cell's range of rows in ``polar`` and ``order``. A cell's proxies serve a
    target at radius r if their separation exceeds ``RADIAL_REACH + ANGULAR_REACH · sinh r``.
    """
    for cell in range(first, last):
        start, stop = spans[cell, 0], spans[cell, 1]
        outer, thickness = _extent(polar, _RADIUS, start, stop)
        _, width = _extent(polar, _ANGLE, start, stop)
        _summarise(polar, start, stop, summary, cell)
        # Seen from the origin every cell is far, but a wide one pushes in many directions.
        too_wide = math.inf if width > opening else 0.0
        summary[cell, RADIAL_REACH] = math.sinh(thickness / opening / 2) ** 2 + too_wide
        summary[cell, ANGULAR_REACH] = math.sinh(outer) * (width / opening / 2) ** 2

        half = n_leaves(start, stop) // 2
        if half:
            length = 2 * math.asinh(math.sinh(outer) * width / 2)
            middle, axis = start + half * LANES, _RADIUS if thickness > length else _ANGLE
            _select(polar, order, axis, start, stop, middle)
            spans[cell + 1, 0], spans[cell + 1, 1] = start, middle
            spans[cell + 2 * half, 0], spans[cell + 2 * half, 1] = middle, stop
