"""The boost, the reflection and the exponential map of a mean, each beside its derivative.

They are the twins of `_kernels.maps`, whose text explains them, and compute in float64. A
``*_backward`` function takes ``d``, the derivative by the map's output, and returns those by its
input and by the mean.
"""

from typing import NamedTuple

import triton.language as tl

from .launch import inline
from .tiles import Number, Vector, axes, coordinate, dot


class Mean(NamedTuple):
    point: Vector
    direction: Vector
    """e, which is zero at the origin."""
    c: Number
    time: Number
    norm: Number
    inverse_norm: Number
    mirror: Vector
    """h = e ± e₁"""
    mirror_weight: Number
    """2/|h|², or zero for a family that does not turn."""


class Boost(NamedTuple):
    """What `boost` learns of its input z and its output."""

    point: Vector
    square: Number
    along: Number
    across: Vector
    z_time: Number
    z_along: Number


class Exp(NamedTuple):
    """What `exp` learns of its step, whose length is r/√c."""

    boost: Boost
    step: Vector
    square: Number
    """r²"""
    stretch: Number
    """sinh(r)/r"""


class Log(NamedTuple):
    boost: Boost
    step: Vector
    shrink: Number
    """The length of the step, over that of the boosted point."""


@inline
def sinh_ratio(square: Number) -> Number:
    """sinh(r)/r, given r²."""
    r = tl.sqrt(square)
    grown = tl.exp(r)
    series = 1 + square * (1 / 6 + square * (1 / 120 + square * (1 / 5040 + square * (1 / 362880))))
    return tl.where(square < 1e-3, series, (grown - 1 / grown) / (2 * r))


@inline
def asinh_ratio(square: Number) -> Number:
    """asinh(s)/s, given s²."""
    s = tl.sqrt(square)
    series = 1 - square * (1 / 6 - square * (3 / 40 - square * (5 / 112 - square * (35 / 1152))))
    return tl.where(square < 1e-3, series, tl.log(s + tl.sqrt(1 + square)) / s)


@inline
def sinh_slope(square: Number, ratio: Number, cosh: Number) -> Number:
    """The derivative of log(sinh(r)/r) by r²/2, given r², that ratio and cosh r."""
    series = 1 / 3 - square * (1 / 45 - square * (2 / 945 - square * (1 / 4725)))
    return tl.where(square < 1e-3, series, (cosh - ratio) / (ratio * square))


@inline
def as_mean(m: Vector, c: Number, ROTATED: tl.constexpr) -> Mean:
    square = dot(m, m)
    is_tiny = square < 1e-200  # squaring it loses its direction
    lifted = tl.where(is_tiny, m * 1e200, m)
    length = tl.sqrt(dot(lifted, lifted))
    inverse = tl.where(length == 0, 0.0, 1 / length)
    e = lifted * inverse
    first = coordinate(e, 0)
    mirror = e + tl.where(axes(m.shape[0]) == 0, tl.where(first < 0, -1.0, 1.0), 0.0)
    weight = (
        tl.where(length == 0, 2.0, 1 / (1 + tl.abs(first))) if ROTATED else tl.zeros_like(first)
    )
    norm = tl.where(is_tiny, length * 1e-200, length)
    inverse = tl.where(is_tiny, inverse * 1e200, inverse)
    return Mean(m, e, c, tl.sqrt(1 + c * square), norm, inverse, mirror, weight)


@inline
def opposite(m: Mean) -> Mean:
    """Its boost is the inverse of that of ``m``."""
    return Mean(
        -m.point, -m.direction, m.c, m.time, m.norm, m.inverse_norm, m.mirror, m.mirror_weight
    )


@inline
def boost(mean: Mean, z: Vector) -> Boost:
    """`spatial.recenter`."""
    e, a, c, delta = mean.direction, mean.norm, mean.c, z - mean.point
    z_along, delta_along = dot(z, e), dot(delta, e)
    across = tl.where(0.5 * a < z_along, delta - delta_along * e, z - z_along * e)
    across -= dot(across, e) * e  # what rounding left
    across_square = dot(across, across)
    z_time = tl.sqrt(1 + c * (across_square + z_along * z_along))
    difference = delta_along * (z_along + a) - c * a * a * across_square
    ahead = difference / (mean.time * z_along + a * z_time)
    along = tl.where(z_along > 0, ahead, mean.time * z_along - a * z_time)
    return Boost(across + along * e, across_square + along * along, along, across, z_time, z_along)


@inline
def boost_backward(mean: Mean, b: Boost, d: Vector) -> tuple[Vector, Vector]:
    e, a, c = mean.direction, mean.norm, mean.c
    d_along, time = dot(d, e), tl.sqrt(1 + c * b.square)
    d_across = d - d_along * e
    d_across -= dot(d_across, e) * e
    bend = c * a / (1 + mean.time)
    # How far the boost moves z along e, for each unit of |m|.
    near = b.z_along * bend - b.z_time
    lever = tl.where(c * a * a < 1, near, (b.along - b.z_along) * mean.inverse_norm)
    d_mean = lever * d_across + d_along * bend * b.across - d_along * time / mean.time * e
    by_z = d_along / b.z_time
    return d_across + by_z * time * e - by_z * a * c * b.across, d_mean


@inline
def reflect(mean: Mean, x: Vector) -> Vector:
    """`normals.reflect`. It is its own inverse and its own transpose."""
    return x - mean.mirror_weight * dot(mean.mirror, x) * mean.mirror


@inline
def reflect_backward(mean: Mean, x: Vector, d: Vector) -> tuple[Vector, Vector]:
    h, e = mean.mirror, mean.direction
    a, b = mean.mirror_weight * dot(h, x), mean.mirror_weight * dot(h, d)
    d_mirror = a * b * h - a * d - b * x
    return d - b * h, (d_mirror - dot(d_mirror, e) * e) * mean.inverse_norm


@inline
def exp(mean: Mean, v: Vector) -> Exp:
    """`spatial.exp` of the reflected ``v``."""
    square = mean.c * dot(v, v)
    stretch = sinh_ratio(square)
    return Exp(boost(opposite(mean), stretch * reflect(mean, v)), v, square, stretch)


@inline
def exp_backward(mean: Mean, e: Exp, d: Vector, d_log_stretch: Number) -> tuple[Vector, Vector]:
    """``d_log_stretch`` is the derivative by log(sinh(r)/r) where that is used beside the point."""
    d_offset, d_opposite = boost_backward(opposite(mean), e.boost, d)
    d_step, d_mean = reflect_backward(mean, e.step, e.stretch * d_offset)
    slope = mean.c * sinh_slope(e.square, e.stretch, e.boost.z_time)
    return d_step + (dot(d_step, e.step) + d_log_stretch) * slope * e.step, d_mean - d_opposite


@inline
def log(mean: Mean, z: Vector) -> Log:
    """The inverse of `exp`."""
    b = boost(mean, z)
    shrink = asinh_ratio(mean.c * b.square)
    return Log(b, shrink * reflect(mean, b.point), shrink)


@inline
def log_backward(mean: Mean, found: Log, d: Vector, d_log_shrink: Number) -> tuple[Vector, Vector]:
    b, shrink = found.boost, found.shrink
    d_offset, by_turning = reflect_backward(mean, b.point, shrink * d)
    square = mean.c * b.square
    cosh = tl.sqrt(1 + square)
    slope = sinh_slope(square * shrink * shrink, 1 / shrink, cosh) * shrink * mean.c / cosh
    d_offset -= (dot(d, found.step) + d_log_shrink) * slope * b.point
    d_z, d_mean = boost_backward(mean, b, d_offset)
    return d_z, d_mean + by_turning
