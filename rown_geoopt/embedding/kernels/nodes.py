"""Move rows of an embedding table into lanes, and gradients back out."""

from typing import NamedTuple

import numpy as np
import torch

from ..._arrays import Array
from ..._kernels.elementary import dot, exp
from ..._kernels.jit import inline
from ..._kernels.lanes import LANES, Lanes, Tile, as_tile, fill, new_tiles, sqrt, where
from ..._kernels.memory import gather, gather_four, prefetch, scatter_add, store
from ...nn import DistributionEmbedding


class Table(NamedTuple):
    """The float64 parameters of a table at curvature -1, or rows of their gradients."""

    hyperbolic: bool
    rotated: bool
    loc: Array
    log_scale: Array
    shear: Array


def as_arrays(table: DistributionEmbedding) -> Table:
    """A view of the table's memory."""
    tensors = table.loc, table.log_scale, table.shear
    if not all(t.is_cpu and t.dtype == torch.float64 and t.is_contiguous() for t in tensors):
        raise ValueError("This needs a float64 table on the CPU; call table_.cpu().double() first.")
    arrays = (tensor.detach().numpy() for tensor in tensors)
    return Table(table.family.hyperbolic, table.family.rotated, *arrays)


class Scratch(NamedTuple):
    """One thread's working memory, since kernels do not allocate."""

    vectors: Array
    triangles: Array
    rows: Array
    ramp: Array
    """The number of each lane."""


def new_scratch(table: Table) -> Scratch:
    dim = table.loc.shape[1] - table.hyperbolic
    vectors = new_tiles(len(Work._fields) - 2, dim)
    triangles = new_tiles(2, table.shear.shape[1])
    rows = np.zeros((2, LANES), dtype=np.int64)
    return Scratch(vectors, triangles, rows, np.arange(float(LANES)).reshape(1, LANES))


class Work(NamedTuple):
    """The scratch memory as named tiles. ``d_x`` is the derivative of the loss by ``x``."""

    mean: Tile
    inverse_scale: Tile
    mirror: Tile
    point: Tile
    offset: Tile
    aligned: Tile
    tangent: Tile
    d_mean: Tile
    d_log_scale: Tile
    d_point: Tile
    shear: Tile
    d_shear: Tile


@inline
def as_work(scratch: Scratch) -> Work:
    v, t = scratch.vectors, scratch.triangles
    return Work(
        as_tile(v[0]), as_tile(v[1]), as_tile(v[2]), as_tile(v[3]), as_tile(v[4]), as_tile(v[5]),
        as_tile(v[6]), as_tile(v[7]), as_tile(v[8]), as_tile(v[9]), as_tile(t[0]), as_tile(t[1]),
    )  # fmt: skip


class Node(NamedTuple):
    """One distribution a lane."""

    hyperbolic: bool
    rotated: bool
    mean: Tile
    """Spatial coordinates."""
    time: Lanes
    inverse_norm: Lanes
    """1/|mean|, and 0 at the origin."""
    mirror: Tile
    """RoWN's reflection is ``I - mirror·mirrorᵀ·mirror_weight``."""
    mirror_weight: Lanes
    inverse_scale: Tile
    log_det: Lanes
    shear: Tile


@inline
def take_lanes(values: Array, start: int, out: Array) -> int:
    """Copy the next ``LANES`` row numbers, and return how many of them there were.

    Spare lanes repeat the last, and -1 (no node) becomes 0, so that every lane is safe to read.
    """
    count = min(LANES, len(values) - start)
    for j in range(LANES):
        out[j] = max(values[start + min(j, count - 1)], 0)
    return count


@inline
def put_lanes(values: Lanes, start: int, out: Array) -> None:
    """Write the lanes to ``out`` from ``start``, as far as it goes."""
    if start + LANES <= len(out):
        store(out, start, values)
    else:
        for j in range(len(out) - start):
            out[start + j] = values[j]


@inline
def load_vectors(array: Array, rows: Array, out: Tile) -> None:
    """Fill ``out`` from the last columns of the rows, which skips a time coordinate.

    A single column, as of isotropic scales, is repeated.
    """
    first = array.shape[1] - len(out)
    if first < 0 or len(out) < 4:
        for i in range(len(out)):
            out[i] = gather(array, rows, max(first + i, 0))
        return
    for start in range(0, len(out), 4):
        i = min(start, len(out) - 4)
        out[i], out[i + 1], out[i + 2], out[i + 3] = gather_four(array, rows, first + i)


@inline
def _prefetch_node(table: Table, row: int) -> None:
    for array in table.loc, table.log_scale:
        prefetch(array, row, 0)
        prefetch(array, row, array.shape[1] // 2)
        prefetch(array, row, array.shape[1] - 1)


@inline
def set_mirror(mean: Tile, inverse_norm: Lanes, mirror: Tile) -> None:
    for i in range(len(mean)):
        mirror[i] = mean[i] * inverse_norm
    mirror[0] += where(mean[0] < 0.0, -1.0, 1.0)


@inline
def load_nodes(table: Table, rows: Array, upcoming: Array, work: Work) -> Node:
    """Load ``rows``. The first ``LANES`` of ``upcoming`` start to arrive from memory meanwhile."""
    mean, mirror, inverse_scale = work.mean, work.mirror, work.inverse_scale
    load_vectors(table.loc, rows, mean)
    load_vectors(table.log_scale, rows, inverse_scale)
    load_vectors(table.shear, rows, work.shear)
    log_det, requested = fill(0.0), 0
    for i in range(len(mean)):
        log_det += inverse_scale[i]
        inverse_scale[i] = exp(-inverse_scale[i])
        # A few requests between sums, since a burst of them would stall the processor.
        while requested * len(mean) < (i + 1) * min(LANES, len(upcoming)):
            _prefetch_node(table, upcoming[requested])
            requested += 1
    square = dot(mean, mean)
    inverse_norm = where(-square < 0.0, 1.0 / sqrt(square), 0.0)
    weight = fill(0.0)
    if table.rotated:
        set_mirror(mean, inverse_norm, mirror)
        weight = 2.0 / dot(mirror, mirror)
    return Node(
        table.hyperbolic, table.rotated, mean, sqrt(1.0 + square), inverse_norm,
        mirror, weight, inverse_scale, log_det, work.shear,
    )  # fmt: skip


@inline
def add_gradients(gradient: Table, rows: Array, work: Work) -> None:
    """Add ``d_mean``, ``d_log_scale`` and ``d_shear`` to the given rows."""
    for i in range(len(work.d_mean)):
        scatter_add(gradient.loc, rows, i + gradient.hyperbolic, work.d_mean[i])
        column = min(i, gradient.log_scale.shape[1] - 1)
        scatter_add(gradient.log_scale, rows, column, work.d_log_scale[i])
    for i in range(len(work.d_shear)):
        scatter_add(gradient.shear, rows, i, work.d_shear[i])
