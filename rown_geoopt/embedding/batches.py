"""Batches of nodes, their ancestors and their negatives."""

import math
import sys
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .._arguments import require_integer
from .._arrays import Indices, Ragged
from .._devices import Device, as_device
from .._team import ALONE, Team
from ..hierarchy import Hierarchy
from ..nn import Batch, Scores
from .compiled_sampler import CompiledSampler
from .kernels.negatives import N_HARD, N_NEGATIVES
from .torch_sampler import TorchSampler

Seed = int | np.random.Generator | None


class Share(NamedTuple):
    """One rank's part of a batch."""

    batch: Batch
    part: slice
    """Where its nodes lie among `all_nodes`."""
    all_nodes: Tensor
    n_pairs: int
    """The number of ancestors in the whole batch."""


class Batches:
    """Deal out entries, each a node and a row of ancestors, in a new order each epoch."""

    _largest_default = sys.maxsize

    def __init__(
        self,
        hierarchy: Hierarchy,
        batch_size: int | None = None,
        random_state: Seed = None,
        *,
        device: Device = "cpu",
    ) -> None:
        if batch_size is not None:
            require_integer("batch_size", batch_size)
        self._batch_size, self._device = batch_size, as_device(device)
        self._random = np.random.default_rng(random_state)
        self._sampler = _sampler_for(self._device)(hierarchy, self._random, self._device)
        self._entry_nodes, ancestors, self._places = self._entries(hierarchy)
        self._lengths = ancestors.lengths
        self._nodes, self._offsets, self._ancestors = map(
            self._put, (self._entry_nodes, *ancestors)
        )
        self._hard = self._put(np.full((self._n_remembered(), N_HARD), -1, dtype=np.int32))

    def __len__(self) -> int:
        size = len(self._places)
        default = min(math.ceil(size / 10), self._largest_default)
        return math.ceil(size / (self._batch_size or default))

    def __iter__(self) -> Iterator[Batch]:
        return (share.batch for share in self._shares(ALONE))

    def remember(self, batch: Batch, scores: Scores) -> None:
        """Do nothing: these negatives do not depend on the past."""

    def _entries(self, hierarchy: Hierarchy) -> tuple[Indices, Ragged, Indices]:
        """The node and the ancestors of each entry, and the places of the entries to deal out."""
        raise NotImplementedError

    def _negatives(
        self, all_nodes: Tensor, part: slice, ancestors: Tensor, owners: Tensor
    ) -> Tensor:
        """Those of ``all_nodes[part]``. Every rank must use up the same random numbers."""
        raise NotImplementedError

    def _n_remembered(self) -> int:
        return 0

    def _put(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self._device)

    def _shares(self, team: Team) -> Iterator[Share]:
        order = self._random.permutation(self._places)
        hands = np.array_split(order, len(self))
        for places in hands:
            places.sort()  # which the processor's cache likes
        sent = self._put(order).tensor_split(len(hands))  # once an epoch
        for places, on_device in zip(hands, sent, strict=True):
            part, lengths = team.share(len(places)), self._lengths[places]
            all_nodes, rows, size = self._nodes[on_device], on_device[part], lengths[part].sum()
            ancestors, owners = self._sampler.take(self._offsets, self._ancestors, rows, int(size))
            negatives = self._negatives(all_nodes, part, ancestors, owners)
            batch = Batch(all_nodes[part], ancestors, owners, negatives)
            yield Share(batch, part, all_nodes, int(lengths.sum()))


def _sampler_for(device: torch.device) -> type[CompiledSampler | TorchSampler]:
    return CompiledSampler if device.type == "cpu" else TorchSampler


class NodeBatches(Batches):
    """Batches for `ranking_loss`: nodes, each with all its ancestors and 32 negatives.

    Iterating is one epoch, which visits every node with an ancestor once. Half of a node's
    negatives are the hardest that it has met, as far as `remember` was told. The others are fresh:
    uniform ones, general ones, and ones from nearby in the graph.

    Parameters
    ----------
    hierarchy
        The graph to draw from.
    batch_size
        Nodes in a batch; a tenth of them by default.
    random_state
        A seed or a NumPy generator.
    device
        Where the batches are drawn. The host only sends the order of the nodes, once an epoch.

    Examples
    --------
    >>> h = Hierarchy.from_edges([("cat", "mammal"), ("dog", "mammal"), ("mammal", "animal")])
    >>> batch = next(iter(NodeBatches(h, batch_size=3, random_state=0)))
    >>> batch.nodes.shape, batch.ancestors.shape, batch.negatives.shape
    (torch.Size([3]), torch.Size([5]), torch.Size([3, 32]))
    """

    def remember(self, batch: Batch, scores: Scores) -> None:
        """Keep each node's best-scoring negatives, to offer them again."""
        tensors = batch.nodes, batch.negatives, scores.negatives.detach()
        nodes, negatives, values = (tensor.to(self._device) for tensor in tensors)
        fits = values.shape == negatives.shape == (len(nodes), N_NEGATIVES)
        if fits and nodes.is_cpu:  # the kernels check no index
            arrays = nodes.numpy(), negatives.numpy()
            fits = all(-1 <= a.min() <= a.max() < len(self._hard) for a in arrays)
        if not fits:
            raise ValueError("remember takes one of this object's batches, whole, and its scores.")
        self._sampler.keep_hardest(self._hard, nodes, negatives, values)

    def _entries(self, hierarchy: Hierarchy) -> tuple[Indices, Ragged, Indices]:
        return np.arange(len(hierarchy)), hierarchy.closure, np.flatnonzero(hierarchy.n_ancestors)

    def _negatives(
        self, all_nodes: Tensor, part: slice, ancestors: Tensor, owners: Tensor
    ) -> Tensor:
        return self._sampler.mixed(all_nodes[part], self._hard)

    def _n_remembered(self) -> int:
        return len(self._nodes)


class PairBatches(Batches):
    """Batches for `margin_loss`, as in the paper: pairs of the closure, with one uniform negative.

    Iterating is one epoch, which visits every pair once. A batch has at most ``batch_size`` pairs:
    by default the paper's 50,000, or a tenth of the pairs if that is fewer. The other arguments are
    those of `NodeBatches`.
    """

    _largest_default = 50_000

    def _entries(self, hierarchy: Hierarchy) -> tuple[Indices, Ragged, Indices]:
        closure = hierarchy.closure
        offsets = np.arange(len(closure.values) + 1)
        return closure.owners, Ragged(offsets, closure.values), offsets[:-1]

    def _negatives(
        self, all_nodes: Tensor, part: slice, ancestors: Tensor, owners: Tensor
    ) -> Tensor:
        return self._sampler.uniform(all_nodes[part], part.start)


class EdgeBatches(Batches):
    """Batches for link prediction: all nodes, each with the edges that it was given.

    Of a node's eight negatives, two are uniform, and six are the upper ends of random edges. Only
    the node itself and its given parents are ruled out, so some negatives are true ancestors.
    """

    def _entries(self, hierarchy: Hierarchy) -> tuple[Indices, Ragged, Indices]:
        nodes, (child, parent) = np.arange(len(hierarchy)), hierarchy.edges.T
        return nodes, Ragged.from_pairs(child, parent, len(nodes)), nodes

    def _negatives(
        self, all_nodes: Tensor, part: slice, ancestors: Tensor, owners: Tensor
    ) -> Tensor:
        uniform = self._sampler.below(len(self._nodes), len(all_nodes), 2)
        edges = self._sampler.below(len(self._ancestors), len(all_nodes), 6)
        negatives = torch.cat([uniform[part], self._ancestors[edges[part]]], 1)
        clashes = (negatives == all_nodes[part, None]).int()
        clashes.index_add_(0, owners, (negatives[owners] == ancestors[:, None]).int())
        return negatives.masked_fill(clashes > 0, -1)


class Feed:
    """Batches as the training loop takes them: this rank's share of each, and noise for it."""

    def __init__(self, batches: Batches, dim: int, team: Team) -> None:
        self._batches, self._dim, self._team = batches, dim, team
        self.hard = batches._hard
        """Each node's hardest negatives, alike on all ranks; no rows, if none are kept."""

    def __len__(self) -> int:
        return len(self._batches)

    def __iter__(self) -> Iterator[tuple[Share, Tensor]]:
        for share in self._batches._shares(self._team):
            yield share, self._batches._sampler.normal(len(share.all_nodes), self._dim)[share.part]

    def restrict(self, wanted: Indices) -> None:
        """From now on, deal out only the entries of the ``wanted`` nodes."""
        places = self._batches._places
        self._batches._places = places[np.isin(self._batches._entry_nodes[places], wanted)]

    def remember(self, share: Share, scores: Scores) -> None:
        if not len(self.hard):
            return
        nodes, negatives = share.batch.nodes, share.batch.negatives
        self._batches._sampler.keep_hardest(self.hard, nodes, negatives, scores.negatives.detach())
        if self._team.size > 1:
            rows = self.hard.new_zeros(len(share.all_nodes), N_HARD)
            rows[share.part] = self.hard[nodes]
            self.hard[share.all_nodes] = self._team.add(rows)
