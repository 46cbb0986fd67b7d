"""The training loop."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..._arrays import Array
from ..._team import Team
from ...nn import DistributionEmbedding
from ..backends import Backend
from .feeds import Share
from .pairs import WeightedPairs
from .recipes import EDITION, Recipe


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
    backend: Backend
    epochs: int
    learning_rate: float
    batch_size: int | None
    device: torch.device
    team: Team
    edition: int = EDITION


class Training:
    """Train a table in place, from the values that it has. Iterating yields after each epoch.

    Each process of the team has the whole table, and finds the gradient of its share of a batch.
    """

    def __init__(
        self,
        table: DistributionEmbedding,
        pairs: WeightedPairs,
        plan: Plan,
        random: np.random.Generator,
    ) -> None:
        self.table, self.plan, self.random = table.to(plan.device), plan, random
        where = plan.backend, plan.device, plan.team
        self.feed = plan.recipe.feed(pairs, plan.batch_size, random, *where)
        self._stepper = plan.backend.stepper(table, plan.team, plan.recipe.coasts)
        self.optimizer = plan.recipe.optimizer(table, plan.learning_rate)
        self.losses: list[float] = []
        self._held: dict[str, Tensor] = {}
        for name, factors in plan.recipe.pace(table).items():
            self.slow(name, factors)

    def hold(self, name: str, rows: Array) -> None:
        """Keep the rows that a mask marks as they are, in one of the table's parameters."""
        self._held[name] = torch.from_numpy(rows).to(self.plan.device)

    def slow(self, name: str, factors: Array) -> None:
        """Multiply the rate of each row, in one of the table's parameters."""
        parameter = self.table.get_parameter(name)
        [group] = (g for g in self.optimizer.param_groups if g["params"][0] is parameter)
        group["peak_lr"] = group["peak_lr"] * torch.from_numpy(factors[:, None]).to(parameter)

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
        """Take the steps; return this process's total loss, and the number of pairs in all."""
        total, n_pairs = self.table.log_scale.new_zeros(()), 0
        shares = iter(self.feed)
        self._next = next(shares, None)
        for step in range(len(self.feed)):
            assert self._next is not None
            n_pairs += self._next.n_pairs
            progress = (epoch + (step + 0.5) / len(self.feed)) / self.plan.epochs
            total += self._step(self._next, shares, progress)
        return total, n_pairs

    def _step(self, share: Share, later: Iterator[Share], progress: float) -> Tensor:
        recipe, batch, noise = self.plan.recipe, share.batch, self.feed.noise(share, self.table.dim)
        loss = recipe.loss(progress, share.n_pairs / len(share.all_nodes))
        total, scores = self._stepper.backward(batch, share.weights, noise, loss)

        def draw_next() -> None:
            self.feed.remember(batch.nodes, batch.negatives, scores.negatives.detach())
            self.feed.exchange(share)
            self._next = next(later, None)

        for group in self.optimizer.param_groups:
            group["lr"] = group["peak_lr"] * recipe.rate_factor(progress)
        self._stepper.step(self.optimizer, self._held, draw_next)
        self.table.zero_grad()
        return total
