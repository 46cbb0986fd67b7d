"""What all wrapped normals share: the wrapping itself."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from .._arguments import require_integer
from ..geometry import spatial
from .fused import LARGE
from .hyperbolic import HyperbolicDistribution
from .law import N_SAMPLES


class WrappedNormal(HyperbolicDistribution):
    """A normal vector at the origin, carried to ``loc`` and wrapped onto the hyperboloid.

    The construction of Nagano et al. (2019). A subclass gives the covariance, as `_color`,
    `_whiten` and `_log_scale`.
    """

    def _color(self, noise: Tensor) -> Tensor:
        """Give standard normal noise this distribution's covariance."""
        raise NotImplementedError

    def _whiten(self, v: Tensor) -> Tensor:
        """The inverse of `_color`."""
        raise NotImplementedError

    def _log_scale(self) -> Tensor:
        """The log-determinant of `_color`."""
        raise NotImplementedError

    def entropy(self, n_samples: int = N_SAMPLES) -> Tensor:
        """A differentiable Monte Carlo estimate of the entropy, by the measure of `log_prob`.

        The normal's share is exact; only the change of volume is sampled.
        """
        require_integer("n_samples", n_samples)
        v = self._step((n_samples,))
        normal = self._log_scale() + self._dim / 2 * math.log(2 * math.pi * math.e)
        return self._entropy_in_chart(normal + spatial.log_stretch(v, self._k).mean(0), v)

    def _from_noise(self, noise: Tensor) -> Tensor:
        x = spatial.exp(self._center, self._color(noise), self._k)
        return self._chart.from_spatial(x, self._dtype)

    def _from_short_noise(self, noise: Tensor, longest: float) -> Tensor:
        """`_from_noise`, with the noise shortened where its step would exceed ``longest``·√k."""
        noise = spatial.precise(noise)
        with torch.no_grad():
            length = self._color(noise).norm(dim=-1, keepdim=True) / self._k.sqrt()
        return self._from_noise(noise * (longest / length).clamp(max=1.0))

    def _noise(self, sample_shape: Sequence[int]) -> Tensor:
        """Drawing in float64 takes several times as long, so a large batch in float32 does not."""
        shape = torch.Size([*sample_shape, *self.batch_shape, self._dim])
        is_single = self._dtype != torch.float64 and shape.numel() >= LARGE
        dtype = torch.float32 if is_single else self._precise_dtype
        return torch.randn(shape, dtype=dtype, device=self.loc.device)

    def _step(self, sample_shape: Sequence[int]) -> Tensor:
        return self._color(spatial.precise(self._noise(sample_shape)))

    def _step_and_log_prob(self, sample_shape: Sequence[int]) -> tuple[Tensor, Tensor]:
        noise = spatial.precise(self._noise(sample_shape))
        v = self._color(noise)
        return v, self._log_density(noise, v)

    def _log_prob_of_step(self, v: Tensor) -> Tensor:
        return self._log_density(self._whiten(v), v)

    def _log_density(self, noise: Tensor, v: Tensor) -> Tensor:
        normal = -0.5 * (noise.square().sum(-1) + self._dim * math.log(2 * math.pi))
        return normal - self._log_scale() - spatial.log_stretch(v, self._k)
