"""A thread's whole share of a batch's loss and gradient, in one call.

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
from . import passes
from .losses import Settings, Terms, node_loss
from .nodes import Parameters, Scratch
from .packed import AHEAD
from .passes import Pairs

CHUNK = 128
"""Nodes whose pairs stay in the processor's cache, from their samples to their gradients."""


class Work(NamedTuple):
    """A `Batch` with its weights and its noise, and room for its scores and each node's loss."""

    nodes: Array
    ancestors: Array
    owners: Array
    negatives: Array
    starts: Array
    """Where each chunk's ancestors begin, and where the last one's end."""
    weights: Array
    noise: Array
    positive: Array
    negative: Array
    losses: Array


class Records(NamedTuple):
    rows: Array
    values: Array
    """As `store_gradients` writes them."""
    spans: Array
    """The first record of each chunk, and the one after its last."""
    claimed: Array
    """The number of chunks, and that of records. Records that do not fit are only counted."""
    touched: Array
    """Whether each row of the table has a record."""


def new_pairs(size: int, dim: int) -> Pairs:
    """Room for a chunk that has ``size`` pairs."""
    shape = 2, size + 2 * LANES + AHEAD
    return Pairs(*np.zeros(shape, np.int64), *np.zeros(shape), *np.zeros((2, CHUNK, dim)))


@inline
def _fill_lanes(pairs: Pairs, size: int) -> int:
    """Add pairs without a target, up to a whole number of lanes."""
    while size % LANES:
        pairs.targets[size], pairs.owners[size] = -1, pairs.owners[size - 1]
        size += 1
    return size


@inline
def _list_pairs(work: Work, chunk: int, pairs: Pairs) -> tuple[int, int]:
    """List a chunk's negatives and then its ancestors; return where the two end."""
    negatives = work.negatives[chunk * CHUNK : (chunk + 1) * CHUNK]
    width = negatives.shape[1]
    for b in range(len(negatives)):
        targets, owners = pairs.targets[b * width :], pairs.owners[b * width :]
        for j in range(width):
            targets[j], owners[j] = negatives[b, j], b
    size = middle = _fill_lanes(pairs, len(negatives) * width)
    for p in range(work.starts[chunk], work.starts[chunk + 1]):
        pairs.targets[size], pairs.owners[size] = work.ancestors[p], work.owners[p] - chunk * CHUNK
        size += 1
    return middle, _fill_lanes(pairs, size)


@inline
def _find_slopes(
    work: Work, chunk: int, loss: Settings, pairs: Pairs, middle: int, scratch: Scratch
) -> None:
    """Also give ``work`` the chunk's scores and losses."""
    width, start = work.negatives.shape[1], work.starts[chunk]
    scores, slopes = pairs.scores, pairs.slopes
    for b in range(chunk * CHUNK, min((chunk + 1) * CHUNK, len(work.nodes))):
        stop = start
        while stop < len(work.owners) and work.owners[stop] == b:
            work.positive[stop] = scores[middle + stop - start]
            stop += 1
        first, end, copy = b % CHUNK * width, middle + stop - start, work.negative[b]
        negative = scores[first : first + width]
        for j in range(width):
            copy[j] = negative[j]
        ancestors = work.weights[start:stop], scores[middle:end], slopes[middle:end]
        terms = Terms(*ancestors, negative, slopes[first : first + width])
        work.losses[b] = node_loss(loss, terms, scratch.ramp)
        start, middle = stop, end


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
    loss: Settings,
    records: Records,
    pairs: Pairs,
    owners: Array,
    scratch: Scratch,
) -> None:
    """``owners`` is scratch of length `CHUNK`."""
    while True:
        chunk = claim(records.claimed, 0, 1)
        if chunk >= len(records.spans):
            return
        nodes, noise = work.nodes[chunk * CHUNK : (chunk + 1) * CHUNK], work.noise[chunk * CHUNK :]
        passes.draw(table, nodes, noise, pairs.points, scratch)
        middle, size = _list_pairs(work, chunk, pairs)
        passes.score(table, packed, pairs, size, scratch)
        _find_slopes(work, chunk, loss, pairs, middle, scratch)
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


@kernel
def sum_records(records: Records, rows: Array, slots: Array, gradient: Parameters) -> None:
    """Set the gradient of ``rows``, which are all the touched ones from their first to their last.

    ``slots`` is scratch with a place for each row of the table.
    """
    dim, loc, log_scale, shear = gradient.dim, gradient.loc, gradient.log_scale, gradient.shear
    for slot in range(len(rows)):
        slots[rows[slot]] = slot
        for array in loc, log_scale, shear:
            for i in range(array.shape[1]):
                array[slot, i] = 0.0
    for chunk in range(len(records.spans) if len(rows) else 0):
        for r in range(records.spans[chunk, 0], records.spans[chunk, 1]):
            if rows[0] <= records.rows[r] <= rows[-1]:
                slot, values = slots[records.rows[r]], records.values[r]
                for i in range(dim):
                    loc[slot, loc.shape[1] - dim + i] += values[i]
                    log_scale[slot, min(i, log_scale.shape[1] - 1)] += values[dim + i]
                for i in range(shear.shape[1]):
                    shear[slot, i] += values[2 * dim + i]
