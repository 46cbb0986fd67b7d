"""Seeded points and distributions for the tests."""

import math

import torch

import rown_geoopt as rg

KINDS = ["isotropic", "diagonal", "rotated", "full"]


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
    return scale[..., 0] if kind == "isotropic" else scale


def build(kind, loc, scale, manifold=None, **options):
    return getattr(rg, f"{kind.title()}WrappedNormal")(loc, scale, manifold=manifold, **options)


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
