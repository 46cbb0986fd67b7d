"""A set of points, which knows its space and so the distances among them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor

from .._arguments import require_integer
from ..geometry import frechet_mean, spatial
from ..geometry.spatial import UNIT

OUTERMOST = 24.0
"""The radius at which a point stops, if its neighbours or its own depth would take it further."""

LARGEST = 1e60
"""Of users' numbers: the products in a separation's formula then stay within float64."""

_FARTHEST_IN_BALL = 34.0  # float64 tells a point at this radius from the rim


class PointSet(ABC):
    """Points with distances between them: a `Cloud` of coordinates, or `Measured` points."""

    has_depth = False
    """Whether the origin and the unit of length mean something, as in hyperbolic space."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, rows: Tensor | slice) -> Self: ...

    @property
    def n_affordable(self) -> int:
        """From how many points the distances to all others take a few seconds at most."""
        return len(self)

    @abstractmethod
    def separations(self, others: Self) -> Tensor:
        """For each of these points and each of the others, a number that grows with the distance.

        It is the squared distance, or sinh²(d/2) between hyperbolic points.
        """

    def as_distance(self, separation: Tensor) -> Tensor:
        return spatial.root(separation)

    def all_distances(self) -> np.ndarray:
        """The square matrix of them."""
        separations = self.separations(self)
        for block in blocks(len(self), len(self), 2**17):
            separations[block] = self.as_distance(separations[block])
        return separations.numpy()

    @abstractmethod
    def tangents(self) -> Tensor:
        """Flat coordinates. For hyperbolic points, the vectors that lead there from the origin."""

    @abstractmethod
    def mean(self) -> Tensor:
        """The centre with the least sum of squared distances to these points."""

    @abstractmethod
    def row(self, number: int) -> Tensor:
        """One of the points, as a centre."""

    @abstractmethod
    def centred_on(self, centre: Tensor) -> "Cloud":
        """The points after the translation that takes ``centre`` to the origin."""

    @abstractmethod
    def radii_from(self, centre: Tensor) -> Tensor:
        """The distance of each point from ``centre``."""

    def centre(self, root: Any, name: str = "root") -> Tensor:
        """Where depth counts from: the row ``root``, or else the origin or flat points' mean."""
        if root is None:
            return torch.zeros_like(self.row(0)) if self.has_depth else self.mean()
        require_integer(name, root, least=0)
        if root >= len(self):
            raise ValueError(
                f"{name} must be the number of a row, below {len(self):,}; got {root}."
            )
        return self.row(root)


@dataclass(frozen=True)
class Cloud(PointSet):
    """Hyperbolic points in float64: spatial coordinates on the hyperboloid with k = 1."""

    points: Tensor
    has_depth = True

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, rows: Tensor | slice) -> Self:
        return type(self)(self.points[rows])

    @cached_property
    def table(self) -> Tensor:
        """Rows (p, a), of which two have the separation |p - p′|²·a·a′.

        Here p lies in the Poincaré ball, a is 1/(1 - |p|²), and the separation is sinh²(d/2).
        Unlike the Minkowski product, it stays accurate for near points far out.
        """
        factor = spatial.conformal_factor(self.points, UNIT)
        return torch.cat([self.points / factor, factor / 2], -1)

    @cached_property
    def radii(self) -> Tensor:
        """Distances from the origin."""
        return self.points.norm(dim=-1).asinh()

    @property
    def directions(self) -> Tensor:
        """Unit vectors from the origin; zero for a point that lies there."""
        return torch.nn.functional.normalize(self.points, dim=-1, eps=1e-300)

    def separations(self, others: "Cloud") -> Tensor:
        a, b = self.table, others.table
        gaps = torch.cdist(a[:, :-1], b[:, :-1], compute_mode="donot_use_mm_for_euclid_dist")
        return gaps.square_().mul_(a[:, -1:]).mul_(b[:, -1])

    def distances(self, first: Tensor, second: Tensor) -> Tensor:
        """The distances between two lists of rows, pair by pair."""
        parts = []
        for block in blocks(len(first), self.table.shape[-1], 2**19):
            a, b = self.table[..., first[block], :], self.table[..., second[block], :]
            gap = a[..., :-1] - b[..., :-1]
            parts.append((gap * gap).sum(-1) * a[..., -1] * b[..., -1])
        return self.as_distance(torch.cat(parts, -1))

    def as_distance(self, separation: Tensor) -> Tensor:
        return 2 * spatial.root(separation).asinh()

    def tangents(self) -> Tensor:
        return self.radii[:, None] * self.directions

    def mean(self) -> Tensor:
        return frechet_mean(spatial.lift(self.points, UNIT))[1:]

    def centred_on(self, centre: Tensor) -> "Cloud":
        return Cloud(spatial.recenter(centre, self.points, UNIT))

    def radii_from(self, centre: Tensor) -> Tensor:
        parts = blocks(len(self), self.points.shape[1], 2**17)
        return torch.cat([self[block].centred_on(centre).radii for block in parts])

    def row(self, number: int) -> Tensor:
        return self.points[number]

    def to_array(self) -> np.ndarray:
        """A new array of the points, strictly inside the unit ball."""
        points = spatial.shorten(self.points.detach().cpu(), (_FARTHEST_IN_BALL * UNIT).sinh())
        return spatial.to_ball(points, UNIT).numpy().copy()


class FlatCloud(Cloud):
    """Euclidean points. In their `table` a is 1, and the separation is d²."""

    has_depth = False

    @cached_property
    def table(self) -> Tensor:
        return torch.nn.functional.pad(self.points, (0, 1), value=1.0)

    @cached_property
    def radii(self) -> Tensor:
        return self.points.norm(dim=-1)

    def as_distance(self, separation: Tensor) -> Tensor:
        return spatial.root(separation)

    def tangents(self) -> Tensor:
        return self.points.clone()

    def mean(self) -> Tensor:
        return self.points.mean(0)

    def centred_on(self, centre: Tensor) -> Cloud:
        return FlatCloud(self.points - centre)

    def to_array(self) -> np.ndarray:
        return self.points.detach().cpu().numpy().copy()


def polar(radii: Tensor, directions: Tensor) -> Cloud:
    """The hyperbolic points at the given distances from the origin, along unit vectors."""
    return Cloud(radii.sinh()[:, None] * directions)


def blocks(n_rows: int, width: int, n_entries: int = 2**20) -> Iterator[slice]:
    """Consecutive rows of a table, with about so many entries at a time."""
    step = max(1, n_entries // width)
    return (slice(start, start + step) for start in range(0, n_rows, step))
