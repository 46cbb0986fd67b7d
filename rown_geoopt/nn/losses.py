"""The losses of a hierarchy embedding, and the batches and scores that they take."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import softplus


class Batch(NamedTuple):
    """Node numbers for one training step."""

    nodes: Tensor
    """Shape (B,): the nodes to draw a sample from."""
    ancestors: Tensor
    """Shape (P,): the nodes under which those samples should be likely."""
    owners: Tensor
    """Shape (P,), ascending: for each ancestor, the position of its descendant in `nodes`."""
    negatives: Tensor
    """Shape (B, K): the nodes under which they should be unlikely, with -1 for none."""


class Scores(NamedTuple):
    """The log-densities of each node's sample, laid out like its `Batch`.

    Up to the node's own entropy, which both public losses cancel, each estimates -KL(node ‖ other).
    """

    ancestors: Tensor
    """Shape (P,)."""
    owners: Tensor
    """Shape (P,), as in the batch."""
    negatives: Tensor
    """Shape (B, K), with -inf for none."""


def ranking_loss(scores: Scores, temperature: float = 50.0, margin: float = 3.0) -> Tensor:
    """Ask every ancestor to outscore all the negatives.

    The sum over ancestors p of ``softplus(margin + logsumexp(negatives/T) - score(p)/T)``.

    >>> scores = Scores(torch.tensor([-50.0]), torch.tensor([0]), torch.tensor([[-200.0]]))
    >>> ranking_loss(scores)  # exactly at the margin: log 2
    tensor(0.6931)
    """
    return RankingLoss(temperature, margin)(scores)


def margin_loss(scores: Scores, margin: float = 37.0) -> Tensor:
    """Equation 5 of Cho et al. (2022), summed over each ancestor and each negative of a node.

    ``max(0, margin + KL(node ‖ ancestor) - KL(node ‖ negative))``.

    >>> scores = Scores(torch.tensor([-50.0]), torch.tensor([0]), torch.tensor([[-80.0]]))
    >>> margin_loss(scores)
    tensor(7.)
    """
    return MarginLoss(margin)(scores)


# The losses with their settings. ``weights`` multiply the term of each (node, ancestor) pair. In
# training, a score whose derivative is under ``least_slope`` is left out of the backward pass.


@dataclass(frozen=True)
class RankingLoss:
    """`ranking_loss`."""

    temperature: float
    margin: float
    least_slope: float = 0.0

    def __call__(self, scores: Scores, weights: Tensor | float = 1.0) -> Tensor:
        # A finite stand-in for -inf, since a row of nothing else would have a NaN gradient.
        lowest = torch.finfo(scores.negatives.dtype).min
        rivals = (scores.negatives / self.temperature).clamp(min=lowest).logsumexp(-1)
        rivals = rivals.index_select(0, scores.owners)
        excess = self.margin + rivals - scores.ancestors / self.temperature
        return (weights * softplus(excess, threshold=40)).sum()


@dataclass(frozen=True)
class MarginLoss:
    """`margin_loss`."""

    margin: float
    least_slope = 0.0

    def __call__(self, scores: Scores, weights: Tensor | float = 1.0) -> Tensor:
        negatives = scores.negatives.index_select(0, scores.owners)
        excess = self.margin + negatives - scores.ancestors[:, None]
        return (weights * excess.relu().sum(-1)).sum()


@dataclass(frozen=True)
class ThresholdLoss:
    """Ask ancestors to score above one level, which all nodes share, and negatives below it."""

    level: float
    temperature: float
    pull: float
    """The slope that remains for an ancestor above the level. It keeps a family together."""
    negative_weight: float
    """The most that a negative can cost. It is bounded since some negatives are ancestors."""
    least_slope: float = 0.0

    def __call__(self, scores: Scores, weights: Tensor | float = 1.0) -> Tensor:
        shortfall = (self.level - scores.ancestors) / self.temperature
        excess = (scores.negatives - self.level) / self.temperature
        missed = softplus(shortfall, threshold=40) + self.pull * shortfall
        return (weights * missed).sum() + self.negative_weight * excess.sigmoid().sum()


Loss = RankingLoss | MarginLoss | ThresholdLoss
