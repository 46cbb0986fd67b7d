"""Samples and log-densities of all five families, on lanes, with their derivatives."""

import math

from ..._kernels.elementary import asinh_ratio, dot, log, maximum, sinh_ratio
from ..._kernels.jit import inline
from ..._kernels.lanes import Lanes, Tile, fill, sqrt, where
from ...distributions.families import LONGEST_STEP
from . import maps
from .nodes import Node, Work


@inline
def measure(node: Node, z: Tile, work: Work) -> tuple[Tile, Lanes, Lanes, Lanes]:
    """The terms of the density at ``z``.

    With w the offset of ``z`` from the mean, they are w along the node's axes, |w|², the factor f
    that makes w a tangent vector, and the squared Mahalanobis length of w.
    """
    maps.recenter(node, z, work.offset)
    aligned = maps.align(node, work.offset, work.aligned)
    mahalanobis = fill(0.0)
    for i in range(len(z)):
        whitened = aligned[i] * node.inverse_scale[i]
        mahalanobis += whitened * whitened
    square = dot(work.offset, work.offset)
    return aligned, square, asinh_ratio(square) if node.hyperbolic else fill(1.0), mahalanobis


@inline
def log_peak(node: Node) -> Lanes:
    """The log-density at the mean."""
    return -node.log_det - len(node.mean) / 2 * math.log(2 * math.pi)


@inline
def log_density(node: Node, z: Tile, work: Work) -> Lanes:
    _, _, f, mahalanobis = measure(node, z, work)
    return log_peak(node) - 0.5 * f * f * mahalanobis + (len(z) - 1) * log(f)


@inline
def log_density_backward(node: Node, z: Tile, weight: Lanes, work: Work) -> None:
    """Set ``d_point`` and the node's derivatives in ``work``, for ``weight·log_density``."""
    aligned, square, f, mahalanobis = measure(node, z, work)
    d = work.d_point
    for i in range(len(z)):
        whitened = f * aligned[i] * node.inverse_scale[i]
        work.d_log_scale[i] = weight * (whitened * whitened - 1.0)
        d[i] = -weight * whitened * f * node.inverse_scale[i]
        work.d_mean[i] = 0.0
    maps.align_backward(node, work.offset, d, work.d_mean, work.d_shear)
    if node.hyperbolic:
        slope = where(square < 1e-5, 0.3 * square - 1 / 3, (1.0 / sqrt(1.0 + square) - f) / square)
        by_length = weight * ((len(z) - 1) / f - f * mahalanobis) * slope
        for i in range(len(z)):
            d[i] += by_length * work.offset[i]
    maps.boost_backward(node, z, -1.0, d, work.d_mean)


@inline
def sample(node: Node, work: Work) -> Tile:
    """Turn the standard normal noise in ``work.aligned`` into the sample ``work.point``.

    Returns the tangent vector that leads from the mean to it.
    """
    scaled = work.aligned
    for i in range(len(scaled)):
        scaled[i] /= node.inverse_scale[i]
    v = maps.unalign(node, scaled, work.tangent)
    stretch = fill(1.0)
    if node.hyperbolic:
        shortening = 1.0 / maximum(sqrt(dot(v, v)) / LONGEST_STEP, 1.0)
        for i in range(len(v)):
            scaled[i], v[i] = shortening * scaled[i], shortening * v[i]  # they may be one tile
        stretch = sinh_ratio(dot(v, v))
    for i in range(len(v)):
        work.offset[i] = stretch * v[i]
    maps.carry(node, work.offset, work.point)
    return v


@inline
def sample_backward(node: Node, work: Work) -> None:
    """From the noise and ``work.d_point``, set the node's derivatives in ``work``."""
    v, d = sample(node, work), work.d_point
    for i in range(len(v)):
        work.d_mean[i] = 0.0
    maps.boost_backward(node, work.offset, 1.0, d, work.d_mean)
    if node.hyperbolic:
        square = dot(v, v)
        stretch, cosh = sinh_ratio(square), sqrt(1.0 + dot(work.offset, work.offset))
        slope = where(square < 1e-5, 1 / 3 + square / 30, (cosh - stretch) / square)
        by_length = dot(d, v) * slope
        for i in range(len(v)):
            d[i] = stretch * d[i] + by_length * v[i]
    maps.unalign_backward(node, work.aligned, v, d, work.d_mean, work.d_shear)
    for i in range(len(v)):
        work.d_log_scale[i] = d[i] * work.aligned[i]
