"""The boost and the reflection that a mean defines, on lanes, each beside its derivative.

Both treat a vector's parts along and across the mean apart, which keeps them accurate at any
radius. A ``*_backward`` function takes ``d``, the derivative by the map's output, and turns it in
place into that by the map's input.
"""

import math
from typing import NamedTuple

from ..._kernels.elementary import dot
from ..._kernels.jit import inline
from ..._kernels.lanes import Lanes, Tile, fill, sqrt, where


class Mean(NamedTuple):
    """A mean m, and its direction e, which is zero at the origin."""

    point: Tile
    k: float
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
    left: Lanes
    """What rounding left of e in ``across``. Each use of that takes it away."""


@inline
def prepare(m: Tile, k: float, rotated: bool) -> Mean:
    square = dot(m, m)
    norm = sqrt(square)
    inverse = where(fill(0.0) < square, 1.0 / norm, 0.0)
    side = where(m[0] < 0.0, -1.0, 1.0)
    weight = where(fill(0.0) < square, 1.0 / (1.0 + side * m[0] * inverse), 2.0)
    return Mean(m, k, sqrt(k + square), norm, inverse, side, weight if rotated else fill(0.0))


@inline
def boost(mean: Mean, sign: float, z: Tile, across: Tile, out: Tile) -> Boost:
    """`spatial.recenter` of ``z`` for the mean ``sign·m``. It keeps the part across m."""
    m, a, k, to_e = mean.point, mean.norm, mean.k, sign * mean.inverse_norm
    z_square = z_along = delta_square = delta_along = fill(0.0)
    for i in range(len(m)):
        delta = z[i] - sign * m[i]
        z_square += z[i] * z[i]
        z_along += z[i] * m[i]
        delta_square += delta * delta
        delta_along += delta * m[i]
    z_time, z_along, delta_along = sqrt(k + z_square), z_along * to_e, delta_along * to_e

    shift = where(delta_square < z_square, sign, 0.0)
    share = where(delta_square < z_square, delta_along, z_along) * to_e
    across_square = left = fill(0.0)
    for i in range(len(m)):
        part = z[i] - shift * m[i] - share * m[i]
        across[i] = part
        across_square += part * part
        left += part * m[i]
    left *= to_e
    across_square -= left * left

    difference = k * delta_along * (z_along + a) - a * a * across_square
    ahead = difference / (mean.time * z_along + a * z_time)
    along = where(fill(0.0) < z_along, ahead, mean.time * z_along - a * z_time) * (1 / math.sqrt(k))
    for i in range(len(m)):
        out[i] = across[i] + (along - left) * to_e * m[i]
    return Boost(z_time, z_along, along, across_square + along * along, left)


@inline
def boost_backward(mean: Mean, sign: float, b: Boost, across: Tile, d: Tile, d_mean: Tile) -> None:
    """Back through `boost`, adding the mean's share to ``d_mean``."""
    m, a, root_k, to_e = mean.point, mean.norm, math.sqrt(mean.k), sign * mean.inverse_norm
    d_along, time = dot(d, m) * to_e, sqrt(mean.k + b.square)
    d_left = fill(0.0)
    for i in range(len(m)):
        d_left += (d[i] - d_along * (m[i] * to_e)) * (m[i] * to_e)
    bend = a / (root_k * (root_k + mean.time))
    # How far the boost moves z along e, for each unit of |m|.
    near = b.z_along * bend - b.z_time * (1 / root_k)
    lever = where(a < root_k, near, (b.along - b.z_along) * mean.inverse_norm)
    by_radius, by_z = d_along * time / mean.time, d_along / b.z_time
    for i in range(len(m)):
        e = m[i] * to_e
        part, d_part = across[i] - b.left * e, d[i] - d_along * e - d_left * e
        d_mean[i] += sign * (lever * d_part + d_along * bend * part - by_radius * e)
        d[i] = d_part + by_z * time * e - by_z * a * (1 / root_k) * part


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
    """Back through `reflect` with the factor held fixed, adding the mean's share to ``d_mean``."""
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
