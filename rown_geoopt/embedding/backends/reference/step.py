"""The `Stepper` by autograd.

No shape here depends on a tensor's values, so nothing waits for the device.
"""

from collections.abc import Callable
from itertools import chain, repeat

import torch
from torch import Tensor
from torch.optim import Optimizer

from ...._kernels import without_kernels
from ...._team import Team
from ....nn import Batch, DistributionEmbedding, Scores
from ....nn.losses import Loss


class TorchStepper:
    """Gradients are dense, and a mask marks the rows that the batch touched."""

    def __init__(self, embedding: DistributionEmbedding, team: Team, coasts: bool = True) -> None:
        self._embedding, self._team, self._coasts = embedding, team, coasts
        self._parameters = {name: p for name, p in embedding.named_parameters() if p.numel()}

    @without_kernels()
    def backward(
        self, batch: Batch, weights: Tensor, noise: Tensor, loss: Loss
    ) -> tuple[Tensor, Scores]:
        with torch.enable_grad():
            scores = self._embedding.score(batch, noise)
            total = loss(scores, weights)
        outputs, parameters = (scores.ancestors, scores.negatives), [*self._parameters.values()]
        slopes = [
            slope.masked_fill(slope.abs() < loss.least_slope, 0.0)
            for slope in torch.autograd.grad(total, outputs)
        ]
        gradients = torch.autograd.grad(outputs, parameters, slopes)
        for parameter, gradient in zip(parameters, gradients, strict=True):
            parameter.grad = self._team.add(gradient.contiguous())

        spare = len(self._embedding.loc)
        touched = batch.nodes.new_zeros(spare + 1, dtype=torch.bool)
        ends = (batch.ancestors, batch.nodes[batch.owners]), (batch.negatives, batch.nodes[:, None])
        for pairs, slope in zip(ends, slopes, strict=True):
            for rows in pairs:
                touched.index_fill_(0, torch.where(slope == 0, spare, rows).flatten(), True)
        if self._coasts:
            touched.index_fill_(0, batch.nodes, True)
        self._touched = self._team.add(touched[:spare])
        return total.detach(), scores

    @torch.no_grad()
    @without_kernels()
    def step(
        self, optimizer: Optimizer, held: dict[str, Tensor], meanwhile: Callable[[], object]
    ) -> None:
        """All rows take the step, and then those that stay get their values and moments back."""
        before = [[t.clone() for t in _state(optimizer, p)] for p in self._parameters.values()]
        optimizer.step()
        for (name, parameter), olds in zip(self._parameters.items(), before, strict=True):
            moves = self._touched & ~held[name] if name in held else self._touched
            zeros = repeat(parameter.new_zeros(()))  # the first step makes the moments
            for new, old in zip(_state(optimizer, parameter), chain(olds, zeros), strict=False):
                new.copy_(torch.where(moves[:, None], new, old))
        meanwhile()


def _state(optimizer: Optimizer, parameter: Tensor) -> list[Tensor]:
    state = optimizer.state[parameter]
    return [parameter.data, *(state[key] for key in sorted(state) if key != "step")]
