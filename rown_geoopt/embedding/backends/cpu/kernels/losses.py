"""The twins of the torch losses, with the derivative of the loss by each score.

Node b has the scores ``positive[offsets[b]:offsets[b + 1]]`` and ``negative[b]``. Derivatives
under ``least`` are set to zero.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from ....._arrays import Array
from ....._kernels.elementary import exp, maximum
from ....._kernels.jit import inline, kernel
from ....._kernels.lanes import LANES, as_tile, where
from .....nn.losses import MarginLoss, RankingLoss, ThresholdLoss

_NEGLIGIBLE = -36.0  # exp of it vanishes beside 1


class Terms(NamedTuple):
    """What a loss reads, and zeros for what it writes."""

    offsets: Array
    weights: Array
    positive: Array
    negative: Array
    d_positive: Array
    d_negative: Array
    losses: Array
    lanes: Array
    """Scratch of shape (1, LANES)."""


@inline
def _softmax(scores: Array, temperature: float, out: Array, lanes: Array) -> float:
    """Write softmax(scores/T) to ``out``, and return logsumexp(scores/T)."""
    top = -math.inf
    for value in scores:
        top = max(top, value)
    if top == -math.inf:
        return top
    total, tile = 0.0, as_tile(lanes)
    for start in range(0, len(scores), LANES):
        count = min(LANES, len(scores) - start)
        for j in range(count):
            lanes[0, j] = scores[start + j]
        shifted = (tile[0] - top) / temperature
        tile[0] = where(shifted < _NEGLIGIBLE, 0.0, exp(maximum(shifted, _NEGLIGIBLE)))
        for j in range(count):
            out[start + j] = lanes[0, j]
            total += lanes[0, j]
    for j in range(len(out)):
        out[j] *= 1 / total
    return top / temperature + math.log(total)


@inline
def _softplus(x: float) -> tuple[float, float]:
    """log(1 + exp(x)) and its derivative."""
    if x < _NEGLIGIBLE:
        return 0.0, 0.0
    small = math.exp(-abs(x))
    return max(x, 0.0) + math.log1p(small), (1.0 if x > 0 else small) / (1 + small)


@inline
def _unless_small(weight: float, least: float) -> float:
    return 0.0 if abs(weight) < least else weight


@kernel
def _ranking(t: Terms, temperature: float, margin: float, least: float) -> None:
    for b in range(len(t.negative)):
        rival = _softmax(t.negative[b], temperature, t.d_negative[b], t.lanes)
        total = 0.0
        for p in range(t.offsets[b], t.offsets[b + 1]):
            loss, slope = _softplus(margin + rival - t.positive[p] / temperature)
            t.losses[b] += t.weights[p] * loss
            slope *= t.weights[p] / temperature
            total += slope
            t.d_positive[p] = _unless_small(-slope, least)
        for j in range(t.negative.shape[1]):
            t.d_negative[b, j] = _unless_small(t.d_negative[b, j] * total, least)


@kernel
def _margin(t: Terms, margin: float) -> None:
    for b in range(len(t.negative)):
        for p in range(t.offsets[b], t.offsets[b + 1]):
            for j in range(t.negative.shape[1]):
                excess = margin + t.negative[b, j] - t.positive[p]
                if not excess <= 0:  # NaN must reach the loss
                    t.losses[b] += t.weights[p] * excess
                    t.d_positive[p] -= t.weights[p]
                    t.d_negative[b, j] += t.weights[p]


@kernel
def _threshold(
    t: Terms, level: float, temperature: float, pull: float, negative_weight: float, least: float
) -> None:
    for b in range(len(t.negative)):
        for p in range(t.offsets[b], t.offsets[b + 1]):
            shortfall = (level - t.positive[p]) / temperature
            loss, slope = _softplus(shortfall)
            t.losses[b] += t.weights[p] * (loss + pull * shortfall)
            t.d_positive[p] = _unless_small(-t.weights[p] * (slope + pull) / temperature, least)
        for j in range(t.negative.shape[1]):
            _, share = _softplus((t.negative[b, j] - level) / temperature)
            t.losses[b] += negative_weight * share
            slope = negative_weight * share * (1 - share) / temperature
            t.d_negative[b, j] = _unless_small(slope, least)


TWINS: dict[type, Callable[..., None]] = {
    RankingLoss: _ranking,
    MarginLoss: _margin,
    ThresholdLoss: _threshold,
}
"""Each takes the terms, and then the fields of its loss."""
