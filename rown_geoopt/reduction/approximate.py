"""Approximate neighbours, for points that fill too many dimensions for a tree."""

import math

import numpy as np
import torch
from torch import Tensor

from .cloud import Cloud, blocks

RECALL = 0.95
"""The share of the true neighbours that the search aims at."""

_MOST_PROBES = 128  # lists, unless the points are so few that all pairs can be compared
_ALL_PAIRS_UP_TO = 100_000  # points
_SAMPLE_A_LIST, _ROUNDS = 50, 10  # of k-means
_VOTES = 8


class Index:
    """Sorts the points into √n lists by k-means. The points of a list search a few nearby lists.

    Two points are compared by one product in float32, which for a given query grows with the
    distance: |y|²/2 - x·y, or Minkowski's product, cosh d.
    """

    def __init__(self, cloud: Cloud, count: int) -> None:
        self._cloud, self._count = cloud, count
        if cloud.has_depth:
            time = (1 + cloud.points.square().sum(1, keepdim=True)).sqrt()
            self._stored = (torch.cat([time, cloud.points], 1) / time.median()).float()
            first = self._stored[:, :1]
        else:
            centred = cloud.points - cloud.points[:: 1 + len(cloud) // 1000].median(0).values
            x = centred.div_(centred.norm(dim=1).median() + 1e-300).clamp_(-1e15, 1e15).float()
            self._stored = torch.cat([x.square().sum(1, keepdim=True) / 2, x], 1)
            first = torch.ones(len(x), 1, dtype=x.dtype)
        self._queries = torch.cat([first, -self._stored[:, 1:]], 1)
        centres = self._centres(math.isqrt(len(cloud)))
        nearest = self._nearest(self._queries, centres, min(_VOTES, len(centres)))
        self._home = nearest[:, 0]
        sizes = self._home.bincount(minlength=len(centres))
        self._lists = self._home.argsort(stable=True).split(sizes.tolist())
        self._reading_order = self._order_lists(centres, nearest)
        self._n_read = sizes[self._reading_order].cumsum(1)
        self._n_probes = 2

    def tune(self, rows: Tensor, reach: Tensor) -> bool:
        """Read more lists until the given rows reach `RECALL`; False if float32 never can.

        ``reach`` is the distance of each one's last true neighbour.
        """
        most = len(self._lists) if len(self._cloud) <= _ALL_PAIRS_UP_TO else _MOST_PROBES
        while self.recall(rows, reach) < RECALL:
            if self._n_probes >= most:  # either the lists or the digits are too few
                self._n_probes = len(self._lists)
                is_precise, self._n_probes = self.recall(rows, reach) >= RECALL, most
                return is_precise
            self._n_probes = min(most, math.ceil(1.5 * self._n_probes))
        return True

    def recall(self, rows: Tensor, reach: Tensor) -> float:
        distances = self.nearest_others(rows)[1]
        return float((distances <= reach[:, None] * (1 + 1e-9)).double().mean())

    def nearest_others(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """As `neighbours.nearest_others`. The distances are exact."""
        others = torch.empty(len(rows), self._count + 1, dtype=torch.int64)
        homes, sizes = self._home[rows].unique(return_counts=True)
        groups = self._home[rows].argsort(stable=True).split(sizes.tolist())
        for home, group in zip(homes, groups, strict=True):
            n_lists = max(self._n_probes, 1 + int((self._n_read[home] <= self._count).sum()))
            read = torch.cat([self._lists[i] for i in self._reading_order[home, :n_lists].tolist()])
            queries, stored = self._queries[rows[group]], self._stored[read]
            others[group] = read[self._nearest(queries, stored, self._count + 1)]
        distances = self._cloud.distances(rows.repeat_interleave(self._count + 1), others.ravel())
        distances = distances.view(others.shape).masked_fill_(others == rows[:, None], math.inf)
        distances, order = distances.sort(stable=True)
        return others.gather(1, order[:, :-1]), distances[:, :-1]

    def _centres(self, n_lists: int) -> Tensor:
        """k-means on a sample. A mean of stored rows stands for its points' mean separation."""
        rows = np.random.default_rng(0).permutation(len(self._cloud))[: _SAMPLE_A_LIST * n_lists]
        queries, stored = self._queries[rows], self._stored[rows]
        centres = stored[:n_lists].clone()
        for _ in range(_ROUNDS):
            homes = self._nearest(queries, centres, 1)[:, 0]
            sums = torch.zeros_like(centres).index_add_(0, homes, stored)
            sizes = homes.bincount(minlength=n_lists)[:, None]
            centres = torch.where(sizes > 0, sums / sizes, centres)
            if not self._cloud.has_depth:
                centres[:, 0] = centres[:, 1:].square().sum(1) / 2
        return centres

    def _order_lists(self, centres: Tensor, nearest: Tensor) -> Tensor:
        """For each list, all lists: first those that its points are most often near."""
        size = len(centres)
        votes = (nearest[:, :1] * size + nearest).ravel().bincount(minlength=size**2).view(size, -1)
        typical = torch.zeros_like(centres).index_add_(0, self._home, self._queries)
        by_distance = (typical @ centres.T).argsort(stable=True)
        return by_distance.gather(1, (-votes.gather(1, by_distance)).argsort(stable=True))

    @staticmethod
    def _nearest(queries: Tensor, stored: Tensor, count: int) -> Tensor:
        found = torch.empty(len(queries), count, dtype=torch.int64)
        for block in blocks(len(queries), len(stored), 2**22):
            found[block] = (queries[block] @ stored.T).topk(count, largest=False).indices
        return found
