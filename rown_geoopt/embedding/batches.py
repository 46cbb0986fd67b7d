"""Batches of nodes, their ancestors and their negatives."""

import math
import sys
from collections.abc import Iterator

import numpy as np
import torch

from .._arguments import require_integer
from .._compiled.lanes import LANES
from .._compiled.threads import in_parallel
from ..hierarchy import Hierarchy
from ..hierarchy.arrays import Indices, Ragged
from ..nn import Batch, Scores
from .kernels import negatives as kernels

_NODES_PER_THREAD = 500

Seed = int | np.random.Generator | None


class Batches:
    """Deal out the entries of ``nodes``, in a new order each epoch."""

    _largest_default = sys.maxsize

    def __init__(self, nodes: Indices, batch_size: int | None, random_state: Seed) -> None:
        if batch_size is not None:
            require_integer("batch_size", batch_size)
        self._nodes, self._batch_size = nodes, batch_size
        self._places = np.arange(len(nodes))
        self._random = np.random.default_rng(random_state)
        self._hard = np.empty((0, kernels.N_HARD), dtype=np.int32)

    def __len__(self) -> int:
        size = len(self._places)
        default = min(math.ceil(size / 10), self._largest_default)
        return math.ceil(size / (self._batch_size or default))

    def __iter__(self) -> Iterator[Batch]:
        # Each batch ascends, which the processor's cache likes.
        for places in np.array_split(self._random.permutation(self._places), len(self)):
            yield Batch(*map(torch.from_numpy, self._batch(np.sort(places))))

    def _batch(self, places: Indices) -> tuple[Indices, ...]:
        """The arrays of a `Batch`, for these places in ``nodes``."""
        raise NotImplementedError

    def _restrict(self, wanted: Indices) -> None:
        """From now on, deal out only the entries that are among ``wanted``."""
        self._places = np.flatnonzero(np.isin(self._nodes, wanted))

    def remember(self, batch: Batch, scores: Scores) -> None:
        """Do nothing: these negatives do not depend on the past."""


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

    Examples
    --------
    >>> h = Hierarchy.from_edges([("cat", "mammal"), ("dog", "mammal"), ("mammal", "animal")])
    >>> batch = next(iter(NodeBatches(h, batch_size=3, random_state=0)))
    >>> batch.nodes.shape, batch.ancestors.shape, batch.negatives.shape
    (torch.Size([3]), torch.Size([5]), torch.Size([3, 32]))
    """

    def __init__(
        self, hierarchy: Hierarchy, batch_size: int | None = None, random_state: Seed = None
    ) -> None:
        super().__init__(np.flatnonzero(hierarchy.n_ancestors), batch_size, random_state)
        self._graph, self._closure = _as_graph(hierarchy), hierarchy.closure
        self._hard = np.full((len(hierarchy), kernels.N_HARD), -1, dtype=np.int32)

    def _batch(self, places: Indices) -> tuple[Indices, ...]:
        nodes = self._nodes[places]
        ancestors = self._closure.take(nodes)
        return nodes, ancestors.values, ancestors.owners, self._draw(nodes)

    def _draw(self, nodes: Indices) -> Indices:
        seed = int(self._random.integers(2**63))
        out = np.empty((len(nodes), kernels.N_NEGATIVES), dtype=np.int64)

        def work(start: int, stop: int) -> None:
            out[start:stop] = -1
            taken = np.full(len(self._hard) + 1, -1, dtype=np.int32)
            kernels.draw_mixed(
                self._graph, self._hard, nodes[start:stop], seed, taken, out[start:stop]
            )

        in_parallel(work, len(nodes), _NODES_PER_THREAD)
        return out

    def remember(self, batch: Batch, scores: Scores) -> None:
        """Keep each node's best-scoring negatives, to offer them again."""
        nodes, negatives = batch.nodes.cpu().numpy(), batch.negatives.cpu().numpy()
        values = np.ascontiguousarray(scores.negatives.detach().cpu().double().numpy())
        fits = values.shape == negatives.shape == (len(nodes), kernels.N_NEGATIVES)
        size = len(self._hard)  # the kernels check no index
        if not (fits and all(-1 <= a.min() <= a.max() < size for a in (nodes, negatives))):
            raise ValueError("remember takes one of this object's batches, whole, and its scores.")
        values = values.reshape(len(nodes), -1, LANES)

        def work(start: int, stop: int) -> None:
            part = slice(start, stop)
            kernels.keep_hardest(self._hard, nodes[part], negatives[part], values[part])

        in_parallel(work, len(nodes), 4 * _NODES_PER_THREAD)


class PairBatches(Batches):
    """Batches for `margin_loss`, as in the paper: pairs of the closure, with one uniform negative.

    Iterating is one epoch, which visits every pair once. A batch has at most ``batch_size`` pairs:
    by default the paper's 50,000, or a tenth of the pairs if that is fewer.
    """

    _largest_default = 50_000

    def __init__(
        self, hierarchy: Hierarchy, batch_size: int | None = None, random_state: Seed = None
    ) -> None:
        super().__init__(hierarchy.closure.owners, batch_size, random_state)
        self._graph = _as_graph(hierarchy)

    def _batch(self, places: Indices) -> tuple[Indices, ...]:
        nodes = self._nodes[places]
        return nodes, self._graph.ancestors[places], np.arange(len(places)), self._draw(nodes)

    def _draw(self, nodes: Indices) -> Indices:
        seed = int(self._random.integers(2**63))
        out = np.full((len(nodes), 1), -1, dtype=np.int64)

        def work(start: int, stop: int) -> None:
            kernels.draw_uniform(self._graph, nodes[start:stop], seed, start, out[start:stop])

        in_parallel(work, len(nodes), 10 * _NODES_PER_THREAD)
        return out


class EdgeBatches(Batches):
    """Batches for link prediction: all nodes, each with the edges that it was given.

    Of a node's eight negatives, two are uniform, and six are the upper ends of random edges. Only
    the node itself and its given parents are ruled out, so some negatives are true ancestors.
    """

    def __init__(
        self, hierarchy: Hierarchy, batch_size: int | None = None, random_state: Seed = None
    ) -> None:
        super().__init__(np.arange(len(hierarchy)), batch_size, random_state)
        child, parent = hierarchy.edges.T
        self._parents = Ragged.from_pairs(child, parent, len(hierarchy))

    def _batch(self, nodes: Indices) -> tuple[Indices, ...]:
        uniform = self._random.integers(len(self._nodes), size=(len(nodes), 2))
        general = self._random.choice(self._parents.values, size=(len(nodes), 6))
        negatives, parents = np.hstack([uniform, general]), self._parents.take(nodes)
        owners = parents.owners
        edges, columns = np.nonzero(negatives[owners] == parents.values[:, None])
        negatives[owners[edges], columns] = -1
        negatives[negatives == nodes[:, None]] = -1
        return nodes, parents.values, owners, negatives


def _as_graph(hierarchy: Hierarchy) -> kernels.Graph:
    size, nodes = len(hierarchy), np.arange(len(hierarchy))
    parent = hierarchy.deepest_parent
    parent[parent < 0] = size
    children = Ragged.from_pairs(parent, nodes, size + 1)
    general = np.repeat(nodes, np.rint(np.sqrt(hierarchy.n_descendants)).astype(np.int64))
    return kernels.Graph(*hierarchy.closure, parent, *children, general)
