"""Into a latent space, and out of it again."""

import math

import torch
from torch import Tensor
from torch.distributions import Distribution
from torch.nn.functional import softplus

from .._arguments import require_choice, require_integer, require_positive
from .._devices import Device, as_device
from .._geoopt import geoopt
from ..distributions.families import HEAD_FAMILIES
from ..distributions.normals import RotatedWrappedNormal
from ..distributions.riemannian import RiemannianNormal
from ..geometry import Lorentz, spatial
from ..geometry.charts import Hyperbolic, chart_of, is_hyperbolic, manifold_of
from .precision import at_least_float32, autocast
from .validation import validates

START_GAIN = 2.0**-7
"""By default the means' weights and biases start at torch's usual ones times this. From near the
origin a mean heads for its data; from further out, a RoWN often stretches to reach them, and stays.
"""

_ROUNDING = 0.02  # of a time coordinate that has passed through bfloat16
_INITIAL_SCALE = 0.5  # see experiments/initial_scale.py
_LEAST_LOGIT = -20.0  # below it, a scale falls as 1/|logit|, and so never underflows
_MOST_SHEAR = 20.0  # a full covariance grows with products of the shear's entries


class DistributionHead(torch.nn.Module):
    """An encoder's last layer: it turns features into a distribution.

    One linear map gives the mean, as a vector from the origin, and the scales, through softplus.
    All its parameters are Euclidean, so any torch optimiser trains it. It ignores autocast, since
    half precision cannot place a point that lies far from the origin.

    Hyperbolic coordinates grow exponentially, so large outputs are eased: a mean's radius is the
    vector's length up to 12·√k, and then only approaches 15·√k (28 and 35 in float64). The scales
    have a like limit, set so that samples stay finite.

    Parameters
    ----------
    in_features, dim
        The number of features, and the dimension of the latent space.
    family
        ``"rown"``, ``"diagonal"``, ``"isotropic"``, ``"full"``, ``"euclidean"`` or
        ``"riemannian"``.
    rotation
        For RoWN, learn the direction of the first principal axis, which is otherwise radial: from
        the ``"features"``, or from the ``"mean"`` (Learnable Rotation 1 and 2 of Cho et al., 2022).
    manifold
        For the hyperbolic families, a `geoopt.Lorentz` or a `geoopt.PoincareBall`, whose
        coordinates the distributions then have; by default ``Lorentz()``. With `LearnedLorentz` or
        a learnable ball, the curvature is one of the head's parameters.
    initial_scale
        The standard deviation at the start, for all features. By default it is 0.5, or less in so
        many dimensions that samples would then lie very far out, and all means start next to the
        origin. If it is given, the means' weights start at half of torch's usual size instead,
        which suits features that themselves start at zero.
    device
        Where to move the head and its manifold. A seed gives the same weights on every device.

    Attributes
    ----------
    manifold
        The latent space: a hyperboloid, a ball, or a `geoopt.Euclidean` for that family.

    Examples
    --------
    >>> head = DistributionHead(16, dim=2)
    >>> q = head(torch.randn(5, 16))
    >>> z = q.rsample()
    >>> z.shape, (q.log_prob(z) - head.prior().log_prob(z)).shape
    (torch.Size([5, 3]), torch.Size([5]))
    """

    def __init__(
        self,
        in_features: int,
        dim: int,
        family: str = "rown",
        *,
        rotation: str | None = None,
        manifold: Hyperbolic | None = None,
        initial_scale: float | None = None,
        device: Device | None = None,
    ) -> None:
        super().__init__()
        require_integer("in_features", in_features)
        require_integer("dim", dim)
        require_choice("family", family, HEAD_FAMILIES)
        if rotation is not None:
            require_choice("rotation", rotation, ("features", "mean"))
            if HEAD_FAMILIES[family].build is not RotatedWrappedNormal:
                raise ValueError(f"Only RoWN has a rotation to learn, but family is {family!r}.")
        self.in_features, self.dim, self.rotation = in_features, dim, rotation
        self.family = HEAD_FAMILIES[family]
        self.manifold = self.family.space(manifold)
        gain = START_GAIN if initial_scale is None else 0.5
        if initial_scale is None:
            initial_scale = min(_INITIAL_SCALE, self._widest_scale() / 2)
        require_positive("initial_scale", initial_scale)
        self.initial_scale = initial_scale
        n_axes = dim if rotation == "features" else 0
        self._sizes = [dim, n_axes, self.family.n_scales(dim), self.family.n_shears(dim)]
        self.linear = torch.nn.Linear(in_features, sum(self._sizes))
        self.axis_from_mean = torch.nn.Linear(dim, dim) if rotation == "mean" else None
        with torch.no_grad():
            self.linear.weight[dim + n_axes :] = 0
            self.linear.weight[:dim] *= gain
            means, _, scales, shears = self.linear.bias.split(self._sizes)
            means *= START_GAIN
            scales.fill_(initial_scale + math.log(-math.expm1(-initial_scale)))  # softplus⁻¹
            shears.zero_()
        if device is not None:
            self.to(as_device(device))

    def extra_repr(self) -> str:
        rotation = "" if self.rotation is None else f", rotation={self.rotation!r}"
        return f"{self.in_features}, dim={self.dim}, family={self.family.name!r}{rotation}"

    def forward(self, features: Tensor) -> Distribution:
        """The distributions for ``features`` of shape ``(..., in_features)``."""
        if features.shape[-1:] != (self.in_features,):
            raise ValueError(
                f"The features have shape {tuple(features.shape)}, but the head takes "
                f"(..., {self.in_features}). Change in_features, or end the encoder with Flatten."
            )
        with autocast(features, enabled=False):
            output = self.linear(features.to(self.linear.weight.dtype))
            mean, axis, logit, shear = at_least_float32(output).split(self._sizes, -1)
            if self.axis_from_mean is not None:
                axis = self.axis_from_mean(mean.to(output.dtype))
            logit = logit.clamp(min=_LEAST_LOGIT) - (_LEAST_LOGIT - logit).relu().log1p()
            mean, scale = self._within_range(mean, softplus(logit).log(), shear)
            return self.family.build(
                self.family.from_origin(mean, self.manifold),
                scale,
                self.manifold,
                validates(self, features),
                **({} if self.rotation is None else {"axis": axis}),
            )

    def _within_range(self, mean: Tensor, log_scale: Tensor, shear: Tensor) -> tuple[Tensor, ...]:
        """The mean's vector and the scale, each eased towards its limit."""
        if not self.family.hyperbolic:
            return mean, self.family.scale(log_scale, shear)
        unit = spatial.beside(chart_of(self.manifold).k, mean).sqrt()
        mean = spatial.ease(mean, unit * math.floor(spatial.resolved_radius(mean.dtype)))
        widest = (unit * self._widest_scale()).clamp(min=1.25 * self.initial_scale)
        if self.family.covariance == "full":
            tril = self.family.scale(
                log_scale, spatial.ease(shear, shear.new_full((), _MOST_SHEAR))
            )
            return mean, spatial.ease(tril.flatten(-2), widest * self.dim**0.5).view(tril.shape)
        return mean, spatial.ease(self.family.scale(log_scale, shear)[..., None], widest)[..., 0]

    def _widest_scale(self) -> float:
        """At k = 1, the σ at which even a sample six deviations out lies within 70 of its mean."""
        if self.family.covariance == "full":  # whose axes may all move as one
            return 10 / math.sqrt(self.dim)
        widest = 70 / (math.sqrt(self.dim) + 6)
        is_shell = self.family.build is RiemannianNormal  # whose samples lie at (n - 1)·σ²
        return min(widest, math.sqrt(50 / self.dim)) if is_shell else widest

    def prior(self) -> Distribution:
        """The standard normal of the latent space: wrapped at the origin, if that is hyperbolic.

        Call it at each step, so that it follows the head's device, dtype and curvature.
        """
        like = at_least_float32(self.linear.bias)
        return self.family.standard(self.dim, self.manifold, like, validates(self, like))


class LogMap(torch.nn.Module):
    """A decoder's first layer: it turns points into the n coordinates of their log map.

    That is the vector from the origin to the point (Mathieu et al., 2019), whose length is the
    point's radius. So it is the same in both models, and twice the ``logmap0`` of geoopt's ball.
    Points of a `geoopt.Euclidean` space pass unchanged.

    Parameters
    ----------
    manifold
        The ``manifold`` of the head whose samples it takes. If left out, that of the points if they
        have one, or else ``Lorentz()``.

    Examples
    --------
    >>> LogMap()(torch.tensor([math.cosh(2), 0.0, math.sinh(2)]))
    tensor([0., 2.])
    """

    def __init__(self, manifold: Hyperbolic | geoopt.Euclidean | None = None) -> None:
        super().__init__()
        if not isinstance(manifold, Hyperbolic | geoopt.Euclidean | None):
            raise TypeError(f"manifold must be a head's manifold, got {manifold!r}.")
        self.manifold = Lorentz() if manifold is None else manifold
        self._follows_points = manifold is None

    def forward(self, points: Tensor) -> Tensor:
        """Vectors of shape ``(..., n)``, for points with the manifold's coordinates."""
        manifold = manifold_of(points, self.manifold) if self._follows_points else self.manifold
        return log_map(points, manifold, validates(self, points))


def log_map(points: Tensor, manifold: geoopt.Manifold, validate: bool = False) -> Tensor:
    """What `LogMap` does; accurate far out on a plain `geoopt.Lorentz` too, unlike its own map."""
    if not is_hyperbolic(manifold):
        return points
    chart = chart_of(manifold)
    if validate:
        chart.require("points", points, chart.contains(points, _ROUNDING))
    return chart.to_tangent(points)
