"""The ways to train: everything that differs between them, and nothing else."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import torch

from ...hierarchy import Hierarchy
from ...nn import DistributionEmbedding
from ...nn.losses import Loss, MarginLoss, RankingLoss, ThresholdLoss
from .feeds import Feed, LinkFeed, NodeFeed, PairFeed, PooledPairFeed
from .optimizers import TangentAdagrad, riemannian_adam
from .pairs import WeightedPairs, closure_of, edges_of
from .starts import start_as_published, start_at_origin, start_from_edges, start_from_graph


def _cosine(progress: float) -> float:
    return min(1.0, progress / 0.05) * (1 + math.cos(math.pi * progress)) / 2


def _burn_in(progress: float) -> float:
    return 1 / 40 if progress <= 0.01 else 1.0


def _as_adagrad(progress: float) -> float:
    """For Adam: after the warm-up, Adagrad's steps would shrink as 1/√t."""
    return _burn_in(progress) * math.sqrt(0.01 / max(progress, 0.01))


def _equation_5(progress: float, pairs_per_node: float) -> Loss:
    return MarginLoss(37.0)


def _cooling(progress: float, pairs_per_node: float) -> Loss:
    temperature = 300.0 * 30.0**-progress
    return RankingLoss(temperature, margin=2.0, least_slope=3e-3 / temperature)


def _threshold(progress: float, pairs_per_node: float) -> Loss:
    weight = pairs_per_node / 2  # a node's eight negatives count as four for each edge
    return ThresholdLoss(-300.0, 150.0, pull=0.05, negative_weight=weight, least_slope=2e-5)


class Recipe(NamedTuple):
    """By default: a start from the graph, hard negatives, and a ranking loss that cools."""

    pairs: Callable[[Hierarchy], WeightedPairs] = closure_of
    start: Callable[[DistributionEmbedding, Hierarchy, np.random.Generator], None] = (
        start_from_graph
    )
    feed: type[Feed] = NodeFeed
    loss: Callable[[float, float], Loss] = _cooling
    """Takes the share of the steps that is done, and the batch's pairs for each node."""
    rate_factor: Callable[[float], float] = _cosine
    epochs: int = 80
    learning_rate: float = 0.06
    """That of the means."""
    optimizer: Callable[[DistributionEmbedding, float], torch.optim.Optimizer] = riemannian_adam
    coasts: bool = True
    """Whether a node of the batch takes a step even if it has no gradient, by its momentum."""
    pins_root: bool = True
    """Whether the mean of a sole root stays where it starts."""


RECIPES = {
    "ranking": Recipe(),
    # For many unrelated parents. Far out, branches lie too far apart for a node to reach them all.
    "compact": Recipe(start=partial(start_from_graph, shell_spacing=0.2, step=0.4)),
    # The paper's Equation 5.
    "margin": Recipe(
        start=start_at_origin,
        feed=PairFeed,
        loss=_equation_5,
        rate_factor=_as_adagrad,
        epochs=1000,
        learning_rate=0.1,
        optimizer=partial(riemannian_adam, scale_factor=0.5, shear_factor=0.1, betas=(0.9, 0.999)),
        pins_root=False,
    ),
    # The same, with the paper's own optimiser and budget.
    "paper": Recipe(
        start=start_as_published,
        feed=PooledPairFeed,
        loss=_equation_5,
        rate_factor=_burn_in,
        epochs=10_000,
        learning_rate=0.6,
        optimizer=TangentAdagrad,
        coasts=False,
        pins_root=False,
    ),
    # The closure is never taken, and hard negatives would be the very ancestors to predict. The fit
    # is short, because a long one learns which ancestors were left out.
    "links": Recipe(
        pairs=edges_of,
        start=start_from_edges,
        feed=LinkFeed,
        loss=_threshold,
        epochs=30,
        learning_rate=0.08,
        optimizer=partial(riemannian_adam, betas=(0.6, 0.9)),
        pins_root=False,
    ),
}
