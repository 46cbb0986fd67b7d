"""The sets in which points must lie, and the maps onto them from unconstrained numbers."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.distributions import Distribution, Transform, biject_to, constraints, transform_to

from ..geometry import checks, spatial
from ..geometry.charts import Chart


class Support(constraints.Constraint):
    """The points of a hyperboloid, or those strictly inside a Poincaré ball."""

    event_dim = 1

    def __init__(self, chart: Chart) -> None:
        self.chart = chart

    def __repr__(self) -> str:
        return f"{'Ball' if self.chart.is_ball else 'Hyperboloid'}(k={self.chart.k.item():g})"

    def check(self, value: Tensor) -> Tensor:
        return self.chart.contains(value)


@biject_to.register(Support)
@transform_to.register(Support)
class ExpMap(Transform):
    """From n numbers to the point that they reach from the origin.

    The Jacobian is that to the measure of the support's densities, so that a density keeps its
    mass: hyperbolic volume on the hyperboloid, and Euclidean volume in the ball.
    """

    domain = constraints.real_vector
    bijective = True

    def __init__(self, support: Support, cache_size: int = 0) -> None:
        super().__init__(cache_size)
        self.codomain, self._chart = support, support.chart

    def with_cache(self, cache_size: int = 1) -> "ExpMap":
        return ExpMap(self.codomain, cache_size)  # type: ignore[arg-type]

    def _call(self, x: Tensor) -> Tensor:
        points = self._chart.from_origin(x)
        checked = Distribution._validate_args and checks.is_free_to_read(x)
        return self._chart.held("The image of a vector", points, x) if checked else points

    def _inverse(self, y: Tensor) -> Tensor:
        return self._chart.to_tangent(y)

    def log_abs_det_jacobian(self, x: Tensor, y: Tensor) -> Tensor:
        v, k = spatial.precise(x), self._chart.k_for(x)
        stretch = spatial.log_stretch(v, k)
        if self._chart.is_ball:
            stretch = stretch - self._chart.log_volume(spatial.exp0(v, k))
        return stretch.to(x.dtype)

    def forward_shape(self, shape: Sequence[int]) -> torch.Size:
        return torch.Size([*shape[:-1], shape[-1] + self._chart.n_times])

    def inverse_shape(self, shape: Sequence[int]) -> torch.Size:
        return torch.Size([*shape[:-1], shape[-1] - self._chart.n_times])


class _Arguments(dict[str, constraints.Constraint]):
    def __get__(self, distribution: Any, owner: type) -> dict[str, constraints.Constraint]:
        return self if distribution is None else self | {"loc": distribution.support}


def with_loc(**others: constraints.Constraint) -> dict[str, constraints.Constraint]:
    """A class's ``arg_constraints``. On an instance, that of ``loc`` is the support."""
    return _Arguments(loc=constraints.real_vector, **others)
