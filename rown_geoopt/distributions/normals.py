"""The four covariances of a wrapped normal."""

from typing import ClassVar

import torch
from torch import Tensor
from torch.distributions import constraints

from ..geometry import checks, spatial
from ..geometry.charts import Hyperbolic, chart_of
from .arguments import require_positive_scale
from .constraints import with_loc
from .scaled import ScaledWrappedNormal
from .wrapped import WrappedNormal

_POSITIVE_VECTOR = constraints.independent(constraints.positive, 1)


class IsotropicWrappedNormal(ScaledWrappedNormal):
    """A wrapped normal with one standard deviation for all directions (Nagano et al., 2019).

    Parameters
    ----------
    loc
        The mean: shape ``(..., n + 1)`` on the hyperboloid, and ``(..., n)`` in the ball.
    scale
        Shape ``(...)``: the standard deviation.
    manifold
        A `geoopt.Lorentz`, a `geoopt.PoincareBall`, or a `geoopt.Stereographic` of negative
        curvature. If left out, that of ``loc`` if it has one, or else ``Lorentz()``.

    Examples
    --------
    >>> origin = torch.tensor([1.0, 0.0, 0.0])
    >>> IsotropicWrappedNormal(origin, 1.0).log_prob(origin)  # -log(2π)
    tensor(-1.8379)
    """

    arg_constraints = with_loc(scale=constraints.positive)
    _event_dims: ClassVar = {"scale": 0}
    _rotated = False

    def _scales(self) -> Tensor:
        scale = self._precise("scale")
        return scale.unsqueeze(-1).expand(*scale.shape, self._dim)


class StandardWrappedNormal(IsotropicWrappedNormal):
    """The isotropic wrapped normal at the origin with unit scale, whose density needs no boost.

    ``like`` gives the dtype and the device.
    """

    _rotated = False

    def __init__(
        self, dim: int, manifold: Hyperbolic, like: Tensor, validate_args: bool | None = False
    ) -> None:
        origin = chart_of(manifold).from_spatial(like.new_zeros(dim), like.dtype)
        super().__init__(origin, like.new_ones(()), manifold, validate_args)

    def _unwrap(self, z: Tensor) -> Tensor:
        return spatial.log0(z, self._k)


class DiagonalWrappedNormal(ScaledWrappedNormal):
    """A wrapped normal whose principal axes are parallel to the coordinate axes at its mean.

    Parameters
    ----------
    loc
        The mean: shape ``(..., n + 1)`` on the hyperboloid, and ``(..., n)`` in the ball.
    scale
        Shape ``(..., n)``: the standard deviation along each axis.
    manifold
        A `geoopt.Lorentz`, a `geoopt.PoincareBall`, or a `geoopt.Stereographic` of negative
        curvature. If left out, that of ``loc`` if it has one, or else ``Lorentz()``.

    Examples
    --------
    >>> q = DiagonalWrappedNormal(torch.tensor([3.0, 2.0, 2.0]), torch.ones(5, 2))
    >>> q.rsample((7,)).shape
    torch.Size([7, 5, 3])
    """

    arg_constraints = with_loc(scale=_POSITIVE_VECTOR)
    _event_dims: ClassVar = {"scale": 1}
    _rotated = False


class RotatedWrappedNormal(ScaledWrappedNormal):
    """RoWN: a wrapped normal whose first principal axis is radial (Cho et al., 2022).

    The diagonal covariance is turned by the rotation that takes ±e₁ to the direction of the mean.
    The sign is that of the direction's first coordinate, + at zero; at the origin nothing turns.
    For n ≥ 3 the other axes, and so the density, jump where that sign changes. Sampling and
    density cost O(n).

    Parameters
    ----------
    loc
        The mean: shape ``(..., n + 1)`` on the hyperboloid, and ``(..., n)`` in the ball.
    scale
        Shape ``(..., n)``: standard deviations, the radial one first.
    manifold
        A `geoopt.Lorentz`, a `geoopt.PoincareBall`, or a `geoopt.Stereographic` of negative
        curvature. If left out, that of ``loc`` if it has one, or else ``Lorentz()``.
    axis
        Shape ``(..., n)``: a direction, of any length, to use in place of the mean's. This is the
        paper's learnable rotation.

    Examples
    --------
    >>> q = RotatedWrappedNormal(torch.tensor([3.0, 2.0, 2.0]), torch.tensor([0.5, 1e-6]))
    >>> z = q.sample()  # spread along the ray through the mean, and hardly across it
    >>> torch.isclose(z[1], z[2], atol=1e-4)
    tensor(True)
    """

    arg_constraints = with_loc(scale=_POSITIVE_VECTOR)
    _event_dims: ClassVar = {"scale": 1, "axis": 1}
    _rotated = True
    axis: Tensor | None = None

    def __init__(
        self,
        loc: Tensor,
        scale: Tensor | float,
        manifold: Hyperbolic | None = None,
        validate_args: bool | None = None,
        *,
        axis: Tensor | None = None,
    ) -> None:
        parameters = {"scale": scale} if axis is None else {"scale": scale, "axis": axis}
        WrappedNormal.__init__(self, loc, parameters, manifold, validate_args)

    def _validate_parameters(self) -> None:
        super()._validate_parameters()
        if self.axis is not None and checks.fails("axis", self.axis.isfinite(), "be finite"):
            where, _ = checks.first_failure("axis", self.axis.isfinite())
            raise ValueError(f"{where} is NaN or infinite; check the step that computed it.")

    def _direction(self) -> Tensor:
        if self.axis is not None:
            return self._precise("axis")
        return self._precise("loc")[..., self._chart.n_times :]  # the ball keeps directions

    def _color(self, noise: Tensor) -> Tensor:
        return reflect(super()._color(noise), self._direction())

    def _whiten(self, v: Tensor) -> Tensor:
        return super()._whiten(reflect(v, self._direction()))


RoWN = RotatedWrappedNormal


def reflect(v: Tensor, direction: Tensor) -> Tensor:
    """Apply the reflection H that swaps the first axis with the line along ``direction``.

    It differs from RoWN's rotation R by the sign of one axis, so R Σ Rᵀ = H Σ H for diagonal Σ.

    >>> reflect(torch.tensor([5.0, 0.0]), direction=torch.tensor([3.0, 4.0]))
    tensor([-3.0000, -4.0000])
    """
    largest = direction.detach().abs().amax(-1, keepdim=True)
    vanishes = largest == 0
    e = (direction / largest.masked_fill(vanishes, 1.0)).masked_fill(vanishes, 0.0)
    e = e / spatial.dot(e, e).masked_fill(vanishes, 1.0).sqrt()
    first = e[..., :1]
    h = torch.cat([torch.where(first < 0, first - 1, first + 1), e[..., 1:]], -1)
    return v - h * (2 * spatial.dot(h, v) / spatial.dot(h, h))


class FullWrappedNormal(WrappedNormal):
    """A wrapped normal with any covariance.

    Parameters
    ----------
    loc
        The mean: shape ``(..., n + 1)`` on the hyperboloid, and ``(..., n)`` in the ball.
    scale_tril
        Shape ``(..., n, n)``: the covariance's lower Cholesky factor.
    manifold
        A `geoopt.Lorentz`, a `geoopt.PoincareBall`, or a `geoopt.Stereographic` of negative
        curvature. If left out, that of ``loc`` if it has one, or else ``Lorentz()``.

    Examples
    --------
    >>> q = FullWrappedNormal(torch.tensor([3.0, 2.0, 2.0]), torch.tensor([[1.0, 0], [0.5, 2]]))
    >>> q.log_prob(q.loc)  # -log(2π · 1 · 2)
    tensor(-2.5310)
    """

    arg_constraints = with_loc(scale_tril=constraints.lower_cholesky)
    _event_dims: ClassVar = {"scale_tril": 2}
    scale_tril: Tensor

    def __init__(
        self,
        loc: Tensor,
        scale_tril: Tensor,
        manifold: Hyperbolic | None = None,
        validate_args: bool | None = None,
    ) -> None:
        super().__init__(loc, {"scale_tril": scale_tril}, manifold, validate_args)

    def _validate_parameters(self) -> None:
        tril = self._given["scale_tril"]
        ok = (tril.triu(1) == 0) & tril.isfinite()
        if checks.fails("scale_tril", ok, "be finite and lower triangular"):
            where, index = checks.first_failure("scale_tril", ok)
            raise ValueError(
                f"{where} is {tril[index].item():g}, but the factor must be finite and lower "
                "triangular. For a covariance matrix, pass torch.linalg.cholesky(covariance)."
            )
        require_positive_scale("The diagonal of scale_tril", tril.diagonal(dim1=-2, dim2=-1))

    def _color(self, noise: Tensor) -> Tensor:
        return torch.einsum("...ij,...j->...i", self._precise("scale_tril").tril(), noise)

    def _whiten(self, v: Tensor) -> Tensor:
        # Inverting once spares a copy of the factor for every sample.
        tril = self._precise("scale_tril")
        identity = torch.eye(self._dim, dtype=tril.dtype, device=tril.device)
        inverse = torch.linalg.solve_triangular(tril, identity, upper=False)
        return torch.einsum("...ij,...j->...i", inverse, v)

    def _log_scale(self) -> Tensor:
        return self._precise("scale_tril").diagonal(dim1=-2, dim2=-1).log().sum(-1)
