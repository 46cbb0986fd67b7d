"""Adam's step in Triton, in one pass over each row. It computes in float64, and never waits."""

import math
from typing import Any, NamedTuple

import torch
import triton.language as tl
from torch import Tensor

from .._geoopt import geoopt
from .._kernels.cuda import maps, tiles
from .._kernels.cuda.launch import block_of, inline, kernel, launch, padded
from .._kernels.cuda.maps import Mean
from .._kernels.cuda.tiles import Mask, Number, Pointer, Vector, dot, own_rows
from .moments import MOMENTS, count_step


class Moving(NamedTuple):
    """A contiguous parameter and its moments."""

    point: Any
    exp_avg: Any
    exp_avg_sq: Any


def step(
    point: Any, state: dict[str, Any], group: dict[str, Any], mask: Tensor | None = None
) -> None:
    """`FusedRiemannianAdam`'s step for one parameter; only in the rows that ``mask`` marks."""
    (beta1, beta2), count = map(float, group["betas"]), count_step(point, state)
    width = point.shape[-1] if point.ndim else 1
    gradient = point.grad.reshape(-1, width)
    gradient = gradient if gradient.stride(1) == 1 else gradient.contiguous()
    rate, rates = group["lr"], None
    if isinstance(rate, Tensor) and rate.ndim + rate.is_cuda:
        rates, rate = rate.to(point.device).reshape(-1).expand(len(gradient)).contiguous(), 1.0
    common = (
        *(Moving(point.data, *(state[name] for name in MOMENTS)), gradient, gradient.stride(0)),
        *(mask, rates, float(rate) / (1 - beta1**count)),
        *(beta1, beta2, (1 - beta2**count) ** -0.5, float(group["eps"])),
    )
    if isinstance(manifold := getattr(point, "manifold", None), geoopt.Lorentz):
        k, dim = manifold.k.data, width - 1
        k = point.data.new_full((), k.item(), dtype=torch.float64) if k.is_cpu else k
        radius = float(getattr(manifold, "max_radius", None) or math.inf)
        launch(_lorentz, len(gradient), block_of(dim), *common, k, radius, dim, padded(dim))
    else:
        low, high = map(float, group.get("bounds", (-math.inf, math.inf)))
        launch(_euclidean, point.numel(), block_of(1), *common, low, high, width)
    torch.autograd.graph.increment_version(point)


@inline
def _average(old: Vector, new: Vector, beta: Number) -> Vector:
    return beta * old + (1 - beta) * new


@inline
def _moves(mask: Pointer, rows: Number, exist: Mask) -> Mask:
    if mask is not None:
        exist &= tl.load(mask + rows)
    return exist


@inline
def _step_size(
    rates: Pointer, rows: Number, rate: Number, second: Number, correction: Number, eps: Number
) -> Number:
    """What multiplies the first moment to give the step."""
    size = -rate / (tl.sqrt(second) * correction + eps)
    if rates is not None:
        size *= tl.load(rates + rows)
    return size


@kernel
def _euclidean(
    state: Moving,
    gradient: Pointer,
    stride: tl.int64,
    mask: Pointer,
    rates: Pointer,
    rate: tl.float64,
    beta1: tl.float64,
    beta2: tl.float64,
    correction: tl.float64,
    eps: tl.float64,
    low: tl.float64,
    high: tl.float64,
    width: tl.int64,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    at, exist = own_rows(size, BLOCK)
    rows = at // width
    moves = _moves(mask, rows, exist)
    g = tl.load(gradient + rows * stride + at % width, moves).to(tl.float64)
    first = _average(tl.load(state.exp_avg + at, moves), g, beta1)
    second = _average(tl.load(state.exp_avg_sq + at, moves), g * g, beta2)
    x = tl.load(state.point + at, moves)
    x = x + _step_size(rates, rows, rate, second, correction, eps) * first
    tl.store(state.point + at, tl.where(x < low, low, tl.where(x > high, high, x)), moves)
    tl.store(state.exp_avg + at, first, moves)
    tl.store(state.exp_avg_sq + at, second, moves)


@inline
def _to_riemannian(x: Mean, d_time: Number, d: Vector) -> tuple[Vector, Number]:
    """The Riemannian gradient for a Euclidean one, and its squared norm."""
    d += d_time * tl.sqrt(x.c) / x.time * x.point
    along = dot(x.point, d)
    return d + x.c * along * x.point, dot(d, d) + x.c * along * along


@inline
def _move(x: Mean, u: Vector, size: Number, radius: Number) -> tuple[Vector, Vector]:
    """Go ``size`` times the tangent vector ``u``, to at most ``radius``, and carry ``u`` along."""
    v = u - x.c * dot(x.point, u) / (x.time * (1 + x.time)) * x.point  # `spatial.to_frame`
    reached = maps.exp(x, size * v).boost
    limit, norm = radius * maps.sinh_ratio(x.c * radius * radius), tl.sqrt(reached.square)
    y = reached.point * tl.where(norm > limit, limit / norm, 1.0)
    w = maps.boost(x, y)
    factor = x.c * dot(w.point, v) / (1 + tl.sqrt(1 + x.c * w.square))  # `spatial.transport`
    return y, u + factor * (x.point + y)


@inline
def _store_lifted(out: Pointer, time: Number, x: Vector, mask: Mask, DIM: tl.constexpr) -> None:
    tl.store(out, time, mask)
    tiles.store(out + 1, x, mask, DIM)


@kernel
def _lorentz(
    state: Moving,
    gradient: Pointer,
    stride: tl.int64,
    mask: Pointer,
    rates: Pointer,
    rate: tl.float64,
    beta1: tl.float64,
    beta2: tl.float64,
    correction: tl.float64,
    eps: tl.float64,
    k: Pointer,
    radius: tl.float64,
    DIM: tl.constexpr,
    WIDTH: tl.constexpr,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    rows, exist = own_rows(size, BLOCK)
    at, moves, d = rows * (DIM + 1), _moves(mask, rows, exist), gradient + rows * stride
    c = 1 / tl.load(k).to(tl.float64)
    x = maps.as_mean(tiles.load(state.point + at + 1, DIM, WIDTH), c, False)
    g, square = _to_riemannian(x, tl.load(d), tiles.load(d + 1, DIM, WIDTH))
    first = _average(tiles.load(state.exp_avg + at + 1, DIM, WIDTH), g, beta1)
    second = _average(tl.load(state.exp_avg_sq + at), square, beta2)
    y, first = _move(x, first, _step_size(rates, rows, rate, second, correction, eps), radius)
    time = tl.sqrt(1 / c + dot(y, y))
    tl.debug_barrier()  # the threads of a row have all read it
    _store_lifted(state.point + at, time, y, moves, DIM)
    _store_lifted(state.exp_avg + at, dot(y, first) / time, first, moves, DIM)
    _store_lifted(state.exp_avg_sq + at, second, second + tl.zeros_like(y), moves, DIM)
