"""Wrapped normals with a standard deviation for each axis, and their compiled twins."""

from collections.abc import Sequence
from typing import ClassVar

import torch
from torch import Tensor

from ..geometry import Lorentz, spatial
from ..geometry.charts import Hyperbolic
from . import fused
from .arguments import require_positive_scale
from .wrapped import WrappedNormal


class ScaledWrappedNormal(WrappedNormal):
    """Independent coordinates, each with a standard deviation."""

    scale: Tensor
    _rotated: ClassVar[bool]
    """Which of their formulas the kernels use. A subclass may change the formulas, so only a class
    that sets this itself is given to the kernels."""

    def __init__(
        self,
        loc: Tensor,
        scale: Tensor | float,
        manifold: Hyperbolic | None = None,
        validate_args: bool | None = None,
    ) -> None:
        super().__init__(loc, {"scale": scale}, manifold, validate_args)

    def _scales(self) -> Tensor:
        return self._precise("scale")

    def _validate_parameters(self) -> None:
        require_positive_scale("scale", self._given["scale"])

    def _color(self, noise: Tensor) -> Tensor:
        return noise * self._scales()

    def _whiten(self, v: Tensor) -> Tensor:
        return v / self._scales()

    def _log_scale(self) -> Tensor:
        return self._scales().log().sum(-1)

    def _sample(self, sample_shape: Sequence[int], dtype: torch.dtype) -> Tensor:
        if self._fuses(torch.Size([*sample_shape, *self.batch_shape])):
            return self._draw(sample_shape, dtype)[0]
        return super()._sample(sample_shape, dtype)

    def _draw(self, sample_shape: Sequence[int], dtype: torch.dtype) -> tuple[Tensor, Tensor]:
        shape = torch.Size([*sample_shape, *self.batch_shape])
        if not self._fuses(shape):
            return super()._draw(sample_shape, dtype)
        log_prob, point = self._fused(True, self._noise(sample_shape), shape, dtype)
        return point, log_prob

    def _log_prob(self, value: Tensor, dtype: torch.dtype) -> Tensor:
        shape = self._result_shape(value)
        if not self._fuses(shape, value):
            return super()._log_prob(value, dtype)
        return self._fused(False, value, shape, dtype)[0]

    def _fuses(self, shape: torch.Size, *values: Tensor) -> bool:
        return (
            fused.suits(shape, self._dim, self._chart.k, *self._given.values(), *values)
            and "_rotated" in vars(type(self))
            and "axis" not in self._given
        )

    def _fused(
        self, draws: bool, given: Tensor, shape: torch.Size, dtype: torch.dtype
    ) -> tuple[Tensor, ...]:
        loc, scale = self._chart.to_hyperboloid(self._widened["loc"]), self._given["scale"]
        scale = scale if self._event_dims["scale"] else scale.unsqueeze(-1)
        k = self._chart.k.detach()
        fixed = k.item() if k.is_cpu else k.clone()
        task = fused.Task(draws, shape, dtype, fixed, self._rotated, self._reference)
        return fused.apply(task, loc, scale, given)

    @classmethod
    def _reference(
        cls, task: fused.Task, loc: Tensor, scale: Tensor, given: Tensor
    ) -> tuple[Tensor, ...]:
        """What `fused.apply` gives, by the torch formulas."""
        q, scale = cls.__new__(cls), scale if cls._event_dims["scale"] else scale.squeeze(-1)
        ScaledWrappedNormal.__init__(q, loc, scale, Lorentz(float(task.k), device="cpu"), False)
        if task.draws:
            noise = spatial.precise(given)
            v = q._color(noise)
            results = [q._log_density(noise, v), q._reach(v, task.dtype)]
        else:
            results = [WrappedNormal._log_prob(q, given, task.dtype).expand(task.shape)]
        return tuple(result.to(task.dtype).contiguous() for result in results)
