"""A set of points, with the distances among them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from ..geometry import frechet_mean, spatial
from ..geometry.spatial import UNIT

_FARTHEST_IN_BALL = 34.0  # float64 tells a point at this radius from the rim


@dataclass(frozen=True)
class Cloud:
    """Points in float64: Euclidean coordinates, or spatial ones on the hyperboloid with k = 1."""

    points: Tensor
    hyperbolic: bool = True

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, rows: Tensor | slice) -> "Cloud":
        return Cloud(self.points[rows], self.hyperbolic)

    @cached_property
    def table(self) -> Tensor:
        """Rows (p, a), of which two have the separation |p - p′|²·a·a′.

        In hyperbolic space p lies in the Poincaré ball, a is 1/(1 - |p|²), and the separation is
        sinh²(d/2). Unlike the Minkowski product, it stays accurate for near points far out. In
        Euclidean space a is 1 and the separation is d².
        """
        if not self.hyperbolic:
            return torch.nn.functional.pad(self.points, (0, 1), value=1.0)
        factor = spatial.conformal_factor(self.points, UNIT)
        return torch.cat([self.points / factor, factor / 2], -1)

    @cached_property
    def radii(self) -> Tensor:
        """Distances from the origin."""
        norms = self.points.norm(dim=-1)
        return norms.asinh() if self.hyperbolic else norms

    @property
    def directions(self) -> Tensor:
        """Unit vectors from the origin; zero for a point that lies there."""
        return torch.nn.functional.normalize(self.points, dim=-1, eps=1e-300)

    def separations(self, others: "Cloud") -> Tensor:
        """The separation (see `table`) of each of these points from each of the others."""
        a, b = self.table, others.table
        gaps = torch.cdist(a[:, :-1], b[:, :-1], compute_mode="donot_use_mm_for_euclid_dist")
        return gaps.square_().mul_(a[:, -1:]).mul_(b[:, -1])

    def distances(self, first: Tensor, second: Tensor) -> Tensor:
        """The distances between two lists of rows, pair by pair."""
        a, b = self.table[..., first, :], self.table[..., second, :]
        gap = a[..., :-1] - b[..., :-1]
        return self.as_distance((gap * gap).sum(-1) * a[..., -1] * b[..., -1])

    def as_distance(self, separation: Tensor) -> Tensor:
        root = spatial.root(separation)
        return 2 * root.asinh() if self.hyperbolic else root

    def mean(self) -> Tensor:
        """The point with the least sum of squared distances to these."""
        if not self.hyperbolic:
            return self.points.mean(0)
        return frechet_mean(spatial.lift(self.points, UNIT))[1:]

    def centred_on(self, centre: Tensor) -> "Cloud":
        """The points after the translation that takes ``centre`` to the origin."""
        if not self.hyperbolic:
            return Cloud(self.points - centre, hyperbolic=False)
        return Cloud(spatial.recenter(centre, self.points, UNIT))

    def to_array(self) -> np.ndarray:
        """A new array of Euclidean coordinates, or of points strictly inside the unit ball."""
        points = self.points.detach().cpu()
        if self.hyperbolic:
            limit = (_FARTHEST_IN_BALL * UNIT).sinh()
            points = spatial.to_ball(spatial.shorten(points, limit), UNIT)
        return points.numpy().copy()


def polar(radii: Tensor, directions: Tensor) -> Cloud:
    """The hyperbolic points at the given distances from the origin, along unit vectors."""
    return Cloud(radii.sinh()[:, None] * directions)
