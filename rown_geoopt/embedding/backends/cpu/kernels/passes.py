"""The forward and backward passes of a training step, over flat lists of nodes and pairs.

A pair is a ``target`` node and an ``owner``: the row of ``points`` that the target is to score.
"""

from ....._arrays import Array
from ....._kernels import normal
from ....._kernels.jit import inline, kernel
from ....._kernels.lanes import LANES, Lanes, as_tile, fill, where
from ....._kernels.memory import gather, scatter, scatter_add
from .nodes import (
    Parameters,
    Scratch,
    add_gradients,
    as_tiles,
    from_noise,
    load_nodes,
    load_vectors,
    put_lanes,
    take_lanes,
)
from .packed import load_packed
from .pairs import Grouped


@inline
def _count_from(start: int, count: int, out: Array) -> None:
    for j in range(LANES):
        out[j] = start + min(j, count - 1)


@kernel
def draw(table: Parameters, nodes: Array, noise: Array, points: Array, scratch: Scratch) -> None:
    """Write the spatial coordinates of each node's sample to ``points``."""
    tiles, rows, places = as_tiles(scratch), scratch.rows[0], scratch.rows[1]
    for start in range(0, len(nodes), LANES):
        _count_from(start, take_lanes(nodes, start, rows), places)
        load_vectors(noise, places, tiles.aligned)
        from_noise(load_nodes(table, rows, nodes[start + LANES :], tiles), tiles)
        for i in range(len(tiles.point)):
            scatter(points, places, i, tiles.point[i])


@kernel
def score(
    table: Parameters,
    packed: Array,
    targets: Array,
    owners: Array,
    points: Array,
    scores: Array,
    tile: Array,
    scratch: Scratch,
) -> None:
    """Write the log-density of each pair to ``scores``; -inf where the target is -1.

    The owners ascend. ``tile`` is scratch, as long as a row of ``packed``.
    """
    tiles, last, places = as_tiles(scratch), scratch.rows[0], scratch.rows[1]
    for start in range(0, len(targets), LANES):
        rows, count = targets[start:], min(LANES, len(targets) - start)
        if count < LANES:
            last[:] = -1
            for j in range(count):
                last[j] = rows[j]
            rows = last
        if owners[start] == owners[start + count - 1]:
            for i, value in enumerate(points[owners[start]]):
                tiles.point[i] = value
        else:
            take_lanes(owners, start, places)
            load_vectors(points, places, tiles.point)
        node = load_packed(table, packed, rows, targets[start + 2 * LANES :], tile, tiles)
        put_lanes(normal.log_prob(node, tiles.point, tiles), start, scores)


@inline
def _in_use(count: int, scratch: Scratch) -> Lanes:
    """1 in the first ``count`` lanes, and 0 in the spare ones."""
    return where(as_tile(scratch.ramp)[0] < count, 1.0, 0.0)


@kernel
def score_backward(
    table: Parameters,
    pairs: Grouped,
    points: Array,
    gradient: Parameters,
    d_pairs: Array,
    scratch: Scratch,
) -> None:
    """Carry each score's slope back.

    The derivative by a pair's target is added to its slot of ``gradient``, and that by its point
    to its row of ``d_pairs``.
    """
    tiles, rows, places = as_tiles(scratch), scratch.rows[0], scratch.rows[1]
    for start in range(0, len(pairs.targets), LANES):
        count = take_lanes(pairs.targets, start, rows)
        node = load_nodes(table, rows, pairs.targets[start + LANES :], tiles)
        take_lanes(pairs.owners, start, rows)
        load_vectors(points, rows, tiles.point)
        _count_from(start, count, places)
        slope = gather(pairs.slopes, places, 0) * _in_use(count, scratch)
        normal.log_prob_backward(node, normal.measure(node, tiles.point, tiles), slope, tiles)
        take_lanes(pairs.slots, start, rows)
        add_gradients(gradient, rows, tiles)
        for i in range(len(tiles.point)):
            scatter_add(d_pairs, places, i, tiles.d_point[i])


@kernel
def sum_by_owner(owners: Array, d_pairs: Array, first: int, d_points: Array) -> None:
    """Add each pair's row to its owner's, for the owners from ``first`` that ``d_points`` holds."""
    for pair, owner in enumerate(owners):
        if 0 <= owner - first < len(d_points):
            for i in range(d_pairs.shape[1]):
                d_points[owner - first, i] += d_pairs[pair, i]


@kernel
def draw_backward(
    table: Parameters,
    nodes: Array,
    slots: Array,
    noise: Array,
    d_points: Array,
    gradient: Parameters,
    scratch: Scratch,
) -> None:
    """Carry ``d_points`` back through `draw`, and add it to each node's slot of ``gradient``."""
    tiles, rows, places = as_tiles(scratch), scratch.rows[0], scratch.rows[1]
    for start in range(0, len(nodes), LANES):
        count = take_lanes(nodes, start, rows)
        _count_from(start, count, places)
        load_vectors(noise, places, tiles.aligned)
        for i in range(len(tiles.point)):
            tiles.d_point[i] = gather(d_points, places, i) * _in_use(count, scratch)
        node = load_nodes(table, rows, nodes[start + LANES :], tiles)
        normal.sample_backward(node, from_noise(node, tiles), fill(0.0), tiles)
        take_lanes(slots, start, rows)
        add_gradients(gradient, rows, tiles)
