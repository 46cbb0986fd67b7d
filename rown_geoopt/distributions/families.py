"""The families: how unconstrained numbers make a distribution."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import geoopt
import torch
from torch import Tensor
from torch.distributions import Distribution, Independent, Normal

from .._arguments import require_choice
from .base import WrappedNormal
from .normals import (
    DiagonalWrappedNormal,
    FullWrappedNormal,
    IsotropicWrappedNormal,
    RotatedWrappedNormal,
)


@dataclass(frozen=True)
class Family:
    """A kind of distribution, with its covariance given by ``log_scale`` and ``shear``.

    ``log_scale`` holds logarithms of standard deviations σ. ``shear`` is empty except for a full
    covariance, where it fills, row by row, the lower triangle of a matrix U with a unit diagonal:
    a tangent vector v is whitened as (U v)/σ.
    """

    name: str
    build: Callable[[Tensor, Tensor, geoopt.Manifold, bool | None], Distribution]
    """Takes the mean, the `scale`, the manifold, and whether to validate."""
    covariance: Literal["isotropic", "diagonal", "full"] = "diagonal"
    hyperbolic: bool = True

    def n_scales(self, dim: int) -> int:
        return 1 if self.covariance == "isotropic" else dim

    def n_shears(self, dim: int) -> int:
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


def from_noise(distribution: Distribution, noise: Tensor) -> Tensor:
    """The sample that a family's distribution makes of the given standard normal ``noise``."""
    if isinstance(distribution, WrappedNormal):
        return distribution._from_noise(noise)
    return distribution.mean + distribution.stddev * noise


def _gaussian(
    loc: Tensor, scale: Tensor, manifold: geoopt.Manifold, validate: bool | None
) -> Distribution:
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


def get_family(name: str) -> Family:
    require_choice("family", name, FAMILIES)
    return FAMILIES[name]
