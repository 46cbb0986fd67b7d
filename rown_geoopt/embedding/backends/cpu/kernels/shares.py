"""A thread's whole share of a batch's negatives, loss and gradient, in one call.

Threads claim chunks of the batch until none is left. Each pair whose score has a slope leaves a
*record* of its target's gradient, and each node with such a pair one of its own. A row's records
are then summed in the order of the chunks, so the number of threads does not change the result.
"""

from typing import NamedTuple

import numpy as np

from ....._arrays import Array
from ....._kernels.jit import inline, kernel
from ....._kernels.lanes import LANES
from ....._kernels.memory import claim
from ...proposals import Neighbourhood
from . import negatives, passes
from .losses import Settings, Terms, node_loss
from .negatives import CHUNK
from .nodes import Parameters, Scratch, new_scratch
from .packed import AHEAD
from .passes import Pairs
from .records import Records

_SPARE = 2 * LANES + AHEAD


class Work(NamedTuple):
    """A batch with its noise, and room for each node's loss."""

    nodes: Array
    entries: Array
    """For each node, its row in the ragged ``partners``."""
    offsets: Array
    partners: Array
    weights: Array
    """Those of ``partners``; empty for 1 throughout."""
    negatives: Array
    """A row for each node; or no rows, if they are to be drawn."""
    noise: Array
    losses: Array


class Draw(NamedTuple):
    """What negatives are drawn from, and room for each node's hardest."""

    near: Neighbourhood
    hard: Array
    seed: int
    hardest: Array


class Room(NamedTuple):
    """One thread's working memory."""

    pairs: Pairs
    ones: Array
    owners: Array
    scratch: Scratch
    memory: negatives.Memory


def new_room(table: Parameters, size: int) -> Room:
    """For chunks of up to ``size`` pairs."""
    shape = 2, size + _SPARE
    pairs = Pairs(*np.zeros(shape, np.int64), *np.zeros(shape), *np.zeros((2, CHUNK, table.dim)))
    owners, memory = np.empty(CHUNK, np.int64), negatives.new_memory(len(table.loc))
    return Room(pairs, np.ones(size), owners, new_scratch(table), memory)


@inline
def _fill_lanes(pairs: Pairs, size: int) -> int:
    """Add pairs without a target, up to a whole number of lanes."""
    while size % LANES:
        pairs.targets[size], pairs.owners[size] = -1, pairs.owners[size - 1]
        size += 1
    return size


@inline
def _list_negatives(work: Work, draw: Draw, first: int, count: int, room: Room) -> int:
    """Begin the pairs with the negatives of ``count`` nodes; return where they end."""
    pairs, width = room.pairs, work.negatives.shape[1]
    targets = pairs.targets[: count * width].reshape(count, width)
    if len(draw.hardest):
        nodes = work.nodes[first : first + count]
        negatives.draw_mixed(draw.near, draw.hard, nodes, draw.seed, room.memory, targets)
    for b in range(count):
        owners = pairs.owners[b * width :]
        for j in range(width):
            owners[j] = b
        for j in range(width if len(work.negatives) else 0):
            targets[b, j] = work.negatives[first + b, j]
    return _fill_lanes(pairs, count * width)


@inline
def _list_partners(work: Work, first: int, count: int, pairs: Pairs, size: int) -> int:
    """Add those nodes' partners to ``size`` pairs; return where they end, or -1 for no room."""
    for b, entry in enumerate(work.entries[first : first + count]):
        partners = work.partners[work.offsets[entry] : work.offsets[entry + 1]]
        if size + len(partners) > len(pairs.targets) - _SPARE:
            return -1
        targets, owners = pairs.targets[size:], pairs.owners[size:]
        for j in range(len(partners)):
            targets[j], owners[j] = partners[j], b
        size += len(partners)
    return _fill_lanes(pairs, size)


@inline
def _find_slopes(
    work: Work, draw: Draw, first: int, count: int, loss: Settings, room: Room, middle: int
) -> None:
    """Also note each node's loss and hardest negatives. The partners begin at ``middle``."""
    width, scores, slopes = work.negatives.shape[1], room.pairs.scores, room.pairs.slopes
    for b, entry in enumerate(work.entries[first : first + count]):
        start, stop = work.offsets[entry], work.offsets[entry + 1]
        ours, theirs = slice(middle, middle + stop - start), slice(b * width, (b + 1) * width)
        weights = work.weights[start:stop] if len(work.weights) else room.ones
        terms = Terms(weights, scores[ours], slopes[ours], scores[theirs], slopes[theirs])
        work.losses[first + b] = node_loss(loss, terms, room.scratch.ramp)
        middle += stop - start
        if len(draw.hardest):
            old, drawn, out = draw.hard[entry], room.pairs.targets[theirs], draw.hardest[first + b]
            negatives.find_hardest(old, drawn, terms.negative, room.memory.found, out)


@inline
def _keep_active(pairs: Pairs, size: int, owners: Array) -> tuple[int, int]:
    """Move the pairs with a slope to the front, and list their owners. Return both counts."""
    n_pairs, n_owners = 0, 0
    owners[:] = 0
    for p in range(size):
        if pairs.slopes[p] != 0:
            pairs.slopes[n_pairs], pairs.targets[n_pairs] = pairs.slopes[p], pairs.targets[p]
            pairs.owners[n_pairs], owners[pairs.owners[p]] = pairs.owners[p], 1
            n_pairs += 1
    pairs.d_points[:] = 0.0
    for b in range(CHUNK):
        is_active, owners[n_owners] = owners[b], b
        n_owners += is_active
    return n_pairs, n_owners


@kernel
def take_share(
    table: Parameters,
    packed: Array,
    work: Work,
    draw: Draw,
    loss: Settings,
    records: Records,
    room: Room,
) -> None:
    pairs, owners, scratch = room.pairs, room.owners, room.scratch
    while True:
        chunk = claim(records.claimed, 0, 1)
        if chunk >= len(records.spans):
            return
        first = chunk * CHUNK
        nodes, noise = work.nodes[first : first + CHUNK], work.noise[first:]
        middle = _list_negatives(work, draw, first, len(nodes), room)
        size = _list_partners(work, first, len(nodes), pairs, middle)
        if size < 0:
            claim(records.claimed, 2, 1)
            return
        passes.draw(table, nodes, noise, pairs.points, scratch)
        passes.score(table, packed, pairs, size, scratch)
        _find_slopes(work, draw, first, len(nodes), loss, room, middle)
        n_pairs, n_owners = _keep_active(pairs, size, owners)
        start = claim(records.claimed, 1, n_pairs + n_owners)
        stop = start + n_pairs + n_owners
        records.spans[chunk, 0], records.spans[chunk, 1] = start, stop
        if stop > len(records.rows):
            continue
        rows, values = records.rows[start:stop], records.values[start:stop]
        for r in range(len(rows)):
            rows[r] = pairs.targets[r] if r < n_pairs else nodes[owners[r - n_pairs]]
            records.touched[rows[r]] = True
        passes.score_backward(table, pairs, n_pairs, values, scratch)
        nodes, values = rows[n_pairs:], values[n_pairs:]
        passes.draw_backward(table, nodes, owners, noise, pairs.d_points, values, scratch)
