"""The textbook formulas of the hyperboloid and the RoWN paper, at 60 digits.

Points are mpmath columns of n + 1 coordinates. Nothing here is shared with the package.
"""

import mpmath
import torch

mp = mpmath.mp.clone()
mp.dps = 60


def lift(spatial, k):
    values = [mp.mpf(float(value)) for value in spatial]
    return mp.matrix([mp.sqrt(k + mp.fsum(v**2 for v in values)), *values])


def tangent(x, spatial):
    values = [mp.mpf(float(value)) for value in spatial]
    return mp.matrix([mp.fdot(x[1:], values) / x[0], *values])


def inner(x, y):
    return mp.fdot(x[1:], y[1:]) - x[0] * y[0]


def dist(x, y, k):
    return mp.sqrt(k) * mp.acosh(max(-inner(x, y) / k, 1))


def expmap(x, u, k):
    angle = mp.sqrt(inner(u, u) / k)
    return mp.cosh(angle) * x + mp.sinh(angle) / angle * u


def logmap(x, y, k):
    angle = dist(x, y, k) / mp.sqrt(k)
    return (y + inner(x, y) / k * x) * (angle / mp.sinh(angle) if angle else 1)


def transport(x, y, v, k):
    return v + inner(y, v) / (k - inner(x, y)) * (x + y)


def rotation(direction):
    """Equation 4 of the paper."""
    y, x = mp.matrix([float(value) for value in direction]), mp.zeros(len(direction), 1)
    if mp.norm(y) == 0:
        return mp.eye(len(y))
    x[0], y = -1 if y[0] < 0 else 1, y / mp.norm(y)
    skew = y * x.T - x * y.T
    return mp.eye(len(y)) + skew + skew * skew / (1 + mp.fdot(x, y))


def log_prob(loc, factor, value, k):
    """Algorithm 4, for the covariance factor·factorᵀ; loc and value are spatial coordinates."""
    n, mean = len(loc), lift(loc, k)
    v = transport(mean, lift([0] * n, k), logmap(mean, lift(value, k), k), k)[1:, 0]
    angle = mp.norm(v) / mp.sqrt(k)
    normal = -(mp.norm(mp.lu_solve(factor, v)) ** 2 + n * mp.log(2 * mp.pi)) / 2
    volume = (n - 1) * mp.log(mp.sinh(angle) / angle) if angle else 0
    return float(normal - mp.log(abs(mp.det(factor))) - volume)


def as_tensor(column):
    return torch.tensor([float(value) for value in column], dtype=torch.float64)
