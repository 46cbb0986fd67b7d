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


class Step(NamedTuple):
    """A parameter with its moments, and the numbers of one step."""

    point: Array
    exp_avg: Array
    exp_avg_sq: Array
    held: Array
    """A mask of the rows that stay as they are; empty if none does."""
    rates: Array
    """The learning rate over the first moment's bias correction: for each row, or one for all."""
    beta1: float
    beta2: float
    correction: float
    """The inverse root of the second moment's bias correction."""
    eps: float
    k: float
    """That of the hyperboloid, or infinity for a Euclidean parameter."""
    low: float
    high: float
    """They bound each Euclidean entry. On the hyperboloid, ``high`` bounds the spatial norm."""


@inline
def _average(old: Any, new: Any, beta: float) -> Any:
    return beta * old + (1 - beta) * new


@inline
def _rate(adam: Step, row: int) -> float:
    return adam.rates[min(row, len(adam.rates) - 1)]


@inline
def _is_held(adam: Step, row: int) -> bool:
    return row < len(adam.held) and adam.held[row]


@inline
def _step_size(rate: Any, root_of_second_moment: Any, adam: Step) -> Any:
    """What multiplies the first moment to give the step."""
    return -rate / (root_of_second_moment * adam.correction + adam.eps)


@inline
def _prefetch(adam: Step, rows: Array, j: int) -> None:
    row, width = rows[min(j, len(rows) - 1)], adam.point.shape[1]
    for column in 0, width - 1:
        prefetch(adam.point, row, column)
        prefetch(adam.exp_avg, row, column)
        prefetch(adam.exp_avg_sq, row, column)


@inline
def _euclidean_step(adam: Step, rows: Array, gradient: Array) -> None:
    for j, row in enumerate(rows):
        _prefetch(adam, rows, j + 4)
        x, first, second = adam.point[row], adam.exp_avg[row], adam.exp_avg_sq[row]
        rate = _rate(adam, row)
        for i in range(0 if _is_held(adam, row) else len(x)):
            g = gradient[j, i]
            first[i] = _average(first[i], g, adam.beta1)
            second[i] = _average(second[i], g * g, adam.beta2)
            moved = x[i] + _step_size(rate, math.sqrt(second[i]), adam) * first[i]
            x[i] = adam.low if moved < adam.low else adam.high if moved > adam.high else moved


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


@inline
def _lorentz_step(adam: Step, rows: Array, gradient: Array, tiles: Array) -> None:
    points, firsts, seconds, gradients, moved = tiles[0], tiles[1], tiles[2], tiles[3], tiles[4]
    u, d, y = as_tile(firsts[1:]), as_tile(gradients[1:]), as_tile(moved[1:])  # spatial parts
    for start in range(0, len(rows), LANES):
        block = rows[start : start + LANES]
        for j, row in enumerate(block):
            _prefetch(adam, rows, start + LANES + j)
            point, first, slope = adam.point[row], adam.exp_avg[row], gradient[start + j]
            for i in range(len(point)):
                points[i, j], firsts[i, j], gradients[i, j] = point[i], first[i], slope[i]
            seconds[0, j], seconds[1, j] = adam.exp_avg_sq[row, 0], _rate(adam, row)
        x = maps.as_mean(as_tile(points[1:]), 1 / adam.k, False)
        square = _to_riemannian(x, as_tile(gradients)[0], d)
        as_tile(seconds)[0] = second = _average(as_tile(seconds)[0], square, adam.beta2)
        _combine(u, adam.beta1, u, 1 - adam.beta1, d)
        _move(x, u, _step_size(as_tile(seconds)[1], sqrt(second), adam), adam.high, y, tiles[5:])
        as_tile(moved)[0] = time = sqrt(adam.k + dot(y, y))
        as_tile(firsts)[0] = dot(y, u) / time
        for j, row in enumerate(block):
            for i in range(0 if _is_held(adam, row) else len(points)):
                adam.point[row, i], adam.exp_avg[row, i] = moved[i, j], firsts[i, j]
                adam.exp_avg_sq[row, i] = seconds[0, j]


def new_scratch(adam: Step) -> Array:
    return new_tiles(9, 0 if adam.k == math.inf else adam.point.shape[1])


@inline
def move_rows(adam: Step, rows: Array, gradient: Array, tiles: Array) -> None:
    """``tiles`` come from `new_scratch`."""
    if adam.k != math.inf:
        _lorentz_step(adam, rows, gradient, tiles)
    elif adam.point.size:
        _euclidean_step(adam, rows, gradient)


@kernel
def take_step(adam: Step, rows: Array, gradient: Array, tiles: Array) -> None:
    move_rows(adam, rows, gradient, tiles)
