"""Approximate neighbours from Faiss, for points that fill too many dimensions for a tree."""

import contextlib
import math
from collections.abc import Iterator
from typing import Any

import faiss
import numpy as np
import torch
from torch import Tensor

from .._arrays import Array
from .._kernels.threads import in_parallel
from .cloud import Cloud, blocks

RECALL = 0.95
"""The share of the true neighbours that the search aims at."""

_MOST_PROBES = 64
_PRODUCT_COST = 32  # in a product of matrices, a pair costs as much as so many terms in a list
_ALL_PAIRS_UP_TO = 100_000  # points
_QUERIES_AT_ONCE = 512


class Index:
    """Sorts the points into √n lists by k-means, of which a query reads the nearest few.

    It works in float32. Hyperbolic points are compared by Minkowski's product, -cosh d.
    """

    def __init__(self, cloud: Cloud, count: int) -> None:
        self._cloud, self._count = cloud, count
        if cloud.has_depth:
            time = (1 + cloud.points.square().sum(1, keepdim=True)).sqrt()
            scale, self._metric = time.median(), faiss.METRIC_INNER_PRODUCT
            self._queries = (torch.cat([time, cloud.points], 1) / scale).float().numpy()
        else:
            centred = cloud.points - cloud.points[:: 1 + len(cloud) // 1000].median(0).values
            scale, self._metric = centred.norm(dim=1).median() + 1e-300, faiss.METRIC_L2
            self._queries = centred.div_(scale).clamp_(-1e15, 1e15).float().numpy()
        self._index: Any = None

    def tune(self, rows: Tensor, reach: Tensor) -> bool:
        """Read more lists until the given rows reach `RECALL`; False if float32 never can.

        ``reach`` is the distance of each one's last true neighbour.
        """
        stored = self._queries.copy()
        if self._cloud.has_depth:
            stored[:, 0] *= -1
        size, dim = stored.shape
        self._index = everything = faiss.IndexFlat(dim, self._metric)
        everything.add(stored)
        if self.recall(rows, reach) < RECALL:
            return False
        self._index = lists = self._lists(stored)
        is_small = size <= _ALL_PAIRS_UP_TO
        most = min(_MOST_PROBES, lists.nlist * _PRODUCT_COST // dim) if is_small else _MOST_PROBES
        while self.recall(rows, reach) < RECALL:
            if 2 * lists.nprobe > most:  # the points have no structure that lists could use
                self._index = everything if is_small else lists
                break
            lists.nprobe *= 2
        return True

    def recall(self, rows: Tensor, reach: Tensor) -> float:
        distances = self.nearest_others(rows)[1]
        return float((distances <= reach[:, None] * (1 + 1e-9)).double().mean())

    def nearest_others(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """As `neighbours.nearest_others`. The distances are exact."""
        found = np.empty((len(rows), self._count + 1), dtype=np.int64)
        parts = list(blocks(len(rows), 1, _QUERIES_AT_ONCE))

        def work(start: int, stop: int) -> None:
            with _one_thread():
                for part in parts[start:stop]:
                    found[part] = self._search(self._queries[rows[part].numpy()])

        in_parallel(work, len(parts), grain=1)
        others = torch.from_numpy(found)
        distances = self._cloud.distances(rows.repeat_interleave(self._count + 1), others.ravel())
        distances = distances.view(others.shape).masked_fill_(others == rows[:, None], math.inf)
        distances, order = distances.sort(stable=True)
        return others.gather(1, order[:, :-1]), distances[:, :-1]

    def _search(self, queries: Array) -> Array:
        found = self._index.search(queries, self._count + 1)[1]
        if (is_short := found[:, -1] < 0).any():  # their lists hold too few points
            wider = faiss.SearchParametersIVF()
            wider.nprobe = self._index.nlist
            _, again = self._index.search(queries[is_short], self._count + 1, params=wider)
            found[is_short] = again
        return found

    def _lists(self, stored: Array) -> Any:
        size, dim = stored.shape
        n_lists = math.isqrt(size)
        with _one_thread():
            means = faiss.Kmeans(
                dim, n_lists, niter=10, min_points_per_centroid=1, max_points_per_centroid=50
            )
            means.train(stored)
            lists = faiss.IndexIVFFlat(means.index, dim, n_lists, self._metric)
            lists.add(stored)
        self._centres = lists.quantizer = faiss.IndexFlat(dim, self._metric)  # for the queries
        assert means.centroids is not None
        self._centres.add(means.centroids)
        lists.nprobe = 2
        return lists


@contextlib.contextmanager
def _one_thread() -> Iterator[None]:
    """Faiss's own threads would ignore torch's limit, and might change the last digits."""
    n_threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(n_threads)
