"""The sets in which points must lie."""

import geoopt
from torch import Tensor
from torch.distributions import constraints

from ..geometry import checks


class _OnManifold(constraints.Constraint):
    event_dim = 1

    def __init__(self, manifold: geoopt.Lorentz) -> None:
        self.manifold = manifold

    def __repr__(self) -> str:
        return f"{type(self).__name__}(k={self.manifold.k.item():g})"


class Hyperboloid(_OnManifold):
    """Points of the manifold, with their time coordinate first."""

    def check(self, value: Tensor) -> Tensor:
        return checks.on_hyperboloid(value, self.manifold.k)


class Ball(_OnManifold):
    """Points strictly inside the manifold's Poincaré ball."""

    def check(self, value: Tensor) -> Tensor:
        return checks.in_ball(value, self.manifold.k)
