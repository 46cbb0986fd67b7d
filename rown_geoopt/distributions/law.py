"""What every distribution on hyperbolic space offers, in either model's coordinates."""

from __future__ import annotations

import functools
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.distributions import Distribution, constraints, register_kl

from .._arguments import require_integer
from ..geometry import checks, spatial
from ..geometry.charts import Chart
from .arguments import leaving_float16, require_event_shape
from .constraints import Support

N_SAMPLES = 100
"""The default size of a Monte Carlo estimate."""


class Law(Distribution):
    """A distribution whose public methods speak in the coordinates of its `_chart`.

    A subclass gives `_sample`, `_draw` and `_log_prob`. Whatever the chart, those work with points
    of the hyperboloid, and with densities by hyperbolic volume.
    """

    has_rsample = True
    _chart: Chart
    _device: torch.device
    _dtype: torch.dtype
    """That of the results."""

    def _sample(self, sample_shape: Sequence[int], dtype: torch.dtype) -> Tensor:
        raise NotImplementedError

    def _draw(self, sample_shape: Sequence[int], dtype: torch.dtype) -> tuple[Tensor, Tensor]:
        """Samples, and the log-densities that they had before they were rounded to ``dtype``."""
        raise NotImplementedError

    def _log_prob(self, value: Tensor, dtype: torch.dtype) -> Tensor:
        raise NotImplementedError

    @property
    def _dim(self) -> int:
        return self.event_shape[0] - self._chart.n_times

    @property
    def _precise_dtype(self) -> torch.dtype:
        return spatial.precise_dtype(self._device)

    @constraints.dependent_property(is_discrete=False, event_dim=1)
    def support(self) -> constraints.Constraint:
        """The hyperboloid or the open ball, for which `torch.distributions.biject_to` has a map."""
        return Support(self._chart)

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        """Differentiable samples, of shape ``(*sample_shape, *batch_shape, *event_shape)``."""
        return self._in_chart(self._sample(sample_shape, self._sample_dtype))

    def rsample_and_log_prob(self, sample_shape: Sequence[int] = ()) -> tuple[Tensor, Tensor]:
        """Samples with their log-densities; cheaper and more exact than asking for each in turn."""
        z, log_prob = self._draw(sample_shape, self._sample_dtype)
        if self._chart.is_ball:
            log_prob = log_prob + self._chart.log_volume(z[..., 1:])
        return self._in_chart(z), self._checked("A density", log_prob.to(self._dtype))

    def log_prob(self, value: Tensor) -> Tensor:
        """The log-density: by hyperbolic volume on the hyperboloid, by Euclidean in the ball.

        ``value`` holds points in a shape that broadcasts with the batch shape.
        """
        return self._score(value, by_coordinates=self._chart.is_ball)

    def coordinate_log_prob(self, value: Tensor) -> Tensor:
        """The log-density of the points' n free coordinates. Maximise this to fit the curvature.

        Hyperbolic volume changes with k, so on the hyperboloid `log_prob` cannot compare two
        values of k. This is the density by the Euclidean volume of the spatial coordinates, which
        does not change. In the ball it equals `log_prob`.
        """
        return self._score(value, by_coordinates=True)

    def kl_divergence(self, other: Distribution, n_samples: int = N_SAMPLES) -> Tensor:
        """A differentiable Monte Carlo estimate of KL(self ‖ other), which has no closed form.

        It is unbiased, differs from call to call, and can fall below zero. ``other`` may be a
        mixture, or use the other model's coordinates. `torch.distributions.kl_divergence` gives
        this estimate with 100 samples.
        """
        require_integer("n_samples", n_samples)
        other = as_law(other)
        if self._dim != other._dim or not self._shares_curvature(other):
            raise ValueError(
                f"The distributions lie in different spaces: {self._dim} dimensions with "
                f"k={self._chart.k.item():g}, and {other._dim} with k={other._chart.k.item():g}. "
                "Give both one manifold."
            )
        batch_shape = torch.broadcast_shapes(self.batch_shape, other.batch_shape)
        new_axes = (1,) * (len(batch_shape) - len(self.batch_shape))
        estimate = self._mean_log_ratio(other, (n_samples, *new_axes))
        dtype = torch.promote_types(self._dtype, other._dtype)
        return self._checked("A sample for the KL divergence", estimate).to(dtype)

    def _mean_log_ratio(self, other: Law, sample_shape: Sequence[int]) -> Tensor:
        z, log_prob = self._draw(sample_shape, self._precise_dtype)
        return (log_prob - other._log_prob(z, self._precise_dtype)).mean(0)

    def _score(self, value: Tensor, by_coordinates: bool) -> Tensor:
        require_event_shape(value, self)
        chart, dtype = self._chart, torch.promote_types(self._dtype, value.dtype)
        if self._validate_args:
            chart.require("value", value)
        value = leaving_float16("value", value, self._validate_args)
        if by_coordinates:
            z = spatial.precise(chart.to_hyperboloid(value))
            log_prob = (self._log_prob(z, z.dtype) + chart.log_volume(z[..., 1:])).to(dtype)
        else:
            log_prob = self._log_prob(value, dtype)
        if self._validate_args:  # a density too small for the dtype is rightly zero
            checks.require_finite("A step to value", log_prob.detach().clamp(min=0))
        return log_prob

    def _checked(self, name: str, result: Tensor) -> Tensor:
        if self._validate_args and not checks.is_finite(result):
            self._chart.require_curvature()
            checks.require_finite(name, result)
        return result

    @property
    def _sample_dtype(self) -> torch.dtype:
        """Points of the hyperboloid that are bound for the ball are rounded only once there."""
        return self._precise_dtype if self._chart.is_ball else self._dtype

    def _in_chart(self, z: Tensor) -> Tensor:
        """Points of the hyperboloid in this distribution's coordinates, if those can hold them."""
        chart = self._chart
        z = chart.from_spatial(spatial.precise(z)[..., 1:], self._dtype) if chart.is_ball else z
        return chart.held(f"A sample in {self._dim} dimensions", z) if self._validate_args else z

    def _shares_curvature(self, other: Law) -> bool:
        """Two values of k are compared where the host has them, and elsewhere only to validate."""
        if self._chart.manifold is other._chart.manifold:
            return True
        ks = self._chart.k, other._chart.k
        if not (self._validate_args or all(k.is_cpu for k in ks)):
            return True
        first, second = (k.detach().cpu().double() for k in ks)
        return torch.allclose(first, second)


@functools.singledispatch
def as_law(distribution: Distribution) -> Law:
    """The distribution as one of ours. `mixture` registers the conversion of torch's mixtures."""
    if not isinstance(distribution, Law):
        raise TypeError(f"Expected a hyperbolic distribution, got {type(distribution).__name__}.")
    return distribution


@register_kl(Law, Law)
def _kl_divergence(p: Law, q: Law) -> Tensor:
    return p.kl_divergence(q)
