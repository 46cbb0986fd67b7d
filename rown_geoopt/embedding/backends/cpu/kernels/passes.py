"""The forward and backward passes of a training step, over a few nodes and their pairs."""

from typing import NamedTuple

from ....._arrays import Array
from ....._kernels import normal
from ....._kernels.jit import inline
from ....._kernels.lanes import LANES, Lanes, as_tile, fill, where
from ....._kernels.memory import load, scatter, scatter_add, store
from .nodes import (
    Parameters,
    Scratch,
    as_tiles,
    from_noise,
    load_nodes,
    load_vectors,
    store_gradients,
    take_lanes,
)
from .packed import load_packed


class Pairs(NamedTuple):
    """In each, the ``target`` node scores the sample in the row ``owner`` of ``points``.

    The arrays are longer than what is in use, so that whole lanes can be read and written.
    """

    targets: Array
    owners: Array
    scores: Array
    slopes: Array
    """The derivative of the loss by the score."""
    points: Array
    d_points: Array


@inline
def _count_from(start: int, count: int, out: Array) -> None:
    for j in range(LANES):
        out[j] = start + min(j, count - 1)


@inline
def _in_use(count: int, values: Lanes, scratch: Scratch) -> Lanes:
    """The values in the first ``count`` lanes, and 0 in the spare ones."""
    return where(as_tile(scratch.ramp)[0] < count, values, 0.0)


@inline
def draw(table: Parameters, nodes: Array, noise: Array, points: Array, scratch: Scratch) -> None:
    """Write the spatial coordinates of each node's sample to ``points``."""
    tiles, rows, places = as_tiles(scratch), scratch.rows[0], scratch.rows[1]
    for start in range(0, len(nodes), LANES):
        _count_from(start, take_lanes(nodes, start, rows), places)
        load_vectors(noise, places, tiles.aligned)
        from_noise(load_nodes(table, rows, nodes[start + LANES :], tiles), tiles)
        for i in range(len(tiles.point)):
            scatter(points, places, i, tiles.point[i])


@inline
def score(table: Parameters, packed: Array, pairs: Pairs, size: int, scratch: Scratch) -> None:
    """Give the first ``size`` pairs a slope of 0 and their score, which is -inf without a target.

    The owners ascend within each ``LANES`` pairs.
    """
    tiles = as_tiles(scratch)
    for start in range(0, size, LANES):
        owners = pairs.owners[start:]
        if owners[0] == owners[LANES - 1]:
            for i in range(len(tiles.point)):
                tiles.point[i] = pairs.points[owners[0], i]
        else:
            load_vectors(pairs.points, owners, tiles.point)
        node = load_packed(table, packed, pairs.targets[start:], scratch.row)
        store(pairs.scores, start, normal.log_prob(node, tiles.point, tiles))
        store(pairs.slopes, start, fill(0.0))


@inline
def score_backward(
    table: Parameters, pairs: Pairs, size: int, out: Array, scratch: Scratch
) -> None:
    """Carry the slopes back: to a row of ``out`` for each target, and onto ``d_points``."""
    tiles, rows, targets = as_tiles(scratch), scratch.rows[0], pairs.targets[:size]
    for start in range(0, size, LANES):
        count = take_lanes(targets, start, rows)
        node = load_nodes(table, rows, targets[start + LANES :], tiles)
        take_lanes(pairs.owners[:size], start, rows)
        load_vectors(pairs.points, rows, tiles.point)
        slope = _in_use(count, load(pairs.slopes, start), scratch)
        normal.log_prob_backward(node, normal.measure(node, tiles.point, tiles), slope, tiles)
        store_gradients(tiles, out[start : start + count])
        for i in range(len(tiles.point)):
            scatter_add(pairs.d_points, rows, i, tiles.d_point[i])


@inline
def draw_backward(
    table: Parameters,
    nodes: Array,
    owners: Array,
    noise: Array,
    d_points: Array,
    out: Array,
    scratch: Scratch,
) -> None:
    """Carry ``d_points`` back to a row of ``out`` for each node. ``owners`` has their places."""
    tiles, rows = as_tiles(scratch), scratch.rows[0]
    for start in range(0, len(nodes), LANES):
        count = take_lanes(owners[: len(nodes)], start, rows)
        load_vectors(noise, rows, tiles.aligned)
        load_vectors(d_points, rows, tiles.d_point)
        take_lanes(nodes, start, rows)
        node = load_nodes(table, rows, nodes[:0], tiles)
        normal.sample_backward(node, from_noise(node, tiles), fill(0.0), tiles)
        store_gradients(tiles, out[start : start + count])
