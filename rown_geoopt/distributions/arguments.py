"""Convert and check what a distribution is given."""

import math
from typing import Any

import torch
from torch import Tensor
from torch.distributions import Distribution

from ..geometry import Lorentz, checks, spatial
from ..geometry.charts import Chart, Hyperbolic


def require_event_shape(value: Tensor, distribution: Distribution) -> None:
    if value.shape[-1:] != distribution.event_shape:
        raise ValueError(
            f"value has shape {tuple(value.shape)}, but this distribution's points have "
            f"{distribution.event_shape[0]} coordinates. Points of the hyperboloid have n + 1. "
            "Those of the ball have n, and need distribution.to_poincare() or a ball as manifold."
        )


def broadcast(first: torch.Size, *others: torch.Size) -> torch.Size:
    """`torch.broadcast_shapes`, which is slow enough to skip for equal shapes.

    The shapes may be plain tuples, as those of the tensors that Pyro traces a model with are.
    """
    is_needed = any(shape != first for shape in others)
    return torch.broadcast_shapes(first, *others) if is_needed else torch.Size(first)


def choose_manifold(loc: Tensor, manifold: Hyperbolic | None) -> Hyperbolic:
    """The given manifold, or else that of ``loc``, or else the hyperboloid of curvature -1."""
    if manifold is None:
        manifold = getattr(loc, "manifold", None)
    return Lorentz() if manifold is None else manifold


def as_loc(value: Any, chart: Chart) -> Tensor:
    """A tensor of floats with room for a point. One that is given stays on its device."""
    loc = value if isinstance(value, Tensor) else torch.as_tensor(value)
    if loc.ndim == 0 or loc.shape[-1] <= chart.n_times:
        raise ValueError(
            f"loc has shape {tuple(loc.shape)}, but a point of n-dimensional hyperbolic space "
            "has n + 1 ≥ 2 coordinates, the time coordinate first, or n in the ball."
        )
    return loc if loc.is_floating_point() else loc.to(torch.get_default_dtype())


def as_parameter(name: str, value: Any, event_dims: int, loc: Tensor, chart: Chart) -> Tensor:
    """A tensor of floats whose last ``event_dims`` axes have the length of the dimension."""
    if isinstance(value, (int, float)):  # torch 2.5 cannot compile a union
        value = loc.new_full((), value, dtype=spatial.widened(loc.dtype))  # made on the device
    elif not (isinstance(value, Tensor) and value.is_floating_point()):
        value = torch.as_tensor(value, dtype=spatial.widened(loc.dtype), device=loc.device)
    dim = loc.shape[-1] - chart.n_times
    if event_dims == 1 and value.ndim == 0:
        value = value.expand(dim)
    if event_dims and value.shape[-event_dims:] != (dim,) * event_dims:
        advice = ", leaving out the time coordinate. A loc in the ball needs that as its manifold"
        raise ValueError(
            f"{name} has shape {tuple(value.shape)}, but loc lies in a {dim}-dimensional space; "
            f"give shape (...{f', {dim}' * event_dims}){advice * chart.n_times}."
        )
    return value


def leaving_float16(name: str, x: Tensor, validate: bool) -> Tensor:
    """A float16 tensor that needs a gradient, widened once for all the formulas that read it.

    Their shares of the gradient are then added before they are rounded, where two that overflow
    would give NaN. A sum that overflows is refused, unless autocast's scaler will handle it.
    """
    if x.dtype != torch.float16 or not x.requires_grad:
        return x

    def require_range(gradient: Tensor | None) -> None:
        if gradient is not None and not checks.holds(~gradient.half().isinf()):
            raise checks.RangeError(
                f"The gradient by {name} overflows float16, which ends at 65,504. Give the "
                f"distribution {name} in float32."
            )

    wide = spatial.precise(x)
    if validate and wide.requires_grad and not torch.is_autocast_enabled(x.device.type):
        wide.register_hook(require_range)
    return wide


def require_positive_scale(name: str, scale: Tensor) -> None:
    """Raise a `ValueError` that names the first scale that is not positive and finite."""
    if scale.numel() == 0:
        return
    least, most = scale.detach().amin(), scale.detach().amax()
    if checks.fails(name, (least > 0) & (most < math.inf), "be positive and finite"):
        where, index = checks.first_failure(name, (scale > 0) & scale.isfinite())
        raise ValueError(
            f"{where} is {scale[index].item():g}, but a standard deviation must be positive and "
            "finite. Pass unconstrained values through exp or softplus first."
        )
