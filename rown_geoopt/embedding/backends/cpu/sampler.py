"""The compiled `Sampler`."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ...._arrays import Ragged, offsets_of
from ...._kernels.lanes import LANES
from ...._kernels.threads import in_parallel, on_threads
from ..interface import Sampler
from ..proposals import N_NEGATIVES, Neighbourhood, as_neighbourhood
from .kernels import negatives as kernels

_NODES_PER_THREAD = 500


class CompiledSampler(Sampler):
    @cached_property
    def _near(self) -> Neighbourhood:
        return as_neighbourhood(self._partners, self._parent, self._favour)

    def take(self, offsets: Tensor, values: Tensor, rows: Tensor, size: int) -> tuple[Tensor, ...]:
        ragged, wanted = Ragged(offsets.numpy(), values.numpy()), rows.numpy()
        starts = offsets_of(ragged.offsets[wanted + 1] - ragged.offsets[wanted])
        out = np.empty((2, size), dtype=np.int64)

        def work(start: int, stop: int) -> None:
            kernels.take_rows(*ragged, wanted[start:stop], starts[start:stop], start, out)

        in_parallel(work, len(wanted), 4 * _NODES_PER_THREAD)
        return tuple(torch.from_numpy(out))

    def mixed(self, nodes: Tensor, hard: Tensor) -> Tensor:
        near, seed = self._near, int(self._random.integers(2**63))
        out, claimed = np.empty((len(nodes), N_NEGATIVES), np.int64), np.zeros(1, np.int64)
        shared = near, hard.numpy(), nodes.numpy(), seed, claimed

        def work(thread: int) -> None:
            kernels.draw_mixed(*shared, kernels.new_memory(len(hard)), out)

        on_threads(work, len(nodes) // _NODES_PER_THREAD)
        return torch.from_numpy(out)

    def uniform(self, nodes: Tensor, first: int) -> Tensor:
        near, seed = self._near, int(self._random.integers(2**63))
        out = np.full((len(nodes), 1), -1, dtype=np.int64)

        def work(start: int, stop: int) -> None:
            part = slice(start, stop)
            kernels.draw_uniform(near, nodes.numpy()[part], seed, first + start, out[part])

        in_parallel(work, len(nodes), 10 * _NODES_PER_THREAD)
        return torch.from_numpy(out)

    def keep_hardest(self, hard: Tensor, nodes: Tensor, negatives: Tensor, scores: Tensor) -> None:
        tiles = np.ascontiguousarray(scores.double().numpy()).reshape(len(nodes), 2, LANES)
        rows, drawn = nodes.numpy(), negatives.numpy()

        def work(start: int, stop: int) -> None:
            part, ranked = slice(start, stop), np.empty(N_NEGATIVES, dtype=np.int32)
            kernels.keep_hardest(hard.numpy(), rows[part], drawn[part], tiles[part], ranked)

        in_parallel(work, len(nodes), 4 * _NODES_PER_THREAD)
