"""A sample and a log-density on lanes, each beside its derivative."""

import math
from typing import NamedTuple

from ..._compiled.elementary import dot, log, sinh_ratio
from ..._compiled.jit import inline
from ..._compiled.lanes import Lanes, Tile, fill, sqrt, where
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
    time: Tile
    log_prob: Tile
    d_mean: Tile
    d_scale: Tile
    d_point: Tile
    d_time: Tile
    d_log_prob: Tile
    offset: Tile
    """The point, after the boost that takes the mean to the origin."""
    aligned: Tile
    """The offset, along the principal axes."""
    across: Tile


@inline
def _log_peak(scale: Tile) -> Lanes:
    """The log-density at the mean; NaN where a scale is out of range."""
    total, product = fill(len(scale) / 2 * math.log(2 * math.pi)), fill(1.0)
    for i in range(len(scale)):
        small_enough = where(scale[i] < _SCALE_LIMIT, scale[i], math.nan)
        product *= where(1 / _SCALE_LIMIT < scale[i], small_enough, math.nan)
        if i % _FACTORS == _FACTORS - 1 or i == len(scale) - 1:
            total += where(0.0 < product, log(product), math.nan)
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
def sample(mean: Mean, work: Work) -> tuple[Boost, Lanes, Lanes, Lanes]:
    """Set the point from the noise. Returns the boost, r²/k, sinh(r)/r and ``aligned``·e."""
    step = work.aligned
    square = along = fill(0.0)
    for i in range(len(step)):
        step[i] = work.scale[i] * work.noise[i]
        square += step[i] * step[i]
        along += step[i] * mean.point[i]
    square *= 1 / mean.k
    stretch = sinh_ratio(square)
    for i in range(len(step)):
        step[i] *= stretch
    along *= stretch * mean.inverse_norm
    maps.reflect(mean, work.aligned, along, work.offset)
    boost = maps.boost(mean, -1.0, work.offset, work.across, work.point)
    work.time[0] = sqrt(mean.k + boost.square)
    return boost, square, stretch, along


@inline
def score_sample(work: Work, stretch: Lanes) -> None:
    """Set the log-density of the sample, from its noise."""
    normal = _log_peak(work.scale) - 0.5 * dot(work.noise, work.noise)
    work.log_prob[0] = normal - (len(work.noise) - 1) * log(stretch)


@inline
def sample_backward(
    mean: Mean, work: Work, boost: Boost, square: Lanes, stretch: Lanes, along: Lanes
) -> None:
    """After `sample`, set the derivatives by the mean and the scale."""
    d, weight, by_time = work.d_point, work.d_log_prob[0], work.d_time[0] / work.time[0]
    for i in range(len(d)):
        d[i] += by_time * work.point[i]
        work.d_mean[i] = 0.0
    maps.boost_backward(mean, -1.0, boost, work.across, d, work.d_mean)
    maps.reflect_backward(mean, work.aligned, along, d, work.d_mean)
    slope = _sinh_slope(square, stretch, boost.z_time * (1 / math.sqrt(mean.k)))
    by_length = (dot(d, work.aligned) - weight * (len(d) - 1)) * slope / (mean.k * stretch)
    for i in range(len(d)):
        d_step = stretch * d[i] + by_length * work.aligned[i]
        work.d_scale[i] = d_step * work.noise[i] - weight / work.scale[i]


@inline
def measure(mean: Mean, work: Work) -> tuple[Boost, Lanes]:
    """Set the point's offset. Returns the boost, and the factor that makes the offset a step."""
    boost = maps.boost(mean, 1.0, work.point, work.across, work.offset)
    maps.reflect(mean, work.offset, boost.along, work.aligned)
    return boost, _asinh_ratio(boost.square * (1 / mean.k))


@inline
def score(work: Work, shrink: Lanes) -> None:
    """After `measure`, set the log-density of the point."""
    mahalanobis = fill(0.0)
    for i in range(len(work.scale)):
        noise = shrink * work.aligned[i] / work.scale[i]
        mahalanobis += noise * noise
    normal = _log_peak(work.scale) - 0.5 * mahalanobis
    work.log_prob[0] = normal + (len(work.scale) - 1) * log(shrink)


@inline
def score_backward(mean: Mean, work: Work, boost: Boost, shrink: Lanes) -> None:
    """After `measure`, set the derivatives by the mean, the scale and the point."""
    d, weight, mahalanobis = work.d_point, work.d_log_prob[0], fill(0.0)
    for i in range(len(d)):
        inverse = 1.0 / work.scale[i]
        noise = shrink * work.aligned[i] * inverse
        mahalanobis += noise * noise
        work.d_scale[i] = weight * (noise * noise - 1.0) * inverse
        d[i] = -weight * shrink * noise * inverse
        work.d_mean[i] = 0.0
    maps.reflect_backward(mean, work.offset, boost.along, d, work.d_mean)
    square = boost.square * (1 / mean.k)
    cosh = sqrt(1.0 + square)
    slope = _sinh_slope(square * shrink * shrink, 1.0 / shrink, cosh) * shrink / (cosh * mean.k)
    by_length = weight * (mahalanobis - (len(d) - 1)) * slope
    for i in range(len(d)):
        d[i] += by_length * work.offset[i]
    maps.boost_backward(mean, 1.0, boost, work.across, d, work.d_mean)
