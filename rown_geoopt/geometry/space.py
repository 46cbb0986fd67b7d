"""The spaces that a family may lie in, behind the few operations that the other rooms need.

As in `spatial`, the formulas take spatial coordinates, and vectors in the frame of their point.
"""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .._arrays import Array
from .._geoopt import geoopt
from . import spatial
from .charts import Hyperbolic, chart_of
from .lorentz import Lorentz
from .mean import frechet_mean


class Space:
    """Flat space. A curved one overrides the maps, and inherits the heights."""

    name = "euclidean"
    """That of its points, as a layout's ``input_space``."""
    n_times = 0
    """The coordinates that stand before the spatial ones."""

    def __init__(self, manifold: geoopt.Manifold | None = None) -> None:
        self.manifold = geoopt.Euclidean(ndim=1) if manifold is None else manifold

    @property
    def curvature(self) -> float:
        """c, for a space of curvature -c."""
        return 0.0

    def spatial(self, points: Tensor) -> Tensor:
        return points[..., self.n_times :]

    def height(self, x: Tensor) -> Tensor:
        """`height_at` the distance of ``x`` from the origin."""
        square = torch.einsum("...i,...i->...", x, x)
        return square / (1 + (1 + self.curvature * square).sqrt())

    def joint_height(self, a: Any, b: Any) -> Any:
        """For the heights of x and y, this less x·y is `height_at` their distance.

        So one inner product orders many points by distance, though far out it loses digits.
        """
        return a + b + self.curvature * a * b

    def height_at(self, distance: Tensor) -> Tensor:
        """(cosh(√c·d) - 1)/c, which is d²/2 in flat space."""
        square = distance.square()
        return square / 2 * (2 * spatial.log_sinh_ratio(self.curvature * square / 4)).exp()

    def distance_at(self, height: Tensor) -> Tensor:
        """The inverse of `height_at`."""
        return (2 * height).sqrt() * spatial.asinh_ratio(self.curvature * height / 2)

    def lift(self, x: Tensor) -> Tensor:
        """All the coordinates of a point."""
        return x

    def from_origin(self, v: Tensor) -> Tensor:
        """All the coordinates of the point that ``v`` reaches from the origin."""
        return v

    def to_tangent(self, points: Tensor) -> Tensor:
        """The inverse of `from_origin`."""
        return points

    def exp(self, x: Tensor, v: Tensor) -> Tensor:
        return x + v

    def log(self, x: Tensor, y: Tensor) -> Tensor:
        return y - x

    def mean(self, points: Tensor, weights: Tensor) -> Tensor:
        """Over the last axis of ``weights``, which sum to 1 there."""
        return (weights.unsqueeze(-1) * points).sum(-2)

    def norm_at(self, radius: Array) -> Array:
        """|x| at a distance from the origin."""
        return radius

    def adam_stride(self, dim: int) -> float:
        """About how far Adam moves a point at a rate of 1."""
        return math.sqrt(dim)  # each coordinate has a second moment of its own


class HyperbolicSpace(Space):
    def __init__(self, manifold: Hyperbolic | None = None) -> None:
        self.manifold = Lorentz() if manifold is None else manifold
        self._chart = chart_of(self.manifold)
        self.name = "poincare" if self._chart.is_ball else "lorentz"
        self.n_times = self._chart.n_times

    @property
    def curvature(self) -> float:
        return 1 / self._chart.k.item()

    def _k(self, like: Tensor) -> Tensor:
        return spatial.beside(self._chart.k, like)

    def spatial(self, points: Tensor) -> Tensor:
        return self._chart.to_hyperboloid(points)[..., 1:]

    def lift(self, x: Tensor) -> Tensor:
        return self._chart.from_spatial(x, x.dtype)

    def from_origin(self, v: Tensor) -> Tensor:
        return self._chart.from_origin(v)

    def to_tangent(self, points: Tensor) -> Tensor:
        return self._chart.to_tangent(points)

    def exp(self, x: Tensor, v: Tensor) -> Tensor:
        return spatial.exp(x, v, self._k(x))

    def log(self, x: Tensor, y: Tensor) -> Tensor:
        return spatial.log(x, y, self._k(x))

    def mean(self, points: Tensor, weights: Tensor) -> Tensor:
        return frechet_mean(points, weights, manifold=self.manifold)

    def norm_at(self, radius: Array) -> Array:
        root = math.sqrt(self.curvature)
        return np.sinh(root * radius) / root  # the last digit of torch's depends on the threads

    def adam_stride(self, dim: int) -> float:
        return 1.0
