"""Points whose distances are the lengths of shortest paths on a neighbour graph."""

import numpy as np
import torch
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra
from torch import Tensor

from .._arrays import Array, Indices, offsets_of
from .cloud import PointSet, blocks
from .measured import Measured
from .neighbours import Neighbours, compiles, nearest_others

Edges = tuple[Array, Array, Array]
"""One end, the other end and the length of each."""

_JOINED_AT_ONCE = 2000  # points, among which all distances are taken


class Paths(Measured):
    """``data`` is a connected graph from `undirected`, or new points' edges to the fitted ones."""

    n_parts = 1
    """Of a user's graph, before they were joined."""

    @property
    def n_affordable(self) -> int:
        return max(200, 10**8 // self.data.nnz)

    def lengths(self, others: Measured) -> Array:
        graph = self.whole.data
        if not self.is_new and len(self) < len(others):
            return self._from(self.rows, others.rows)
        if not self.is_new:
            return self._from(others.rows, self.rows).T
        links, out = self.data[self.rows], np.empty((len(self), len(others)))
        for block in blocks(len(others), graph.shape[0] + links.nnz):
            ways = dijkstra(graph, indices=others.rows[block])[:, links.indices] + links.data
            out[:, block] = np.minimum.reduceat(ways, links.indptr[:-1], axis=1).T
        return out

    def nearest(self, cloud: Measured, count: int, barred: Tensor | None) -> tuple[Tensor, ...]:
        if cloud is not self.whole or not compiles(len(self), len(cloud), count):
            return super().nearest(cloud, count, barred)
        from .backends.cpu.neighbours import nearest_by_path  # loads Numba

        own = None if self.is_new else self.rows
        return nearest_by_path(self.data[self.rows], own, cloud.data, count, barred)

    def _from(self, sources: Indices, targets: Indices) -> Array:
        parts = blocks(len(sources), self.data.shape[0])
        return np.vstack([dijkstra(self.data, indices=sources[part])[:, targets] for part in parts])


def undirected(size: int, *edges: Edges) -> csr_array:
    """Each edge both ways, at its least length, even if that is 0. A row ascends by length."""
    first, second, lengths = (np.concatenate(parts) for parts in zip(*edges, strict=True))
    pairs = np.minimum(first, second).astype(np.int64) * size + np.maximum(first, second)
    order = np.lexsort([lengths, pairs])
    order = order[(np.diff(pairs[order], prepend=-1) > 0) & (first != second)[order]]
    order = order[lengths[order].argsort(kind="stable")]
    ends = np.column_stack([first[order], second[order]]).astype(np.int32)
    lengths = lengths[order].astype(np.float64, copy=False)
    del pairs, first, second
    order = ends.ravel().argsort(kind="stable")
    starts = offsets_of(np.bincount(ends.ravel(), minlength=size)).astype(np.int32)
    return csr_array((lengths[order // 2], ends.ravel()[order ^ 1], starts), shape=(size, size))


def neighbour_graph(cloud: PointSet, found: Neighbours) -> Paths:
    """The edges to each point's neighbours, and short ones between the parts that they leave."""
    size, count = found.rows.shape
    owners = np.arange(size, dtype=np.int32).repeat(count)
    edges = [(owners, found.rows.numpy().ravel(), found.distances.numpy().ravel())]
    while True:
        graph = undirected(size, *edges)
        n_parts, part = connected_components(graph, directed=False)
        if n_parts == 1:
            return Paths(graph)
        edges.append(_bridges(cloud, part))


def _bridges(cloud: PointSet, part: Array) -> Edges:
    """Edges that at least halve the number of parts. For few points, they are the shortest."""
    rows = np.unique(part, return_index=True)[1]
    if len(rows) > _JOINED_AT_ONCE:
        others, gaps = nearest_others(cloud[torch.from_numpy(rows)], 1)
        return rows, rows[others.numpy().ravel()], gaps.numpy().ravel()
    rows = np.union1d(rows, np.random.default_rng(0).permutation(len(cloud))[:_JOINED_AT_ONCE])
    first, second, lengths = spanning_tree(cloud[torch.from_numpy(rows)].all_distances())
    joins = part[rows[first]] != part[rows[second]]
    return rows[first[joins]], rows[second[joins]], lengths[joins]


def spanning_tree(distances: Array) -> Edges:
    """The shortest one, by Prim's method. SciPy's takes a small distance for a missing edge."""
    size = len(distances)
    parents, gaps = np.zeros(size, dtype=np.int64), np.full(size, np.inf)
    is_outside, newest = np.ones(size, dtype=bool), 0
    for _ in range(size - 1):
        is_outside[newest], gaps[newest] = False, np.inf
        is_nearer = is_outside & (distances[newest] < gaps)
        parents[is_nearer], gaps[is_nearer] = newest, distances[newest, is_nearer]
        newest = int(gaps.argmin())
    children = np.arange(1, size)
    return children, parents[1:], distances[children, parents[1:]]
