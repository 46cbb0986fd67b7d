"""CO-SNE's loss, λ₁·KL(P‖Q) + λ₂·mean(residual²), from an engine's forces."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from . import depth
from .cloud import Cloud
from .exact import Engine


class Terms(NamedTuple):
    """The two terms of the loss, without their weights."""

    kl_divergence: float
    hierarchy_loss: float


@dataclass
class Objective:
    engine: Engine
    entropy: float
    """-Σ p·log p."""
    gamma: float
    residual: depth.Residual
    radii: Tensor
    """Those that the hierarchy term asks for."""
    kl_weight: float
    hierarchy_weight: float
    exaggeration: float = 1.0

    def gradient(self, layout: Cloud) -> Tensor:
        """n times the loss's gradient, in each point's frame."""
        attraction, repulsion = self.engine(layout, layout, self.gamma, energy=False)
        kl = self.exaggeration * attraction + repulsion / _normaliser(repulsion)
        return self._with_hierarchy(2 * len(layout) * kl, layout)

    def gradient_beside(self, layout: Cloud, fitted: Cloud) -> Tensor:
        """The same for new points, each with a KL(p(·|i) ‖ q(·|i)) of its own over fitted ones."""
        attraction, repulsion = self.engine(layout, fitted, self.gamma, energy=False)
        return self._with_hierarchy(2 * (attraction + repulsion / repulsion[:, :1]), layout)

    def terms(self, layout: Cloud) -> Terms:
        attraction, repulsion = self.engine(layout, layout, self.gamma, energy=True)
        kl = attraction[:, 0].sum() + _normaliser(repulsion).log() - self.entropy
        hierarchy = depth.penalty(self.residual, layout, self.radii)[:, 0].mean()
        return Terms(float(kl), float(hierarchy))

    def _with_hierarchy(self, kl: Tensor, layout: Cloud) -> Tensor:
        hierarchy = depth.penalty(self.residual, layout, self.radii)
        return torch.add(self.kl_weight * kl, hierarchy, alpha=self.hierarchy_weight)[:, 1:]


def _normaliser(repulsion: Tensor) -> Tensor:
    """Z, the sum of the kernel over pairs of distinct rows."""
    return (repulsion[:, 0] - 1).sum()
