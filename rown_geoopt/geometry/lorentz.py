"""geoopt's Lorentz manifold, with formulas that hold far from the origin."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .._devices import Device, as_device
from .._geoopt import geoopt
from . import checks, spatial
from .charts import BallChart, Chart


class Lorentz(geoopt.Lorentz):
    """The hyperboloid ``-x₀² + |x|² = -k``, of curvature ``-1/k``.

    A drop-in `geoopt.Lorentz`. Its maps read only spatial coordinates, compute in float64 and
    return their input's dtype, so they lose no more than the rounding of their input.

    Parameters
    ----------
    k
        The squared radius of curvature; positive. A Python number is kept in float64. A tensor
        that has a gradient keeps it, so make the manifold anew each time that you compute one.
    learnable
        Whether ``k`` starts a parameter of its own, as in geoopt. Nothing keeps that positive, so
        prefer `LearnedLorentz`.
    max_radius
        If given, an optimiser's step (`retr`) stops at this distance from the origin. A point at
        radius r is resolved to about ``eps·sinh(r)``, so 12 suits float64 and 8 suits float32.
    device
        Where to keep ``k``, and so where `origin` and `random_normal` make their points. The maps
        follow their arguments, on any device.

    Examples
    --------
    >>> manifold = Lorentz()
    >>> x, y = manifold.expmap0(torch.tensor([[0.0, 12.0, 0.0], [0.0, 12.5, 0.0]]))
    >>> manifold.dist(x, y)
    tensor(0.5000)
    """

    k: Tensor

    def __init__(
        self,
        k: float | Tensor = 1.0,
        learnable: bool = False,
        *,
        max_radius: float | None = None,
        device: Device | None = None,
    ) -> None:
        given, k = k, _as_k(k, None if device is None else as_device(device))
        if max_radius is not None and not 0 < max_radius < math.inf:
            raise ValueError(f"max_radius must be a positive number or None, got {max_radius}.")
        super().__init__(k, learnable)
        self.max_radius = max_radius
        if not learnable:
            del self.k
            if isinstance(given, torch.nn.Parameter) and given.requires_grad and given.ndim == 0:
                self.k = given
            elif isinstance(given, Tensor) and given.requires_grad:
                self.register_buffer("k", given.reshape(()).to(k.device))
            else:
                self.register_buffer("k", k)

    def extra_repr(self) -> str:
        limit = "" if self.max_radius is None else f", max_radius={self.max_radius:g}"
        return ("k=..." if self.k.is_meta else f"k={self.k.item():g}") + limit

    def _evaluate(
        self, formula: Callable[..., Tensor], *args: Tensor, dim: int = -1, keepdim: bool = True
    ) -> Tensor:
        """``formula(*args, k)`` in float64, with the coordinates moved from ``dim`` to the end."""
        dtype = functools.reduce(torch.promote_types, (arg.dtype for arg in args))
        operands, k = _coordinates_last([spatial.precise(arg) for arg in args], dim), self.k
        result = formula(*operands, spatial.beside(k, operands[0]))
        result = result.to(dtype if dtype.is_floating_point else torch.get_default_dtype())
        if checks.is_free_to_read(result) and not checks.is_finite(result):
            checks.require_positive_k(k)
            checks.require_finite("The result", result, args)
        return result.movedim(-1, dim) if keepdim else result.squeeze(-1)

    def dist(self, x: Tensor, y: Tensor, *, keepdim: bool = False, dim: int = -1) -> Tensor:
        """The length of the geodesic from ``x`` to ``y``."""

        def formula(x: Tensor, y: Tensor, k: Tensor) -> Tensor:
            return spatial.radius(spatial.recenter(x[..., 1:], y[..., 1:], k), k)

        return self._evaluate(formula, x, y, dim=dim, keepdim=keepdim)

    def cdist(self, x: Tensor, y: Tensor) -> Tensor:
        """The distance of each row of ``x`` from each row of ``y``, as in `torch.cdist`.

        Shapes ``(..., p, n + 1)`` and ``(..., r, n + 1)`` give ``(..., p, r)``, and no larger
        tensor is made.

        >>> x = Lorentz().expmap0(torch.tensor([[0.0, 1.0, 0.0], [0.0, -2.0, 0.0]]))
        >>> Lorentz().cdist(x, x)
        tensor([[0., 3.],
                [3., 0.]])
        """
        if min(x.ndim, y.ndim) < 2 or x.shape[-1] != y.shape[-1]:
            raise ValueError(
                "cdist takes shapes (..., p, n + 1) and (..., r, n + 1), got "
                f"{tuple(x.shape)} and {tuple(y.shape)}."
            )

        def formula(x: Tensor, y: Tensor, k: Tensor) -> Tensor:
            return spatial.all_distances(x[..., 1:], y[..., 1:], k)

        return self._evaluate(formula, x, y)

    def dist0(self, x: Tensor, *, dim: int = -1, keepdim: bool = False) -> Tensor:
        """The radius of ``x``: its distance from the origin."""

        def formula(x: Tensor, k: Tensor) -> Tensor:
            return spatial.radius(x[..., 1:], k)

        return self._evaluate(formula, x, dim=dim, keepdim=keepdim)

    def norm(self, u: Tensor, *, keepdim: bool = False, dim: int = -1) -> Tensor:
        """The Minkowski norm. Far out the rounding of ``u`` swamps it, and it is refused."""
        noise = 20 * torch.finfo(u.dtype).eps  # under it, the square is off by a tenth or more

        def formula(u: Tensor, k: Tensor) -> Tensor:
            square = spatial.dot(u[..., 1:], u[..., 1:]) - u[..., :1].square()
            is_lost = square.abs() < noise * u[..., :1].square()
            if checks.is_free_to_read(u) and not checks.holds(~is_lost):
                raise checks.RangeError(
                    "The norm of a tangent vector this far from the origin is lost in rounding. "
                    "Use manifold.inner(x, u).sqrt(), which knows the vector's point x."
                )
            return spatial.root(square)

        return self._evaluate(formula, u, dim=dim, keepdim=keepdim)

    def inner(
        self, x: Any, u: Tensor, v: Tensor | None = None, *, keepdim: bool = False, dim: int = -1
    ) -> Tensor:
        """The Minkowski product; accurate at any radius for vectors that are tangent at ``x``."""
        eps, v = torch.finfo(u.dtype).eps, u if v is None else v

        def formula(x: Tensor, u: Tensor, v: Tensor, k: Tensor) -> Tensor:
            x, plain = x[..., 1:], spatial.dot(u[..., 1:], v[..., 1:]) - u[..., :1] * v[..., :1]
            (a, slack_a), (b, slack_b) = (_normal_part(x, w, k, eps) for w in (u, v))
            framed = spatial.dot(*(spatial.to_frame(x, w[..., 1:], k) for w in (u, v)))
            are_tangent = (a.abs() <= slack_a) & (b.abs() <= slack_b)
            return torch.where(are_tangent, framed.detach() + (plain - plain.detach()), plain)

        x = torch.zeros_like(u) if x is None else x  # geoopt does not read it
        return self._evaluate(formula, x, u, v, dim=dim, keepdim=keepdim)

    def component_inner(self, x: Tensor, u: Tensor, v: Tensor | None = None) -> Tensor:
        """The inner product of tangent vectors at ``x``, which the optimisers use."""

        def formula(x: Tensor, u: Tensor, v: Tensor, k: Tensor) -> Tensor:
            return spatial.dot(*(spatial.to_frame(x[..., 1:], w[..., 1:], k) for w in (u, v)))

        return self._evaluate(formula, x, u, u if v is None else v)

    def projx(self, x: Tensor, *, dim: int = -1) -> Tensor:
        """The point of the hyperboloid with the spatial coordinates of ``x``."""
        return self._evaluate(lambda x, k: spatial.lift(x[..., 1:], k), x, dim=dim)

    def proju(self, x: Tensor, v: Tensor, *, dim: int = -1) -> Tensor:
        """The part of ``v`` that is tangent at ``x``."""
        eps = torch.finfo(v.dtype).eps

        def formula(x: Tensor, v: Tensor, k: Tensor) -> Tensor:
            x = x[..., 1:]
            normal, rounding = _normal_part(x, v, k, eps)
            # Far out, projecting a rounding error away would swamp a vector that was tangent.
            normal = torch.where(normal.abs() <= rounding, normal - normal.detach(), normal)
            return spatial.lift_tangent(x, v[..., 1:] + normal * x / k, k)

        return self._evaluate(formula, x, v, dim=dim)

    def egrad2rgrad(self, x: Tensor, u: Tensor, *, dim: int = -1) -> Tensor:
        """The Riemannian gradient at ``x``, from the Euclidean gradient ``u``."""
        checks.refuse_float16(u)

        def formula(x: Tensor, u: Tensor, k: Tensor) -> Tensor:
            x = x[..., 1:]
            gradient = u[..., 1:] + u[..., :1] * x / spatial.time(x, k)
            return spatial.lift_tangent(x, gradient + x * spatial.dot(x, gradient) / k, k)

        return self._evaluate(formula, x, u, dim=dim)

    def expmap(
        self, x: Tensor, u: Tensor, *, norm_tan: bool = True, project: bool = True, dim: int = -1
    ) -> Tensor:
        """The point that ``u`` reaches from ``x``. ``norm_tan`` first makes ``u`` tangent."""

        def formula(x: Tensor, u: Tensor, k: Tensor) -> Tensor:
            x = x[..., 1:]
            return spatial.lift(spatial.exp(x, spatial.to_frame(x, u[..., 1:], k), k), k)

        return self._evaluate(formula, x, self.proju(x, u, dim=dim) if norm_tan else u, dim=dim)

    def expmap0(self, u: Tensor, *, project: bool = True, dim: int = -1) -> Tensor:
        """The point that ``u`` reaches from the origin. Its time coordinate is not read."""
        return self._evaluate(lambda u, k: spatial.lift(spatial.exp0(u[..., 1:], k), k), u, dim=dim)

    def retr(
        self, x: Tensor, u: Tensor, *, norm_tan: bool = False, project: bool = True, dim: int = -1
    ) -> Tensor:
        """An optimiser's step: `expmap`, then straight back to ``max_radius`` if it went beyond."""
        y = self.expmap(x, u, norm_tan=norm_tan, dim=dim)
        radius = self.max_radius
        if radius is None:
            return y

        def formula(y: Tensor, k: Tensor) -> Tensor:
            limit = k.sqrt() * torch.sinh(radius / k.sqrt())
            return spatial.lift(spatial.shorten(y[..., 1:], limit), k)

        return self._evaluate(formula, y, dim=dim)

    def geodesic_unit(
        self, t: Tensor, x: Tensor, u: Tensor, *, dim: int = -1, project: bool = True
    ) -> Tensor:
        """The point at distance ``t`` from ``x``, along the tangent vector ``u`` of length 1."""
        return self.expmap(x, t * u, norm_tan=False, dim=dim)

    def logmap(self, x: Tensor, y: Tensor, *, dim: int = -1) -> Tensor:
        """The tangent vector at ``x`` that reaches ``y``; the inverse of `expmap`."""

        def formula(x: Tensor, y: Tensor, k: Tensor) -> Tensor:
            x = x[..., 1:]
            u = spatial.from_frame(x, spatial.log(x, y[..., 1:], k), k)
            return spatial.lift_tangent(x, u, k)

        return self._evaluate(formula, x, y, dim=dim)

    def logmap0(self, y: Tensor, *, dim: int = -1) -> Tensor:
        """The tangent vector at the origin that reaches ``y``."""
        return self._evaluate(lambda y, k: _at_origin(spatial.log0(y[..., 1:], k)), y, dim=dim)

    def logmap0back(self, x: Tensor, *, dim: int = -1) -> Tensor:
        """The tangent vector at ``x`` that reaches the origin."""
        return self.logmap(x, self.projx(torch.zeros_like(x), dim=dim), dim=dim)

    def transp(self, x: Tensor, y: Tensor, v: Tensor, *, dim: int = -1) -> Tensor:
        """Carry the tangent vector ``v`` along the geodesic from ``x`` to ``y``."""

        def formula(x: Tensor, y: Tensor, v: Tensor, k: Tensor) -> Tensor:
            y = y[..., 1:]
            return spatial.lift_tangent(y, spatial.transport(x[..., 1:], y, v[..., 1:], k), k)

        return self._evaluate(formula, x, y, v, dim=dim)

    def transp0(self, y: Tensor, u: Tensor, *, dim: int = -1) -> Tensor:
        """Carry the tangent vector ``u`` from the origin to ``y``."""

        def formula(y: Tensor, u: Tensor, k: Tensor) -> Tensor:
            y = y[..., 1:]
            return spatial.lift_tangent(y, spatial.from_frame(y, u[..., 1:], k), k)

        return self._evaluate(formula, y, u, dim=dim)

    def transp0back(self, x: Tensor, u: Tensor, *, dim: int = -1) -> Tensor:
        """Carry the tangent vector ``u`` from ``x`` to the origin."""

        def formula(x: Tensor, u: Tensor, k: Tensor) -> Tensor:
            return _at_origin(spatial.to_frame(x[..., 1:], u[..., 1:], k))

        return self._evaluate(formula, x, u, dim=dim)

    def to_poincare(self, x: Tensor, *, dim: int = -1) -> Tensor:
        """The same points in ``geoopt.PoincareBall(c=1/k)``, the ball of radius √k.

        The ball holds radii up to 35·√k in float64 and 15·√k in float32. A point beyond is refused.

        >>> Lorentz().to_poincare(torch.tensor([3.0, 2.0, 2.0]))
        tensor([0.5000, 0.5000])
        """
        sheet, ball, x = Chart(self), BallChart(self), x.movedim(dim, -1)
        sheet.require("x", x)
        points = ball.from_spatial(sheet.to_spatial(x), spatial.widened(x.dtype))
        return ball.held("x", points).movedim(-1, dim)

    def from_poincare(self, x: Tensor, *, dim: int = -1) -> Tensor:
        """The inverse of `to_poincare`."""
        BallChart(self).require("x", x.movedim(dim, -1))
        return self._evaluate(lambda x, k: spatial.lift(spatial.from_ball(x, k), k), x, dim=dim)

    def origin(
        self, *size: Any, dtype: torch.dtype | None = None, device: Any = None, seed: Any = None
    ) -> geoopt.ManifoldTensor:
        """The origin, repeated to the shape ``size``, in torch's default dtype unless given."""
        zeros = torch.zeros(geoopt.utils.size2shape(*size), dtype=dtype, device=self._place(device))
        return self._attach(self.projx(zeros))

    def random_normal(
        self,
        *size: Any,
        mean: float | Tensor = 0.0,
        std: float | Tensor = 1.0,
        dtype: torch.dtype | None = None,
        device: Any = None,
    ) -> geoopt.ManifoldTensor:
        """Points reached from the origin by vectors with normal spatial coordinates.

        ``size`` ends in n + 1. The dtype is torch's default, and the device that of ``k``.
        """
        noise = torch.randn(geoopt.utils.size2shape(*size), dtype=dtype, device=self._place(device))
        return self._attach(self.expmap0(noise * std + mean))

    random = random_normal

    def _place(self, device: Device | None) -> Device:
        return self.k.device if device is None else device

    def _attach(self, points: Tensor) -> geoopt.ManifoldTensor:
        """A `geoopt.ManifoldTensor`. Its constructor checks the points, which needs the host."""
        if points.is_cpu:
            return geoopt.ManifoldTensor(points, manifold=self)
        attached = Tensor._make_subclass(geoopt.ManifoldTensor, points.data)
        attached.manifold = self
        return attached

    def _check_point_on_manifold(
        self, x: Tensor, *, atol: float = 1e-5, rtol: float = 1e-5, dim: int = -1
    ) -> tuple[bool, str | None]:
        x, lags = x.movedim(dim, -1), Chart(self).is_learned
        if checks.on_hyperboloid(x, self.k, atol=atol, rtol=rtol, lags=lags).all():
            return True, None
        return False, f"the time coordinate is not sqrt({self.k.item():g} + |spatial part|²)"

    def _check_vector_on_tangent(
        self, x: Tensor, u: Tensor, *, atol: float = 1e-5, rtol: float = 1e-5, dim: int = -1
    ) -> tuple[bool, str | None]:
        def excess(x: Tensor, v: Tensor, k: Tensor) -> Tensor:
            normal, slack = _normal_part(x[..., 1:], v, k, max(rtol / 8, torch.finfo(u.dtype).eps))
            return normal.abs() - slack - atol

        if (self._evaluate(excess, x, u, dim=dim) <= 0).all():
            return True, None
        return False, "its Minkowski product with the point is not zero"


class LearnedLorentz(Lorentz):
    """A `Lorentz` whose curvature is learned, and stays negative.

    Its parameter is ``log_k``, and ``k`` is the exponential of that. To fit it to points, maximise
    a distribution's ``coordinate_log_prob``. In a VAE the ELBO is right as it is.

    Parameters
    ----------
    k
        The squared radius of curvature at the start.
    max_radius, device
        As for `Lorentz`.

    Examples
    --------
    >>> manifold = LearnedLorentz()
    >>> manifold.k.backward()
    >>> torch.optim.SGD(manifold.parameters(), lr=3.0).step()
    >>> round(manifold.k.item(), 3)
    0.05
    """

    def __init__(
        self,
        k: float | Tensor = 1.0,
        *,
        max_radius: float | None = None,
        device: Device | None = None,
    ) -> None:
        super().__init__(k, True, max_radius=max_radius, device=device)
        self.log_k = torch.nn.Parameter(self._parameters.pop("k").detach().log())

    @property
    def k(self) -> Tensor:  # type: ignore[override]
        """The squared radius of curvature."""
        return self.log_k.exp()


def _coordinates_last(args: list[Tensor], dim: int) -> list[Tensor]:
    """Move the axis ``dim`` of the broadcast shape to the end, and broadcast along it."""
    rank = max(arg.ndim for arg in args)
    args = [arg[(None,) * (rank - arg.ndim)] if arg.ndim < rank else arg for arg in args]
    args = [arg.movedim(dim, -1) for arg in args]
    size = max(arg.shape[-1] for arg in args)
    return [arg if arg.shape[-1] == size else arg.expand(*arg.shape[:-1], size) for arg in args]


def _as_k(k: Any, device: torch.device | None) -> Tensor:
    """A tensor of its own for ``k``. A number is checked before it is on any device."""
    if isinstance(k, Tensor):
        dtype, device = k.dtype if k.is_floating_point() else torch.float64, device or k.device
        values = k.flatten().tolist()
    else:
        dtype, values = torch.float64, [k] if isinstance(k, float) else np.ravel(k).tolist()
    if len(values) != 1 or not 0 < values[0] < math.inf:
        raise ValueError(
            f"k must be one positive number, got {values[0] if len(values) == 1 else values}. The "
            "curvature is -1/k: for curvature -c, pass k=1/c."
        )
    return torch.full((), values[0], dtype=dtype, device=device)


def _at_origin(v: Tensor) -> Tensor:
    return torch.nn.functional.pad(v, (1, 0))


def _normal_part(x: Tensor, v: Tensor, k: Tensor, eps: float) -> tuple[Tensor, Tensor]:
    """The Minkowski product ⟨x, v⟩, and how large it can get by relative errors of ``eps``."""
    terms = torch.cat([-spatial.time(x, k), x], -1) * v
    return terms.sum(-1, keepdim=True), 8 * eps * terms.abs().sum(-1, keepdim=True)
