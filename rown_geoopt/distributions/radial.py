"""The distance of a Riemannian normal's sample from its mean.

With s = σ/√k, that distance is σ·t, where t > 0 has the density exp(f(t)), up to a factor:

    f(t) = -t²/2 + (n - 1)·log sinh(s·t)

The second term is concave, so f'' ≤ -1 everywhere, and f'' ≥ -2 at the mode. Whatever n and s are,
the peak is about one unit wide. One quadrature rule and one rejection envelope so serve them all,
with no loop that depends on the data.
"""

import math

import torch
from torch import Tensor

_REACH = 9.0  # so far from the mode, the density has fallen by e⁻⁴⁰ or more
_N_NODES = 96
_N_PROPOSALS = 40  # each passes with probability 0.65 or more, so all fail less than once in 10¹⁸


def log_normalizer(s: Tensor, dim: int) -> Tensor:
    """The logarithm of the integral of exp(f).

    >>> log_normalizer(torch.tensor(1.0, dtype=torch.float64), dim=1).exp().item()  # √(π/2)
    1.2533141373...
    """
    return _around_mode(s, dim)[1].logsumexp(-1)


def mean_square(s: Tensor, dim: int) -> Tensor:
    """The expectation of t²."""
    t, log_terms = _around_mode(s, dim)
    return (t.square() * log_terms.softmax(-1)).sum(-1)


def rsample(s: Tensor, dim: int, shape: tuple[int, ...]) -> Tensor:
    """Exact samples of t, with the two derivatives by ``s`` that keep their quantiles fixed.

    That is the implicit reparameterisation of Figurnov et al. (2018): dt = -dF(t)/p(t).
    """
    t = _sample(s.detach(), dim, shape)
    # Under vmap, a tensor does not show that it has a gradient.
    may_have_gradient = s.requires_grad or torch._C._are_functorch_transforms_active()
    if dim == 1 or not (may_have_gradient and torch.is_grad_enabled()):
        return t
    # The mass of the nearer tail stays accurate where F(t) itself would round to 1.
    is_below = t < _mode(s.detach(), dim)
    low = torch.where(is_below, (t - _REACH).clamp(min=0), t)
    log_tail = _quadrature(low, torch.where(is_below, t, t + _REACH), s, dim)[1].logsumexp(-1)
    log_total = log_normalizer(s, dim)
    log_share, log_density = log_tail - log_total, _log_density(t, s, dim) - log_total
    shift = (log_share.detach() - log_density).exp() * (log_share - log_share.detach()).expm1()
    shift = torch.where(is_below, -shift, shift)  # zero, with the derivatives of -ΔF/p
    slope = ((dim - 1) * s / torch.tanh(s * t) - t).detach()  # of f, for the second derivative
    return t + shift - slope / 2 * shift.square()


def _log_volume(t: Tensor, s: Tensor, dim: int) -> Tensor:
    r = s * t
    return (dim - 1) * (r + torch.log(torch.expm1(-2 * r) / -2))


def _log_density(t: Tensor, s: Tensor, dim: int) -> Tensor:
    return _log_volume(t, s, dim) - t.square() / 2


def _mode(s: Tensor, dim: int) -> Tensor:
    """Close to the root of t = (n - 1)·s·coth(s·t); nothing needs it exactly."""
    if dim == 1:
        return torch.zeros_like(s)
    t = (dim - 1 + ((dim - 1) * s).square()).sqrt()
    for _ in range(3):
        t = ((dim - 1) * s * t / torch.tanh(s * t)).sqrt()
    return t


def _around_mode(s: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    mode = _mode(s.detach(), dim)
    return _quadrature((mode - _REACH).clamp(min=0), mode + _REACH, s, dim)


def _quadrature(low: Tensor, high: Tensor, s: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    """Nodes, and the logarithms of the terms of Fejér's first rule for ∫ exp(f), on a new axis."""
    index = torch.arange(_N_NODES, dtype=s.dtype, device=s.device)
    angle, even = (index + 0.5) * (math.pi / _N_NODES), 2 + 2 * index[: _N_NODES // 2, None]
    weight = (1 - 2 * (torch.cos(even * angle) / (even.square() - 1)).sum(0)) / _N_NODES
    width = (high - low).unsqueeze(-1)
    t = low.unsqueeze(-1) + width * torch.sin(angle / 2).square()
    return t, _log_density(t, s.unsqueeze(-1), dim) + (weight * width).log()


def _sample(s: Tensor, dim: int, shape: tuple[int, ...]) -> Tensor:
    """Rejection sampling: with f's concave term replaced by a tangent, exp(f) is a unit normal."""
    if dim == 1:
        return torch.randn(shape, dtype=s.dtype, device=s.device).abs()
    mode = _mode(s, dim)
    slope = (dim - 1) * s / torch.tanh(s * mode)
    t = slope + torch.randn((_N_PROPOSALS, *shape), dtype=s.dtype, device=s.device)
    gap = _log_volume(t, s, dim) - _log_volume(mode, s, dim) - slope * (t - mode)
    passes = (t > 0) & (torch.rand_like(t) < gap.exp())
    return t.gather(0, passes.byte().argmax(0, keepdim=True))[0]
