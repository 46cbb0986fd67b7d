"""The training loop."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch

from ..hierarchy import Hierarchy
from ..nn import Batch, DistributionEmbedding, Scores
from ..optim import FusedRiemannianAdam
from . import compiled_engine, torch_engine
from .kernels.nodes import Array
from .objectives import Objective
from .recipes import Recipe

Engine = Callable[[DistributionEmbedding, Batch, Array, Objective], tuple[float, Scores]]
ENGINES: dict[str, Engine] = {"compiled": compiled_engine.backward, "torch": torch_engine.backward}

# They keep densities within float64's range. The margin objective does reach the widest scale.
_LOG_SCALE_BOUNDS = (-20.0, 2.0)
_SHEAR_BOUNDS = (-10.0, 10.0)


class Epoch(NamedTuple):
    """What a fit's callback is told."""

    number: int
    """Of the epoch that just ended, from 1."""
    total: int
    loss: float
    """The mean over the epoch's (node, ancestor) pairs."""


class Plan(NamedTuple):
    """A model's settings, with the defaults filled in."""

    recipe: Recipe
    engine: Engine
    epochs: int
    learning_rate: float
    batch_size: int | None


class Training:
    """Train a table in place, from the values that it has. Iterating yields after each epoch."""

    def __init__(
        self,
        table: DistributionEmbedding,
        hierarchy: Hierarchy,
        plan: Plan,
        random: np.random.Generator,
    ) -> None:
        self.table, self.plan, self.random = table, plan, random
        self.batches = plan.recipe.batches(hierarchy, plan.batch_size, random)
        self.optimizer = _optimizer(table, plan.recipe, plan.learning_rate)
        self.losses: list[float] = []
        self.held: dict[str, Array] = {}
        """For some of the table's parameters, a mask of the rows that stay as they are."""
        if plan.recipe.pins_root and len(hierarchy.roots) == 1:
            self.held["loc"] = hierarchy.depth == 0

    def __iter__(self) -> Iterator[Epoch]:
        for epoch in range(len(self.losses), self.plan.epochs):
            total, n_pairs = 0.0, 0
            for step, batch in enumerate(self.batches):
                progress = (epoch + (step + 0.5) / len(self.batches)) / self.plan.epochs
                total += self._step(batch, progress)
                n_pairs += len(batch.ancestors)
            self.losses.append(total / n_pairs)
            yield Epoch(epoch + 1, self.plan.epochs, self.losses[-1])

    def _step(self, batch: Batch, progress: float) -> float:
        table, recipe = self.table, self.plan.recipe
        noise = self.random.standard_normal((len(batch.nodes), table.dim))
        loss, scores = self.plan.engine(table, batch, noise, recipe.objective(progress, batch))
        if not math.isfinite(loss):
            raise FloatingPointError(
                f"The loss became {loss} in epoch {len(self.losses) + 1}. Try a learning rate "
                f"below {self.plan.learning_rate:g}."
            )
        self.batches.remember(batch, scores)
        for name, rows in self.held.items():
            _drop_row_gradients(table.get_parameter(name), rows)
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak_lr"] * recipe.rate_factor(progress)
        self.optimizer.step()
        table.zero_grad()
        return loss


def _optimizer(table: DistributionEmbedding, recipe: Recipe, rate: float) -> FusedRiemannianAdam:
    # Adam moves a hyperbolic point by about the rate, but each coordinate of a Euclidean one.
    mean_rate = rate if table.family.hyperbolic else rate / math.sqrt(table.dim)
    scale_rate, shear_rate = rate * recipe.relative_scale_rate, rate * recipe.relative_shear_rate
    groups = [
        {"params": [table.loc], "peak_lr": mean_rate},
        {"params": [table.log_scale], "peak_lr": scale_rate, "bounds": _LOG_SCALE_BOUNDS},
        {"params": [table.shear], "peak_lr": shear_rate, "bounds": _SHEAR_BOUNDS},
    ]
    return FusedRiemannianAdam(groups, betas=recipe.betas)


def _drop_row_gradients(parameter: torch.Tensor, mask: Array) -> None:
    if parameter.grad is not None:
        rows, values = parameter.grad.indices()[0].numpy(), parameter.grad.values().numpy()
        kept = np.flatnonzero(~mask[rows])
        arrays = rows[kept], values.take(kept, axis=0)
        torch_engine.set_row_gradients(parameter, *map(torch.from_numpy, arrays))
