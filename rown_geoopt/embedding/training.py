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


def train(
    table: DistributionEmbedding,
    hierarchy: Hierarchy,
    recipe: Recipe,
    engine: Engine,
    *,
    epochs: int,
    learning_rate: float,
    batch_size: int | None,
    random: np.random.Generator,
) -> Iterator[Epoch]:
    """Train a new table in place, and yield after each epoch."""
    recipe.start(table, hierarchy, random)
    batches = recipe.batches(hierarchy, batch_size, random)
    optimizer = _optimizer(table, recipe, learning_rate)
    rates = [group["lr"] for group in optimizer.param_groups]
    roots = hierarchy.roots
    pinned = hierarchy.index(roots[0]) if recipe.pins_root and len(roots) == 1 else None
    for epoch in range(epochs):
        total = 0.0
        for step, batch in enumerate(batches):
            progress = (epoch + (step + 0.5) / len(batches)) / epochs
            noise = random.standard_normal((len(batch.nodes), table.dim))
            loss, scores = engine(table, batch, noise, recipe.objective(progress))
            if not math.isfinite(loss):
                raise FloatingPointError(
                    f"The loss became {loss} in epoch {epoch + 1}. Try a learning rate below "
                    f"{learning_rate:g}."
                )
            total += loss
            batches.remember(batch, scores)
            if pinned is not None:
                _clear_row_gradient(table.loc, pinned)
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * recipe.rate_factor(progress)
            optimizer.step()
            table.zero_grad()
        yield Epoch(epoch + 1, epochs, total / len(hierarchy.closure.values))


def _optimizer(table: DistributionEmbedding, recipe: Recipe, rate: float) -> FusedRiemannianAdam:
    # Adam moves a hyperbolic point by about the rate, but each coordinate of a Euclidean one.
    mean_rate = rate if table.family.hyperbolic else rate / math.sqrt(table.dim)
    scale_rate, shear_rate = rate * recipe.relative_scale_rate, rate * recipe.relative_shear_rate
    groups = [
        {"params": [table.loc], "lr": mean_rate},
        {"params": [table.log_scale], "lr": scale_rate, "bounds": _LOG_SCALE_BOUNDS},
        {"params": [table.shear], "lr": shear_rate, "bounds": _SHEAR_BOUNDS},
    ]
    return FusedRiemannianAdam(groups, betas=recipe.betas)


def _clear_row_gradient(parameter: torch.Tensor, row: int) -> None:
    assert parameter.grad is not None
    parameter.grad.values().numpy()[parameter.grad.indices()[0].numpy() == row] = 0
