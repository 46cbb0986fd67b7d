"""Move rows of parameters into lanes, and gradients back out."""

from typing import NamedTuple

import numpy as np
import torch

from ....._arrays import Array
from ....._kernels import maps, normal
from ....._kernels.elementary import exp
from ....._kernels.jit import inline
from ....._kernels.lanes import LANES, Lanes, Tile, fill, new_tiles
from ....._kernels.maps import Exp
from ....._kernels.memory import gather, gather_four, lane, prefetch, store
from ....._kernels.normal import Normal, Tiles
from .....distributions.families import LONGEST_STEP
from .....distributions.members import Members


class Parameters(NamedTuple):
    """`Members` as kernels read them, or rows of their gradients."""

    dim: int
    curvature: float
    rotated: bool
    loc: Array
    log_scale: Array
    shear: Array


def as_parameters(members: Members) -> Parameters:
    """A view of their memory."""
    tensors = members.loc, members.log_scale, members.shear
    if not all(t.is_cpu and t.dtype == torch.float64 and t.is_contiguous() for t in tensors):
        raise ValueError("This needs a float64 table on the CPU; call table_.cpu().double() first.")
    arrays = (tensor.detach().numpy() for tensor in tensors)
    return Parameters(members.dim, members.space.curvature, members.family.rotated, *arrays)


class Scratch(NamedTuple):
    """One thread's working memory, since kernels do not allocate."""

    vectors: Array
    triangles: Array
    row: Array
    """At least as long as a packed row."""
    rows: Array
    ramp: Array
    """The number of each lane."""


def new_scratch(table: Parameters) -> Scratch:
    tiles = new_tiles(len(normal.VECTORS), table.dim), new_tiles(2, table.shear.shape[1])
    row, rows = new_tiles(2 * table.dim + table.shear.shape[1] + LANES), np.zeros((2, LANES), int)
    return Scratch(*tiles, row, rows, np.arange(float(LANES)).reshape(1, LANES))


@inline
def as_tiles(scratch: Scratch) -> Tiles:
    return normal.as_tiles(scratch.vectors, scratch.triangles[0], scratch.triangles[1])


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
def _prefetch_node(table: Parameters, row: int) -> None:
    for array in table.loc, table.log_scale:
        prefetch(array, row, 0)
        prefetch(array, row, array.shape[1] // 2)
        prefetch(array, row, array.shape[1] - 1)


@inline
def load_nodes(table: Parameters, rows: Array, upcoming: Array, tiles: Tiles) -> Normal:
    """Load ``rows``. The first ``LANES`` of ``upcoming`` start to arrive from memory meanwhile."""
    dim, inverse_scale = len(tiles.mean), tiles.inverse_scale
    load_vectors(table.loc, rows, tiles.mean)
    load_vectors(table.log_scale, rows, inverse_scale)
    load_vectors(table.shear, rows, tiles.shear)
    log_determinant, requested = fill(0.0), 0
    for i in range(dim):
        log_determinant += inverse_scale[i]
        inverse_scale[i] = exp(-inverse_scale[i])
        # A few requests between sums, since a burst of them would stall the processor.
        while requested * dim < (i + 1) * min(LANES, len(upcoming)):
            _prefetch_node(table, upcoming[requested])
            requested += 1
    mean = maps.as_mean(tiles.mean, table.curvature, table.rotated)
    return Normal(mean, inverse_scale, tiles.shear, normal.log_peak(log_determinant, dim))


@inline
def from_noise(node: Normal, tiles: Tiles) -> Exp:
    """`families.from_noise`: turn the noise in ``tiles.aligned`` into ``tiles.point``."""
    for i in range(len(tiles.aligned)):
        tiles.aligned[i] /= node.inverse_scale[i]
    return normal.sample(node, tiles, LONGEST_STEP)


@inline
def store_gradients(tiles: Tiles, out: Array) -> None:
    """Write each lane's ``d_mean``, ``d_log_scale`` and ``d_shear`` to its row of ``out``."""
    column = 0
    for tile in tiles.d_mean, tiles.d_log_scale, tiles.d_shear:
        for i in range(len(tile)):
            for j in range(len(out)):
                out[j, column + i] = lane(tile, i, j)
        column += len(tile)
