"""Draw nodes that are not ancestors, and keep the hardest of them."""

from typing import NamedTuple

import numpy as np

from ..._compiled.jit import inline, kernel
from ..._compiled.lanes import LANES, as_tile, fill, where
from ..._compiled.memory import prefetch
from .nodes import Array

N_NEGATIVES = 32
N_HARD = 16
_ATTEMPTS = 48  # proposals for one node, after which its remaining places stay empty

# The kinds of proposal. A rival is a hard negative; a relative is a child of an ancestor.
_UNIFORM, _GENERAL, _RELATIVE, _SIBLINGS_RIVAL = range(4)
_RIVALS_CHILD, _RIVALS_PARENT, _RIVALS_RIVAL = range(4, 7)

# They are tried in this order, round and round. Most are local, since those prove hardest.
_MIX = (
    _SIBLINGS_RIVAL, _RIVALS_CHILD, _SIBLINGS_RIVAL, _RIVALS_PARENT,
    _RELATIVE, _RIVALS_CHILD, _SIBLINGS_RIVAL, _RIVALS_RIVAL,
    _SIBLINGS_RIVAL, _RIVALS_CHILD, _SIBLINGS_RIVAL, _RIVALS_PARENT,
    _RELATIVE, _SIBLINGS_RIVAL, _UNIFORM, _GENERAL,
)  # fmt: skip


class Graph(NamedTuple):
    """A hierarchy as the sampler reads it. Parents and children are those of a spanning forest."""

    ancestor_offsets: Array
    ancestors: Array
    parent: Array
    """Roots have the parent ``n_nodes``, whose children they are."""
    child_offsets: Array
    children: Array
    general: Array
    """Nodes, each repeated in proportion to the root of its number of descendants."""


@inline
def _random(seed: int, counter: int) -> np.uint64:
    """64 random bits for each ``counter``: the output function of SplitMix64."""
    x = np.uint64(seed) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@inline
def _below(bits: np.uint64, bound: int) -> np.int64:
    """A number in ``range(bound)``, from the low 32 bits."""
    return np.int64(((bits & np.uint64(0xFFFFFFFF)) * np.uint64(bound)) >> np.uint64(32))


@inline
def _child(graph: Graph, node: int, bits: np.uint64) -> int:
    if node < 0:
        return -1
    start, stop = graph.child_offsets[node], graph.child_offsets[node + 1]
    return graph.children[start + _below(bits, stop - start)] if stop > start else -1


@inline
def _propose(graph: Graph, hard: Array, node: int, kind: int, bits: np.uint64) -> int:
    """A candidate, or -1. It may still be an ancestor or a repeat."""
    more = bits >> np.uint64(32)
    if kind == _GENERAL:
        return graph.general[_below(bits, len(graph.general))]
    if kind == _RELATIVE:
        start, stop = graph.ancestor_offsets[node], graph.ancestor_offsets[node + 1]
        return _child(graph, graph.ancestors[start + _below(bits, stop - start)], more)
    if kind == _SIBLINGS_RIVAL:
        return hard[_child(graph, graph.parent[node], more), _below(bits, N_HARD)]
    if kind == _RIVALS_CHILD:
        return _child(graph, hard[node, _below(bits, N_HARD)], more)
    if kind == _RIVALS_PARENT:
        rival = hard[node, _below(bits, N_HARD)]
        return graph.parent[rival] if rival >= 0 and graph.parent[rival] < len(hard) else -1
    if kind == _RIVALS_RIVAL:
        rival = hard[node, _below(bits, N_HARD)]
        return hard[rival, _below(more, N_HARD)] if rival >= 0 else -1
    return int(_below(bits, len(hard)))


@inline
def _exclude(graph: Graph, node: int, stamp: int, taken: Array) -> None:
    """Rule out the node, its ancestors, and -1, which indexes the spare last entry."""
    taken[node] = taken[-1] = stamp
    for p in range(graph.ancestor_offsets[node], graph.ancestor_offsets[node + 1]):
        taken[graph.ancestors[p]] = stamp


@kernel
def draw_mixed(
    graph: Graph, hard: Array, nodes: Array, seed: int, taken: Array, out: Array
) -> None:
    """Fill each node's row with distinct negatives: its hard ones, then fresh ones of each kind.

    ``out`` and ``taken``, of length ``n_nodes + 1``, start as -1.
    """
    for b, node in enumerate(nodes):
        prefetch(hard, nodes[min(b + 2, len(nodes) - 1)], 0)
        _exclude(graph, node, b, taken)
        count = 0
        for turn in range(-N_HARD, _ATTEMPTS):
            if turn < 0:
                candidate = hard[node, turn + N_HARD]
            else:
                bits = _random(seed, node * _ATTEMPTS + turn)
                candidate = _propose(graph, hard, node, _MIX[turn % len(_MIX)], bits)
            is_new = taken[candidate] != b
            taken[candidate] = b
            out[b, count] = candidate if is_new else -1
            count += is_new
            if count == N_NEGATIVES:
                break


@kernel
def draw_uniform(graph: Graph, nodes: Array, seed: int, first: int, out: Array) -> None:
    """One uniform negative for each node, if one is met. ``first`` is their place in the batch."""
    for b, node in enumerate(nodes):
        for turn in range(_ATTEMPTS):
            candidate = _below(_random(seed, (first + b) * _ATTEMPTS + turn), len(graph.parent))
            is_related = candidate == node
            for p in range(graph.ancestor_offsets[node], graph.ancestor_offsets[node + 1]):
                is_related |= graph.ancestors[p] == candidate
            if not is_related:
                out[b, 0] = candidate
                break


@kernel
def keep_hardest(hard: Array, nodes: Array, negatives: Array, scores: Array) -> None:
    """Store each node's best-scoring negatives. ``scores`` holds a tile for each node."""
    for b, node in enumerate(nodes):
        tile = as_tile(scores[b])
        for part in range(len(tile)):
            rank = fill(0.0)
            for other in scores[b].flat:
                rank += where(tile[part] < other, 1.0, 0.0)
            for j in range(LANES):
                if rank[j] < N_HARD:
                    hard[node, int(rank[j])] = negatives[b, part * LANES + j]
