"""Samples and log-densities in Triton: one launch for the values, and one for their derivatives.

Rows are read and written in their own dtypes, and computed in float64. An input is a matrix with
its number of rows, and is read round and round, which broadcasts it over leading axes.

Triton compiles a kernel anew when an integer inside a tuple is 1 or a multiple of 16. So a number
of rows n travels as 2n + 1, which is neither.
"""

from typing import Any, NamedTuple

import torch
import triton.language as tl
from torch import Tensor

from .._kernels.cuda import maps, normal, tiles
from .._kernels.cuda.launch import block_of, inline, kernel, launch
from .._kernels.cuda.normal import Form, Normal
from .._kernels.cuda.tiles import Mask, Number, Pointer, Vector, own_rows

Given = Tensor | None


class Inputs(NamedTuple):
    loc: Any
    n_locs: Any
    scale: Any
    n_scales: Any
    given: Any
    """The noise, or the point to score."""
    n_given: Any


def run(
    draws: bool,
    shape: torch.Size,
    k: float | Tensor,
    rotated: bool,
    inputs: tuple[Tensor, Tensor, Tensor],
    results: tuple[Given, Given],
    gradients: list[Given] | None,
) -> None:
    """Fill ``results``; or take them as derivatives, and fill the ``gradients`` of the inputs.

    The results are the log-density and the drawn point. What is None is not wanted, or is zero.
    """
    matrices = Inputs(*(part for x in inputs for part in _matrix(x, shape)))
    form = Form.of(inputs[0].shape[-1] - 1, rotated, 1, inputs[1].shape[-1])
    rest: tuple[Given, ...]
    if gradients is None:
        function, rest = (_draw, results) if draws else (_score, results[:1])
    else:
        by = tuple(None if d is None else d.contiguous() for d in results)
        function = _draw_backward if draws else _score_backward
        rest = (*by, *gradients[:2]) if draws else (by[0], *gradients)
    if not isinstance(k, Tensor):
        k = inputs[0].new_full((), k, dtype=torch.float64)
    launch(function, shape.numel(), block_of(form.dim), matrices, k, *rest, form)


def _matrix(x: Tensor, shape: torch.Size) -> tuple[Tensor, int]:
    if x.shape[:-1] != shape[len(shape) - x.ndim + 1 :]:
        x = x.expand(*shape, -1)
    return x.contiguous(), 2 * x.shape[:-1].numel() + 1


@inline
def _cycled(rows: Number, encoded_count: Number) -> Number:
    return rows % (encoded_count // 2)


@inline
def _load_points(points: Pointer, rows: Number, FORM: tl.constexpr) -> Vector:
    return tiles.load(points + rows * (FORM.dim + 1) + 1, FORM.dim, FORM.width)


@inline
def _store_points(
    out: Pointer, rows: Number, time: Number, x: Vector, exist: Mask, FORM: tl.constexpr
) -> None:
    if out is not None:
        tl.store(out + rows * (FORM.dim + 1), time, exist)
        tiles.store(out + rows * (FORM.dim + 1) + 1, x, exist, FORM.dim)


@inline
def _load_normals(x: Inputs, rows: Number, k: Pointer, FORM: tl.constexpr) -> Normal:
    c = 1 / tl.load(k).to(tl.float64)
    scales = x.scale + _cycled(rows, x.n_scales) * FORM.n_scales
    scale = tiles.load(scales, FORM.dim, FORM.width, 1 if FORM.n_scales > 1 else 0)
    scale = tl.where(tiles.axes(FORM.width) < FORM.dim, scale, 1.0)
    mean = maps.as_mean(_load_points(x.loc, _cycled(rows, x.n_locs), FORM), c, FORM.rotated)
    return Normal(mean, scale, 1 / scale, tl.sum(tl.log(scale), 0), scales)


@inline
def _store_slopes(
    d_loc: Pointer,
    d_scale: Pointer,
    rows: Number,
    q: Normal,
    d: normal.Slopes,
    exist: Mask,
    FORM: tl.constexpr,
) -> None:
    _store_points(d_loc, rows, 0.0, d.mean, exist, FORM)
    if d_scale is not None:
        tiles.store(d_scale + rows * FORM.dim, d.log_scale * q.inverse_scale, exist, FORM.dim)


@kernel
def _draw(
    x: Inputs,
    k: Pointer,
    log_prob: Pointer,
    point: Pointer,
    FORM: tl.constexpr,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    rows, exist = own_rows(size, BLOCK)
    q = _load_normals(x, rows, k, FORM)
    noise = tiles.load(x.given + _cycled(rows, x.n_given) * FORM.dim, FORM.dim, FORM.width)
    drawn = maps.exp(q.mean, normal.color(q, noise, FORM))
    tl.store(log_prob + rows, normal.log_density(q, noise, 1 / drawn.stretch, FORM), exist)
    time = tl.sqrt(1 / q.mean.c + drawn.boost.square)
    _store_points(point, rows, time, drawn.boost.point, exist, FORM)


@kernel
def _draw_backward(
    x: Inputs,
    k: Pointer,
    d_log_prob: Pointer,
    d_point: Pointer,
    d_loc: Pointer,
    d_scale: Pointer,
    FORM: tl.constexpr,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    rows, exist = own_rows(size, BLOCK)
    q = _load_normals(x, rows, k, FORM)
    noise = tiles.load(x.given + _cycled(rows, x.n_given) * FORM.dim, FORM.dim, FORM.width)
    drawn = maps.exp(q.mean, normal.color(q, noise, FORM))
    weight, d = tl.zeros_like(drawn.square), tl.zeros_like(noise)
    if d_log_prob is not None:
        weight += tl.load(d_log_prob + rows)
    if d_point is not None:
        time = tl.sqrt(1 / q.mean.c + drawn.boost.square)
        by_time = tl.load(d_point + rows * (FORM.dim + 1)) / time
        d = _load_points(d_point, rows, FORM) + by_time * drawn.boost.point
    slopes = normal.sample_backward(q, noise, drawn, d, weight, FORM)
    _store_slopes(d_loc, d_scale, rows, q, slopes, exist, FORM)


@kernel
def _score(
    x: Inputs,
    k: Pointer,
    log_prob: Pointer,
    FORM: tl.constexpr,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    rows, exist = own_rows(size, BLOCK)
    q = _load_normals(x, rows, k, FORM)
    z = _load_points(x.given, _cycled(rows, x.n_given), FORM)
    tl.store(log_prob + rows, normal.log_prob(q, z, FORM), exist)


@kernel
def _score_backward(
    x: Inputs,
    k: Pointer,
    d_log_prob: Pointer,
    d_loc: Pointer,
    d_scale: Pointer,
    d_given: Pointer,
    FORM: tl.constexpr,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    rows, exist = own_rows(size, BLOCK)
    q = _load_normals(x, rows, k, FORM)
    found = maps.log(q.mean, _load_points(x.given, _cycled(rows, x.n_given), FORM))
    weight = tl.load(d_log_prob + rows).to(tl.float64)
    d_z, slopes = normal.log_prob_backward(q, found, weight, FORM)
    _store_slopes(d_loc, d_scale, rows, q, slopes, exist, FORM)
    _store_points(d_given, rows, 0.0, d_z, exist, FORM)
