"""The hierarchy term, which holds each point at its distance from the origin."""

from collections.abc import Callable

import torch
from torch import Tensor

from .cloud import Cloud

Residual = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]
"""From a layout's radii and the wanted ones: what is squared, and its derivative by the former."""


def _radius(radii: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
    return radii - wanted, torch.ones_like(radii)


def _norm(radii: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
    """|y|² - |x|² in the Poincaré ball, as in the paper. It goes flat near the rim."""
    norms = (radii / 2).tanh()
    return norms**2 - (wanted / 2).tanh() ** 2, norms / (radii / 2).cosh() ** 2


RESIDUALS: dict[str, Residual] = {"radius": _radius, "norm": _norm}

RANK_CORRELATION = 0.985
"""Of the layout's radii with the input's: what an automatic weight aims at."""


def penalty(residual: Residual, layout: Cloud, wanted: Tensor) -> Tensor:
    """Each point's squared residual in column 0, and its gradient in the point's frame."""
    value, slope = residual(layout.radii, wanted)
    return torch.column_stack([value**2, (2 * value * slope)[:, None] * layout.directions])


def first_weight(residual: Residual, wanted: Tensor, gamma: float) -> float:
    """About the weight that reaches `RANK_CORRELATION`, where the KL term has weight 1.

    That term pushes a point with a force of the order 1/γ, and may move it by a fixed share of
    the radii's spread.
    """
    typical = wanted.median().clamp(min=gamma)
    slope = float(residual(typical, typical)[1])
    return 0.7 / (gamma * max(float(wanted.std()), gamma / 2) * slope**2)


def weight_change(radii: Tensor, wanted: Tensor, gamma: float) -> float:
    """The factor that takes an automatic weight a step towards `RANK_CORRELATION`."""
    # Equal radii have no order to keep: an error far below the kernel's width always suffices.
    error = float((radii - wanted).square().mean()) / (gamma / 20) ** 2
    gaps = _ranks(radii) - _ranks(wanted)
    shortfall = 6 * float(gaps.square().mean()) / (len(radii) ** 2 - 1) / (1 - RANK_CORRELATION)
    return min(max(min(shortfall, error), 0.7), 2.0) ** 0.5


def _ranks(values: Tensor) -> Tensor:
    places = torch.arange(len(values)).to(values)
    return torch.empty_like(values).scatter_(0, values.argsort(stable=True), places)
