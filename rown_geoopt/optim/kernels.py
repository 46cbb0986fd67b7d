"""Adam's step on the rows of a table, in one pass over each.

Row ``rows[j]`` of a parameter has the gradient ``gradient[j]``. The Lorentz formulas are the
compiled twins of those in `rown_geoopt.geometry.spatial`.
"""

import math
from typing import NamedTuple

from .._arrays import Array
from .._kernels.jit import inline, kernel
from .._kernels.memory import prefetch

_LOOK_AHEAD = 4  # rows


class Settings(NamedTuple):
    rate: float
    """The learning rate, over the first moment's bias correction."""
    beta1: float
    beta2: float
    correction: float
    """The inverse of the second moment's bias correction."""
    eps: float


class State(NamedTuple):
    point: Array
    exp_avg: Array
    exp_avg_sq: Array


@inline
def _average(old: float, new: float, beta: float) -> float:
    return beta * old + (1 - beta) * new


@inline
def _step_size(second_moment: float, adam: Settings) -> float:
    """What multiplies the first moment to give the step."""
    return -adam.rate / (math.sqrt(second_moment * adam.correction) + adam.eps)


@inline
def _prefetch_ahead(state: State, rows: Array, j: int) -> None:
    row = rows[min(j + _LOOK_AHEAD, len(rows) - 1)]
    for column in 0, state.point.shape[1] - 1:
        prefetch(state.point, row, column)
        prefetch(state.exp_avg, row, column)
        prefetch(state.exp_avg_sq, row, column)


@kernel
def euclidean_step(
    state: State, rows: Array, gradient: Array, adam: Settings, low: float, high: float
) -> None:
    for j, row in enumerate(rows):
        _prefetch_ahead(state, rows, j)
        x, first, second = state.point[row], state.exp_avg[row], state.exp_avg_sq[row]
        for i in range(len(x)):
            g = gradient[j, i]
            first[i] = _average(first[i], g, adam.beta1)
            second[i] = _average(second[i], g * g, adam.beta2)
            moved = x[i] + _step_size(second[i], adam) * first[i]
            x[i] = low if moved < low else high if moved > high else moved


@inline
def _dot(a: Array, b: Array) -> float:
    """The inner product of spatial parts, in float64."""
    total = 0.0
    for i in range(1, len(a)):
        total += float(a[i]) * b[i]
    return total


@inline
def _combine(out: Array, a: float, x: Array, b: float, y: Array) -> None:
    """Set the spatial part of ``out`` to that of ``a·x + b·y``."""
    for i in range(1, len(out)):
        out[i] = a * x[i] + b * y[i]


@inline
def _to_frame(x: Array, x0: float, u: Array, k: float, out: Array) -> None:
    _combine(out, 1.0, u, -_dot(x, u) / (x0 * (x0 + math.sqrt(k))), x)


@inline
def _riemannian_gradient(x: Array, x0: float, euclidean: Array, k: float, out: Array) -> float:
    """Write the gradient's spatial part to ``out``, and return its squared norm."""
    _combine(out, 1.0, euclidean, euclidean[0] / x0, x)
    along = _dot(x, out)
    square = _dot(out, out) + along * along / k
    _combine(out, 1.0, out, along / k, x)
    return square


@inline
def _transport(x: Array, x0: float, y: Array, u: Array, v: Array, k: float, w: Array) -> None:
    """Carry ``u``, which is ``v`` in the frame of ``x``, to ``y``. ``w`` is scratch space."""
    sqrt_k, y0 = math.sqrt(k), math.sqrt(k + _dot(y, y))
    _combine(w, 1.0, y, -1.0, x)
    along = _dot(x, w) / (sqrt_k + x0) - (_dot(w, y) + _dot(w, x)) / (y0 + x0)
    _combine(w, 1.0, w, along / sqrt_k, x)
    factor = _dot(w, v) / (k + sqrt_k * math.sqrt(k + _dot(w, w)))
    for i in range(1, len(u)):
        u[i] += factor * (x[i] + y[i])


@kernel
def lorentz_step(
    state: State, rows: Array, gradient: Array, adam: Settings, k: float, limit: float, work: Array
) -> None:
    """``limit`` bounds the norm of a point's spatial part; ``work`` holds four scratch points."""
    u, v, w, y = work[0], work[1], work[2], work[3]
    for j, row in enumerate(rows):
        _prefetch_ahead(state, rows, j)
        x, first = state.point[row], state.exp_avg[row]
        x0 = math.sqrt(k + _dot(x, x))
        square = _riemannian_gradient(x, x0, gradient[j], k, u)
        second = _average(state.exp_avg_sq[row, 0], square, adam.beta2)
        _combine(u, adam.beta1, first, 1 - adam.beta1, u)

        # The step is a multiple of the first moment u, so it follows the geodesic along u.
        _to_frame(x, x0, u, k, v)
        speed = math.sqrt(_dot(v, v) / k)
        angle = _step_size(second, adam) * speed
        sinh = math.sinh(angle)
        cosh = math.sqrt(1 + sinh * sinh)
        _combine(y, cosh, x, sinh / speed if speed != 0 else 0.0, u)
        norm_square = _dot(y, y)
        if norm_square > limit * limit:
            _combine(y, limit / math.sqrt(norm_square), y, 0.0, y)
            norm_square = _dot(y, y)
            _transport(x, x0, y, u, v, k, w)
        else:
            _combine(u, cosh, u, sinh * speed, x)

        y[0] = math.sqrt(k + norm_square)
        u[0] = _dot(y, u) / y[0]
        for i in range(len(x)):
            x[i], first[i], state.exp_avg_sq[row, i] = y[i], u[i], second
