"""The twins of the torch losses, for one node, with the derivative of the loss by each score."""

import dataclasses
import math
from typing import NamedTuple

from ....._arrays import Array
from ....._kernels.elementary import exp, maximum
from ....._kernels.jit import inline
from ....._kernels.lanes import LANES, as_tile, fill, total, where
from ....._kernels.memory import load
from .....nn.losses import Loss, MarginLoss, RankingLoss, ThresholdLoss

_NEGLIGIBLE = -36.0  # exp of it vanishes beside 1
_KINDS = RankingLoss, MarginLoss, ThresholdLoss


class Settings(NamedTuple):
    """The fields of all losses, of which ``kind`` picks one."""

    kind: int
    temperature: float = 0.0
    margin: float = 0.0
    level: float = 0.0
    pull: float = 0.0
    negative_weight: float = 0.0
    least_slope: float = 0.0


def as_settings(loss: Loss) -> Settings:
    fields = {name: float(value) for name, value in dataclasses.asdict(loss).items()}
    return Settings(_KINDS.index(type(loss)), **fields)


class Terms(NamedTuple):
    """A node's scores, and zeros for their slopes. Lanes may be read past ``negative``'s end."""

    weights: Array
    positive: Array
    d_positive: Array
    negative: Array
    d_negative: Array


@inline
def _log_sum_exp(scores: Array, temperature: float, ramp: Array) -> float:
    """Of scores/T."""
    top = -math.inf
    for j in range(len(scores)):
        top = top if scores[j] < top else scores[j]
    if top == -math.inf:
        return top
    sums = fill(0.0)
    for start in range(0, len(scores), LANES):
        shifted = (load(scores, start) - top) * (1 / temperature)
        shifted = where(as_tile(ramp)[0] < len(scores) - start, shifted, -math.inf)
        sums += where(shifted < _NEGLIGIBLE, 0.0, exp(maximum(shifted, _NEGLIGIBLE)))
    return top / temperature + math.log(total(sums))


@inline
def _softplus(x: float) -> tuple[float, float]:
    """log(1 + exp(x)) and its derivative."""
    if x < _NEGLIGIBLE:
        return 0.0, 0.0
    small = math.exp(-abs(x))
    return max(x, 0.0) + math.log1p(small), (1.0 if x > 0 else small) / (1 + small)


@inline
def _unless_small(slope: float, s: Settings) -> float:
    return 0.0 if abs(slope) < s.least_slope else slope


@inline
def _ranking(s: Settings, t: Terms, ramp: Array) -> float:
    rival, sharpness = _log_sum_exp(t.negative, s.temperature, ramp), 1 / s.temperature
    result = push = 0.0
    for p in range(len(t.positive)):
        loss, slope = _softplus(s.margin + rival - t.positive[p] * sharpness)
        result += t.weights[p] * loss
        slope *= t.weights[p] * sharpness
        push += slope
        t.d_positive[p] = _unless_small(-slope, s)
    if push > s.least_slope:  # which the negatives share
        least = rival + math.log(s.least_slope / push)
        for j in range(len(t.negative)):
            if t.negative[j] * sharpness > least:
                t.d_negative[j] = push * math.exp(t.negative[j] * sharpness - rival)
    return result


@inline
def _margin(s: Settings, t: Terms) -> float:
    result = 0.0
    for p in range(len(t.positive)):
        for j in range(len(t.negative)):
            excess = s.margin + t.negative[j] - t.positive[p]
            if not excess <= 0:  # NaN must reach the loss
                result += t.weights[p] * excess
                t.d_positive[p] -= t.weights[p]
                t.d_negative[j] += t.weights[p]
    return result


@inline
def _threshold(s: Settings, t: Terms) -> float:
    result = 0.0
    for p in range(len(t.positive)):
        shortfall = (s.level - t.positive[p]) / s.temperature
        loss, slope = _softplus(shortfall)
        result += t.weights[p] * (loss + s.pull * shortfall)
        t.d_positive[p] = _unless_small(-t.weights[p] * (slope + s.pull) / s.temperature, s)
    for j in range(len(t.negative)):
        _, share = _softplus((t.negative[j] - s.level) / s.temperature)
        result += s.negative_weight * share
        t.d_negative[j] = _unless_small(s.negative_weight * share * (1 - share) / s.temperature, s)
    return result


@inline
def node_loss(s: Settings, t: Terms, ramp: Array) -> float:
    if s.kind == 0:
        return _ranking(s, t, ramp)
    return _margin(s, t) if s.kind == 1 else _threshold(s, t)
