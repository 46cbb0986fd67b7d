"""Adam's step on the rows of a table, in one pass over each.

Row ``rows[j]`` of a parameter has the gradient ``gradient[j]``.
"""

import math
from typing import Any, NamedTuple

from .._arrays import Array
from .._kernels import maps
from .._kernels.elementary import dot, maximum, scale
from .._kernels.jit import inline, kernel
from .._kernels.lanes import LANES, Lanes, Tile, as_tile, new_tiles, sqrt
from .._kernels.maps import Mean
from .._kernels.memory import prefetch


class Rates(NamedTuple):
    rates: Array
    """The learning rate over the first moment's bias correction: for each row, or one for all."""
    beta1: float
    beta2: float
    correction: float
    """The inverse root of the second moment's bias correction."""
    eps: float


class Moving(NamedTuple):
    """A parameter and its moments."""

    point: Array
    exp_avg: Array
    exp_avg_sq: Array


@inline
def _average(old: Any, new: Any, beta: float) -> Any:
    return beta * old + (1 - beta) * new


@inline
def _rate(adam: Rates, row: int) -> float:
    return adam.rates[min(row, len(adam.rates) - 1)]


@inline
def _step_size(rate: Any, root_of_second_moment: Any, adam: Rates) -> Any:
    """What multiplies the first moment to give the step."""
    return -rate / (root_of_second_moment * adam.correction + adam.eps)


@inline
def _prefetch(state: Moving, rows: Array, j: int) -> None:
    row = rows[min(j, len(rows) - 1)]
    for column in 0, state.point.shape[1] - 1:
        prefetch(state.point, row, column)
        prefetch(state.exp_avg, row, column)
        prefetch(state.exp_avg_sq, row, column)


@kernel
def euclidean_step(
    state: Moving, rows: Array, gradient: Array, adam: Rates, low: float, high: float
) -> None:
    for j, row in enumerate(rows):
        _prefetch(state, rows, j + 4)
        x, first, second = state.point[row], state.exp_avg[row], state.exp_avg_sq[row]
        rate = _rate(adam, row)
        for i in range(len(x)):
            g = gradient[j, i]
            first[i] = _average(first[i], g, adam.beta1)
            second[i] = _average(second[i], g * g, adam.beta2)
            moved = x[i] + _step_size(rate, math.sqrt(second[i]), adam) * first[i]
            x[i] = low if moved < low else high if moved > high else moved


@inline
def _combine(out: Tile, a: Lanes, x: Tile, b: Lanes, y: Tile) -> None:
    for i in range(len(out)):
        out[i] = a * x[i] + b * y[i]


@inline
def _to_riemannian(x: Mean, d_time: Lanes, d: Tile) -> Lanes:
    """Turn the Euclidean gradient ``d`` into the Riemannian one, and return its squared norm."""
    _combine(d, 1.0, d, d_time * math.sqrt(x.c) / x.time, x.point)
    along = dot(x.point, d)
    square = dot(d, d) + x.c * along * along
    _combine(d, 1.0, d, x.c * along, x.point)
    return square


@inline
def _move(x: Mean, u: Tile, size: Lanes, limit: float, y: Tile, scratch: Array) -> None:
    """Go ``size`` times the tangent vector ``u`` from ``x`` to ``y``, and carry ``u`` along."""
    v, step = as_tile(scratch[0][1:]), as_tile(scratch[1][1:])
    w, across = as_tile(scratch[2][1:]), as_tile(scratch[3][1:])
    _combine(v, 1.0, u, -x.c * dot(x.point, u) / (x.time * (1.0 + x.time)), x.point)  # to_frame
    scale(size, v, step)
    square = maps.exp(x, step, w, across, y).boost.square
    scale(1.0 / maximum(sqrt(square) / limit, 1.0), y, y)
    square = maps.boost(x, 1.0, y, across, w).square
    factor = x.c * dot(w, v) / (1.0 + sqrt(1.0 + x.c * square))  # as in spatial.transport
    for i in range(len(u)):
        u[i] += factor * (x.point[i] + y[i])


def new_scratch(width: int) -> Array:
    return new_tiles(9, width)


@kernel
def lorentz_step(
    state: Moving, rows: Array, gradient: Array, adam: Rates, k: float, limit: float, tiles: Array
) -> None:
    """``limit`` bounds the norm of a spatial part. ``tiles`` come from `new_scratch`."""
    points, firsts, seconds, gradients, moved = tiles[0], tiles[1], tiles[2], tiles[3], tiles[4]
    u, d, y = as_tile(firsts[1:]), as_tile(gradients[1:]), as_tile(moved[1:])  # spatial parts
    for start in range(0, len(rows), LANES):
        block = rows[start : start + LANES]
        for j, row in enumerate(block):
            _prefetch(state, rows, start + LANES + j)
            for i in range(len(points)):
                points[i, j], firsts[i, j] = state.point[row, i], state.exp_avg[row, i]
                gradients[i, j] = gradient[start + j, i]
            seconds[0, j], seconds[1, j] = state.exp_avg_sq[row, 0], _rate(adam, row)
        x = maps.as_mean(as_tile(points[1:]), 1 / k, False)
        square = _to_riemannian(x, as_tile(gradients)[0], d)
        as_tile(seconds)[0] = second = _average(as_tile(seconds)[0], square, adam.beta2)
        _combine(u, adam.beta1, u, 1 - adam.beta1, d)
        _move(x, u, _step_size(as_tile(seconds)[1], sqrt(second), adam), limit, y, tiles[5:])
        as_tile(moved)[0] = time = sqrt(k + dot(y, y))
        as_tile(firsts)[0] = dot(y, u) / time
        for j, row in enumerate(block):
            for i in range(len(points)):
                state.point[row, i], state.exp_avg[row, i] = moved[i, j], firsts[i, j]
                state.exp_avg_sq[row, i] = seconds[0, j]
