"""What all families share: a mean, and a random step from it."""

import copy
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import torch
from torch import Tensor

from ..geometry import spatial
from ..geometry.charts import Hyperbolic, chart_of
from . import arguments
from .law import Law


class HyperbolicDistribution(Law):
    """The point that a random tangent vector, the step, reaches from ``loc``.

    Points have the coordinates of the manifold, the hyperboloid or the ball. Everything is
    computed in float64 and returned in the parameters' dtype, or in float32 if that is wider.

    A subclass gives the law of the step, as `_step` and `_log_prob_of_step`.
    """

    loc: Tensor
    _event_dims: ClassVar[dict[str, int]]
    """For each parameter beside ``loc``, how many of its last axes have length n."""
    _widened: dict[str, Tensor]
    """The parameters as the formulas read them, which may be in a wider dtype than was given."""

    def __init__(
        self,
        loc: Tensor,
        parameters: dict[str, Any],
        manifold: Hyperbolic | None,
        validate_args: bool | None,
    ) -> None:
        self._chart = chart = chart_of(arguments.choose_manifold(loc, manifold))
        loc = arguments.as_loc(loc, chart)
        self.manifold, self._device, self._given = chart.manifold, loc.device, {"loc": loc}
        for name, value in parameters.items():
            self._given[name] = arguments.as_parameter(
                name, value, self._event_dims[name], loc, chart
            )
        scale = self._given[next(iter(parameters))]
        self._dtype = spatial.widened(torch.promote_types(loc.dtype, scale.dtype))
        super().__init__(self._joint_batch_shape(), torch.Size(loc.shape[-1:]), False)
        self._expose_parameters()
        del self._validate_args  # by default the class's, which Pyro switches off for MCMC
        if validate_args is not None:
            self._validate_args = validate_args
        self._widened = {
            name: arguments.leaving_float16(name, value, self._validate_args)
            for name, value in self._given.items()
        }
        if self._validate_args:
            chart.require("loc", loc)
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
        return spatial.precise(self._widened[name])

    @property
    def _k(self) -> Tensor:
        return self._chart.k_for(self.loc)

    @property
    def _center(self) -> Tensor:
        """The spatial coordinates of ``loc`` on the hyperboloid."""
        return self._chart.to_spatial(self._widened["loc"])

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

    @property
    def mean(self) -> Tensor:
        """The Fréchet mean, which is ``loc``."""
        return self.loc

    @property
    def mode(self) -> Tensor:
        """The point of the highest density, which on the hyperboloid is ``loc``."""
        if self._chart.is_ball:
            raise NotImplementedError("By the ball's Euclidean volume, the peak is not at loc.")
        return self.loc

    def expand(self, batch_shape: Sequence[int], _instance: Any = None) -> Self:
        """The same distribution with a larger batch shape, and no copy of its parameters."""
        new = copy.copy(self) if _instance is None else _instance
        new.__dict__.update(self.__dict__, _batch_shape=torch.Size(batch_shape))
        new._expose_parameters()
        return new

    def to_poincare(self) -> Self:
        """This distribution in the coordinates of ``geoopt.PoincareBall(c=1/k)``, of radius √k.

        >>> from rown_geoopt import RoWN
        >>> RoWN(torch.tensor([3.0, 2.0, 2.0]), 0.1).to_poincare().mean
        tensor([0.5000, 0.5000])
        """
        if self._chart.is_ball:
            return self
        new, x = copy.copy(self), self._center
        new.manifold, new._event_shape = self._chart.as_ball(), torch.Size([self._dim])
        new._chart = chart_of(new.manifold)
        new._given = self._given | {"loc": new._chart.from_spatial(x, self._dtype)}
        new._widened = self._widened | {"loc": new._chart.from_spatial(x, x.dtype)}
        if self._validate_args:
            new._chart.held("loc", new._given["loc"])
        new._expose_parameters()
        return new

    def _entropy_in_chart(self, entropy: Tensor, steps: Tensor | None) -> Tensor:
        """From that by hyperbolic volume. The ball's share is estimated from random ``steps``."""
        if steps is not None and self._chart.is_ball:
            x = spatial.exp(self._center, steps, self._k)
            entropy = entropy - self._chart.log_volume(x).mean(0)
        return self._checked("A sample for the entropy", entropy).to(self._dtype)

    def _result_shape(self, value: Tensor) -> torch.Size:
        return arguments.broadcast(value.shape[:-1], self.batch_shape)

    def _reach(self, v: Tensor, dtype: torch.dtype) -> Tensor:
        """The point of the hyperboloid that the step ``v`` reaches."""
        k = self._k
        return spatial.lift(spatial.exp(self._center, v, k), k).to(dtype)

    def _unwrap(self, z: Tensor) -> Tensor:
        """The step that reaches the point with spatial coordinates ``z``."""
        return spatial.log(self._center, z, self._k)

    def _sample(self, sample_shape: Sequence[int], dtype: torch.dtype) -> Tensor:
        return self._reach(self._step(sample_shape), dtype)

    def _draw(self, sample_shape: Sequence[int], dtype: torch.dtype) -> tuple[Tensor, Tensor]:
        v, log_prob = self._step_and_log_prob(sample_shape)
        return self._reach(v, dtype), log_prob.to(dtype)

    def _log_prob(self, value: Tensor, dtype: torch.dtype) -> Tensor:
        log_prob = self._log_prob_of_step(self._unwrap(spatial.precise(value)[..., 1:]))
        return log_prob.expand(self._result_shape(value)).to(dtype)
