"""The loss and its gradient by autograd, on any device: the reference for the compiled engine.

No shape here depends on a tensor's values, so nothing waits for the device.
"""

from itertools import chain, repeat

import torch
from torch import Tensor

from .._team import Team
from ..nn import Batch, DistributionEmbedding, Scores
from .objectives import Objective

MOMENTS = "exp_avg", "exp_avg_sq"


class TorchEngine:
    """Gradients are dense, and a mask marks the rows that the batch touched."""

    def __init__(self, embedding: DistributionEmbedding, team: Team) -> None:
        self._embedding, self._team = embedding, team
        self._parameters = {name: p for name, p in embedding.named_parameters() if p.numel()}

    def backward(self, batch: Batch, noise: Tensor, objective: Objective) -> tuple[Tensor, Scores]:
        """Set the table's gradients, summed over the team; return this rank's loss and scores."""
        with torch.enable_grad():
            scores = self._embedding.score(batch, noise)
            loss = objective(scores)
        outputs, parameters = (scores.ancestors, scores.negatives), [*self._parameters.values()]
        weights = [
            weight.masked_fill(weight.abs() < objective.least_weight, 0.0)
            for weight in torch.autograd.grad(loss, outputs)
        ]
        gradients = torch.autograd.grad(outputs, parameters, weights)
        for parameter, gradient in zip(parameters, gradients, strict=True):
            parameter.grad = self._team.add(gradient.contiguous())

        spare = len(self._embedding.loc)
        touched = batch.nodes.new_zeros(spare + 1, dtype=torch.bool).index_fill_(
            0, batch.nodes, True
        )
        for targets, weight in zip((batch.ancestors, batch.negatives), weights, strict=True):
            touched.index_fill_(0, targets.masked_fill(weight == 0, spare).flatten(), True)
        self._touched = self._team.add(touched[:spare])
        return loss.detach(), scores

    @torch.no_grad()
    def step(self, optimizer: torch.optim.Optimizer, held: dict[str, Tensor]) -> None:
        """Move the rows that `backward` touched, but for those that a mask in ``held`` marks.

        All rows take the step, and then the others get their old values and moments back.
        """
        before = [[t.clone() for t in _state(optimizer, p)] for p in self._parameters.values()]
        optimizer.step()
        for (name, parameter), olds in zip(self._parameters.items(), before, strict=True):
            moves = self._touched & ~held[name] if name in held else self._touched
            zeros = repeat(parameter.new_zeros(()))  # the first step makes the moments
            for new, old in zip(_state(optimizer, parameter), chain(olds, zeros), strict=False):
                new.copy_(torch.where(moves[:, None], new, old))


def _state(optimizer: torch.optim.Optimizer, parameter: Tensor) -> list[Tensor]:
    state = optimizer.state[parameter]
    return [parameter.data, *(state[moment] for moment in MOMENTS if state)]
