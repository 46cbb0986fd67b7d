"""Graph algorithms on compressed rows. None of them recurses."""

from array import array

import numpy as np

from .._arrays import Array, Indices, Ragged, offsets_of


def add_repeats(edges: Indices, weights: Array, directed: bool) -> tuple[Indices, Array]:
    """Each edge once and in order, with the sum of its weights.

    An undirected edge has its smaller end first. If all edges that are listed both ways have one
    weight in both, as in a symmetric matrix, their two listings are one edge and are not added.
    """
    size = edges.max() + 1
    keys, places = np.unique(edges @ [size, 1], return_inverse=True)
    edges, weights = np.column_stack(np.divmod(keys, size)), np.bincount(places, weights)
    if directed:
        return edges, weights
    _, there, back = np.intersect1d(keys, edges @ [1, size], True, return_indices=True)
    if np.array_equal(weights[there], weights[back]):
        weights[there[edges[there, 0] > edges[there, 1]]] = 0
    return add_repeats(np.sort(edges, axis=1), weights, directed=True)


def reachable(links: Ragged, start: int) -> Indices:
    """The nodes that one or more links lead to from ``start``."""
    found, seen = [start], {start}
    for node in found:
        new = [other for other in links.row(node).tolist() if other not in seen]
        seen.update(new)
        found += new
    return np.array(found[1:], dtype=np.int64)


def longest_paths(parents: Ragged, children: Ragged) -> Indices:
    """Each node's longest distance from a root; -1 for nodes on or below a cycle."""
    waiting, offsets, values = (a.tolist() for a in (parents.lengths, *children))
    depth = [-1 if count else 0 for count in waiting]
    ready = [node for node, count in enumerate(waiting) if not count]
    for node in ready:  # breadth first, so the last parent to arrive is the deepest
        for child in values[offsets[node] : offsets[node + 1]]:
            waiting[child] -= 1
            if not waiting[child]:
                depth[child] = depth[node] + 1
                ready.append(child)
    return np.array(depth, dtype=np.int64)


def levels(depth: Indices) -> Ragged:
    """The nodes of each depth, from the roots down."""
    return Ragged.from_pairs(depth, np.arange(len(depth)), depth.max() + 1)


def find_cycle(parents: Ragged, depth: Indices) -> list[int]:
    """A cycle among the nodes without a depth, from child to parent and back to its start."""
    visited: dict[int, int] = {}
    node = int(np.argmin(depth))
    while node not in visited:
        visited[node] = len(visited)
        node = next(int(parent) for parent in parents.row(node) if depth[parent] < 0)
    return [*list(visited)[visited[node] :], node]


def count_closure(parents: Ragged, depth: Indices, sample: int = 1024) -> int:
    """The number of (node, ancestor) pairs, without listing them.

    It is exact for a forest. Otherwise it is scaled up from the ancestors of ``sample`` nodes,
    each of which is one bit of a mask that every node hands on to its parents.
    """
    if parents.lengths.max() <= 1:
        return int(depth.sum())
    chosen = np.random.default_rng(0).permutation(len(depth))[:sample].tolist()
    masks = {node: 1 << bit for bit, node in enumerate(chosen)}
    offsets, values = (a.tolist() for a in parents)
    found = -len(chosen)
    for node in np.argsort(-depth).tolist():
        if mask := masks.pop(node, 0):
            found += mask.bit_count()
            for parent in values[offsets[node] : offsets[node + 1]]:
                masks[parent] = masks.get(parent, 0) | mask
    return found * len(depth) // len(chosen)


def closure(parents: Ragged, depth: Indices) -> Ragged:
    """All the ancestors of each node."""
    if parents.lengths.max() <= 1:
        return _forest_closure(parents, depth)
    offsets, values = (a.tolist() for a in parents)
    ancestors = [array("q")] * len(depth)  # unlike lists, these are joined by copying memory
    for node in np.argsort(depth).tolist():
        direct = values[offsets[node] : offsets[node + 1]]
        if len(direct) == 1:
            ancestors[node] = array("q", direct) + ancestors[direct[0]]
        else:
            ancestors[node] = array("q", sorted(set(direct).union(*(ancestors[p] for p in direct))))
    starts = offsets_of(np.array([len(row) for row in ancestors]))
    return Ragged(starts, np.frombuffer(bytearray().join(ancestors), np.int64))


def _forest_closure(parents: Ragged, depth: Indices) -> Ragged:
    """All nodes climb together, one step at a time, and each drops out at its root."""
    offsets = offsets_of(depth)
    values = np.empty(offsets[-1], dtype=np.int64)
    places, reached = offsets[:-1], np.arange(len(depth))
    while (climbs := depth[reached] > 0).any():
        places, reached = places[climbs], parents.values[parents.offsets[reached[climbs]]]
        values[places] = reached
        places += 1
    return Ragged(offsets, values)


def reduction(edges: Indices, depth: Indices, ancestors: Ragged) -> Indices:
    """The edges that no others imply. Each round keeps every node's deepest remaining parent."""
    size, kept = len(depth), []
    edges = edges[np.lexsort([-depth[edges[:, 1]], edges[:, 0]])]
    while len(edges):
        is_first = np.diff(edges[:, 0], prepend=-1) != 0
        deepest, edges = edges[is_first], edges[~is_first]
        above = ancestors.take(deepest[:, 1])
        implied = deepest[above.owners, 0] * size + above.values
        edges = edges[~np.isin(edges @ [size, 1], implied)]
        kept.append(deepest)
    return np.concatenate(kept)
