"""The training loop."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..._arrays import Array
from ..._team import Team
from ...nn import Batch, DistributionEmbedding
from ..backends import Backend
from .feeds import Share
from .pairs import WeightedPairs
from .recipes import Recipe


class Epoch(NamedTuple):
    """What a fit's callback is told."""

    number: int
    """Of the epoch that just ended, from 1."""
    total: int
    loss: float
    """The mean over the epoch's (node, ancestor) pairs."""


class Setup(NamedTuple):
    """How a table is trained: a model's settings, with the defaults filled in."""

    recipe: Recipe
    backend: Backend
    epochs: int
    learning_rate: float
    batch_size: int | None
    device: torch.device
    team: Team


class Training:
    """Train a table in place, from the values that it has. Iterating yields after each epoch.

    Each process of the team has the whole table, and finds the gradient of its share of a batch.
    """

    def __init__(
        self,
        table: DistributionEmbedding,
        pairs: WeightedPairs,
        setup: Setup,
        random: np.random.Generator,
    ) -> None:
        self.table, self.setup, self.random = table.to(setup.device), setup, random
        where = setup.backend, setup.device, setup.team
        self.feed = setup.recipe.feed(pairs, setup.batch_size, random, *where, defers=True)
        self._stepper = setup.backend.stepper(table, setup.team, setup.recipe.coasts)
        self.optimizer = setup.recipe.optimizer(table, setup.learning_rate)
        self.losses: list[float] = []
        self._held: dict[str, Tensor] = {}
        for name, factors in setup.recipe.pace(table).items():
            self.slow(name, factors)

    def hold(self, name: str, rows: Array) -> None:
        """Keep the rows that a mask marks as they are, in one of the table's parameters."""
        self._held[name] = torch.from_numpy(rows).to(self.setup.device)

    def slow(self, name: str, factors: Array) -> None:
        """Multiply the rate of each row, in one of the table's parameters."""
        parameter = self.table.get_parameter(name)
        [group] = (g for g in self.optimizer.param_groups if g["params"][0] is parameter)
        group["peak_lr"] = group["peak_lr"] * torch.from_numpy(factors[:, None]).to(parameter)

    def __iter__(self) -> Iterator[Epoch]:
        for epoch in range(len(self.losses), self.setup.epochs):
            total, n_pairs = self.run_epoch(epoch)
            loss = self.setup.team.add(total).item() / n_pairs  # the epoch's one wait for a device
            if not math.isfinite(loss):
                raise FloatingPointError(
                    f"The loss became {loss} in epoch {epoch + 1}. Try a learning rate below "
                    f"{self.setup.learning_rate:g}."
                )
            self.losses.append(loss)
            yield Epoch(epoch + 1, self.setup.epochs, loss)

    def run_epoch(self, epoch: int) -> tuple[Tensor, int]:
        """Take the steps; return this process's total loss, and the number of pairs in all."""
        total, n_pairs = self.table.log_scale.new_zeros(()), 0
        shares = iter(self.feed)
        self._next = next(shares, None)
        for step in range(len(self.feed)):
            assert self._next is not None
            n_pairs += self._next.n_pairs
            progress = (epoch + (step + 0.5) / len(self.feed)) / self.setup.epochs
            total += self._step(self._next, shares, progress)
        return total, n_pairs

    def _step(self, share: Share, later: Iterator[Share], progress: float) -> Tensor:
        recipe, batch = self.setup.recipe, share.batch
        noise = self.feed.noise(share, self.table.dim)
        loss = recipe.loss(progress, share.n_pairs / len(share.all_nodes))
        total, scores = self._stepper.backward(batch, share.weights, noise, loss)

        def draw_next() -> None:
            if isinstance(batch, Batch) and scores is not None:
                self.feed.remember(batch.nodes, batch.negatives, scores.negatives.detach())
            self.feed.exchange(share)
            self._next = next(later, None)

        for group in self.optimizer.param_groups:
            group["lr"] = group["peak_lr"] * recipe.rate_factor(progress)
        self._stepper.step(self.optimizer, self._held, draw_next)
        self.table.zero_grad()
        return total
