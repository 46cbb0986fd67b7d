"""A k-d tree of points of the plane in polar coordinates, as in `cpu.kernels.polar_tree`.

All cells of a level hold equally many points, so one sort splits them all, and no shape depends on
the points. To fill the leaves, some points stand twice, the second time with weight zero.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import torch
import triton.language as tl
from torch import Tensor

from ...._kernels.cuda.graphs import Recorded
from ...._kernels.cuda.launch import inline, kernel, launch
from ...._kernels.cuda.tiles import Number, Pointer
from ...cloud import OUTERMOST, Cloud

LEAF = tl.constexpr(32)
"""Points: one for each thread of a warp."""
N_PROXIES = tl.constexpr(4)

_FAN_OUT, _MOST_TOPS = 4, 32
_WIDEST = tl.constexpr(1.0)  # a wider cell pushes in many directions, however far it is
_PROXY_LIMIT = tl.constexpr(OUTERMOST + 0.9)


class Tree(NamedTuple):
    """Cells stand before their children. A *source* is a row of `Cloud.table` and a weight."""

    spans: Any
    """For each cell its first point, its number of points, and the next cell that is not in it."""
    order: Any
    """The row in each place of the leaves; a second copy has the number of points added."""
    points: Any
    """Sources, in that order."""
    centres: Any
    proxies: Any
    """For each cell, sources with the polar mean and covariance of its points."""
    reaches: Any
    """A cell's proxies serve a target at radius r if its centre's separation exceeds
    ``reaches[0] + reaches[1]·sinh r``."""


class PlaneTree:
    """For layouts of so many points. Each filling overwrites the last."""

    def __init__(self, n_points: int, device: torch.device) -> None:
        sizes = [LEAF.value]
        while n_points > _MOST_TOPS * sizes[0]:
            sizes.insert(0, _FAN_OUT * sizes[0])
        n_places = math.ceil(n_points / sizes[0]) * sizes[0]
        spans = torch.tensor(_spans(n_places, sizes), dtype=torch.int32).to(device)
        self._grow = Recorded(partial(_grow, spans, [n_places, *sizes]))
        self._layout: Cloud | None = None

    def fill(self, layout: Cloud) -> Tree:
        if layout is not self._layout:
            self._tree, self._layout = Tree(*self._grow(layout.points)), layout
        return self._tree


def _spans(n_places: int, sizes: list[int]) -> list[tuple[int, int, int]]:
    cells = sorted((start, -size) for size in sizes for start in range(0, n_places, size))
    n_within = {size: sum(size // other for other in sizes) for size in sizes}
    return [(start, -size, i + n_within[-size]) for i, (start, size) in enumerate(cells)]


def _grow(spans: Tensor, sizes: list[int], points: Tensor) -> Tree:
    layout, order = Cloud(points), torch.arange(sizes[0], device=points.device)
    polar = torch.stack([layout.radii, points[:, 1].atan2(points[:, 0])])[:, order % len(points)]
    for size in sizes[:-1]:
        cells = polar.view(2, -1, size)
        least, most = cells.aminmax(dim=2, keepdim=True)
        thickness, width = most - least
        is_thick = (thickness / 2).sinh() > most[0].sinh() * width / 2
        moves = cells[0].where(is_thick & (size < sizes[0]), cells[1]).argsort(dim=1, stable=True)
        polar = cells.gather(2, moves.expand(2, -1, -1)).view(2, -1)
        order = order.view(-1, size).gather(1, moves).view(-1)
    sources = torch.column_stack([layout.table[order % len(points)], order < len(points)])
    shapes = (len(spans), 4), (len(spans), N_PROXIES.value, 4), (len(spans), 2)
    tree = Tree(spans, order, sources.contiguous(), *map(points.new_empty, shapes))
    launch(_summarise, len(spans), 1, tree, *polar)
    return tree


@inline
def _place(out: Pointer, radius: Number, angle: Number, weight: Number) -> None:
    growth = tl.exp(tl.minimum(radius, _PROXY_LIMIT))
    norm = (growth - 1) / (growth + 1)
    tl.store(out, norm * tl.cos(angle))
    tl.store(out + 1, norm * tl.sin(angle))
    tl.store(out + 2, (growth + 1) * (growth + 1) / (4 * growth))
    tl.store(out + 3, weight)


@inline
def _sinh(x: Number) -> Number:
    return (tl.exp(x) - tl.exp(-x)) / 2


@inline
def _extent(values: Pointer, count: Number) -> tuple[Number, Number]:
    """The greatest of some leaves' values, and how far below it the least lies."""
    lanes = values + tl.arange(0, LEAF)
    low, high = tl.load(lanes), tl.load(lanes)
    for start in range(LEAF, count, LEAF):
        x = tl.load(lanes + start)
        low, high = tl.minimum(low, x), tl.maximum(high, x)
    return tl.max(high), tl.max(high) - tl.min(low)


@kernel
def _summarise(
    tree: Tree, radii: Pointer, angles: Pointer, size: tl.int64, BLOCK: tl.constexpr
) -> None:
    """Set a cell's reaches, its centre and its proxies."""
    cell = tl.program_id(0)
    first, count = tl.load(tree.spans + 3 * cell), tl.load(tree.spans + 3 * cell + 1)
    outer, thickness = _extent(radii + first, count)
    last_angle, width = _extent(angles + first, count)
    radial = _sinh(thickness / 2) * _sinh(thickness / 2)
    tl.store(tree.reaches + 2 * cell, tl.where(width > _WIDEST, float("inf"), radial))
    tl.store(tree.reaches + 2 * cell + 1, _sinh(outer) * width * width / 4)

    zero = tl.zeros([LEAF], tl.float64)
    n, r, t, rr, rt, tt = zero, zero, zero, zero, zero, zero
    for start in range(first, first + count, LEAF):
        at = start + tl.arange(0, LEAF)
        w = tl.load(tree.points + 4 * at + 3)
        dr, dt = tl.load(radii + at) - outer, tl.load(angles + at) - last_angle
        n, r, t = n + w, r + w * dr, t + w * dt
        rr, rt, tt = rr + w * dr * dr, rt + w * dr * dt, tt + w * dt * dt
    weight = tl.sum(n)
    share = 1 / tl.maximum(weight, 1.0)
    mean_r, mean_t = tl.sum(r) * share, tl.sum(t) * share
    deviation = tl.sqrt(tl.maximum(tl.sum(rr) * share - mean_r * mean_r, 0.0))
    slant = tl.where(deviation > 0, (tl.sum(rt) * share - mean_r * mean_t) / deviation, 0.0)
    rest = tl.sqrt(tl.maximum(tl.sum(tt) * share - mean_t * mean_t - slant * slant, 0.0))
    radius, angle = outer + mean_r, last_angle + mean_t
    _place(tree.centres + 4 * cell, radius, angle, weight)
    corner = tl.arange(0, N_PROXIES)  # of a square, whose covariance is the identity
    u, v = corner % 2 * 2 - 1, corner // 2 * 2 - 1
    out = tree.proxies + 4 * (N_PROXIES * cell + corner)
    _place(out, radius + deviation * u, angle + slant * u + rest * v, weight / N_PROXIES)
