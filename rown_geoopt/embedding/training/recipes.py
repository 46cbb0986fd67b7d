"""The ways to train: everything that differs between them, and nothing else."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch

from ..._arrays import Array
from ...distributions.families import Family
from ...hierarchy import Hierarchy
from ...nn import DistributionEmbedding
from ...nn.losses import Loss, MarginLoss, RankingLoss, ThresholdLoss
from . import wedges
from .feeds import Feed, LinkFeed, NodeFeed, PooledNodeFeed, PooledPairFeed
from .optimizers import TangentAdagrad, riemannian_adam
from .pairs import WeightedPairs, closure_of, edges_of
from .starts import (
    start_as_published,
    start_beside_parents,
    start_from_all_parents,
    start_from_edges,
    start_from_one_parent,
)


def _cosine(progress: float) -> float:
    return min(1.0, progress / 0.05) * (1 + math.cos(math.pi * progress)) / 2


def _burn_in(progress: float) -> float:
    return 1 / 40 if progress <= 0.01 else 1.0


def _equation_5(progress: float, pairs_per_node: float) -> Loss:
    return MarginLoss(37.0)


def cooling(
    progress: float,
    pairs_per_node: float,
    first: float = 200,
    fall: float = 100,
    margin: float = 2.0,
) -> Loss:
    temperature = first * fall**-progress
    return RankingLoss(temperature, margin, least_slope=3e-3 / temperature)


def _threshold(progress: float, pairs_per_node: float) -> Loss:
    weight = pairs_per_node / 2  # a node's eight negatives count as four for each edge
    return ThresholdLoss(-300.0, 150.0, pull=0.05, negative_weight=weight, least_slope=2e-5)


def _ranking_adam(table: DistributionEmbedding, rate: float) -> torch.optim.Optimizer:
    """The more scales a node has, the sooner one of them runs wild at a high rate."""
    return riemannian_adam(table, rate, scale_factor=26 / max(table.dim, 10), betas=(0.5, 0.99))


class Recipe(NamedTuple):
    """By default: a start from the graph, hard negatives, and a ranking loss that cools."""

    pairs: Callable[[Any, DistributionEmbedding], WeightedPairs] = partial(closure_of, favour=12)
    """Takes the hierarchy or the graph, and the table as it starts."""
    start: Callable[[DistributionEmbedding, Any, np.random.Generator], None] = (
        start_from_all_parents
    )
    start_added: Callable[[DistributionEmbedding, Hierarchy, Array, np.random.Generator], None] = (
        start_beside_parents
    )
    """Takes a mask of the new rows, and leaves the others as they are."""
    feed: type[Feed] = PooledNodeFeed
    loss: Callable[[float, float], Loss] = cooling
    """Takes the share of the steps that is done, and the batch's pairs for each node."""
    rate_factor: Callable[[float], float] = _cosine
    epochs: int = 80
    learning_rate: float = 0.06
    """That of the means."""
    optimizer: Callable[[DistributionEmbedding, float], torch.optim.Optimizer] = _ranking_adam
    pace: Callable[[DistributionEmbedding], dict[str, Array]] = lambda table: {}
    """What multiplies the rate of each row, in some of the table's parameters."""
    coasts: bool = True
    """Whether a node of the batch takes a step even if it has no gradient, by its momentum."""
    pins_root: bool = True
    """Whether the mean of a sole root stays where it starts."""


_ONE_PARENT = Recipe(
    pairs=closure_of,
    start=start_from_one_parent,
    feed=NodeFeed,
    loss=partial(cooling, first=300.0, fall=30.0),
    optimizer=riemannian_adam,
)
"""What ``"ranking"`` is in the plane, where smoothing tangles branches."""

WEDGES = _ONE_PARENT._replace(
    pairs=wedges.pairs_in_reach,
    start=wedges.start_in_wedges,
    start_added=wedges.start_in_gaps,
    optimizer=partial(riemannian_adam, bounds=wedges.LOG_SCALE_BOUNDS),
    pace=wedges.pace,
)
"""What it is there for a rotated family."""

RECIPES = {
    "ranking": Recipe(),
    # For many unrelated parents.
    "compact": _ONE_PARENT._replace(start=partial(start_from_one_parent, spacing=0.2, step=0.4)),
    # The paper's Equation 5, with its own optimiser and budget.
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


def choose(objective: str, family: Family, dim: int, in_wedges: bool = True) -> Recipe:
    """``in_wedges`` is False for a table that was laid out otherwise, and must go on so."""
    if objective == "ranking" and dim == 2:
        return WEDGES if family.rotated and in_wedges else _ONE_PARENT
    return RECIPES[objective]
