"""The boost, the reflection and the exponential map of a mean, each beside its derivative.

Points are spatial coordinates at curvature -c, and their *time* is √(1 + c·|x|²). With c = 0 the
same formulas are those of flat space. A vector's parts along and across the mean are treated apart,
which keeps them accurate at any radius.

A ``*_backward`` function takes ``d``, the derivative by the map's output, and turns it in place
into that by the map's input. The mean's share is added to ``d_mean``.
"""

from typing import NamedTuple

from .elementary import dot, sinh_ratio
from .jit import inline
from .lanes import Lanes, Tile, fill, sqrt, where


class Mean(NamedTuple):
    """A mean m, and its direction e, which is zero at the origin."""

    point: Tile
    c: float
    time: Lanes
    norm: Lanes
    inverse_norm: Lanes
    side: Lanes
    """The sign in the mirror h = e ± e₁."""
    mirror_weight: Lanes
    """2/|h|², or zero for a family that does not turn."""


class Boost(NamedTuple):
    """What `boost` learns of its input z and its output w."""

    z_time: Lanes
    z_along: Lanes
    along: Lanes
    square: Lanes
    across: Tile
    """The part of both that lies across the mean."""
    left: Lanes
    """What rounding left of e in ``across``. Each use of that takes it away."""


class Exp(NamedTuple):
    """What `exp` learns of its step, whose length is r/√c."""

    step: Tile
    square: Lanes
    """r²"""
    stretch: Lanes
    """sinh(r)/r"""
    along: Lanes
    boost: Boost


@inline
def as_mean(m: Tile, c: float, rotated: bool) -> Mean:
    square = dot(m, m)
    norm = sqrt(square)
    inverse = where(fill(0.0) < square, 1.0 / norm, 0.0)
    return with_mirror(m, c, rotated, sqrt(1.0 + c * square), norm, inverse)


@inline
def with_mirror(m: Tile, c: float, rotated: bool, time: Lanes, norm: Lanes, inverse: Lanes) -> Mean:
    """`as_mean`, for a caller that has kept these lengths."""
    side = where(m[0] < 0.0, -1.0, 1.0)
    weight = where(fill(0.0) < norm, 1.0 / (1.0 + side * m[0] * inverse), 2.0)
    return Mean(m, c, time, norm, inverse, side, weight if rotated else fill(0.0))


@inline
def boost(mean: Mean, sign: float, z: Tile, across: Tile, out: Tile) -> Boost:
    """`spatial.recenter` of ``z`` for the mean ``sign·m``."""
    m, a, to_e = mean.point, mean.norm, sign * mean.inverse_norm
    z_along = delta_along = fill(0.0)
    for i in range(len(m)):
        z_along += z[i] * m[i]
        delta_along += (z[i] - sign * m[i]) * m[i]
    z_along, delta_along = z_along * to_e, delta_along * to_e

    # The part across is taken of z or of z - m, whichever is shorter.
    shift = where(0.5 * a < z_along, sign, 0.0)
    share = where(0.5 * a < z_along, delta_along, z_along) * to_e
    across_square = left = fill(0.0)
    for i in range(len(m)):
        across[i] = part = z[i] - shift * m[i] - share * m[i]
        across_square += part * part
        left += part * m[i]
    left *= to_e
    across_square -= left * left

    z_time = sqrt(1.0 + mean.c * (across_square + z_along * z_along))
    difference = delta_along * (z_along + a) - mean.c * a * a * across_square
    ahead = difference / (mean.time * z_along + a * z_time)
    along = where(fill(0.0) < z_along, ahead, mean.time * z_along - a * z_time)
    for i in range(len(m)):
        out[i] = across[i] + (along - left) * to_e * m[i]
    return Boost(z_time, z_along, along, across_square + along * along, across, left)


@inline
def boost_backward(mean: Mean, sign: float, b: Boost, d: Tile, d_mean: Tile) -> None:
    m, a, c, to_e = mean.point, mean.norm, mean.c, sign * mean.inverse_norm
    d_along, time = dot(d, m) * to_e, sqrt(1.0 + c * b.square)
    d_left = fill(0.0)
    for i in range(len(m)):
        d_left += (d[i] - d_along * (m[i] * to_e)) * (m[i] * to_e)
    bend = c * a / (1.0 + mean.time)
    # How far the boost moves z along e, for each unit of |m|.
    near = b.z_along * bend - b.z_time
    lever = where(c * a * a < 1.0, near, (b.along - b.z_along) * mean.inverse_norm)
    by_radius, by_z = d_along * time / mean.time, d_along / b.z_time
    for i in range(len(m)):
        e = m[i] * to_e
        part, d_part = b.across[i] - b.left * e, d[i] - d_along * e - d_left * e
        d_mean[i] += sign * (lever * d_part + d_along * bend * part - by_radius * e)
        d[i] = d_part + by_z * time * e - by_z * a * c * part


@inline
def reflect(mean: Mean, factor: Lanes, x: Tile, x_along: Lanes, out: Tile) -> None:
    """``factor`` times the `normals.reflect` of ``x``, given x·e."""
    amount = (x_along + mean.side * x[0]) * mean.mirror_weight
    for i in range(len(x)):
        out[i] = factor * (x[i] - amount * mean.inverse_norm * mean.point[i])
    out[0] -= factor * amount * mean.side


@inline
def reflect_backward(
    mean: Mean, factor: Lanes, x: Tile, x_along: Lanes, d: Tile, d_mean: Tile
) -> None:
    """The factor is held fixed."""
    m, to_e, side = mean.point, mean.inverse_norm, mean.side
    d_along = dot(d, m) * to_e
    a = (x_along + side * x[0]) * mean.mirror_weight
    b = (d_along + side * d[0]) * mean.mirror_weight
    # The derivative by h is a·b·h - a·d - b·x, of which only the part across e moves e.
    along = a * b * side * m[0] * to_e - a * d_along - b * x_along
    for i in range(len(x)):
        e = m[i] * to_e
        d_mean[i] -= factor * to_e * (a * d[i] + b * x[i] + along * e)
        d[i] = factor * (d[i] - b * e)
    d_mean[0] += factor * to_e * a * b * side
    d[0] -= factor * b * side


@inline
def exp(mean: Mean, v: Tile, offset: Tile, across: Tile, out: Tile) -> Exp:
    """`spatial.exp` of the reflected ``v``. ``offset`` gets the point before its boost."""
    square, along = mean.c * dot(v, v), dot(v, mean.point) * mean.inverse_norm
    stretch = sinh_ratio(square)
    reflect(mean, stretch, v, along, offset)
    return Exp(v, square, stretch, along, boost(mean, -1.0, offset, across, out))


@inline
def exp_backward(mean: Mean, e: Exp, d_log_stretch: Lanes, d: Tile, d_mean: Tile) -> None:
    """``d_log_stretch`` is the derivative by log(sinh(r)/r) where that is used beside the point."""
    boost_backward(mean, -1.0, e.boost, d, d_mean)
    reflect_backward(mean, e.stretch, e.step, e.along, d, d_mean)
    slope = mean.c * sinh_slope(e.square, e.stretch, e.boost.z_time)
    by_length = (dot(d, e.step) + d_log_stretch) * slope
    for i in range(len(d)):
        d[i] += by_length * e.step[i]


@inline
def sinh_slope(square: Lanes, ratio: Lanes, cosh: Lanes) -> Lanes:
    """The derivative of log(sinh(r)/r) by r²/2, given r², that ratio and cosh r."""
    series = 1 / 3 + square * (-1 / 45 + square * (2 / 945 + square * (-1 / 4725)))
    return where(square < 1e-3, series, (cosh - ratio) / (ratio * square))
