"""A wrapped normal's sample and log-density, each beside its derivative.

``FORM`` is a `Form`. It is a constant, so each family and dimension is compiled for itself.
"""

import math
from typing import NamedTuple

import triton.language as tl

from . import maps
from .launch import inline, padded
from .maps import Exp, Log, Mean
from .tiles import Number, Pointer, Vector, axes, coordinate, dot, gather

_LOG_ROOT_TAU = tl.constexpr(math.log(2 * math.pi) / 2)


class Form(NamedTuple):
    dim: int
    width: int
    rotated: bool
    n_times: int
    """The coordinates of a point that stand before its spatial ones."""
    n_scales: int
    n_shears: int

    @classmethod
    def of(cls, dim: int, rotated: bool, n_times: int, n_scales: int, n_shears: int = 0) -> "Form":
        return cls(dim, padded(dim), rotated, n_times, n_scales, n_shears)


class Normal(NamedTuple):
    mean: Mean
    scale: Vector
    inverse_scale: Vector
    log_determinant: Number
    shear: Pointer
    """To the rows of `Family`'s shears, which are too long for registers."""


class Slopes(NamedTuple):
    """The derivatives by a `Normal`. That by U[i, j] is ``aligned[i]·step[j]``."""

    mean: Vector
    log_scale: Vector
    aligned: Vector
    step: Vector


@inline
def below_diagonal(j: Number, FORM: tl.constexpr) -> tuple[Vector, Vector]:
    """The places of U's column j in a row of shears, and which of them exist."""
    i = axes(FORM.width)
    return i * (i - 1) // 2 + j, (i > j) & (i < FORM.dim)


@inline
def _column(q: Normal, j: Number, FORM: tl.constexpr) -> Vector:
    places, exist = below_diagonal(j, FORM)
    return gather(q.shear[None, :] + places, exist)


@inline
def _shear(q: Normal, x: Vector, INVERSE: tl.constexpr, FORM: tl.constexpr) -> Vector:
    """U·x, or U⁻¹·x. Taken in the right order, the columns can work in place."""
    if FORM.n_shears:
        for turn in range(FORM.dim - 1):
            j = turn if INVERSE else FORM.dim - 2 - turn
            change = _column(q, j, FORM) * coordinate(x, j)
            x += -change if INVERSE else change
    return x


@inline
def _shear_backward(q: Normal, d: Vector, INVERSE: tl.constexpr, FORM: tl.constexpr) -> Vector:
    """The transpose of `_shear`."""
    if FORM.n_shears:
        for turn in range(FORM.dim - 1):
            j = FORM.dim - 2 - turn if INVERSE else turn
            change = tl.where(axes(FORM.width) == j, dot(_column(q, j, FORM), d), 0.0)
            d += -change if INVERSE else change
    return d


@inline
def color(q: Normal, noise: Vector, FORM: tl.constexpr) -> Vector:
    """The step, before its reflection, that standard normal noise stands for."""
    return _shear(q, noise * q.scale, True, FORM)


@inline
def whiten(q: Normal, step: Vector, FORM: tl.constexpr) -> Vector:
    return _shear(q, step, False, FORM) * q.inverse_scale


@inline
def log_peak(q: Normal, FORM: tl.constexpr) -> Number:
    """The log-density at the mean."""
    return -q.log_determinant - _LOG_ROOT_TAU * FORM.dim


@inline
def log_density(q: Normal, noise: Vector, shrink: Number, FORM: tl.constexpr) -> Number:
    return log_peak(q, FORM) - 0.5 * dot(noise, noise) + tl.log(shrink) * (FORM.dim - 1)


@inline
def log_prob(q: Normal, z: Vector, FORM: tl.constexpr) -> Number:
    found = maps.log(q.mean, z)
    return log_density(q, whiten(q, found.step, FORM), found.shrink, FORM)


@inline
def log_prob_backward(
    q: Normal, found: Log, weight: Number, FORM: tl.constexpr
) -> tuple[Vector, Slopes]:
    """The derivatives of ``weight·log_prob``, by the point and by the distribution."""
    noise = whiten(q, found.step, FORM)
    d_aligned = -weight * noise * q.inverse_scale
    d_step = _shear_backward(q, d_aligned, False, FORM)
    d_z, d_mean = maps.log_backward(q.mean, found, d_step, weight * (FORM.dim - 1))
    return d_z, Slopes(d_mean, weight * (noise * noise - 1), d_aligned, found.step)


@inline
def sample_backward(
    q: Normal, noise: Vector, drawn: Exp, d_point: Vector, weight: Number, FORM: tl.constexpr
) -> Slopes:
    """``weight`` is the derivative by the point's log-density."""
    d_step, d_mean = maps.exp_backward(q.mean, drawn, d_point, -weight * (FORM.dim - 1))
    d_aligned = _shear_backward(q, d_step, True, FORM)
    return Slopes(d_mean, d_aligned * noise * q.scale - weight, -d_aligned, drawn.step)
