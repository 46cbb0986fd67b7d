"""The `Sampler` in Triton. It draws exactly what the reference draws on the same device."""

from functools import cached_property

import torch
from torch import Tensor

from ...._kernels.cuda.launch import block_of, launch
from ..proposals import N_NEGATIVES
from ..sampler import Sampler
from .kernels import negatives as kernels

_SIDE_BY_SIDE = 4  # times as many numbers a row, where each meets all the others


class TritonSampler(Sampler):
    @cached_property
    def _kinds(self) -> Tensor:
        return torch.tensor(kernels.KINDS, device=self._device)

    def _seed(self) -> int:
        return int(self._random.integers(2**63))

    def _bits(self, counter: Tensor) -> Tensor:
        out = counter.new_empty(counter.shape)
        launch(
            kernels.random_bits, out.numel(), block_of(1), counter.contiguous(), out, self._seed()
        )
        return out

    def mixed(self, nodes: Tensor, hard: Tensor) -> Tensor:
        out, near = nodes.new_empty(len(nodes), N_NEGATIVES), self._near
        tensors = near, hard, nodes.contiguous(), self._kinds, out
        numbers = self._seed(), len(self._parent), len(near.general)
        block = block_of(_SIDE_BY_SIDE * kernels.WIDTH)
        launch(kernels.draw_mixed, len(nodes), block, *tensors, *numbers)
        return out

    def uniform(self, nodes: Tensor, first: int) -> Tensor:
        out = nodes.new_empty(len(nodes), 1)
        arguments = self._near, nodes.contiguous(), out, self._seed(), len(self._parent), first
        launch(kernels.draw_uniform, len(nodes), block_of(kernels.WIDTH), *arguments)
        return out

    def keep_hardest(self, hard: Tensor, nodes: Tensor, negatives: Tensor, scores: Tensor) -> None:
        tensors = (x.contiguous() for x in (nodes, negatives, scores))
        block = block_of(_SIDE_BY_SIDE * N_NEGATIVES)
        launch(kernels.keep_hardest, len(nodes), block, hard, *tensors)
