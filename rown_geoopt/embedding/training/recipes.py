"""The ways to train: everything that differs between them, and nothing else."""

import math
from collections.abc import Callable
from functools import partial
from typing import Protocol

import numpy as np

from ...hierarchy import Hierarchy
from ...nn import DistributionEmbedding
from ...nn.losses import Loss, MarginLoss, RankingLoss, ThresholdLoss
from .feeds import Feed, LinkFeed, NodeFeed, PairFeed
from .pairs import WeightedPairs, closure_of, edges_of
from .starts import start_from_edges, start_from_graph


class Recipe(Protocol):
    """``progress`` is the share of the steps that is done."""

    feed: type[Feed]
    epochs: int
    learning_rate: float
    """That of the means."""
    relative_scale_rate: float
    relative_shear_rate: float
    betas: tuple[float, float]
    pins_root: bool
    """Whether the mean of a sole root stays where it starts."""

    def pairs(self, hierarchy: Hierarchy) -> WeightedPairs: ...

    def start(
        self, table: DistributionEmbedding, hierarchy: Hierarchy, random: np.random.Generator
    ) -> None: ...

    def rate_factor(self, progress: float) -> float: ...

    def loss(self, progress: float, pairs_per_node: float) -> Loss: ...


class RankingRecipe:
    """The default: a start from the graph, hard negatives, and a ranking loss that cools."""

    pairs: Callable[..., WeightedPairs] = staticmethod(closure_of)
    feed: type[Feed] = NodeFeed
    epochs = 80
    learning_rate = 0.06
    relative_scale_rate = 2.0
    relative_shear_rate = 0.5
    betas = (0.6, 0.99)
    pins_root = True
    start: Callable[..., None] = staticmethod(start_from_graph)

    def rate_factor(self, progress: float) -> float:
        return min(1.0, progress / 0.05) * (1 + math.cos(math.pi * progress)) / 2

    def loss(self, progress: float, pairs_per_node: float) -> Loss:
        temperature = 300.0 * 30.0**-progress
        return RankingLoss(temperature, margin=2.0, least_slope=3e-3 / temperature)


class CompactRecipe(RankingRecipe):
    """For graphs with many unrelated parents: the default, but started close to the origin.

    Far out, the branches lie too far apart for a node to reach its other parents.
    """

    start = staticmethod(partial(start_from_graph, shell_spacing=0.2, step=0.4))


class LinksRecipe(RankingRecipe):
    """For link prediction: the edges are all that is known, and their closure is never taken.

    Hard negatives would be the very ancestors that are to be predicted, so there are none. The fit
    is short, because a long one learns which ancestors were left out.
    """

    pairs = staticmethod(edges_of)
    feed: type[Feed] = LinkFeed
    epochs = 30
    learning_rate = 0.08
    betas = (0.6, 0.9)
    pins_root = False
    start = staticmethod(start_from_edges)

    def loss(self, progress: float, pairs_per_node: float) -> Loss:
        weight = pairs_per_node / 2  # a node's eight negatives count as four for each edge
        return ThresholdLoss(-300.0, 150.0, pull=0.05, negative_weight=weight, least_slope=2e-5)


class MarginRecipe:
    """The paper's: Equation 5 from a start at the origin, with a warm-up at 1/40 of the rate.

    The paper steps with Adagrad, whose steps shrink as 1/√t. Here Adam's rate does that.
    """

    pairs: Callable[..., WeightedPairs] = staticmethod(closure_of)
    feed: type[Feed] = PairFeed
    epochs = 1000
    learning_rate = 0.1
    relative_scale_rate = 0.5
    relative_shear_rate = 0.1
    betas = (0.9, 0.999)
    pins_root = False

    def start(
        self, table: DistributionEmbedding, hierarchy: Hierarchy, random: np.random.Generator
    ) -> None:
        """A new table's means are the paper's already; its scales start at softplus(0)."""
        table.log_scale.data.fill_(math.log(math.log(2)))

    def rate_factor(self, progress: float) -> float:
        return 1 / 40 if progress <= 0.01 else math.sqrt(0.01 / progress)

    def loss(self, progress: float, pairs_per_node: float) -> Loss:
        return MarginLoss(37.0)


RECIPES: dict[str, Recipe] = {
    "ranking": RankingRecipe(),
    "compact": CompactRecipe(),
    "margin": MarginRecipe(),
    "links": LinksRecipe(),
}
