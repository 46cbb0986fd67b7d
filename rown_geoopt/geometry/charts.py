"""The coordinates in which users give and get points: the hyperboloid's, or the ball's.

All formulas work on the hyperboloid. A chart takes points there and back, and checks them.
"""

import math
from typing import Any, TypeAlias

import torch
from torch import Tensor

from .._geoopt import geoopt
from . import checks, spatial

Hyperbolic: TypeAlias = geoopt.Lorentz | geoopt.Stereographic


class Chart:
    """The hyperboloid's own coordinates."""

    n_times = 1
    """The coordinates that a point has beyond the dimension."""
    is_ball = False

    def __init__(self, manifold: Hyperbolic) -> None:
        self.manifold = manifold

    @property
    def k(self) -> Tensor:
        """The curvature is -1/k, whatever the manifold means by its own ``k``."""
        if isinstance(self.manifold, geoopt.Stereographic):
            return -1 / spatial.precise(self.manifold.k).reshape(())
        return self.manifold.k

    @property
    def is_learned(self) -> bool:
        """Whether ``k`` may have moved since a point was stored."""
        return hasattr(self.manifold, "log_k") or any(
            x.requires_grad for x in (*self.manifold.parameters(), *self.manifold.buffers())
        )

    def as_ball(self) -> geoopt.Stereographic:
        """A ball of this curvature, which keeps its gradient."""
        ball = geoopt.Stereographic()
        del ball.k
        ball.k = -1 / self.k
        return ball

    def k_for(self, like: Tensor) -> Tensor:
        """``k``, for precise formulas on the device of ``like``."""
        return spatial.beside(self.k, like, spatial.precise_dtype(like.device))

    def contains(self, points: Tensor, rtol: float = 1e-4) -> Tensor:
        return checks.on_hyperboloid(points, self.k, rtol=rtol, lags=self.is_learned)

    def require_curvature(self) -> None:
        """Raise a `ValueError` unless the curvature is negative."""
        if isinstance(self.manifold, geoopt.Lorentz):
            checks.require_positive_k(self.k)
        elif checks.fails("The curvature", (self.k > 0) & (self.k < math.inf), "be negative"):
            raise ValueError(
                f"The manifold has curvature {self.manifold.k.item():g}, but hyperbolic space "
                "needs a negative one. geoopt.PoincareBall(c, learnable=True) keeps it so."
            )

    def require(self, name: str, points: Tensor, ok: Tensor | None = None) -> None:
        """Raise a `ValueError` that names the first point that is not ``ok``, or not contained."""
        self.require_curvature()
        ok = self.contains(points) if ok is None else ok
        checks.require_points(name, points, self.k, ok, self.is_ball)

    def held(self, name: str, points: Tensor, source: Tensor | None = None) -> Tensor:
        """Computed ``points``; a `RangeError` if they overflowed, unless their ``source`` did."""
        if not checks.is_finite(points[..., 0]):
            self.require_curvature()
            checks.require_finite(name, points, [] if source is None else [source], self.is_ball)
        return points

    def to_spatial(self, points: Tensor) -> Tensor:
        """The spatial coordinates on the hyperboloid, in the precise dtype."""
        return spatial.precise(points)[..., 1:]

    def from_spatial(self, x: Tensor, dtype: torch.dtype) -> Tensor:
        """The inverse of `to_spatial`."""
        return spatial.lift(x, self.k_for(x)).to(dtype)

    def to_hyperboloid(self, points: Tensor) -> Tensor:
        return points

    def log_volume(self, x: Tensor) -> Tensor:
        """The log of hyperbolic volume per unit volume of n coordinates, at the spatial ``x``."""
        k = self.k_for(x)
        return torch.log1p(spatial.dot(x, x) / k).squeeze(-1) / -2

    def from_origin(self, v: Tensor) -> Tensor:
        """The point that the n coordinates ``v`` reach from the origin, in their dtype."""
        return self.from_spatial(spatial.exp0(spatial.precise(v), self.k_for(v)), v.dtype)

    def to_tangent(self, points: Tensor) -> Tensor:
        """The inverse of `from_origin`."""
        return spatial.log0(self.to_spatial(points), self.k_for(points)).to(points.dtype)


class BallChart(Chart):
    """The Poincaré ball of radius √k, which a `geoopt.Lorentz` has too."""

    n_times, is_ball = 0, True

    def contains(self, points: Tensor, rtol: float = 0.0) -> Tensor:
        return checks.in_ball(points, self.k)

    def to_spatial(self, points: Tensor) -> Tensor:
        """NaN beyond the rim, where the formula would give some other point."""
        p = spatial.precise(points)
        return spatial.from_ball(p, self.k_for(p)).where(self.contains(p)[..., None], math.nan)

    def from_spatial(self, x: Tensor, dtype: torch.dtype) -> Tensor:
        """NaN for a point that ``dtype`` cannot tell from the rim."""
        k = self.k_for(x)
        is_held = spatial.dot(x, x) <= k * math.sinh(spatial.resolved_radius(dtype)) ** 2
        return spatial.to_ball(x, k).where(is_held, math.nan).to(dtype)

    def to_hyperboloid(self, points: Tensor) -> Tensor:
        return spatial.lift(self.to_spatial(points), self.k_for(points))

    def log_volume(self, x: Tensor) -> Tensor:
        return x.shape[-1] * spatial.conformal_factor(x, self.k_for(x)).squeeze(-1).log()


def is_hyperbolic(manifold: Any) -> bool:
    """Whether it is of a class that can be; `Chart.require_curvature` reads the sign."""
    return isinstance(manifold, (geoopt.Lorentz, geoopt.Stereographic))  # torch 2.5 compiles no |


def chart_of(manifold: Any) -> Chart:
    """The coordinates of the manifold's own points."""
    if not is_hyperbolic(manifold):
        raise TypeError(
            "The manifold must be a geoopt.Lorentz, a geoopt.PoincareBall, or a "
            f"geoopt.Stereographic of negative curvature; got {manifold!r}."
        )
    return Chart(manifold) if isinstance(manifold, geoopt.Lorentz) else BallChart(manifold)


def manifold_of(points: Any, default: Any) -> Any:
    """The hyperbolic manifold that a `geoopt.ManifoldTensor` carries, or else ``default``."""
    carried = getattr(points, "manifold", None)
    return carried if is_hyperbolic(carried) else default
