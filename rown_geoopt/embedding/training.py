"""The training loop."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .._arrays import Array
from .._team import Team
from ..hierarchy import Hierarchy
from ..nn import DistributionEmbedding
from ..optim import FusedRiemannianAdam
from .batches import Feed, Share
from .compiled_engine import CompiledEngine
from .recipes import Recipe
from .torch_engine import TorchEngine

Engine = type[CompiledEngine | TorchEngine]
ENGINES: dict[str, Engine] = {"compiled": CompiledEngine, "torch": TorchEngine}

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
    device: torch.device
    team: Team


class Training:
    """Train a table in place, from the values that it has. Iterating yields after each epoch.

    Each rank of the team has the whole table, and works out the gradient of its share of a batch.
    """

    def __init__(
        self,
        table: DistributionEmbedding,
        hierarchy: Hierarchy,
        plan: Plan,
        random: np.random.Generator,
    ) -> None:
        self.table, self.plan, self.random = table.to(plan.device), plan, random
        batches = plan.recipe.batches(hierarchy, plan.batch_size, random, device=plan.device)
        self.feed, self._engine = Feed(batches, table.dim, plan.team), plan.engine(table, plan.team)
        self.optimizer = _optimizer(table, plan.recipe, plan.learning_rate)
        self.losses: list[float] = []
        self._held: dict[str, Tensor] = {}
        if plan.recipe.pins_root and len(hierarchy.roots) == 1:
            self.hold("loc", hierarchy.depth == 0)

    def hold(self, name: str, rows: Array) -> None:
        """Keep the rows that a mask marks as they are, in one of the table's parameters."""
        self._held[name] = torch.from_numpy(rows).to(self.plan.device)

    def __iter__(self) -> Iterator[Epoch]:
        for epoch in range(len(self.losses), self.plan.epochs):
            total, n_pairs = self.run_epoch(epoch)
            loss = self.plan.team.add(total).item() / n_pairs  # the epoch's one wait for a device
            if not math.isfinite(loss):
                raise FloatingPointError(
                    f"The loss became {loss} in epoch {epoch + 1}. Try a learning rate below "
                    f"{self.plan.learning_rate:g}."
                )
            self.losses.append(loss)
            yield Epoch(epoch + 1, self.plan.epochs, loss)

    def run_epoch(self, epoch: int) -> tuple[Tensor, int]:
        """Take the steps; return this rank's total loss, and the number of pairs on all ranks."""
        total, n_pairs = self.table.log_scale.new_zeros(()), 0
        for step, (share, noise) in enumerate(self.feed):
            progress = (epoch + (step + 0.5) / len(self.feed)) / self.plan.epochs
            total += self._step(share, noise, progress)
            n_pairs += share.n_pairs
        return total, n_pairs

    def _step(self, share: Share, noise: Tensor, progress: float) -> Tensor:
        recipe = self.plan.recipe
        objective = recipe.objective(progress, share.n_pairs / len(share.all_nodes))
        loss, scores = self._engine.backward(share.batch, noise, objective)
        self.feed.remember(share, scores)
        for group in self.optimizer.param_groups:
            group["lr"] = group["peak_lr"] * recipe.rate_factor(progress)
        self._engine.step(self.optimizer, self._held)
        self.table.zero_grad()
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
