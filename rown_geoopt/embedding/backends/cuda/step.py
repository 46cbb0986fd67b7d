"""The `Stepper` in Triton. No shape depends on a tensor's values, so nothing waits for the GPU."""

import dataclasses
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer

from ...._kernels.cuda.launch import block_of, launch, padded
from ...._kernels.cuda.sums import add_rows
from ...._team import Team
from ....nn import Batch, DistributionEmbedding, Scores
from ....nn.losses import Loss
from ....optim import FusedRiemannianAdam
from ....optim import cuda as adam
from .kernels import passes
from .kernels.losses import TWINS, Terms
from .kernels.nodes import as_table


class TritonStepper:
    """Gradients are dense, and a mask marks the rows that the batch touched."""

    def __init__(self, embedding: DistributionEmbedding, team: Team, coasts: bool = True) -> None:
        self._parameters, self._team, self._coasts = (
            dict(embedding.named_parameters()),
            team,
            coasts,
        )
        if not all(p.dtype == torch.float64 and p.is_contiguous() for p in embedding.parameters()):
            raise ValueError("This needs a float64 table; call table.double() first.")
        self._table, self._form = as_table(embedding.members, embedding.loc.device)
        self._widths = [parameter.shape[1] for parameter in self._parameters.values()]

    def backward(
        self, batch: Batch, weights: Tensor, noise: Tensor, loss: Loss
    ) -> tuple[Tensor, Scores]:
        batch, noise = Batch(*(x.contiguous() for x in batch)), noise.contiguous()
        counts = len(batch.ancestors), batch.negatives.shape[1]
        points, scores = (
            torch.empty_like(noise),
            noise.new_empty(counts[0] + len(noise) * counts[1]),
        )
        self._launch(passes.draw, len(points), batch.nodes, noise, points, None)
        self._launch(passes.score, len(scores), batch, points, scores, *counts)
        total, slopes = _loss_and_slopes(loss, batch, weights, scores)

        # A term for the target of each pair, and then one for the node of each sample.
        n_pairs, n_terms = len(scores), len(scores) + len(points)
        terms, rows = noise.new_empty(n_terms, sum(self._widths)), batch.nodes.new_empty(n_terms)
        by_pair = noise.new_empty(n_pairs, self._form.dim), rows.new_empty(n_pairs)
        outputs = terms, rows, *by_pair
        self._launch(passes.score_backward, n_pairs, batch, points, slopes, *outputs, *counts)
        inputs = batch.nodes, noise, *add_rows(*by_pair, len(points))
        of_nodes = terms[n_pairs:], rows[n_pairs:], self._coasts
        self._launch(passes.draw_backward, len(points), *inputs, *of_nodes)
        gradient, n_uses = add_rows(terms, rows, len(self._table.loc))

        self._touched = self._team.add(n_uses > 0)
        parts = self._team.add(gradient).split(self._widths, 1)
        for parameter, part in zip(self._parameters.values(), parts, strict=True):
            parameter.grad = part if part.numel() else None
        negative = scores[counts[0] :].view_as(batch.negatives)
        return total, Scores(scores[: counts[0]], batch.owners, negative)

    def step(
        self, optimizer: Optimizer, held: dict[str, Tensor], meanwhile: Callable[[], object]
    ) -> None:
        moving = {
            parameter: self._touched & ~held[name] if name in held else self._touched
            for name, parameter in self._parameters.items()
            if parameter.grad is not None
        }
        if isinstance(optimizer, FusedRiemannianAdam):
            for group in optimizer.param_groups:
                for point in filter(moving.__contains__, group["params"]):
                    adam.step(point, optimizer.state[point], group, moving[point])
        else:  # the paper's Adagrad, in torch
            for point, mask in moving.items():
                point.grad = point.grad.where(mask[:, None], 0.0).to_sparse(1)  # type: ignore[union-attr]
            optimizer.step()
        meanwhile()

    def _launch(self, kernel: Any, size: int, *arguments: Any) -> None:
        launch(kernel, size, block_of(self._form.dim), self._table, *arguments, self._form)


def _loss_and_slopes(
    loss: Loss, batch: Batch, weights: Tensor, scores: Tensor
) -> tuple[Tensor, Tensor]:
    size, n_each = batch.negatives.shape
    offsets = torch.searchsorted(batch.owners, torch.arange(size + 1, device=scores.device))
    slopes, losses = torch.empty_like(scores), scores.new_empty(size)
    terms = Terms(offsets, weights.contiguous(), scores, slopes, losses)
    settings = (float(getattr(loss, field.name)) for field in dataclasses.fields(loss))
    launch(TWINS[type(loss)], size, block_of(n_each), terms, *settings, n_each, padded(n_each))
    return losses.sum(), slopes
