"""Distributions on the hyperboloid, seen in the Poincaré ball."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.distributions import Distribution, constraints, register_kl

from ..geometry import checks, spatial
from .arguments import require_event_shape
from .constraints import Ball
from .hyperbolic import HyperbolicDistribution


class PoincareView(Distribution):
    """A distribution in the coordinates of ``geoopt.PoincareBall(c=1/k)``, of radius √k.

    As is usual in torch, the density is with respect to these coordinates: it integrates to 1 over
    the ball's Euclidean volume. A sample too far out for its dtype to tell it from the rim is
    rounded inwards, so that it stays in the support.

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

    has_rsample = True
    arg_constraints = {}  # noqa: RUF012

    def __init__(self, base: HyperbolicDistribution) -> None:
        self.base = base
        super().__init__(base.batch_shape, torch.Size([base._dim]), base._validate_args)

    def __repr__(self) -> str:
        return f"PoincareView({self.base!r})"

    @constraints.dependent_property(is_discrete=False, event_dim=1)
    def support(self) -> constraints.Constraint:
        """The open ball."""
        return Ball(self.base.manifold)

    @property
    def mean(self) -> Tensor:
        """The Fréchet mean."""
        return self._to_ball(spatial.precise(self.base.loc))

    def expand(self, batch_shape: Sequence[int], _instance: Any = None) -> "PoincareView":
        """The same distribution with a larger batch shape."""
        return PoincareView(self.base.expand(batch_shape))

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        """Differentiable samples, of shape ``(*sample_shape, *batch_shape, n)``."""
        return self._to_ball(self.base._sample(sample_shape, self.base._precise_dtype))

    def rsample_and_log_prob(self, sample_shape: Sequence[int] = ()) -> tuple[Tensor, Tensor]:
        """Samples with their log-densities."""
        point, log_prob = self.base._draw(sample_shape, self.base._precise_dtype)
        return self._to_ball(point), (log_prob + self._log_volume(point)).to(self.base._dtype)

    def log_prob(self, value: Tensor) -> Tensor:
        """The log-density of points of shape ``(..., n)``, with respect to Euclidean volume."""
        require_event_shape(value, self)
        if self._validate_args:
            checks.require_in_ball("value", value, self.base._k)
        k = self.base._k
        point = spatial.lift(spatial.from_ball(spatial.precise(value), k), k)
        log_prob = self.base._log_prob(point, point.dtype) + self._log_volume(point)
        return log_prob.to(torch.promote_types(self.base._dtype, value.dtype))

    def _to_ball(self, point: Tensor) -> Tensor:
        k, dtype = self.base._k, self.base._dtype
        limit = k.sqrt() * (1 - 4 * torch.finfo(dtype).eps)
        return spatial.shorten(spatial.to_ball(point[..., 1:], k), limit).to(dtype)

    def _log_volume(self, point: Tensor) -> Tensor:
        factor = spatial.conformal_factor(point[..., 1:], self.base._k)
        return self.base._dim * factor.squeeze(-1).log()


@register_kl(PoincareView, PoincareView)
def _kl_divergence(p: PoincareView, q: PoincareView) -> Tensor:
    return p.base.kl_divergence(q.base)
