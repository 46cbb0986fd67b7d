"""Seeded points and distributions for the tests."""

import math

import geoopt
import numpy as np
import torch

import rown_geoopt as rg

KINDS = ["isotropic", "diagonal", "rotated", "full"]
ALL_KINDS = [*KINDS, "riemannian"]


def ball(k=1.0):
    return geoopt.PoincareBall(torch.tensor(1 / k, dtype=torch.float64))


def lift(spatial, k=1.0):
    time = (k + spatial.double().square().sum(-1, keepdim=True)).sqrt()
    return torch.cat([time.to(spatial.dtype), spatial], -1)


def at_radius(radius, *shape, k=1.0, dtype=torch.float64):
    """Points in random directions; the last of ``shape`` is the dimension of the space."""
    direction = torch.nn.functional.normalize(torch.randn(shape, dtype=torch.float64), dim=-1)
    return lift((direction * math.sqrt(k) * math.sinh(radius / math.sqrt(k))).to(dtype), k)


def random_scale(kind, *shape, dtype=torch.float64):
    scale = 0.2 + 0.5 * torch.rand(shape, dtype=dtype)
    if kind == "full":
        return scale.diag_embed() + 0.2 * torch.randn(*shape, shape[-1], dtype=dtype).tril(-1)
    return scale[..., 0] if kind in ("isotropic", "riemannian") else scale


def build(kind, loc, scale, manifold=None, **options):
    name = "RiemannianNormal" if kind == "riemannian" else f"{kind.title()}WrappedNormal"
    return getattr(rg, name)(loc, scale, manifold=manifold, **options)


def scattered_table(n_rows, dim, family, radius=1.0, log_scale=-1.0):
    """A table whose parameters are all irregular, with row 0 at the origin."""
    table = rg.nn.DistributionEmbedding(n_rows, dim, family, dtype=torch.float64)
    means = at_radius(radius, n_rows, dim)[:, 1:] * torch.rand(n_rows, 1)
    means[0] = 0
    with torch.no_grad():
        table.loc.copy_(lift(means) if table.family.hyperbolic else means)
        table.log_scale.normal_(log_scale, 0.5)
        table.shear.normal_(0, 0.3)
    return table


def branching_points(size, dim=5, radius=3.0, seed=0):
    """Points of the ball in six clusters of directions, at radii up to ``radius``."""
    random = np.random.default_rng(seed)
    directions = random.normal(size=(6, dim))[np.arange(size) % 6]
    directions += 0.25 * random.normal(size=(size, dim))
    norms = np.tanh(radius * random.uniform(0.3, 1, (size, 1)) / 2)
    return norms * directions / np.linalg.norm(directions, axis=1, keepdims=True)


def ball_distances(a, b=None):
    """All distances between rows of the unit ball, by the textbook formula."""
    b = a if b is None else b
    rooms = np.outer(1 - (a * a).sum(1), 1 - (b * b).sum(1))
    return np.arccosh(1 + 2 * ((a[:, None] - b) ** 2).sum(-1) / rooms)


def ball_radii(points):
    return 2 * np.arctanh(np.linalg.norm(points, axis=-1))
