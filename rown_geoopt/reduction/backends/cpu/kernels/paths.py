"""Dijkstra's search from a point, which ends once it has reached enough others."""

from typing import Any, NamedTuple

import numpy as np

from ....._arrays import Array, Indices
from ....._kernels.jit import inline, kernel
from .heaps import pop, push


class Rows(NamedTuple):
    """A graph's compressed rows."""

    starts: Indices
    ends: Array
    lengths: Array


class Frontier(NamedTuple):
    """A heap of nodes by their negated distances, and the least distance found for each node."""

    keys: Array
    nodes: Indices
    best: Array
    owners: Indices
    """The query for which each of ``best`` holds."""


@inline
def _offer(frontier: Frontier, size: int, query: int, node: Any, distance: float) -> int:
    if frontier.owners[node] == query and frontier.best[node] <= distance:
        return size
    frontier.owners[node], frontier.best[node] = query, distance
    push(frontier.keys, frontier.nodes, size, -distance, node)
    return size + 1


@kernel
def nearest(
    links: Rows,
    own: Indices,
    barred: Indices,
    graph: Rows,
    frontier: Frontier,
    found: Array,
    rows: Indices,
) -> None:
    """Fill each query's row of ``found`` with the least distances, and of ``rows`` with the nodes.

    A query has a row of ``links``, and is the node ``own``, or -1. The graph is connected, and its
    rows ascend by length, so that their first edges suffice.
    """
    count = found.shape[1]
    for query in range(len(found)):
        size = n_found = 0
        if own[query] >= 0:
            size = _offer(frontier, size, query, own[query], np.float64(0))
        for edge in range(links.starts[query], links.starts[query + 1]):
            size = _offer(frontier, size, query, np.int64(links.ends[edge]), links.lengths[edge])
        while n_found < count:
            key, node = pop(frontier.keys, frontier.nodes, size)
            size -= 1
            if -key > frontier.best[node]:
                continue
            if node != barred[query]:
                found[query, n_found], rows[query, n_found] = -key, node
                n_found += 1
            first = graph.starts[node]
            for edge in range(first, min(graph.starts[node + 1], first + count + 1)):
                end = np.int64(graph.ends[edge])
                size = _offer(frontier, size, query, end, graph.lengths[edge] - key)
