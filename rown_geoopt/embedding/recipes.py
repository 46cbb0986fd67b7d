"""The two ways to train: everything that differs between them, and nothing else."""

import math
from typing import Protocol

import numpy as np

from ..hierarchy import Hierarchy
from ..nn import DistributionEmbedding
from .batches import NodeBatches, PairBatches
from .objectives import Margin, Objective, Ranking
from .start import start_from_graph


class Recipe(Protocol):
    """``progress`` is the share of the steps that is done."""

    batches: type[NodeBatches] | type[PairBatches]
    epochs: int
    learning_rate: float
    """That of the means."""
    relative_scale_rate: float
    relative_shear_rate: float
    betas: tuple[float, float]
    pins_root: bool
    """Whether the mean of a sole root stays where it starts."""

    def start(
        self, table: DistributionEmbedding, hierarchy: Hierarchy, random: np.random.Generator
    ) -> None: ...

    def rate_factor(self, progress: float) -> float: ...

    def objective(self, progress: float) -> Objective: ...


class RankingRecipe:
    """The default: a start from the graph, hard negatives, and a ranking loss that cools."""

    batches: type[NodeBatches] | type[PairBatches] = NodeBatches
    epochs = 80
    learning_rate = 0.06
    relative_scale_rate = 2.0
    relative_shear_rate = 0.5
    betas = (0.6, 0.99)
    pins_root = True
    start = staticmethod(start_from_graph)

    def rate_factor(self, progress: float) -> float:
        return min(1.0, progress / 0.05) * (1 + math.cos(math.pi * progress)) / 2

    def objective(self, progress: float) -> Objective:
        temperature = 300.0 * 30.0**-progress
        return Ranking(temperature, margin=2.0, least_weight=3e-3 / temperature)


class MarginRecipe:
    """The paper's: Equation 5 from a start at the origin, with a warm-up at 1/40 of the rate.

    The paper steps with Adagrad, whose steps shrink as 1/√t. Here Adam's rate does that.
    """

    batches: type[NodeBatches] | type[PairBatches] = PairBatches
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

    def objective(self, progress: float) -> Objective:
        return Margin(37.0)


RECIPES: dict[str, Recipe] = {"ranking": RankingRecipe(), "margin": MarginRecipe()}
