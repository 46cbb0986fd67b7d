"""The twins of the torch losses, with the derivative of the loss by each score.

Node b's ancestors have the scores ``scores[offsets[b]:offsets[b + 1]]``. After those of all nodes
comes a row of scores for each node's negatives. Derivatives under ``least`` are set to zero.
"""

from typing import Any, NamedTuple

import triton.language as tl

from ....._kernels.cuda import tiles
from ....._kernels.cuda.launch import inline, kernel
from ....._kernels.cuda.tiles import Mask, Number, Vector, own_rows
from .....nn.losses import MarginLoss, RankingLoss, ThresholdLoss


class Terms(NamedTuple):
    """What a loss reads, and room for what it writes."""

    offsets: Any
    weights: Any
    scores: Any
    slopes: Any
    losses: Any


class Nodes(NamedTuple):
    """One program's part of the `Terms`."""

    rows: Number
    exist: Mask
    first: Number
    n_above: Number
    first_negative: Number
    negative: Vector


@inline
def _nodes(
    t: Terms, size: Number, N_EACH: tl.constexpr, WIDTH: tl.constexpr, BLOCK: tl.constexpr
) -> Nodes:
    rows, exist = own_rows(size, BLOCK)
    first = tl.load(t.offsets + rows)
    n_above = tl.where(exist, tl.load(t.offsets + rows + 1) - first, 0)
    first_negative = tl.load(t.offsets + size) + rows * N_EACH
    negative = tiles.load(t.scores + first_negative, N_EACH, WIDTH)
    negative = tl.where(tiles.axes(WIDTH) < N_EACH, negative, -float("inf"))
    return Nodes(rows, exist, first, n_above, first_negative, negative)


@inline
def _ancestor(t: Terms, nodes: Nodes, turn: Number) -> tuple[Number, Number]:
    """The score and the weight of each node's next one. A node that has no more gets zeros."""
    at, exist = nodes.first + turn, turn < nodes.n_above
    return tl.load(t.scores + at, exist, 0.0), tl.load(t.weights + at, exist, 0.0)


@inline
def _set_slope(t: Terms, nodes: Nodes, turn: Number, slope: Number) -> None:
    tl.store(t.slopes + nodes.first + turn, slope, turn < nodes.n_above)


@inline
def _finish(t: Terms, nodes: Nodes, loss: Number, d_negative: Vector, N_EACH: tl.constexpr) -> None:
    tl.store(t.losses + nodes.rows, loss, nodes.exist)
    tiles.store(t.slopes + nodes.first_negative, d_negative, nodes.exist, N_EACH)


@inline
def _softmax(x: Vector) -> tuple[Vector, Number]:
    """With the logsumexp. A row of nothing but -inf gives zeros and -inf."""
    top = tl.max(x, 0)
    top = tl.where(top == -float("inf"), 0.0, top)
    grown = tl.exp(x - top)
    total = tl.sum(grown, 0)
    return grown * tl.where(total == 0, 0.0, 1 / total), top + tl.log(total)


@inline
def _softplus(x: Number) -> tuple[Number, Number]:
    """log(1 + exp(x)) and its derivative."""
    small = tl.exp(-tl.abs(x))
    return tl.maximum(x, 0.0) + tl.log(1 + small), tl.where(x > 0, 1.0, small) / (1 + small)


@inline
def _unless_small(slope: Number, least: Number) -> Number:
    return tl.where(tl.abs(slope) < least, 0.0, slope)


@kernel
def _ranking(
    t: Terms,
    temperature: tl.float64,
    margin: tl.float64,
    least: tl.float64,
    N_EACH: tl.constexpr,
    WIDTH: tl.constexpr,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    nodes = _nodes(t, size, N_EACH, WIDTH, BLOCK)
    shares, rival = _softmax(nodes.negative * (1 / temperature))
    loss, total = tl.zeros_like(rival), tl.zeros_like(rival)
    for turn in range(tl.max(nodes.n_above)):
        score, weight = _ancestor(t, nodes, turn)
        term, slope = _softplus(margin + rival - score / temperature)
        slope *= weight / temperature
        loss += weight * term
        total += slope
        _set_slope(t, nodes, turn, _unless_small(-slope, least))
    _finish(t, nodes, loss, _unless_small(shares * total, least), N_EACH)


@kernel
def _margin(
    t: Terms,
    margin: tl.float64,
    N_EACH: tl.constexpr,
    WIDTH: tl.constexpr,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    nodes = _nodes(t, size, N_EACH, WIDTH, BLOCK)
    loss, d_negative = tl.zeros([BLOCK], tl.float64), tl.zeros_like(nodes.negative)
    for turn in range(tl.max(nodes.n_above)):
        score, weight = _ancestor(t, nodes, turn)
        excess = margin + nodes.negative - score
        slopes = tl.where(excess <= 0, 0.0, weight)
        loss += weight * tl.sum(tl.where(excess <= 0, 0.0, excess), 0)  # NaN must reach the loss
        d_negative += slopes
        _set_slope(t, nodes, turn, -tl.sum(slopes, 0))
    _finish(t, nodes, loss, d_negative, N_EACH)


@kernel
def _threshold(
    t: Terms,
    level: tl.float64,
    temperature: tl.float64,
    pull: tl.float64,
    negative_weight: tl.float64,
    least: tl.float64,
    N_EACH: tl.constexpr,
    WIDTH: tl.constexpr,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    nodes = _nodes(t, size, N_EACH, WIDTH, BLOCK)
    shares = _softplus((nodes.negative - level) / temperature)[1]
    loss = negative_weight * tl.sum(shares, 0)
    for turn in range(tl.max(nodes.n_above)):
        score, weight = _ancestor(t, nodes, turn)
        shortfall = (level - score) / temperature
        term, slope = _softplus(shortfall)
        loss += weight * (term + pull * shortfall)
        _set_slope(t, nodes, turn, _unless_small(-weight * (slope + pull) / temperature, least))
    d_negative = negative_weight * shares * (1 - shares) / temperature
    _finish(t, nodes, loss, _unless_small(d_negative, least), N_EACH)


TWINS = {RankingLoss: _ranking, MarginLoss: _margin, ThresholdLoss: _threshold}
"""Each takes the terms, and then the fields of its loss."""
