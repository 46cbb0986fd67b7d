"""The hierarchy term, which holds each point at its distance from the origin."""

import math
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

RANK_CORRELATION = 0.982
"""Of the layout's radii with the input's: what an automatic weight aims at."""

_SAMPLE = 16_000  # points; torch sums so few on one thread, and so always alike


def first_weight(residual: Residual, wanted: Tensor, gamma: float) -> float:
    """About the weight that reaches `RANK_CORRELATION`, where the KL term has weight 1.

    That term pushes a point with a force of the order 1/γ, and may move it by a fixed share of
    the radii's spread.
    """
    typical = wanted.median().clamp(min=gamma)
    slope = float(residual(typical, typical)[1])
    return 0.7 / (gamma * max(float(wanted.std()), gamma / 2) * slope**2)


class Gauge:
    """Judges a layout's radii on a sample of its points, without leaving their device."""

    def __init__(self, wanted: Tensor, gamma: float) -> None:
        self._rows, self._gamma = slice(None, None, math.ceil(len(wanted) / _SAMPLE)), gamma
        self._wanted, self._ranks = wanted[self._rows], _ranks(wanted[self._rows])

    def weight_change(self, layout: Cloud) -> Tensor:
        """The factor that takes an automatic weight a step towards `RANK_CORRELATION`."""
        radii = layout[self._rows].radii
        # Equal radii have no order to keep: an error far below the kernel's width always suffices.
        error = (radii - self._wanted).square().mean() / (self._gamma / 20) ** 2
        gaps = _ranks(radii) - self._ranks
        shortfall = 6 * gaps.square().mean() / (len(radii) ** 2 - 1) / (1 - RANK_CORRELATION)
        return shortfall.minimum(error).clamp(0.7, 2.0).sqrt()


def _ranks(values: Tensor) -> Tensor:
    places = torch.arange(len(values), dtype=values.dtype, device=values.device)
    return torch.empty_like(values).scatter_(0, values.argsort(stable=True), places)
