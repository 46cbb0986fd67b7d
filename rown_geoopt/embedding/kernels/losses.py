"""The twins of the torch losses, with the derivative of the loss by each score.

Node b has the scores ``positive[offsets[b]:offsets[b + 1]]`` and ``negative[b]``.
"""

import math

from ..._arrays import Array
from ..._kernels.elementary import exp, maximum
from ..._kernels.jit import inline, kernel
from ..._kernels.lanes import LANES, as_tile, where

_NEGLIGIBLE = -36.0  # exp of it vanishes beside 1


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
def ranking(
    offsets: Array,
    positive: Array,
    negative: Array,
    d_positive: Array,
    d_negative: Array,
    losses: Array,
    temperature: float,
    margin: float,
    least: float,
    lanes: Array,
) -> None:
    """Derivatives under ``least`` are set to zero. ``lanes`` is scratch of shape (1, LANES)."""
    for b in range(len(negative)):
        rival = _softmax(negative[b], temperature, d_negative[b], lanes)
        total = 0.0
        for p in range(offsets[b], offsets[b + 1]):
            loss, slope = _softplus(margin + rival - positive[p] / temperature)
            losses[b] += loss
            total += slope / temperature
            d_positive[p] = _unless_small(-slope / temperature, least)
        for j in range(negative.shape[1]):
            d_negative[b, j] = _unless_small(d_negative[b, j] * total, least)


@kernel
def hinge(
    offsets: Array,
    positive: Array,
    negative: Array,
    d_positive: Array,
    d_negative: Array,
    losses: Array,
    margin: float,
) -> None:
    for b in range(len(negative)):
        for p in range(offsets[b], offsets[b + 1]):
            for j in range(negative.shape[1]):
                excess = margin + negative[b, j] - positive[p]
                if not excess <= 0:  # NaN must reach the loss
                    losses[b] += excess
                    d_positive[p] -= 1
                    d_negative[b, j] += 1


@kernel
def threshold(
    offsets: Array,
    positive: Array,
    negative: Array,
    d_positive: Array,
    d_negative: Array,
    losses: Array,
    level: float,
    temperature: float,
    pull: float,
    negative_weight: float,
    least: float,
) -> None:
    """Derivatives under ``least`` are set to zero."""
    for b in range(len(negative)):
        for p in range(offsets[b], offsets[b + 1]):
            shortfall = (level - positive[p]) / temperature
            loss, slope = _softplus(shortfall)
            losses[b] += loss + pull * shortfall
            d_positive[p] = _unless_small(-(slope + pull) / temperature, least)
        for j in range(negative.shape[1]):
            _, share = _softplus((negative[b, j] - level) / temperature)
            losses[b] += negative_weight * share
            slope = negative_weight * share * (1 - share) / temperature
            d_negative[b, j] = _unless_small(slope, least)
