"""A fitted table in NumPy, with the formulas that a question needs.

Importing torch takes far longer than answering, so this repeats the formulas of
`geometry.spatial` and of the wrapped normals, to which the tests hold it.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from .._arguments import require_choice
from .._arrays import Array

if TYPE_CHECKING:
    from ..nn import DistributionEmbedding

PARAMETERS = "loc", "log_scale", "shear"
_FAMILIES = "rown", "diagonal", "isotropic", "full", "euclidean"
_LONGEST_STEP = 50.0


@dataclass(frozen=True)
class Rows:
    """The parameters of a `DistributionEmbedding` whose curvature is -1 or 0."""

    family: str
    is_curved: bool
    loc: Array
    log_scale: Array
    shear: Array

    @classmethod
    def of(cls, table: DistributionEmbedding) -> Rows:
        """A view of the table's memory."""
        if not table.loc.is_cpu or table.loc.element_size() != 8:
            raise ValueError("This needs float64 on the CPU; call table_.cpu().double() first.")
        arrays = (table.get_parameter(name).detach().numpy() for name in PARAMETERS)
        return cls(table.family.name, table.family.hyperbolic, *arrays)

    def __getitem__(self, rows: Any) -> Rows:
        return replace(self, **{name: getattr(self, name)[rows] for name in PARAMETERS})

    @property
    def is_stock(self) -> bool:
        """Whether the family is one of ours. Of any other, this knows only the means."""
        return self.family in _FAMILIES

    @property
    def means(self) -> Array:
        """Their spatial coordinates."""
        return self.loc[:, int(self.is_curved) :]

    def require_chart(self, chart: str | None) -> None:
        if chart is not None and not self.is_curved:
            raise ValueError(f"A Euclidean model has no {chart} coordinates. Leave the choice out.")
        if chart is not None:
            require_choice("coordinates", chart, ["ball", "hyperboloid", "tangent"])

    def in_chart(self, chart: str | None) -> Array:
        """The means as a new array; by default in the Poincaré ball, if the space is curved."""
        self.require_chart(chart)
        if chart == "hyperboloid" or not self.is_curved:
            return self.loc.copy()
        return _log0(self.means) if chart == "tangent" else self.means / (1 + self.loc[:, :1])

    def distances(self, point: Array) -> Array:
        """From a point, given as a row of `loc` is, to each mean."""
        if not self.is_curved:
            return _norm(self.loc - point)
        gaps = _norm(self.in_chart("ball") - point[1:] / (1 + point[0]))
        return 2 * np.arcsinh(gaps * np.sqrt((1 + self.loc[:, 0]) * (1 + point[0])) / 2)

    def scale(self) -> Array:
        """As `Family.scale` gives it."""
        scale = np.exp(self.log_scale)
        if self.family == "full":
            return np.tril(np.linalg.inv(self._unit_triangles())) * scale[:, None]
        return scale[:, 0] if self.family == "isotropic" else scale

    def log_widths(self) -> Array:
        """The mean of log σ, which orders the determinants of the covariances."""
        return self.log_scale.mean(1)

    def spreads(self) -> Array:
        """The root mean square distance of a sample from its mean."""
        if self.family == "isotropic":
            return self.scale() * np.sqrt(self.means.shape[1])
        return np.linalg.norm(self.scale(), axis=(1, 2) if self.family == "full" else 1)

    def samples(self, noise: Array) -> Array:
        """Shape ``(len(noise), n_rows, dim)``: the points that standard normal noise gives."""
        if self.family == "full":
            steps = np.einsum("rij,sj->sri", self.scale(), noise)
        else:
            steps = self._turned(noise[:, None] * np.exp(self.log_scale))
        if not self.is_curved:
            return self.means + steps
        steps *= _LONGEST_STEP / np.maximum(_norm(steps), _LONGEST_STEP)[..., None]
        return _recenter(-self.means, steps * np.exp(_log_sinh_ratio(_norm(steps)))[..., None])

    def log_prob(self, points: Array) -> Array:
        """The log-density of each row at its own points, up to a constant of the dimension."""
        steps = self._steps_to(points)
        cost = _norm(self._whitened(steps)) ** 2 / 2 + self._log_volume(_norm(steps))
        return self._log_peaks() - cost

    def bound(self, targets: Rows, noise: Array) -> Array:
        """For each row, at least its estimate of -KL(row ‖ target), at the cost of one sample.

        The target's term is the second bound of `backends.bounds`. The row's own uses
        log(sinh(r)/r) ≤ r²/6.
        """
        dim, steps = noise.shape[1], targets._steps_to(self.means)
        spread = self.spreads() * np.linalg.norm(noise, 2) / np.sqrt(len(noise))
        own = self._log_peaks() - np.square(noise).sum(1).mean() / 2
        own -= self.is_curved * (dim - 1) / 6 * spread**2
        sharpest = np.exp(-targets.log_scale.min(1)) * (1 + _norm(targets.shear))
        cost = np.maximum(_norm(targets._whitened(steps)) - spread * sharpest, 0) ** 2 / 2
        cost += self._log_volume(np.maximum(_norm(steps) - spread, 0))
        return targets._log_peaks() - 0.9999 * cost + 1e-4 - own  # loosened by its rounding error

    def _log_peaks(self) -> Array:
        return -self.means.shape[1] * self.log_widths()

    def _log_volume(self, distance: Array) -> Array:
        return self.is_curved * (self.means.shape[1] - 1) * _log_sinh_ratio(distance)

    def _steps_to(self, points: Array) -> Array:
        return _log0(_recenter(self.means, points)) if self.is_curved else points - self.means

    def _whitened(self, steps: Array) -> Array:
        if self.family == "full":
            steps = np.einsum("rij,...rj->...ri", self._unit_triangles(), steps)
        return self._turned(steps) * np.exp(-self.log_scale)

    def _unit_triangles(self) -> Array:
        dim = self.means.shape[1]
        triangles = np.tile(np.eye(dim), (len(self.loc), 1, 1))
        triangles[:, *np.tril_indices(dim, -1)] = self.shear
        return triangles

    def _turned(self, v: Array) -> Array:
        """For RoWN, reflected so that the first axis swaps with the direction of the mean."""
        if self.family != "rown":
            return v
        normal = self.means / np.maximum(_norm(self.means), 1e-300)[:, None]
        normal[:, 0] += np.where(normal[:, 0] < 0, -1, 1)
        return v - normal * (2 * _dot(normal, v) / _dot(normal, normal))


def _dot(a: Array, b: Array) -> Array:
    return np.einsum("...i,...i->...", a, b)[..., None]


def _norm(v: Array) -> Array:
    return np.sqrt(_dot(v, v)[..., 0])


def _log_sinh_ratio(radius: Array) -> Array:
    radius = np.maximum(radius, 1e-300)
    return radius + np.log(-np.expm1(-2 * radius) / (2 * radius))


def _log0(x: Array) -> Array:
    norm = np.maximum(_norm(x), 1e-300)[..., None]
    return x * (np.arcsinh(norm) / norm)


def _recenter(m: Array, z: Array) -> Array:
    """Where ``z`` lands under the boost that takes ``m`` to the origin, with no cancellation."""
    square, z_square, delta = _dot(m, m), _dot(z, z), z - m
    length, m0, z0 = np.sqrt(square), np.sqrt(1 + square), np.sqrt(1 + z_square)
    axis = m / np.maximum(length, 1e-300)
    across = np.where(_dot(delta, delta) < z_square, delta, z)
    for _ in range(2):  # the second projection removes the rounding error of the first
        across = across - _dot(across, axis) * axis
    z_along = _dot(z, axis)
    same_side, first, second = z_along > 0, m0 * z_along, length * z0
    product = _dot(delta, axis) * (z_along + length) - square * _dot(across, across)
    along = np.where(same_side, product / np.where(same_side, first + second, 1), first - second)
    return across + along * axis
