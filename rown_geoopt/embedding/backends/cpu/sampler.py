"""The compiled `Sampler`. Mixed negatives are left to the stepper, which draws them as it goes."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ...._arrays import Ragged
from ...._kernels.threads import in_parallel
from ..proposals import Neighbourhood, as_neighbourhood
from ..sampler import Deal, Sampler
from .kernels.negatives import draw_uniform

_NODES_PER_THREAD = 5000


class CompiledSampler(Sampler):
    @cached_property
    def _arrays(self) -> Neighbourhood:
        return as_neighbourhood(self._partners, self._parent, self._favour)

    def defer(self, nodes: Tensor, partners: Ragged, hard: Tensor) -> Deal:
        return Deal(nodes, partners, hard, self._arrays, int(self._random.integers(2**63)))

    def uniform(self, nodes: Tensor, first: int) -> Tensor:
        near, seed = self._arrays, int(self._random.integers(2**63))
        out = np.full((len(nodes), 1), -1, dtype=np.int64)

        def work(start: int, stop: int) -> None:
            part = slice(start, stop)
            draw_uniform(near, nodes.numpy()[part], seed, first + start, out[part])

        in_parallel(work, len(nodes), _NODES_PER_THREAD)
        return torch.from_numpy(out)
