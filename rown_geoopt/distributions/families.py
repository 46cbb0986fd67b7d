"""The families: how unconstrained numbers make a distribution."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor
from torch.distributions import Distribution, Independent, MultivariateNormal, Normal

from .._arguments import require_choice
from .._geoopt import geoopt
from ..geometry.charts import Hyperbolic, chart_of
from ..geometry.space import HyperbolicSpace, Space
from .hyperbolic import HyperbolicDistribution
from .normals import (
    DiagonalWrappedNormal,
    FullWrappedNormal,
    IsotropicWrappedNormal,
    RotatedWrappedNormal,
    StandardWrappedNormal,
)
from .riemannian import RiemannianNormal
from .wrapped import WrappedNormal

LONGEST_STEP = 50.0
"""How far from its mean, in units of √k, an embedding looks for a sample."""
_LONGEST_IN_BALL = 20.0  # float64 holds radius 35 there, and a mean may lie at 15


@dataclass(frozen=True)
class Family:
    """A kind of distribution, with its covariance given by ``log_scale`` and ``shear``.

    ``log_scale`` holds logarithms of standard deviations σ. ``shear`` is empty except for a full
    covariance, where it fills, row by row, the lower triangle of a matrix U with a unit diagonal:
    a tangent vector v is whitened as (U v)/σ.
    """

    name: str
    build: Callable[..., Distribution]
    """Takes the mean, the `scale`, the manifold, and whether to validate."""
    covariance: Literal["isotropic", "diagonal", "full"] = "diagonal"
    hyperbolic: bool = True

    @property
    def rotated(self) -> bool:
        """Whether the first principal axis turns with the mean."""
        return self.build is RotatedWrappedNormal

    @property
    def is_stock(self) -> bool:
        """Whether it is one of ours under any name, so that kernels and bounds may skip `build`."""
        return type(self) is Family and (self.build, self.covariance, self.hyperbolic) in _STOCK

    def n_scales(self, dim: int) -> int:
        """The length of ``log_scale`` in ``dim`` dimensions."""
        return 1 if self.covariance == "isotropic" else dim

    def n_shears(self, dim: int) -> int:
        """The length of ``shear`` in ``dim`` dimensions."""
        return dim * (dim - 1) // 2 if self.covariance == "full" else 0

    def scale(self, log_scale: Tensor, shear: Tensor) -> Tensor:
        """As the distribution takes it: shape ``(...)``, ``(..., n)`` or ``(..., n, n)``."""
        scale = log_scale.exp()
        if self.covariance != "full":
            return scale.squeeze(-1) if self.covariance == "isotropic" else scale
        dim = scale.shape[-1]
        rows, columns = torch.tril_indices(dim, dim, -1, device=scale.device)
        lower = shear.new_zeros(*shear.shape[:-1], dim, dim)
        lower[..., rows, columns] = shear
        return torch.linalg.solve_triangular(
            lower, scale.diag_embed(), upper=False, unitriangular=True
        )

    def geometry(self, manifold: geoopt.Manifold | None = None) -> Space:
        """The family's space: on ``manifold``, or on the default one."""
        return (HyperbolicSpace if self.hyperbolic else Space)(manifold)

    def space(self, manifold: Hyperbolic | None) -> geoopt.Manifold:
        """The caller's ``manifold`` if it suits the family; for None, the default one."""
        if manifold is not None and not self.hyperbolic:
            raise ValueError("The Euclidean family takes no manifold; leave it out.")
        if manifold is not None and not (chart := chart_of(manifold)).k.is_meta:
            chart.require_curvature()
        return self.geometry(manifold).manifold

    def from_origin(self, v: Tensor, manifold: geoopt.Manifold) -> Tensor:
        """The point that the n coordinates ``v`` reach from the origin."""
        return self.geometry(manifold).from_origin(v)

    def standard(
        self, dim: int, manifold: geoopt.Manifold, like: Tensor, validate: bool | None = False
    ) -> Distribution:
        """The standard normal, wrapped if need be, with the dtype and device of ``like``."""
        if self.hyperbolic:
            return StandardWrappedNormal(dim, manifold, like, validate)
        return _gaussian(like.new_zeros(dim), like.new_ones(dim), manifold, validate)


def from_noise(distribution: Distribution, noise: Tensor) -> Tensor:
    """The sample that a family's distribution makes of the given standard normal ``noise``.

    Noise that would lead beyond `LONGEST_STEP` is shortened, so that a scale that runs wild in
    training gets a gradient that brings it back, where it would have overflowed.
    """
    if isinstance(distribution, WrappedNormal):
        longest = _LONGEST_IN_BALL if distribution._chart.is_ball else LONGEST_STEP
        return distribution._from_short_noise(noise, longest)
    if isinstance(distribution, HyperbolicDistribution):
        raise TypeError("A hyperbolic family of an embedding must be a subclass of WrappedNormal.")
    if isinstance(distribution, MultivariateNormal):
        return distribution.loc + (distribution.scale_tril @ noise.unsqueeze(-1)).squeeze(-1)
    base = distribution.base_dist if isinstance(distribution, Independent) else distribution
    if isinstance(base, Normal):
        return base.loc + base.scale * noise
    return base.icdf(torch.special.ndtr(noise))


def _gaussian(
    loc: Tensor, scale: Tensor, manifold: geoopt.Manifold, validate: bool | None
) -> Distribution:
    scale = scale.unsqueeze(-1) if scale.ndim < loc.ndim else scale  # an isotropic one
    return Independent(Normal(loc, scale, validate), 1, validate)


FAMILIES = {
    family.name: family
    for family in (
        Family("rown", RotatedWrappedNormal),
        Family("diagonal", DiagonalWrappedNormal),
        Family("isotropic", IsotropicWrappedNormal, "isotropic"),
        Family("full", FullWrappedNormal, "full"),
        Family("euclidean", _gaussian, hyperbolic=False),
    )
}
"""The families of embedding tables and encoder heads, by name."""

_STOCK = [(family.build, family.covariance, family.hyperbolic) for family in FAMILIES.values()]
_STOCK.append((_gaussian, "isotropic", False))

HEAD_FAMILIES = FAMILIES | {"riemannian": Family("riemannian", RiemannianNormal, "isotropic")}
"""What an encoder head offers. Hierarchy embeddings take `FAMILIES` only."""


def get_family(name: str) -> Family:
    """The member of `FAMILIES` with this name."""
    require_choice("family", name, FAMILIES)
    return FAMILIES[name]
