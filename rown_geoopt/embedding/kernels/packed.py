"""A copy of the table for the forward pass, which reads each row some forty times an epoch.

A packed row holds all that a `Node` needs, ready worked out, in a few whole cache lines: the mean,
the inverse scales, the shear, and then `_N_EXTRAS` single numbers.
"""

import math

from ..._arrays import Array
from ..._kernels.jit import inline, kernel
from ..._kernels.lanes import LANES, as_tile, new_tiles
from ..._kernels.memory import LINE, gather_line, prefetch, scatter_line
from .nodes import Node, Scratch, Table, Work, as_work, load_nodes, set_mirror, take_lanes

_N_EXTRAS = 4


def new_rows(table: Table) -> Array:
    """Room for a packed row of each node.

    Just before them in memory, where the row number -1 leads, lies a node of density zero.
    """
    size, dim = 1 + len(table.loc), table.loc.shape[1] - table.hyperbolic
    used = 2 * dim + table.shear.shape[1] + _N_EXTRAS
    width = LINE * math.ceil(used / LINE)
    rows = new_tiles(math.ceil(size * width / LANES)).ravel()[: size * width].reshape(size, width)
    rows[0, used - 1] = math.inf  # the log-determinant
    return rows[1:]


@kernel
def pack(table: Table, nodes: Array, packed: Array, tile: Array, scratch: Scratch) -> None:
    """Bring the packed rows of ``nodes`` up to date. ``tile`` is scratch, as long as such a row."""
    work, rows, out = as_work(scratch), scratch.rows[0], as_tile(tile)
    for start in range(0, len(nodes), LANES):
        take_lanes(nodes, start, rows)
        node, end = load_nodes(table, rows, nodes[start + LANES :], work), 0
        for vector in node.mean, node.inverse_scale, node.shear:
            for i in range(len(vector)):
                out[end + i] = vector[i]
            end += len(vector)
        for i, extra in enumerate((node.time, node.inverse_norm, node.mirror_weight, node.log_det)):
            out[end + i] = extra
        for column in range(0, len(out), LINE):
            scatter_line(packed, rows, column, out)


@inline
def load_packed(
    table: Table, packed: Array, rows: Array, upcoming: Array, tile: Array, work: Work
) -> Node:
    """`load_nodes`, from packed rows."""
    for column in range(0, len(tile), LINE):
        gather_line(packed, rows, column, as_tile(tile))
        for row in upcoming[:LANES]:
            prefetch(packed, row, column)
    dim = len(work.mean)
    mean, inverse_scale = as_tile(tile[:dim]), as_tile(tile[dim : 2 * dim])
    end = 2 * dim + len(work.shear)
    shear, extras = as_tile(tile[2 * dim : end]), as_tile(tile[end:])
    if table.rotated:
        set_mirror(mean, extras[1], work.mirror)
    return Node(
        table.hyperbolic, table.rotated, mean, extras[0], extras[1],
        work.mirror, extras[2], inverse_scale, extras[3], shear,
    )  # fmt: skip
