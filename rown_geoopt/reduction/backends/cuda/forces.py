"""CO-SNE's forces in the plane, by `reference`'s formulas: from neighbours, and from a tree.

Far out, float32 cannot tell two places apart, but it holds their difference and all that follows.
A tile has a row for each source and a column for each target.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
import torch
import triton.language as tl
from scipy.sparse import csr_array

from ...._kernels.cuda.launch import block_of, inline, kernel, launch
from ...._kernels.cuda.tiles import Mask, Number, Pointer, axes, gather, own_rows
from ...cloud import Cloud
from ...loss import Forces
from .trees import LEAF, N_PROXIES, PlaneTree, Tree

Tile: TypeAlias = tl.tensor


_LEAST = tl.constexpr(1e-30)  # the separation of equal points, so that they give no 0/0
_EDGES_AT_ONCE = tl.constexpr(32)


class TritonForces:
    """The twin of `ExactForces` for two components, in time n·log n. It never waits for the GPU."""

    def __init__(self, affinities: csr_array, device: torch.device) -> None:
        parts = affinities.indptr, affinities.indices, affinities.data
        self._edges = [
            torch.from_numpy(np.ascontiguousarray(part)).to(device).to(dtype)
            for part, dtype in zip(parts, (torch.int64, torch.int32, torch.float32), strict=True)
        ]
        self._targets, self._sources = (PlaneTree(size, device) for size in affinities.shape)

    def __call__(self, targets: Cloud, sources: Cloud, gamma: float, energy: bool) -> Forces:
        tree = self._sources.fill(sources)
        own = tree if targets is sources else self._targets.fill(targets)
        pulls, pushes = targets.points.new_empty(2, len(targets), 3)
        tables = targets.table.contiguous(), sources.table.contiguous()
        block = block_of(_EDGES_AT_ONCE.value)
        launch(_attract, len(targets), block, *tables, *self._edges, pulls, float(gamma))
        numbers = (
            len(tree.spans),
            len(targets),
            float(gamma),
            min(block_of(2 * LEAF.value), LEAF.value),
        )
        launch(_repel, len(own.order), LEAF.value, own, tree, pushes, *numbers)
        return Forces(pulls, pushes)


class Point(NamedTuple):
    """A row of `Cloud.table`, whose last entry is in float32."""

    x: Tile
    y: Tile
    a: Tile


class Pair(NamedTuple):
    cost: Tile
    """(d/γ)², so that the kernel is w = 1/(1 + cost)."""
    slope: Tile
    """Of -log w, by the distance."""
    along_x: Tile
    along_y: Tile
    outward: Tile
    """The gradient of the distance is (along_x, along_y) plus this times the target."""


class Sums(NamedTuple):
    total: Number
    along_x: Number
    along_y: Number
    outward: Number


@inline
def _point(at: Pointer) -> Point:
    return Point(tl.load(at), tl.load(at + 1), tl.load(at + 2).to(tl.float32))


@inline
def _gap(p: Point, q: Point) -> tuple[Tile, Tile, Tile]:
    """The difference of two points, and their separation."""
    dx, dy = (p.x - q.x).to(tl.float32), (p.y - q.y).to(tl.float32)
    return dx, dy, (dx * dx + dy * dy) * (p.a * q.a) + _LEAST


@inline
def _log1p(x: Tile) -> Tile:
    return tl.where(x < 0.02, x * (1 - x * (1 / 2 - x * (1 / 3 - x / 4))), tl.log(1 + x))


@inline
def _pair(target: Point, source: Point, gamma: Number) -> Pair:
    dx, dy, s = _gap(target, source)
    half_sinh = tl.sqrt(s) * tl.sqrt(1 + s)
    ratio = _log1p(2 * (s + half_sinh)) / gamma
    cost, inverse = tl.where(s < _LEAST * 2, 0.0, ratio * ratio), 1 / half_sinh
    slope = 2 * ratio / (gamma * (1 + cost))
    return Pair(cost, slope, dx * source.a * inverse, dy * source.a * inverse, s * inverse)


@inline
def _no_sums(BLOCK: tl.constexpr) -> Sums:
    zero = tl.zeros([BLOCK], tl.float32)
    return Sums(zero.to(tl.float64), zero, zero, zero)


@inline
def _add(sums: Sums, value: Tile, slope: Tile, pair: Pair) -> Sums:
    """In float32 a point's own w = 1 would drown the others' under a narrow kernel."""
    return Sums(
        sums.total + tl.sum(value.to(tl.float64), 0),
        sums.along_x + tl.sum(slope * pair.along_x, 0),
        sums.along_y + tl.sum(slope * pair.along_y, 0),
        sums.outward + tl.sum(slope * pair.outward, 0),
    )


@inline
def _store(out: Pointer, sums: Sums, target: Point, exist: Mask) -> None:
    tl.store(out, sums.total, exist)
    tl.store(out + 1, sums.along_x + sums.outward * target.x, exist)
    tl.store(out + 2, sums.along_y + sums.outward * target.y, exist)


@kernel
def _attract(
    targets: Pointer,
    sources: Pointer,
    starts: Pointer,
    columns: Pointer,
    affinities: Pointer,
    out: Pointer,
    gamma: tl.float64,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    """-Σ p·log w and its gradient, over each target's neighbours."""
    rows, exist = own_rows(size, BLOCK)
    target, sums = _point(targets + 3 * rows), _no_sums(BLOCK)
    first, last = tl.load(starts + rows), tl.load(starts + rows + 1)
    for done in range(0, tl.max(last - first), _EDGES_AT_ONCE):
        edges = first + done + tl.arange(0, _EDGES_AT_ONCE)[:, None]
        p, column = (
            tl.load(affinities + edges, edges < last, 0.0),
            tl.load(columns + edges, edges < last, 0),
        )
        pair = _pair(target, _point(sources + 3 * column), gamma.to(tl.float32))
        sums = _add(sums, p * _log1p(pair.cost), p * pair.slope, pair)
    _store(out + 3 * rows, sums, target, exist)


@inline
def _push(sums: Sums, target: Point, sources: Pointer, gamma: Number, COUNT: tl.constexpr) -> Sums:
    """Each thread reads all the sources for itself, so that its sums need no other's."""
    at = sources + 4 * axes(COUNT) + tl.zeros([LEAF], tl.int32)
    source = Point(gather(at), gather(at + 1), gather(at + 2).to(tl.float32))
    pair, weight = _pair(target, source, gamma), gather(at + 3).to(tl.float32)
    w = tl.where(pair.cost == 0, weight, weight / (1 + pair.cost))  # a GPU's quotient is rough
    return _add(sums, w, -w * pair.slope, pair)


@kernel
def _repel(
    own: Tree,
    tree: Tree,
    out: Pointer,
    n_cells: tl.int32,
    n_targets: tl.int64,
    wide_gamma: tl.float64,
    AT_ONCE: tl.constexpr,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    """Σ w and its gradient, over all points of ``tree``. A leaf of ``own`` walks it together."""
    places, gamma = own_rows(size, BLOCK)[0], wide_gamma.to(tl.float32)
    target, sums, cell = _point(own.points + 4 * places), _no_sums(BLOCK), 0
    sinh_radius = 2 * target.a * tl.sqrt(target.x * target.x + target.y * target.y)
    while cell < n_cells:
        reach = (
            tl.load(tree.reaches + 2 * cell) + tl.load(tree.reaches + 2 * cell + 1) * sinh_radius
        )
        separation = _gap(target, _point(tree.centres + 4 * cell))[2]
        is_near = separation + gamma * gamma / 16 < reach  # the kernel is flat well within γ
        if tl.sum(is_near.to(tl.int32)) == 0:
            sums = _push(sums, target, tree.proxies + 4 * N_PROXIES * cell, gamma, N_PROXIES)
            cell = tl.load(tree.spans + 3 * cell + 2)
        else:
            if tl.load(tree.spans + 3 * cell + 1) == LEAF:
                first = tl.load(tree.spans + 3 * cell)
                for start in range(first, first + LEAF, AT_ONCE):
                    sums = _push(sums, target, tree.points + 4 * start, gamma, AT_ONCE)
            cell += 1
    rows = tl.load(own.order + places)
    _store(out + 3 * rows, sums, target, rows < n_targets)
