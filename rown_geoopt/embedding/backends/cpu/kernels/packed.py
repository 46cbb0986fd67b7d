"""A copy of the table for the forward pass, which reads each row some forty times an epoch.

A packed row holds all that a `Normal` needs, ready worked out, in a few whole cache lines: the
mean, the inverse scales, the shear, and then `_N_EXTRAS` single numbers.
"""

import math

from ....._arrays import Array
from ....._kernels.jit import inline, kernel
from ....._kernels.lanes import LANES, as_tile, new_tiles
from ....._kernels.maps import with_mirror
from ....._kernels.memory import LINE, gather_line, prefetch, scatter_line
from ....._kernels.normal import Normal
from .nodes import Parameters, Scratch, as_tiles, load_nodes, take_lanes

_N_EXTRAS = 4
AHEAD = 2 * LANES


def new_rows(table: Parameters) -> Array:
    """Room for a packed row of each node.

    Just before them in memory, where the row number -1 leads, lies a node of density zero.
    """
    size, used = 1 + len(table.loc), 2 * table.dim + table.shear.shape[1] + _N_EXTRAS
    width = LINE * math.ceil(used / LINE)
    rows = new_tiles(math.ceil(size * width / LANES)).ravel()[: size * width].reshape(size, width)
    rows[0, used - 1] = -math.inf  # the peak
    return rows[1:]


@inline
def pack_rows(table: Parameters, nodes: Array, packed: Array, scratch: Scratch) -> None:
    """Bring the packed rows of ``nodes`` up to date."""
    tiles, rows, out = as_tiles(scratch), scratch.rows[0], as_tile(scratch.row)
    for start in range(0, len(nodes), LANES):
        take_lanes(nodes, start, rows)
        node, end = load_nodes(table, rows, nodes[start + LANES :], tiles), 0
        mean = node.mean
        for vector in mean.point, node.inverse_scale, node.shear:
            for i in range(len(vector)):
                out[end + i] = vector[i]
            end += len(vector)
        for i, extra in enumerate((mean.time, mean.norm, mean.inverse_norm, node.log_peak)):
            out[end + i] = extra
        for column in range(0, packed.shape[1], LINE):
            scatter_line(packed, rows, column, out)


@kernel
def pack(table: Parameters, nodes: Array, packed: Array, scratch: Scratch) -> None:
    pack_rows(table, nodes, packed, scratch)


@inline
def load_packed(table: Parameters, packed: Array, rows: Array, tile: Array) -> Normal:
    """`load_nodes`, from packed rows. Those that are `AHEAD` in ``rows`` start to arrive."""
    for column in range(0, packed.shape[1], LINE):
        gather_line(packed, rows, column, as_tile(tile))
        for j in range(AHEAD, AHEAD + LANES):
            prefetch(packed, rows[j], column)
    dim = table.dim
    point, inverse_scale = as_tile(tile[:dim]), as_tile(tile[dim : 2 * dim])
    end = 2 * dim + table.shear.shape[1]
    shear, extras = as_tile(tile[2 * dim : end]), as_tile(tile[end:])
    mean = with_mirror(point, table.curvature, table.rotated, extras[0], extras[1], extras[2])
    return Normal(mean, inverse_scale, shear, extras[3])
