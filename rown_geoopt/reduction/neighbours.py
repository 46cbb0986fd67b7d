"""Nearest neighbours: exact ones, unless all points' would take quadratic time."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from . import backends
from .approximate import Index
from .backends import reference
from .cloud import Cloud, PointSet, blocks
from .measured import Measured

_EXACT_TERMS = 2**33  # of separations, which take a few seconds
_INDEX_READS = 20  # times √n points for each query, at about the worst
_N_CHECKED = 200  # points, whose exact neighbours judge an approximate search
_LEAST_BLOCK, _N_BLOCKS = 2**13, 8


class Neighbours(NamedTuple):
    """One row a query, the nearest first."""

    rows: Tensor
    distances: Tensor

    def as_matrix(self, n_points: int) -> csr_array:
        """With a row for each query and a column for each point. Zeros are stored too."""
        n_rows, count = self.rows.shape
        index = np.int32 if self.rows.numel() < 2**31 else np.int64
        columns, starts = self.rows.numpy().astype(index), np.arange(n_rows + 1, dtype=index)
        parts = self.distances.numpy().ravel(), columns.ravel(), starts * count
        return csr_array(parts, shape=(n_rows, n_points))


def nearest(queries: Any, cloud: Any, count: int, barred: Tensor | None = None) -> Neighbours:
    """The ``count`` points of ``cloud`` that are nearest to each query, but for its barred row.

    Both are a `Cloud`, or both are `Measured`.
    """
    if isinstance(queries, Measured):
        return Neighbours(*queries.nearest(cloud, count, barred))
    backend = backends.for_search(len(queries), len(cloud), count)
    return Neighbours(*backend.nearest(queries, cloud, count, barred))


def nearest_others(cloud: PointSet, count: int, rows: Tensor | None = None) -> Neighbours:
    """`nearest` for the given rows of the cloud, each without itself; or a `Search` for all."""
    if rows is None:
        return Search(cloud, count).all()
    return nearest(cloud[rows], cloud, count, rows)


def compiles(n_queries: int, n_points: int, count: int) -> bool:
    """Whether such a search is worth a kernel."""
    return backends.for_search(n_queries, n_points, count).nearest is not reference.nearest


def ranks(cloud: PointSet, rows: Tensor, others: Tensor) -> Tensor:
    """Where each of ``others[i]`` stands among the neighbours of ``rows[i]``; 1 is the nearest."""
    if isinstance(cloud, Cloud):
        return backends.for_search(len(rows), len(cloud)).ranks(cloud, rows, others)
    parts = blocks(len(rows), len(cloud))
    return torch.cat([reference.ranks(cloud, rows[part], others[part]) for part in parts])


class Search:
    """For each point's nearest others. It takes an approximate index where a tree does not pay."""

    def __init__(self, cloud: PointSet, count: int) -> None:
        self.cloud, self.count = cloud, count
        self._index: Index | None = None
        self.recall: float | None = None
        """The share of the true neighbours that it finds for a sample; None if it is exact."""
        if isinstance(cloud, Cloud) and _is_quadratic(cloud, count):
            index, rows = Index(cloud, count), _sample(len(cloud), 2 * _N_CHECKED)
            reach = nearest_others(cloud, count, rows).distances[:, -1]
            if index.tune(rows[::2], reach[::2]):
                self._index, self.recall = index, index.recall(rows[1::2], reach[1::2])

    def all(self) -> Neighbours:
        return self._find(slice(None))

    def __iter__(self) -> Iterator[tuple[slice, Neighbours]]:
        """A block of rows at a time, which takes less memory."""
        size = len(self.cloud)
        for block in blocks(size, 1, max(_LEAST_BLOCK, math.ceil(size / _N_BLOCKS))):
            yield block, self._find(block)

    def _find(self, block: slice) -> Neighbours:
        cloud, rows = self.cloud, torch.arange(len(self.cloud))[block]
        if self._index is not None:
            return Neighbours(*self._index.nearest_others(rows))
        return nearest(cloud if len(rows) == len(cloud) else cloud[block], cloud, self.count, rows)


def _is_quadratic(cloud: Cloud, count: int) -> bool:
    size, dim = cloud.points.shape
    least = max(_EXACT_TERMS / (size * dim), _INDEX_READS * size**0.5)  # points read for each query
    if size <= least or 4 * count > size:
        return False
    if not compiles(size, size, count):
        return True
    from .backends.cpu.neighbours import n_read  # loads Numba

    return n_read(cloud[_sample(size, 64)], cloud, count) > least


def _sample(size: int, count: int) -> Tensor:
    return torch.from_numpy(np.random.default_rng(0).permutation(size)[:count])
