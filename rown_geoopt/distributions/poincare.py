"""Distributions on the hyperboloid, seen in the Poincaré ball."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.distributions import Distribution, constraints, register_kl

from ..geometry import checks, spatial
from .constraints import Ball
from .hyperbolic import HyperbolicDistribution, require_event_shape


class PoincareView(Distribution):
    """A distribution in the coordinates of ``geoopt.PoincareBall(c=1/k)``, of radius √k.

    As is usual in torch, the density is with respect to these coordinates: it integrates to 1 over
    the ball's Euclidean volume. A sample too far out for its dtype to tell it from the rim is
    rounded inwards, so that it stays in the support.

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
        return Ball(self.base.manifold)

    @property
    def mean(self) -> Tensor:
        """The Fréchet mean."""
        return self._to_point(spatial.precise(self.base.loc)[..., 1:])

    def expand(self, batch_shape: Sequence[int], _instance: Any = None) -> "PoincareView":
        return PoincareView(self.base.expand(batch_shape))

    def rsample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        return self._to_point(self.base._sample(sample_shape, self.base._precise_dtype)[..., 1:])

    def rsample_and_log_prob(self, sample_shape: Sequence[int] = ()) -> tuple[Tensor, Tensor]:
        """Samples with their log-densities."""
        point, log_prob = self.base._draw(sample_shape, self.base._precise_dtype)
        z = point[..., 1:]
        return self._to_point(z), (log_prob + self._log_volume(z)).to(self.base._dtype)

    def log_prob(self, value: Tensor) -> Tensor:
        require_event_shape(value, self)
        if self._validate_args:
            checks.require_in_ball("value", value, self.base._k)
        z = spatial.from_ball(spatial.precise(value), self.base._k)
        log_prob = self.base._log_prob(spatial.lift(z, self.base._k), z.dtype) + self._log_volume(z)
        return log_prob.to(torch.promote_types(self.base._dtype, value.dtype))

    def _to_point(self, z: Tensor) -> Tensor:
        k, dtype = self.base._k, self.base._dtype
        limit = k.sqrt() * (1 - 4 * torch.finfo(dtype).eps)
        return spatial.shorten(spatial.to_ball(z, k), limit).to(dtype)

    def _log_volume(self, z: Tensor) -> Tensor:
        factor = spatial.conformal_factor(z, self.base._k)
        return self.base._dim * factor.squeeze(-1).log()


@register_kl(PoincareView, PoincareView)
def _kl_divergence(p: PoincareView, q: PoincareView) -> Tensor:
    return p.base.kl_divergence(q.base)
