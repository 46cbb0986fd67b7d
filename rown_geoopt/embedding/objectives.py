"""The losses with their settings, each for both engines."""

from dataclasses import dataclass

from torch import Tensor

from .._compiled.lanes import new_tiles
from ..nn import Scores, margin_loss, ranking_loss
from .kernels import losses
from .kernels.nodes import Array


@dataclass(frozen=True)
class Ranking:
    """`ranking_loss`."""

    temperature: float
    margin: float
    least_weight: float
    """A score with a smaller derivative is left out of the backward pass."""

    def __call__(self, scores: Scores) -> Tensor:
        return ranking_loss(scores, self.temperature, self.margin)

    def compiled(self, *arrays: Array) -> None:
        settings = self.temperature, self.margin, self.least_weight
        losses.ranking(*arrays, *settings, new_tiles(1))  # type: ignore[call-arg,arg-type]


@dataclass(frozen=True)
class Margin:
    """`margin_loss`."""

    margin: float
    least_weight: float = 0.0

    def __call__(self, scores: Scores) -> Tensor:
        return margin_loss(scores, self.margin)

    def compiled(self, *arrays: Array) -> None:
        losses.hinge(*arrays, self.margin)  # type: ignore[call-arg,arg-type]


Objective = Ranking | Margin
