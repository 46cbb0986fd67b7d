"""Draw nodes that are not partners, and keep the hardest of them.

Proposals chase pointers through memory. Each hop is a short loop over many nodes, with no branch
that depends on what it loads, so the processor follows many at once.
"""

from typing import Any, NamedTuple

import numpy as np

from ....._arrays import Array
from ....._kernels.jit import inline, kernel
from ....._kernels.lanes import LANES, fill, where
from ....._kernels.memory import load, prefetch
from ... import proposals as rules
from ...proposals import ATTEMPTS, MIX, N_HARD, N_NEGATIVES, Neighbourhood

CHUNK = 128
"""Nodes whose pairs stay in the processor's cache, from their negatives to their gradients."""

_USUAL = 32  # proposals that are enough for most nodes
_ROUNDS = tuple((np.uint64(shift), np.uint64(factor)) for shift, factor in rules.ROUNDS)
_LOW, _HIGH = np.uint64(0), np.uint64(32)  # shifts to the halves of the random bits


class Memory(NamedTuple):
    """One thread's working memory for `draw_mixed`."""

    taken: Array
    """For each node, and first for -1, the mark of the last row in which it was met. The last
    entry is the latest mark."""
    places: Array
    nodes: Array
    bits: Array
    proposals: Array
    found: Array


def new_memory(n_nodes: int) -> Memory:
    return Memory(
        np.zeros(n_nodes + 2, dtype=np.uint16),
        np.empty(CHUNK, dtype=np.int64),
        np.empty(CHUNK, dtype=np.int64),
        np.empty(CHUNK, dtype=np.uint64),
        np.empty((_USUAL, CHUNK + 8), dtype=np.int64),  # rows that do not share cache sets
        np.empty(N_NEGATIVES + _USUAL, dtype=np.int64),
    )


@inline
def _random(seed: int, counter: int) -> np.uint64:
    """64 random bits for each ``counter``."""
    x = np.uint64(seed) + np.uint64(counter) * np.uint64(rules.GOLDEN)
    for shift, factor in _ROUNDS:
        x = (x ^ (x >> shift)) * factor
    return x


@inline
def _below(bits: np.uint64, bound: int) -> np.int64:
    """A number in ``range(bound)``, from the low 32 bits; 0 if the range is empty."""
    return np.int64(((bits & np.uint64(0xFFFFFFFF)) * np.uint64(bound)) >> np.uint64(32))


@inline
def _unless_negative(value: int, test: int) -> np.int64:
    """``value``, or -1 if ``test`` is negative."""
    return value | np.int64(test) >> 63


@inline
def _to_children(near: Neighbourhood, bits: Array, x: Array) -> None:
    """Replace each node of ``x`` by one of its children."""
    for b in range(len(x)):
        start = near.child_offsets[np.uint64(max(x[b], 0))]
        count = near.child_offsets[np.uint64(max(x[b], 0) + 1)] - start
        x[b] = _unless_negative(start + _below(bits[b] >> _HIGH, count), x[b] | (count - 1))
    for b in range(len(x)):
        x[b] = _unless_negative(near.children[np.uint64(max(x[b], 0))], x[b])


@inline
def _to_rivals(hard: Array, bits: Array, shift: np.uint64, x: Array) -> None:
    """Replace each node of ``x`` by one of its hard negatives."""
    for b in range(len(x)):
        rival = hard[np.uint64(max(x[b], 0)), np.uint64(_below(bits[b] >> shift, N_HARD))]
        x[b] = _unless_negative(rival, x[b])


@inline
def _propose(
    near: Neighbourhood, hard: Array, nodes: Array, kind: int, bits: Array, x: Array
) -> None:
    """Set ``x`` to a candidate for each node, or -1. It may still be a partner or a repeat."""
    if kind == rules.UNIFORM:
        for b in range(len(x)):
            x[b] = _below(bits[b], len(hard))
    elif kind == rules.GENERAL:
        for b in range(len(x)):
            x[b] = near.general[_below(bits[b], len(near.general))]
    elif kind == rules.RELATIVE:
        for b in range(len(x)):
            start, stop = near.partner_offsets[nodes[b]], near.partner_offsets[nodes[b] + 1]
            x[b] = near.partners[start + _below(bits[b], stop - start)]
    elif kind == rules.SIBLINGS_RIVAL:
        for b in range(len(x)):
            x[b] = near.parent[nodes[b]]
    else:
        for b in range(len(x)):
            x[b] = nodes[b]
        _to_rivals(hard, bits, _LOW, x)

    if kind in (rules.RELATIVE, rules.SIBLINGS_RIVAL, rules.RIVALS_CHILD):
        _to_children(near, bits, x)
    if kind in (rules.SIBLINGS_RIVAL, rules.RIVALS_RIVAL):
        _to_rivals(hard, bits, _LOW if kind == rules.SIBLINGS_RIVAL else _HIGH, x)
    if kind == rules.RIVALS_PARENT:
        for b in range(len(x)):
            parent = near.parent[x[b]]
            x[b] = _unless_negative(parent, x[b] | (len(hard) - 1 - parent))


@inline
def _take(taken: Array, mark: int, node: int, found: Array, count: int) -> int:
    """Add ``node`` to those found, unless it has the mark already; return their new number."""
    is_new = taken[np.uint64(node + 1)] != mark
    taken[np.uint64(node + 1)], found[np.uint64(count)] = mark, node
    return count + is_new


@inline
def _choose(near: Neighbourhood, memory: Memory, b: int, turns: int, mark: int, row: Array) -> int:
    """Put the usable among ``row`` and the proposals for node ``b`` first; return their number."""
    taken, found, node, count = memory.taken, memory.found, memory.nodes[b], 0
    taken[0] = taken[node + 1] = mark
    for p in range(near.partner_offsets[node], near.partner_offsets[node + 1]):
        taken[np.uint64(near.partners[np.uint64(p)] + 1)] = mark
    for j in range(N_NEGATIVES if turns < _USUAL else N_HARD):
        count = _take(taken, mark, row[j], found, count)
    for j in range(turns):
        count = _take(taken, mark, memory.proposals[j, np.uint64(b)], found, count)
    for j in range(N_NEGATIVES):
        row[j] = found[j] if j < count else -1
    return count


@inline
def draw_mixed(
    near: Neighbourhood, hard: Array, nodes: Array, seed: int, memory: Memory, out: Array
) -> None:
    """Fill a row of ``out`` for each of at most `CHUNK` nodes: hard negatives, then fresh ones."""
    size, partners = len(nodes), near.partners.reshape(-1, 1)
    mark: Any = np.int64(memory.taken[-1])
    if mark + 2 * CHUNK >= 2**16:
        memory.taken[:], mark = 0, 0
    for b, node in enumerate(nodes):
        memory.places[b], memory.nodes[b] = b, node
        prefetch(hard, node, 0)
        prefetch(hard, node, N_HARD - 1)
        for end in near.partner_offsets[node], near.partner_offsets[node + 1] - 1:
            prefetch(partners, end, 0)
    for b, node in enumerate(nodes):
        for j in range(N_HARD):
            out[b, j] = hard[node, j]
    for first in range(0, ATTEMPTS, _USUAL):
        block, turns, short = memory.nodes[:size], min(_USUAL, ATTEMPTS - first), 0
        for j in range(turns):
            for b in range(size):
                memory.bits[b] = _random(seed, block[b] * ATTEMPTS + first + j)
            kind = MIX[(first + j) % len(MIX)]
            _propose(near, hard, block, kind, memory.bits, memory.proposals[j, :size])
        for b in range(size):  # those that are still short get the other turns
            mark += 1
            count = _choose(near, memory, b, turns, mark, out[memory.places[b]])
            memory.places[short], block[short] = memory.places[b], block[b]
            short += count < N_NEGATIVES
        size = short
    memory.taken[-1] = mark


@kernel
def draw_uniform(near: Neighbourhood, nodes: Array, seed: int, first: int, out: Array) -> None:
    """One uniform negative for each node, if one is met. ``first`` is their place in the batch."""
    for b, node in enumerate(nodes):
        for turn in range(ATTEMPTS):
            candidate = _below(_random(seed, (first + b) * ATTEMPTS + turn), len(near.parent))
            is_related = candidate == node
            for p in range(near.partner_offsets[node], near.partner_offsets[node + 1]):
                is_related |= near.partners[p] == candidate
            if not is_related:
                out[b, 0] = candidate
                break


@inline
def find_hardest(old: Array, negatives: Array, scores: Array, ranked: Array, out: Array) -> None:
    """One node's best-scoring negatives, the best first. ``ranked`` is scratch."""
    for j in range(N_HARD):  # a tie leaves a place as it was
        ranked[j] = old[j]
    ours, first, second = (load(scores, 0), load(scores, LANES)), fill(0.0), fill(0.0)
    for j in range(N_NEGATIVES):
        first = where(ours[0] < scores[j], first + 1.0, first)
        second = where(ours[1] < scores[j], second + 1.0, second)
    for part, rank in enumerate((first, second)):
        for j in range(LANES):
            ranked[np.uint32(rank[j])] = negatives[part * LANES + j]
    for j in range(N_HARD):
        out[j] = ranked[j]
