"""Hyperbolic geometry in spatial coordinates, as pure functions.

A point of the hyperboloid ``-x₀² + |x|² = -k`` is given here by its spatial part ``x`` alone. Far
from the origin ``x₀`` and ``|x|`` agree in all their digits, so any formula that subtracts one
from the other, as the Minkowski product does, returns noise. These never do.

A tangent vector "in the frame" of a point is its parallel transport to the origin: n numbers with
the ordinary Euclidean inner product. Every function acts on the last axis.
"""

import math

import torch
from torch import Tensor

UNIT = torch.ones((), dtype=torch.float64)
"""k = 1, for tensors on any device."""

_SERIES_BELOW = 1e-3  # of a squared argument; five terms are then exact in float64


def precise_dtype(device: torch.device) -> torch.dtype:
    """float64, where the device has that type."""
    return torch.float32 if device.type == "mps" else torch.float64


def precise(x: Tensor) -> Tensor:
    """``x`` in its device's `precise_dtype`."""
    return x.to(precise_dtype(x.device))


def widened(dtype: torch.dtype) -> torch.dtype:
    """At least float32. Half precision cannot place a point that lies far from the origin."""
    return torch.promote_types(dtype, torch.float32)


def resolved_radius(dtype: torch.dtype) -> float:
    """The radius, over √k, where ``dtype`` has only a few steps left to the rim of the ball.

    On the hyperboloid too, rounding then moves a point sideways by about a tenth of √k.
    """
    return -math.log(2 * torch.finfo(dtype).eps)


def beside(k: Tensor, like: Tensor, dtype: torch.dtype | None = None) -> Tensor:
    """``k``, fit for formulas on the device of ``like``, and in its dtype unless one is given.

    A fixed number on the host stays there: torch hands it to any device's kernels as an argument,
    where a copy would make the host wait.
    """
    stays = k.is_cpu and k.ndim == 0 and not (k.requires_grad and torch.is_grad_enabled())
    return k.to(k.device if stays else like.device, dtype or like.dtype)


def dot(a: Tensor, b: Tensor) -> Tensor:
    """The inner product over the last axis, which is kept."""
    return (a * b).sum(-1, keepdim=True)


def root(square: Tensor) -> Tensor:
    """The square root, with value and gradient zero where ``square`` is not positive."""
    vanishes = square <= 0
    return square.masked_fill(vanishes, 1.0).sqrt().masked_fill(vanishes, 0.0)


def ease(x: Tensor, limit: Tensor) -> Tensor:
    """``x`` up to four fifths of the norm ``limit``; from there its norm only approaches that.

    Unlike `shorten`, it keeps a gradient that can bring a long vector back.

    >>> ease(torch.tensor([[3.0], [5.0], [-1e4]]), torch.tensor(5.0))
    tensor([[ 3.0000],
            [ 4.5000],
            [-4.9999]])
    """
    knee, room = 0.8 * limit, 0.2 * limit
    norm = torch.linalg.vector_norm(x, dim=-1, keepdim=True).maximum(knee)
    return x * ((knee + room * (1 - room / (norm - knee + room))) / norm)


def shorten(x: Tensor, limit: Tensor) -> Tensor:
    """``x``, scaled down to the Euclidean norm ``limit`` where it is longer."""
    return x * (limit / root(dot(x, x)).maximum(limit))


def time(x: Tensor, k: Tensor) -> Tensor:
    """The time coordinate that puts ``x`` on the hyperboloid."""
    return torch.sqrt(k + dot(x, x))


def lift(x: Tensor, k: Tensor) -> Tensor:
    """All n + 1 coordinates of the point.

    >>> lift(torch.tensor([2.0, 2.0]), torch.tensor(1.0))
    tensor([3., 2., 2.])
    """
    return torch.cat([time(x, k), x], -1)


def lift_tangent(x: Tensor, u: Tensor, k: Tensor) -> Tensor:
    """All n + 1 coordinates of the tangent vector at ``x`` whose spatial part is ``u``."""
    return torch.cat([dot(x, u) / time(x, k), u], -1)


def asinh_ratio(square: Tensor) -> Tensor:
    """asinh(s)/s, given s², smooth at zero.

    >>> asinh_ratio(torch.tensor([0.0, 1.0]))
    tensor([1.0000, 0.8814])
    """
    small = square < _SERIES_BELOW
    s = square.masked_fill(small, 1.0).sqrt()  # 0/0 in the unused branch would poison the gradient
    t = square.masked_fill(~small, 0.0)
    series = 1 + t * (-1 / 6 + t * (3 / 40 + t * (-5 / 112 + t * 35 / 1152)))
    return torch.where(small, series, torch.asinh(s) / s)


def log_sinh_ratio(square: Tensor) -> Tensor:
    """log(sinh(r)/r), given r², smooth at zero and free of overflow.

    >>> log_sinh_ratio(torch.tensor([0.0, 200.0**2]))
    tensor([  0.0000, 194.0085])
    """
    small = square < _SERIES_BELOW
    r = square.masked_fill(small, 1.0).sqrt()
    t = square.masked_fill(~small, 0.0)
    series = t * (1 / 6 + t * (-1 / 180 + t * (1 / 2835 - t / 37800)))
    return torch.where(small, series, r + torch.log(-torch.expm1(-2 * r) / (2 * r)))


def log_stretch(v: Tensor, k: Tensor) -> Tensor:
    """The log-determinant of the exponential map at ``v`` (Nagano et al., 2019)."""
    return (v.shape[-1] - 1) * log_sinh_ratio(v.square().sum(-1) / k)


def exp0(v: Tensor, k: Tensor) -> Tensor:
    """The point that the vector ``v`` reaches from the origin."""
    return v * log_sinh_ratio(dot(v, v) / k).exp()


def log0(x: Tensor, k: Tensor) -> Tensor:
    """The vector from the origin to ``x``; the inverse of `exp0`."""
    return x * asinh_ratio(dot(x, x) / k)


def radius(x: Tensor, k: Tensor) -> Tensor:
    """The distance of ``x`` from the origin."""
    return k.sqrt() * torch.asinh(root(dot(x, x) / k))


def recenter(m: Tensor, z: Tensor, k: Tensor) -> Tensor:
    """Where ``z`` lands under the boost that takes ``m`` to the origin.

    ``recenter(-m, ·)`` is the inverse. The error is that of rounding the input, at any radius.

    >>> far = torch.tensor([3e8, 4e8], dtype=torch.float64)
    >>> recenter(far, 2 * far, torch.tensor(1.0)).round(decimals=6)  # sinh(log 2) = 0.75 further
    tensor([0.4500, 0.6000], dtype=torch.float64)
    """
    square, z_square, delta = dot(m, m), dot(z, z), z - m
    sqrt_k, m0, z0 = k.sqrt(), (k + square).sqrt(), (k + z_square).sqrt()
    near = delta + m / sqrt_k * (dot(m, delta) / (sqrt_k + m0) - dot(delta, z + m) / (z0 + m0))

    # Further out, treat the parts along and across m apart.
    is_near = square <= k
    a = square.masked_fill(is_near, 1.0).sqrt()
    e = m / a
    across = torch.where(dot(delta, delta) < z_square, delta, z)
    for _ in range(2):  # the second projection removes the rounding error of the first
        across = across - dot(across, e) * e
    z_along = dot(z, e)
    same_side, first, second = z_along > 0, m0 * z_along, a * z0
    conjugate = torch.where(same_side, first + second, 1.0)
    along = torch.where(
        same_side,
        (k * dot(delta, e) * (z_along + a) - square * dot(across, across)) / conjugate,
        first - second,
    )
    return torch.where(is_near, near, across + along / sqrt_k * e)


def exp(x: Tensor, v: Tensor, k: Tensor) -> Tensor:
    """The point that ``v``, given in the frame of ``x``, reaches from there."""
    return recenter(-x, exp0(v, k), k)


def log(x: Tensor, y: Tensor, k: Tensor) -> Tensor:
    """The vector from ``x`` to ``y``, in the frame of ``x``; the inverse of `exp`."""
    return log0(recenter(x, y, k), k)


def to_frame(x: Tensor, u: Tensor, k: Tensor) -> Tensor:
    """Transport the tangent vector with spatial part ``u`` from ``x`` to the origin."""
    x0 = time(x, k)
    return u - x * (dot(x, u) / (x0 * (x0 + k.sqrt())))


def from_frame(x: Tensor, v: Tensor, k: Tensor) -> Tensor:
    """Transport ``v`` from the origin to ``x``; the inverse of `to_frame`."""
    return v + x * (dot(x, v) / (k + k.sqrt() * time(x, k)))


def transport(x: Tensor, y: Tensor, u: Tensor, k: Tensor) -> Tensor:
    """Transport ``u`` along the geodesic from ``x`` to ``y``.

    This is ``u + ⟨y,u⟩/(k - ⟨x,y⟩)·(x + y)``, with both products taken where ``x`` is the origin.
    """
    w = recenter(x, y, k)
    return u + dot(w, to_frame(x, u, k)) / (k + k.sqrt() * time(w, k)) * (x + y)


def conformal_factor(x: Tensor, k: Tensor) -> Tensor:
    """Hyperbolic length over Euclidean length in the Poincaré ball, at the image of ``x``."""
    return 1 + time(x, k) / k.sqrt()


def all_distances(x: Tensor, y: Tensor, k: Tensor) -> Tensor:
    """Between all rows of ``x`` and ``y``. A product of matrices would cancel for near points."""
    gaps = torch.cdist(to_ball(x, k), to_ball(y, k), compute_mode="donot_use_mm_for_euclid_dist")
    a, b = ((conformal_factor(z, k) / (2 * k.sqrt())).sqrt() for z in (x, y))
    return 2 * k.sqrt() * torch.asinh(gaps * a * b.mT)


def to_ball(x: Tensor, k: Tensor) -> Tensor:
    """The point in the Poincaré ball of radius √k."""
    return x / conformal_factor(x, k)


def from_ball(p: Tensor, k: Tensor) -> Tensor:
    """The inverse of `to_ball`."""
    return p * (2 * k / (k - dot(p, p)))
