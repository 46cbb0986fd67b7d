"""A wrapped normal's sample and log-density, each beside its derivative.

It serves every family that has kernels: reflect as RoWN does or not, shear or not, divide by σ.
"""

import math
from typing import NamedTuple

from .._arrays import Array
from . import maps
from .elementary import asinh_ratio, dot, log, maximum
from .jit import inline
from .lanes import Lanes, Tile, as_tile, fill, sqrt
from .maps import Boost, Exp, Mean


class Normal(NamedTuple):
    """One distribution a lane."""

    mean: Mean
    inverse_scale: Tile
    shear: Tile
    """As in `Family`: empty, unless the covariance is full."""
    log_peak: Lanes
    """The log-density at the mean."""


class Tiles(NamedTuple):
    """Working memory. ``d_x`` is the derivative of the loss by ``x``."""

    mean: Tile
    inverse_scale: Tile
    point: Tile
    offset: Tile
    """The point, after the boost that takes the mean to the origin."""
    across: Tile
    step: Tile
    """The vector that reaches the offset from the origin, reflected."""
    aligned: Tile
    """The step, along the axes in which its coordinates are independent."""
    d_mean: Tile
    d_log_scale: Tile
    d_point: Tile
    shear: Tile
    d_shear: Tile


VECTORS = Tiles._fields[:-2]
"""The tiles that have a place for each dimension."""


@inline
def as_tiles(v: Array, shear: Array, d_shear: Array) -> Tiles:
    return Tiles(
        as_tile(v[0]), as_tile(v[1]), as_tile(v[2]), as_tile(v[3]), as_tile(v[4]), as_tile(v[5]),
        as_tile(v[6]), as_tile(v[7]), as_tile(v[8]), as_tile(v[9]),
        as_tile(shear), as_tile(d_shear),
    )  # fmt: skip


@inline
def log_peak(log_determinant: Lanes, dim: int) -> Lanes:
    """The log-density at the mean, given the sum of log σ."""
    return -log_determinant - dim / 2 * math.log(2 * math.pi)


@inline
def _entry(i: int, j: int) -> int:
    """The place of U[i, j], for j < i, in ``shear``."""
    return i * (i - 1) // 2 + j


@inline
def _shear(shear: Tile, sign: float, x: Tile, out: Tile) -> Tile:
    """U·x, or with the sign -1 U⁻¹·x. It is ``out``, or ``x`` if there is no shear."""
    if not len(shear):
        return x
    earlier = x if sign > 0 else out
    for i in range(len(x)):
        total = x[i]
        for j in range(i):
            total += sign * shear[_entry(i, j)] * earlier[j]
        out[i] = total
    return out


@inline
def _shear_backward(shear: Tile, sign: float, step: Tile, d: Tile, d_shear: Tile) -> None:
    """``step`` is the unsheared vector, whether that was the input or the output."""
    for turn in range(len(d) if len(shear) else 0):
        i = turn if sign > 0 else len(d) - 1 - turn
        for j in range(i):
            d_shear[_entry(i, j)] = sign * d[i] * step[j]
            d[j] += sign * shear[_entry(i, j)] * d[i]


@inline
def step_of(q: Normal, tiles: Tiles) -> Tile:
    """The step that ``tiles.aligned``, which is noise times σ, stands for."""
    return _shear(q.shear, -1.0, tiles.aligned, tiles.step)


@inline
def sample(q: Normal, tiles: Tiles, longest: float) -> Exp:
    """Set the point from ``tiles.aligned``, shortened where its step would pass ``longest``/√c."""
    v, aligned = step_of(q, tiles), tiles.aligned
    if longest < math.inf:
        share = longest / maximum(sqrt(q.mean.c * dot(v, v)), longest)
        for i in range(len(v)):
            aligned[i], v[i] = share * aligned[i], share * v[i]  # they may be one tile
    return maps.exp(q.mean, v, tiles.offset, tiles.across, tiles.point)


@inline
def sample_backward(q: Normal, drawn: Exp, weight: Lanes, tiles: Tiles) -> None:
    """Set the parameters' derivatives from ``d_point``, and ``weight`` on the point's density."""
    d = tiles.d_point
    for i in range(len(d)):
        tiles.d_mean[i] = 0.0
    maps.exp_backward(q.mean, drawn, -weight * (len(d) - 1), d, tiles.d_mean)
    _shear_backward(q.shear, -1.0, drawn.step, d, tiles.d_shear)
    for i in range(len(d)):
        tiles.d_log_scale[i] = d[i] * tiles.aligned[i] - weight


class Log(NamedTuple):
    """What `measure` learns of a point."""

    boost: Boost
    shrink: Lanes
    """|step|/|offset|"""
    aligned: Tile
    mahalanobis: Lanes
    """The squared length of the noise that would have given the point."""


@inline
def measure(q: Normal, z: Tile, tiles: Tiles) -> Log:
    """The inverse of `sample`."""
    boost = maps.boost(q.mean, 1.0, z, tiles.across, tiles.offset)
    shrink = asinh_ratio(q.mean.c * boost.square)
    maps.reflect(q.mean, shrink, tiles.offset, boost.along, tiles.step)
    aligned, mahalanobis = _shear(q.shear, 1.0, tiles.step, tiles.aligned), fill(0.0)
    for i in range(len(z)):
        noise = aligned[i] * q.inverse_scale[i]
        mahalanobis += noise * noise
    return Log(boost, shrink, aligned, mahalanobis)


@inline
def log_density(q: Normal, mahalanobis: Lanes, shrink: Lanes) -> Lanes:
    return q.log_peak - 0.5 * mahalanobis + (len(q.mean.point) - 1) * log(shrink)


@inline
def log_prob(q: Normal, z: Tile, tiles: Tiles) -> Lanes:
    found = measure(q, z, tiles)
    return log_density(q, found.mahalanobis, found.shrink)


@inline
def log_prob_backward(q: Normal, found: Log, weight: Lanes, tiles: Tiles) -> None:
    """After `measure`, set ``d_point`` and the parameters' derivatives, for ``weight·log_prob``."""
    d, (boost, shrink, aligned, mahalanobis) = tiles.d_point, found
    for i in range(len(d)):
        noise = aligned[i] * q.inverse_scale[i]
        tiles.d_log_scale[i] = weight * (noise * noise - 1.0)
        d[i] = -weight * noise * q.inverse_scale[i]
        tiles.d_mean[i] = 0.0
    _shear_backward(q.shear, 1.0, tiles.step, d, tiles.d_shear)
    maps.reflect_backward(q.mean, shrink, tiles.offset, boost.along, d, tiles.d_mean)
    square = q.mean.c * boost.square
    cosh = sqrt(1.0 + square)
    slope = maps.sinh_slope(square * shrink * shrink, 1.0 / shrink, cosh) * shrink * q.mean.c / cosh
    by_length = weight * (mahalanobis - (len(d) - 1)) * slope
    for i in range(len(d)):
        d[i] += by_length * tiles.offset[i]
    maps.boost_backward(q.mean, 1.0, boost, d, tiles.d_mean)
