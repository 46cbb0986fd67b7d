"""The losses with their settings, each for both engines."""

from dataclasses import astuple, dataclass

from torch import Tensor
from torch.nn.functional import softplus

from .._arrays import Array
from .._kernels.lanes import new_tiles
from ..nn import Scores, margin_loss, ranking_loss
from .kernels import losses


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


@dataclass(frozen=True)
class Threshold:
    """Ask ancestors to score above one level, which all nodes share, and negatives below it."""

    level: float
    temperature: float
    pull: float
    """The slope that remains for an ancestor above the level. It keeps a family together."""
    negative_weight: float
    """The most that a negative can cost. It is bounded since some negatives are ancestors."""
    least_weight: float

    def __call__(self, scores: Scores) -> Tensor:
        shortfall = (self.level - scores.ancestors) / self.temperature
        excess = (scores.negatives - self.level) / self.temperature
        missed = softplus(shortfall, threshold=40) + self.pull * shortfall
        return missed.sum() + self.negative_weight * excess.sigmoid().sum()

    def compiled(self, *arrays: Array) -> None:
        losses.threshold(*arrays, *astuple(self))  # type: ignore[arg-type]


Objective = Ranking | Margin | Threshold
