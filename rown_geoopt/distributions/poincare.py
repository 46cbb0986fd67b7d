"""Distributions on the hyperboloid, seen in the Poincaré ball."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ..geometry.charts import BallChart, Chart
from .law import Law


class PoincareView(Law):
    """A distribution in the coordinates of ``geoopt.PoincareBall(c=1/k)``, of radius √k.

    Its samples and densities are those of a distribution that was given that ball as its manifold.

    Parameters
    ----------
    base
        The distribution on the hyperboloid, whose ``to_poincare()`` makes this view.

    Examples
    --------
    >>> from rown_geoopt import RoWN
    >>> q = RoWN(torch.tensor([3.0, 2.0, 2.0]), torch.tensor([0.5, 0.1])).to_poincare()
    >>> q.mean
    tensor([0.5000, 0.5000])
    """

    arg_constraints = {}  # noqa: RUF012

    def __init__(self, base: Law) -> None:
        self.base = base
        super().__init__(base.batch_shape, torch.Size([base._dim]), base._validate_args)

    def __repr__(self) -> str:
        return f"PoincareView({self.base!r})"

    @property
    def _chart(self) -> Chart:
        return BallChart(self.base._chart.manifold)

    @property
    def _device(self) -> torch.device:
        return self.base._device

    @property
    def _dtype(self) -> torch.dtype:  # type: ignore[override]
        return self.base._dtype

    @property
    def mean(self) -> Tensor:
        """The Fréchet mean."""
        return self._in_chart(self.base.mean, "A mean")

    def expand(self, batch_shape: Sequence[int], _instance: Any = None) -> "PoincareView":
        """The same distribution with a larger batch shape."""
        return type(self)(self.base.expand(batch_shape))

    def to_poincare(self) -> "PoincareView":
        """Itself."""
        return self

    def _sample(self, sample_shape: Sequence[int], dtype: torch.dtype) -> Tensor:
        return self.base._sample(sample_shape, dtype)

    def _draw(self, sample_shape: Sequence[int], dtype: torch.dtype) -> tuple[Tensor, Tensor]:
        return self.base._draw(sample_shape, dtype)

    def _log_prob(self, value: Tensor, dtype: torch.dtype) -> Tensor:
        return self.base._log_prob(value, dtype)
