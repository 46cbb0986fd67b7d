"""Deal weighted pairs out in batches, and add negatives to them."""

import math
import sys
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..._arrays import Array, Indices, Ragged
from ..._team import ALONE, Team
from ...nn import Batch
from ..backends import Backend
from ..backends.proposals import N_HARD
from ..backends.sampler import Deal
from .pairs import WeightedPairs

_WINDOWS = 2**20


class Share(NamedTuple):
    """One process's part of a batch. Its ``ancestors`` are the nodes' partners."""

    batch: Batch | Deal
    weights: Tensor
    part: slice
    """Where its nodes lie among `all_nodes`."""
    all_nodes: Tensor
    n_pairs: int
    """In the whole batch."""


class Feed:
    """Deals out entries, each a node and some of its partners, in a new order each epoch.

    By default an entry is a node that has partners, with all of them. A subclass draws negatives.
    With ``defers``, a backend that can do so draws mixed negatives only when it takes the step.
    """

    _largest_default = sys.maxsize
    _remembers = False

    def __init__(
        self,
        pairs: WeightedPairs,
        batch_size: int | None,
        random: np.random.Generator,
        backend: Backend,
        device: torch.device,
        team: Team = ALONE,
        defers: bool = False,
    ) -> None:
        self._deferred = pairs.partners if defers and self._remembers else None
        self._batch_size, self._random, self._device, self._team = batch_size, random, device, team
        barred = pairs.barred or pairs.partners
        self._sampler = backend.sampler(barred, pairs.parent, random, device, pairs.favour)
        self._entry_nodes, offsets, self._dealt = self._entries(pairs.partners)
        self._lengths = np.diff(offsets)
        arrays = self._entry_nodes, offsets, pairs.partners.values
        self._nodes, self._offsets, self._partners = map(self._put, arrays)
        self._weights = None if pairs.weights is None else self._put(pairs.weights).double()
        self.hard = self._put(np.full((len(pairs.parent) * self._remembers, N_HARD), -1, np.int32))
        """Each node's hardest negatives, alike in all processes; no rows, if none are kept."""

    def __len__(self) -> int:
        size = len(self._dealt)
        default = min(math.ceil(size / 10), self._largest_default)
        return math.ceil(size / (self._batch_size or default))

    def __iter__(self) -> Iterator[Share]:
        order = self._random.permutation(self._dealt)
        batches = np.array_split(order, len(self))
        for entries in batches:
            entries.sort()  # which the processor's cache likes
        sent = self._put(order).tensor_split(len(batches))  # once an epoch
        for entries, on_device in zip(batches, sent, strict=True):
            part = self._team.share(len(entries))
            all_nodes, rows = self._nodes.index_select(0, on_device), on_device[part]
            n_pairs = int(self._lengths[entries].sum())
            if self._deferred and (deal := self._sampler.defer(rows, self._deferred, self.hard)):
                weights = torch.empty(0).double() if self._weights is None else self._weights
                yield Share(deal, weights, part, all_nodes, n_pairs)
                continue
            partners, owners = self._take(entries[part], rows)
            negatives = self._negatives(all_nodes, part, partners, owners)
            batch = Batch(all_nodes[part], partners, owners, negatives)
            yield Share(batch, self._weights_of(rows, owners), part, all_nodes, n_pairs)

    def noise(self, share: Share, dim: int) -> Tensor:
        """For the samples of a share's nodes."""
        return self._sampler.normal(len(share.all_nodes), dim)[share.part]

    def restrict(self, nodes: Indices) -> None:
        """From now on, deal out only the entries of these nodes."""
        self._dealt = self._dealt[np.isin(self._entry_nodes[self._dealt], nodes)]

    def remember(self, nodes: Tensor, negatives: Tensor, scores: Tensor) -> None:
        """Keep each node's best-scoring negatives, if this feed offers them again."""
        if self._remembers:
            self._sampler.keep_hardest(self.hard, nodes, negatives, scores)

    def exchange(self, share: Share) -> None:
        """Tell every process what each has remembered of its share."""
        if self._remembers and self._team.size > 1:
            rows = self.hard.new_zeros(len(share.all_nodes), N_HARD)
            rows[share.part] = self.hard[share.batch.nodes]
            self.hard[share.all_nodes] = self._team.add(rows)

    def _entries(self, partners: Ragged) -> tuple[Indices, Indices, Indices]:
        """The node of each entry, the offsets of its partners, and the entries to deal out."""
        return np.arange(len(partners.lengths)), partners.offsets, np.flatnonzero(partners.lengths)

    def _take(self, entries: Indices, rows: Tensor) -> tuple[Tensor, ...]:
        """The partners of ``entries``, which ``rows`` holds on the device, and their owners."""
        size = int(self._lengths[entries].sum())
        return self._sampler.take(self._offsets, self._partners, rows, size)

    def _negatives(self, nodes: Tensor, part: slice, partners: Tensor, owners: Tensor) -> Tensor:
        """Those of a batch's ``nodes[part]``. Every process must use up the same random numbers."""
        raise NotImplementedError

    def _weights_of(self, entries: Tensor, owners: Tensor) -> Tensor:
        if self._weights is None:
            return owners.new_ones((), dtype=torch.float64).expand(len(owners))
        places = torch.arange(len(owners), device=self._device) - torch.searchsorted(owners, owners)
        return self._weights[self._offsets[entries][owners] + places]

    def _put(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self._device)


class NodeFeed(Feed):
    """Nodes, each with its hardest negatives so far and with fresh ones."""

    _remembers = True

    def _negatives(self, nodes: Tensor, part: slice, partners: Tensor, owners: Tensor) -> Tensor:
        return self._sampler.mixed(nodes[part], self.hard)


class MeanFeed(NodeFeed):
    """Each node's mean stands in for its sample."""

    def noise(self, share: Share, dim: int) -> Tensor:
        return share.weights.new_zeros(len(share.batch.nodes), dim)


class PairFeed(Feed):
    """Single pairs, each with one uniform negative."""

    _largest_default = 50_000

    def _entries(self, partners: Ragged) -> tuple[Indices, Indices, Indices]:
        offsets = np.arange(len(partners.values) + 1)
        return partners.owners, offsets, offsets[:-1]

    def _take(self, entries: Indices, rows: Tensor) -> tuple[Tensor, ...]:
        owners = torch.arange(len(rows), device=self._device)
        return self._partners.index_select(0, rows), owners

    def _negatives(self, nodes: Tensor, part: slice, partners: Tensor, owners: Tensor) -> Tensor:
        return self._sampler.uniform(nodes[part], part.start)


class Pooled(Feed):
    """A batch's noise is a window, at a random place, on one long row of standard normal numbers.

    Fresh noise would be drawn by one thread, while the others wait.
    """

    _pool = torch.empty(0)

    def noise(self, share: Share, dim: int) -> Tensor:
        size = len(share.all_nodes) * dim
        if len(self._pool) < _WINDOWS + size:
            self._pool = self._put(np.random.default_rng(0).standard_normal(_WINDOWS + size))
        start = int(self._random.integers(_WINDOWS))
        return self._pool[start : start + size].view(-1, dim)[share.part]


class PooledNodeFeed(Pooled, NodeFeed):
    pass


class PooledPairFeed(Pooled, PairFeed):
    pass


class LinkFeed(Feed):
    """For link prediction: all nodes, each with the partners that it was given.

    Of a node's eight negatives, two are uniform, and six are the partners in random pairs. Only
    the node itself and its given partners are ruled out, so some negatives are hidden links.
    """

    def _entries(self, partners: Ragged) -> tuple[Indices, Indices, Indices]:
        nodes = np.arange(len(partners.lengths))
        return nodes, partners.offsets, nodes

    def _negatives(self, nodes: Tensor, part: slice, partners: Tensor, owners: Tensor) -> Tensor:
        uniform = self._sampler.below(len(self._nodes), len(nodes), 2)
        pairs = self._sampler.below(len(self._partners), len(nodes), 6)
        negatives = torch.cat([uniform[part], self._partners[pairs[part]]], 1)
        clashes = (negatives == nodes[part, None]).int()
        clashes.index_add_(0, owners, (negatives[owners] == partners[:, None]).int())
        return negatives.masked_fill(clashes > 0, -1)
