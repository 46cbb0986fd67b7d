"""What all distributions on the hyperboloid share: a mean, and a random step from it."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

import geoopt
import torch
from torch import Tensor
from torch.distributions import Distribution, constraints, register_kl

from .._arguments import require_integer
from ..geometry import checks, spatial
from . import arguments
from .constraints import Hyperboloid

if TYPE_CHECKING:
    from .poincare import PoincareView

N_SAMPLES = 100
"""The default size of a Monte Carlo estimate."""


class HyperbolicDistribution(Distribution):
    """The point that a random tangent vector, the step, reaches from ``loc``.

    Densities are taken with respect to hyperbolic volume. Everything is computed in float64 and
    returned in the parameters' dtype.

    A subclass gives the law of the step, as `_step` and `_log_prob_of_step`.
    """

    has_rsample = True
    loc: Tensor
    _event_dims: ClassVar[dict[str, int]]
    """For each parameter beside ``loc``, how many of its last axes have length n."""

    def __init__(
        self,
        loc: Tensor,
        parameters: dict[str, Any],
        manifold: geoopt.Lorentz | None,
        validate_args: bool | None,
    ) -> None:
        self.manifold = arguments.choose_manifold(loc, manifold)
        loc = arguments.as_loc(loc)
        self._given = {"loc": loc}
        for name, value in parameters.items():
            self._given[name] = arguments.as_parameter(name, value, self._event_dims[name], loc)
        self._dtype = torch.promote_types(loc.dtype, self._given[next(iter(parameters))].dtype)
        super().__init__(self._joint_batch_shape(), loc.shape[-1:], validate_args=False)
        self._expose_parameters()
        self._validate_args = (
            Distribution._validate_args if validate_args is None else validate_args
        )
        if self._validate_args:
            checks.require_on_hyperboloid("loc", loc, self.manifold.k)
            self._validate_parameters()

    def _split_shape(self, name: str) -> tuple[torch.Size, torch.Size]:
        shape = self._given[name].shape
        n_batch_dims = len(shape) - self._event_dims.get(name, 1)
        return shape[:n_batch_dims], shape[n_batch_dims:]

    def _joint_batch_shape(self) -> torch.Size:
        shapes = {name: self._split_shape(name)[0] for name in self._given}
        try:
            return arguments.broadcast(*shapes.values())
        except RuntimeError:
            listed = ", ".join(f"{name} {tuple(shape)}" for name, shape in shapes.items())
            raise ValueError(f"The batch shapes do not broadcast: {listed}.") from None

    def _expose_parameters(self) -> None:
        """Attributes have the full batch shape; formulas read ``_given``, which may be smaller."""
        for name, value in self._given.items():
            shape = self.batch_shape + self._split_shape(name)[1]
            setattr(self, name, value if value.shape == shape else value.expand(shape))

    def _precise(self, name: str) -> Tensor:
        return spatial.precise(self._given[name])

    @property
    def _dim(self) -> int:
        return self.event_shape[0] - 1

    @property
    def _precise_dtype(self) -> torch.dtype:
        return spatial.precise_dtype(self.loc.device)

    @property
    def _k(self) -> Tensor:
        return spatial.beside(self.manifold.k, self.loc, self._precise_dtype)

    def _validate_parameters(self) -> None:
        raise NotImplementedError

    def _step(self, sample_shape: Sequence[int]) -> Tensor:
        """Random tangent vectors, in the frame of ``loc``."""
        raise NotImplementedError

    def _log_prob_of_step(self, v: Tensor) -> Tensor:
        """The log-density of the point that ``v`` reaches."""
        raise NotImplementedError

    def _step_and_log_prob(self, sample_shape: Sequence[int]) -> tuple[Tensor, Tensor]:
        v = self._step(sample_shape)
        return v, self._log_prob_of_step(v)

    @constraints.dependent_property(is_discrete=False, event_dim=1)
    def support(self) -> constraints.Constraint:
        """The hyperboloid."""
        return Hyperboloid(self.manifold)

    @property
    def mean(self) -> Tensor:
        """The Fréchet mean, which is ``loc``."""
        return self.loc

    @property
    def mode(self) -> Tensor:
        """The point of the highest density, which is ``loc``."""
        return self.loc

    def expand(self, batch_shape: Sequence[int], _instance: Any = None) -> Self:
        """The same distribution with a larger batch shape, and no copy of its parameters."""
        new = copy.copy(self) if _instance is None else _instance
        new.__dict__.update(self.__dict__, _batch_shape=torch.Size(batch_shape))
        new._expose_parameters()
        return new

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        """Differentiable samples, of shape ``(*sample_shape, *batch_shape, n + 1)``."""
        return self._sample(sample_shape, self._dtype)

    def rsample_and_log_prob(self, sample_shape: Sequence[int] = ()) -> tuple[Tensor, Tensor]:
        """Samples with their log-densities; cheaper and more exact than asking for each in turn."""
        return self._draw(sample_shape, self._dtype)

    def log_prob(self, value: Tensor) -> Tensor:
        """The log-density with respect to hyperbolic volume.

        ``value`` holds points of the hyperboloid, in a shape ``(..., n + 1)`` that broadcasts with
        the batch shape.
        """
        arguments.require_event_shape(value, self)
        if self._validate_args:
            checks.require_on_hyperboloid("value", value, self.manifold.k)
        return self._log_prob(value, torch.promote_types(self._dtype, value.dtype))

    def kl_divergence(self, other: HyperbolicDistribution, n_samples: int = N_SAMPLES) -> Tensor:
        """A differentiable Monte Carlo estimate of KL(self ‖ other), which has no closed form.

        It is unbiased, differs from call to call, and can fall below zero.
        `torch.distributions.kl_divergence` gives this estimate with 100 samples.
        """
        require_integer("n_samples", n_samples)
        if self.event_shape != other.event_shape or not self._shares_curvature(other):
            raise ValueError(
                f"The distributions lie in different spaces: {self._dim} dimensions with "
                f"k={self._k:g}, and {other._dim} with k={other._k:g}. Give both one manifold."
            )
        batch_shape = torch.broadcast_shapes(self.batch_shape, other.batch_shape)
        new_axes = (1,) * (len(batch_shape) - len(self.batch_shape))
        z, log_prob = self._draw((n_samples, *new_axes), self._precise_dtype)
        estimate = (log_prob - other._log_prob(z, self._precise_dtype)).mean(0)
        return estimate.to(torch.promote_types(self._dtype, other._dtype))

    def to_poincare(self) -> PoincareView:
        """This distribution with samples and densities in the Poincaré ball's coordinates."""
        from .poincare import PoincareView

        return PoincareView(self)

    def _shares_curvature(self, other: HyperbolicDistribution) -> bool:
        """Two values of k are compared where the host has them, and elsewhere only to validate."""
        ks = self.manifold.k, other.manifold.k
        if ks[0] is ks[1] or not (self._validate_args or all(k.is_cpu for k in ks)):
            return True
        return torch.allclose(*(k.detach().cpu().double() for k in ks))

    def _result_shape(self, value: Tensor) -> torch.Size:
        return arguments.broadcast(value.shape[:-1], self.batch_shape)

    def _reach(self, v: Tensor, dtype: torch.dtype) -> Tensor:
        """The point that the step ``v`` reaches."""
        k = self._k
        return spatial.lift(spatial.exp(self._precise("loc")[..., 1:], v, k), k).to(dtype)

    def _unwrap(self, z: Tensor) -> Tensor:
        """The step that reaches the point with spatial coordinates ``z``."""
        return spatial.log(self._precise("loc")[..., 1:], z, self._k)

    def _sample(self, sample_shape: Sequence[int], dtype: torch.dtype) -> Tensor:
        return self._reach(self._step(sample_shape), dtype)

    def _draw(self, sample_shape: Sequence[int], dtype: torch.dtype) -> tuple[Tensor, Tensor]:
        """Samples, and the log-densities that they had before they were rounded to ``dtype``."""
        v, log_prob = self._step_and_log_prob(sample_shape)
        return self._reach(v, dtype), log_prob.to(dtype)

    def _log_prob(self, value: Tensor, dtype: torch.dtype) -> Tensor:
        log_prob = self._log_prob_of_step(self._unwrap(spatial.precise(value)[..., 1:]))
        return log_prob.expand(self._result_shape(value)).to(dtype)


@register_kl(HyperbolicDistribution, HyperbolicDistribution)
def _kl_divergence(p: HyperbolicDistribution, q: HyperbolicDistribution) -> Tensor:
    return p.kl_divergence(q)
