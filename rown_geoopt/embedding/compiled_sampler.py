"""The lookups and the random choices of a batch, on the CPU."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from .._arrays import Ragged, offsets_of
from .._kernels.lanes import LANES
from .._kernels.threads import in_parallel
from ..hierarchy import Hierarchy
from .kernels import negatives as kernels

_NODES_PER_THREAD = 500


class CompiledSampler:
    """The row of a table that is passed as ``hard`` holds a node's hardest negatives, or -1."""

    def __init__(
        self, hierarchy: Hierarchy, random: np.random.Generator, device: torch.device
    ) -> None:
        self._hierarchy, self._random = hierarchy, random

    @cached_property
    def _graph(self) -> kernels.Graph:
        return as_graph(self._hierarchy)

    def normal(self, *shape: int) -> Tensor:
        return torch.from_numpy(self._random.standard_normal(shape))

    def below(self, bound: int, *shape: int) -> Tensor:
        return torch.from_numpy(self._random.integers(bound, size=shape))

    def take(self, offsets: Tensor, values: Tensor, rows: Tensor, size: int) -> tuple[Tensor, ...]:
        """The ``size`` values in some rows of a `Ragged`, and for each the place of its row."""
        ragged, wanted = Ragged(offsets.numpy(), values.numpy()), rows.numpy()
        starts = offsets_of(ragged.offsets[wanted + 1] - ragged.offsets[wanted])
        out = np.empty((2, size), dtype=np.int64)

        def work(start: int, stop: int) -> None:
            kernels.take_rows(*ragged, wanted[start:stop], starts[start:stop], start, out)

        in_parallel(work, len(wanted), 4 * _NODES_PER_THREAD)
        return tuple(torch.from_numpy(out))

    def mixed(self, nodes: Tensor, hard: Tensor) -> Tensor:
        """For each node, its hard negatives and fresh ones."""
        graph, seed = self._graph, int(self._random.integers(2**63))
        out = np.empty((len(nodes), kernels.N_NEGATIVES), dtype=np.int64)

        def work(start: int, stop: int) -> None:
            part, scratch = slice(start, stop), kernels.new_work(len(hard))
            kernels.draw_mixed(graph, hard.numpy(), nodes.numpy()[part], seed, scratch, out[part])

        in_parallel(work, len(nodes), _NODES_PER_THREAD)
        return torch.from_numpy(out)

    def uniform(self, nodes: Tensor, first: int) -> Tensor:
        """One uniform negative for each node. ``first`` is their place in the whole batch."""
        graph, seed = self._graph, int(self._random.integers(2**63))
        out = np.full((len(nodes), 1), -1, dtype=np.int64)

        def work(start: int, stop: int) -> None:
            part = slice(start, stop)
            kernels.draw_uniform(graph, nodes.numpy()[part], seed, first + start, out[part])

        in_parallel(work, len(nodes), 10 * _NODES_PER_THREAD)
        return torch.from_numpy(out)

    def keep_hardest(self, hard: Tensor, nodes: Tensor, negatives: Tensor, scores: Tensor) -> None:
        """Store each node's best-scoring negatives, the best first."""
        tiles = np.ascontiguousarray(scores.double().numpy()).reshape(len(nodes), 2, LANES)
        rows, drawn = nodes.numpy(), negatives.numpy()

        def work(start: int, stop: int) -> None:
            part, ranked = slice(start, stop), np.empty(kernels.N_NEGATIVES, dtype=np.int32)
            kernels.keep_hardest(hard.numpy(), rows[part], drawn[part], tiles[part], ranked)

        in_parallel(work, len(nodes), 4 * _NODES_PER_THREAD)


def as_graph(hierarchy: Hierarchy) -> kernels.Graph:
    size, nodes = len(hierarchy), np.arange(len(hierarchy))
    parent = hierarchy.deepest_parent
    parent[parent < 0] = size
    children = Ragged.from_pairs(parent, nodes, size + 1)
    general = np.repeat(nodes, np.rint(np.sqrt(hierarchy.n_descendants)).astype(np.int64))
    small = (array.astype(np.int32) for array in (parent, *children, general))  # for the cache
    return kernels.Graph(*hierarchy.closure, *small)
