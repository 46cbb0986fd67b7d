"""The Fréchet mean."""

import torch
from torch import Tensor

from . import spatial
from .charts import Hyperbolic, chart_of, manifold_of
from .lorentz import Lorentz

_MAX_STEPS = 200


def frechet_mean(
    points: Tensor, weights: Tensor | None = None, *, manifold: Hyperbolic | None = None
) -> Tensor:
    """The point with the least weighted sum of squared distances to ``points``.

    Found by Newton's method. Two orders of derivatives flow to the points, the weights and ``k``.

    Parameters
    ----------
    points
        One or more sets of m points: shape ``(..., m, n + 1)`` on the hyperboloid, and
        ``(..., m, n)`` in the ball.
    weights
        Shape ``(..., m)``, not negative. Equal if left out.
    manifold
        A hyperboloid or a ball. If left out, that of ``points`` if they have one, or else
        ``Lorentz()``.

    Examples
    --------
    >>> frechet_mean(torch.tensor([[3.0, 2.0, 2.0], [3.0, 2.0, -2.0]])).round(decimals=4).abs()
    tensor([1.3416, 0.8944, 0.0000])
    """
    chart = chart_of(manifold_of(points, Lorentz()) if manifold is None else manifold)
    if points.ndim < 2 or points.shape[-2] == 0 or not points.is_floating_point():
        raise ValueError(
            f"points must be floats of shape (..., m, coordinates) with m ≥ 1, got {points.dtype} "
            f"of shape {tuple(points.shape)}."
        )
    chart.require("points", points)
    x = chart.to_spatial(points)
    shares, k = _shares(weights, x), chart.k_for(x)
    with torch.no_grad():
        mean = _minimise(x, shares, k)
    # At the minimum a Newton step moves nothing, but each makes one more derivative the minimum's.
    for _ in range(2):
        mean = spatial.exp(mean, _newton_step(spatial.log(mean, x, k), shares, k), k)
    return chart.held("The mean", chart.from_spatial(mean.squeeze(-2), points.dtype))


def _shares(weights: Tensor | None, x: Tensor) -> Tensor:
    weights = x.new_ones(x.shape[-2]) if weights is None else torch.as_tensor(weights).to(x)
    if weights.shape[-1:] != x.shape[-2:-1]:
        raise ValueError(
            f"weights has shape {tuple(weights.shape)} for {x.shape[-2]} points; give one a point."
        )
    total = weights.sum(-1, keepdim=True)
    if not ((weights >= 0) & (total > 0) & total.isfinite()).all():
        raise ValueError("weights must be finite and not negative, with at least one positive.")
    return (weights / total).unsqueeze(-1)


def _minimise(x: Tensor, shares: Tensor, k: Tensor) -> Tensor:
    """Newton's method, halving each step that fails to shrink the gradient."""

    def slope(logs: Tensor) -> Tensor:
        return (shares * logs).sum(-2, keepdim=True).norm(dim=-1, keepdim=True)

    mean = spatial.exp0((shares * spatial.log0(x, k)).sum(-2, keepdim=True), k)
    logs = spatial.log(mean, x, k)
    length = torch.ones_like(mean[..., :1])
    for _ in range(_MAX_STEPS):
        step = length * _newton_step(logs, shares, k)
        if (spatial.dot(step, step) < 1e-24 * k).all():
            break
        trial = spatial.exp(mean, step, k)
        trial_logs = spatial.log(trial, x, k)
        better = slope(trial_logs) < (1 - length / 4) * slope(logs)
        mean, logs = torch.where(better, trial, mean), torch.where(better, trial_logs, logs)
        length = torch.where(better, (2 * length).clamp(max=1.0), length / 2)
    return mean


def _newton_step(logs: Tensor, shares: Tensor, k: Tensor) -> Tensor:
    """Half a squared distance r² curves by 1 along its geodesic, and by r·coth r across it."""
    with torch.no_grad():
        r = (logs.norm(dim=-1, keepdim=True) / k.sqrt()).clamp(min=1e-12)
        across, direction = r / r.tanh(), logs / (r * k.sqrt())
        identity = torch.eye(logs.shape[-1], dtype=logs.dtype, device=logs.device)
        hessian = (shares * across).sum(-2, keepdim=True) * identity
        hessian = hessian + (shares * (1 - across) * direction).mT @ direction
    return torch.linalg.solve(hessian, (shares * logs).sum(-2, keepdim=True).mT).mT
