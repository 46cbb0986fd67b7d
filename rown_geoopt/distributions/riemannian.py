"""The normal distribution that is defined by distance."""

import math
from collections.abc import Sequence
from typing import ClassVar

import torch
from torch import Tensor
from torch.distributions import constraints

from ..geometry.charts import Hyperbolic
from . import radial
from .arguments import require_positive_scale
from .constraints import with_loc
from .hyperbolic import HyperbolicDistribution
from .law import N_SAMPLES


class RiemannianNormal(HyperbolicDistribution):
    """The density exp(-d(loc, z)²/2σ²)/Z: CO-SNE's hyperbolic normal (Mathieu et al., 2019).

    Sampling is exact, and has first and second derivatives by ``loc``, ``scale`` and the curvature.

    Parameters
    ----------
    loc
        The mean: shape ``(..., n + 1)`` on the hyperboloid, and ``(..., n)`` in the ball.
    scale
        Shape ``(...)``: σ. While it is small, it is the standard deviation along each axis. Volume
        grows so fast that a wider distribution lies on a shell, at about (n - 1)·σ²/√k from
        ``loc``.
    manifold
        A `geoopt.Lorentz`, a `geoopt.PoincareBall`, or a `geoopt.Stereographic` of negative
        curvature. If left out, that of ``loc`` if it has one, or else ``Lorentz()``.

    Examples
    --------
    >>> origin = torch.tensor([1.0, 0.0, 0.0])
    >>> RiemannianNormal(origin, 1.0).log_prob(origin)  # -log(2π · √(πe/2) · erf(1/√2))
    tensor(-2.1820)
    """

    arg_constraints = with_loc(scale=constraints.positive)
    _event_dims: ClassVar = {"scale": 0}
    scale: Tensor

    def __init__(
        self,
        loc: Tensor,
        scale: Tensor | float,
        manifold: Hyperbolic | None = None,
        validate_args: bool | None = None,
    ) -> None:
        super().__init__(loc, {"scale": scale}, manifold, validate_args)

    @property
    def log_normalizer(self) -> Tensor:
        """log Z, with the batch shape."""
        return self._log_normalizer().to(self._dtype).expand(self.batch_shape)

    def entropy(self) -> Tensor:
        """The entropy, by quadrature. In the ball, the change of volume is a sampled estimate."""
        entropy = self._log_normalizer() + radial.mean_square(self._relative_scale, self._dim) / 2
        steps = self._step((N_SAMPLES,)) if self._chart.is_ball else None
        return self._entropy_in_chart(entropy, steps).expand(self.batch_shape)

    @property
    def _relative_scale(self) -> Tensor:
        return self._precise("scale") / self._k.sqrt()

    def _validate_parameters(self) -> None:
        require_positive_scale("scale", self._given["scale"])

    def _log_normalizer(self) -> Tensor:
        n = self._dim
        unit_sphere = math.log(2) + n / 2 * math.log(math.pi) - math.lgamma(n / 2)
        units = self._precise("scale").log() + (n - 1) / 2 * self._k.log()
        return unit_sphere + units + radial.log_normalizer(self._relative_scale, n)

    def _step(self, sample_shape: Sequence[int]) -> Tensor:
        shape = *sample_shape, *self.batch_shape
        noise = torch.randn(*shape, self._dim, dtype=self._precise_dtype, device=self.loc.device)
        direction = torch.nn.functional.normalize(noise, dim=-1)
        t = radial.rsample(self._relative_scale, self._dim, shape)
        return direction * (self._precise("scale") * t).unsqueeze(-1)

    def _log_prob_of_step(self, v: Tensor) -> Tensor:
        return -v.square().sum(-1) / (2 * self._precise("scale").square()) - self._log_normalizer()
