"""A sample and a log-density on lanes, each beside its derivative."""

import math
from typing import NamedTuple

from ..._kernels.elementary import dot, log, sinh_ratio
from ..._kernels.jit import inline
from ..._kernels.lanes import Lanes, Tile, fill, sqrt, where
from . import maps
from .maps import Boost, Mean

_FACTORS = 16
_SCALE_LIMIT = 1e18  # the product of `_FACTORS` scales up to it, or down to its inverse, is finite


class Work(NamedTuple):
    """The tiles of one pass. A single number stands in its tile's first place."""

    mean: Tile
    scale: Tile
    noise: Tile
    point: Tile
    point_time: Tile
    log_prob: Tile
    d_mean: Tile
    d_mean_time: Tile
    """Always zero: no formula reads a time coordinate."""
    d_scale: Tile
    d_point: Tile
    d_point_time: Tile
    d_log_prob: Tile
    offset: Tile
    """The point, after the boost that takes the mean to the origin."""
    step: Tile
    """The vector that reaches the offset from the origin, along the principal axes."""
    across: Tile
    """The part of a boost's input that lies across the mean."""


class Wrapping(NamedTuple):
    """What `sample` learns of its step, whose length is r·√k."""

    square: Lanes
    """r²"""
    stretch: Lanes
    """sinh(r)/r"""
    along: Lanes
    boost: Boost


@inline
def _log_peak(scale: Tile) -> Lanes:
    """The log-density at the mean; NaN where a scale is out of range."""
    total, product = fill(len(scale) / 2 * math.log(2 * math.pi)), fill(1.0)
    for i in range(len(scale)):
        small_enough = where(scale[i] < _SCALE_LIMIT, scale[i], math.nan)
        product *= where(fill(1 / _SCALE_LIMIT) < scale[i], small_enough, math.nan)
        if i % _FACTORS == _FACTORS - 1 or i == len(scale) - 1:
            total += where(fill(0.0) < product, log(product), math.nan)
            product = fill(1.0)
    return -total


@inline
def _asinh_ratio(square: Lanes) -> Lanes:
    """asinh(s)/s, given s². The second term makes up for rounding 1 + t, as log1p does."""
    s = sqrt(square)
    t = s + square / (1.0 + sqrt(1.0 + square))
    ratio = (log(1.0 + t) + (t - (1.0 + t - 1.0)) / (1.0 + t)) / s
    return where(square < 1e-16, 1.0, ratio)


@inline
def _sinh_slope(square: Lanes, ratio: Lanes, cosh: Lanes) -> Lanes:
    """The derivative of log(sinh(r)/r) by r²/2, given r², that ratio and cosh r."""
    series = 1 / 3 + square * (-1 / 45 + square * (2 / 945 + square * (-1 / 4725)))
    return where(square < 1e-3, series, (cosh - ratio) / (ratio * square))


@inline
def sample(mean: Mean, work: Work) -> Wrapping:
    """Set the point from the noise."""
    square = along = fill(0.0)
    for i in range(len(work.step)):
        work.step[i] = step = work.scale[i] * work.noise[i]
        square += step * step
        along += step * mean.point[i]
    square, along = square * (1 / mean.k), along * mean.inverse_norm
    stretch = sinh_ratio(square)
    maps.reflect(mean, stretch, work.step, along, work.offset)
    boost = maps.boost(mean, -1.0, work.offset, work.across, work.point)
    work.point_time[0] = sqrt(mean.k + boost.square)
    return Wrapping(square, stretch, along, boost)


@inline
def score_sample(work: Work, wrapping: Wrapping) -> None:
    """After `sample`, set the log-density."""
    normal = _log_peak(work.scale) - 0.5 * dot(work.noise, work.noise)
    work.log_prob[0] = normal - (len(work.noise) - 1) * log(wrapping.stretch)


@inline
def sample_backward(mean: Mean, work: Work, wrapping: Wrapping) -> None:
    """After `sample`, set the derivatives by the mean and the scale."""
    square, stretch, along, boost = wrapping
    d, weight = work.d_point, work.d_log_prob[0]
    by_time = work.d_point_time[0] / work.point_time[0]
    for i in range(len(d)):
        d[i] += by_time * work.point[i]
        work.d_mean[i] = 0.0
    maps.boost_backward(mean, -1.0, boost, work.across, d, work.d_mean)
    maps.reflect_backward(mean, stretch, work.step, along, d, work.d_mean)
    slope = _sinh_slope(square, stretch, boost.z_time * (1 / math.sqrt(mean.k)))
    by_length = (dot(d, work.step) - weight * (len(d) - 1)) * slope * (1 / mean.k)
    for i in range(len(d)):
        d_step = d[i] + by_length * work.step[i]
        work.d_scale[i] = d_step * work.noise[i] - weight / work.scale[i]


@inline
def measure(mean: Mean, work: Work) -> tuple[Boost, Lanes]:
    """Set the step that reaches the point. Returns the boost, and |step|/|offset|."""
    boost = maps.boost(mean, 1.0, work.point, work.across, work.offset)
    shrink = _asinh_ratio(boost.square * (1 / mean.k))
    maps.reflect(mean, shrink, work.offset, boost.along, work.step)
    return boost, shrink


@inline
def score(work: Work, shrink: Lanes) -> None:
    """After `measure`, set the log-density of the point."""
    mahalanobis = fill(0.0)
    for i in range(len(work.step)):
        noise = work.step[i] / work.scale[i]
        mahalanobis += noise * noise
    normal = _log_peak(work.scale) - 0.5 * mahalanobis
    work.log_prob[0] = normal + (len(work.step) - 1) * log(shrink)


@inline
def score_backward(mean: Mean, work: Work, boost: Boost, shrink: Lanes) -> None:
    """After `measure`, set the derivatives by the mean, the scale and the point."""
    d, weight, mahalanobis = work.d_point, work.d_log_prob[0], fill(0.0)
    for i in range(len(d)):
        inverse = 1.0 / work.scale[i]
        noise = work.step[i] * inverse
        mahalanobis += noise * noise
        work.d_scale[i] = weight * (noise * noise - 1.0) * inverse
        d[i] = -weight * noise * inverse
        work.d_mean[i] = 0.0
    maps.reflect_backward(mean, shrink, work.offset, boost.along, d, work.d_mean)
    square = boost.square * (1 / mean.k)
    cosh = sqrt(1.0 + square)
    slope = _sinh_slope(square * shrink * shrink, 1.0 / shrink, cosh) * shrink / (cosh * mean.k)
    by_length = weight * (mahalanobis - (len(d) - 1)) * slope
    for i in range(len(d)):
        d[i] += by_length * work.offset[i]
    maps.boost_backward(mean, 1.0, boost, work.across, d, work.d_mean)
