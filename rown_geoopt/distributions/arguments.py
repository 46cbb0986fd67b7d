"""Convert and check what a distribution is given."""

import math
from typing import Any

import geoopt
import torch
from torch import Tensor
from torch.distributions import Distribution

from ..geometry import Lorentz, checks


def require_event_shape(value: Tensor, distribution: Distribution) -> None:
    if value.shape[-1:] != distribution.event_shape:
        raise ValueError(
            f"value has shape {tuple(value.shape)}, but this distribution's points have "
            f"{distribution.event_shape[0]} coordinates. Points of the hyperboloid have n + 1, and "
            "those of the ball, for distribution.to_poincare(), have n."
        )


def broadcast(first: torch.Size, *others: torch.Size) -> torch.Size:
    """`torch.broadcast_shapes`, which is slow enough to skip for equal shapes."""
    is_needed = any(shape != first for shape in others)
    return torch.broadcast_shapes(first, *others) if is_needed else first


def choose_manifold(loc: Tensor, manifold: geoopt.Lorentz | None) -> geoopt.Lorentz:
    """The given manifold, or else that of ``loc``, or else one of curvature -1."""
    if manifold is None:
        manifold = getattr(loc, "manifold", None)
    if manifold is None:
        return Lorentz()
    if not isinstance(manifold, geoopt.Lorentz):
        raise TypeError(
            f"The manifold must be a geoopt.Lorentz, got {manifold!r}. For points of a Poincaré "
            "ball of curvature -c, use rown_geoopt.Lorentz(k=1/c).from_poincare(points)."
        )
    return manifold


def as_loc(value: Any) -> Tensor:
    """A tensor of floats with room for a point. One that is given stays on its device."""
    loc = value if isinstance(value, Tensor) else torch.as_tensor(value)
    if loc.ndim == 0 or loc.shape[-1] < 2:
        raise ValueError(
            f"loc has shape {tuple(loc.shape)}, but a point of n-dimensional hyperbolic space "
            "has n + 1 ≥ 2 coordinates, the time coordinate first."
        )
    return loc if loc.is_floating_point() else loc.to(torch.get_default_dtype())


def as_parameter(name: str, value: Any, event_dims: int, loc: Tensor) -> Tensor:
    """A tensor of floats whose last ``event_dims`` axes have the length of the dimension."""
    if isinstance(value, (int, float)):  # torch 2.5 cannot compile a union
        value = loc.new_full((), value)  # made on the device, not copied there
    elif not (isinstance(value, Tensor) and value.is_floating_point()):
        value = torch.as_tensor(value, dtype=loc.dtype, device=loc.device)
    dim = loc.shape[-1] - 1
    if event_dims == 1 and value.ndim == 0:
        value = value.expand(dim)
    if event_dims and value.shape[-event_dims:] != (dim,) * event_dims:
        raise ValueError(
            f"{name} has shape {tuple(value.shape)}, but loc lies in a {dim}-dimensional space; "
            f"give shape (...{f', {dim}' * event_dims}), leaving out the time coordinate."
        )
    return value


def require_positive_scale(name: str, scale: Tensor) -> None:
    """Raise a `ValueError` that names the first scale that is not positive and finite."""
    if scale.numel() == 0:
        return
    least, most = scale.detach().aminmax()
    if not (least > 0) & (most < math.inf):
        where, index = checks.first_failure(name, (scale > 0) & scale.isfinite())
        raise ValueError(
            f"{where} is {scale[index].item():g}, but a standard deviation must be positive and "
            "finite. Pass unconstrained values through exp or softplus first."
        )
