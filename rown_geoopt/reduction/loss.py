"""CO-SNE's loss, λ₁·KL(P‖Q) + λ₂·mean(residual²), from a backend's forces."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from ..geometry import spatial
from ..geometry.spatial import UNIT
from . import depth
from .cloud import Cloud

ADVICE = "Leave gamma, the weights and the learning rate at their defaults, or move them less far."
"""For a loss that float64 cannot hold."""


class Forces(NamedTuple):
    """Sums over the sources, for each target. Column 0 is the sum, and the others its gradient."""

    attraction: Tensor
    """-Σ p·log w. A backend may leave column 0 at zero, unless asked for the energy."""
    repulsion: Tensor
    """Σ w, which counts 1 for a source that is the target itself."""


@dataclass
class LayoutLoss:
    """In torch, on the device of its tensors. Only `terms` brings anything to the host."""

    forces: Callable[[Cloud, Cloud, float, bool], Forces]
    """From the targets, the sources, γ, and whether the energy is wanted."""
    gamma: float
    hierarchy_term: str
    radii: Tensor
    """Those that the hierarchy term asks for."""
    kl_weight: float
    hierarchy_weight: Tensor
    exaggeration: float = 1.0
    scale: float = 1.0
    """Multiplies ``radii``."""

    def gradient(self, layout: Cloud, rough: bool = False) -> Tensor:
        """n times the loss's derivatives by each point's coordinates; by time, the first, zero.

        ``rough`` allows an approximation to be coarser than usual.
        """
        attraction, repulsion = self.forces(layout, layout, self.gamma, False)
        kl = self.exaggeration * attraction + repulsion / normaliser(repulsion)
        return self._with_hierarchy(2 * len(layout) * kl, layout)

    def gradient_beside(self, layout: Cloud, fitted: Cloud) -> Tensor:
        """The same for new points, each with a KL(p(·|i) ‖ q(·|i)) of its own over fitted ones."""
        attraction, repulsion = self.forces(layout, fitted, self.gamma, False)
        return self._with_hierarchy(2 * (attraction + repulsion / repulsion[:, :1]), layout)

    def terms(self, layout: Cloud, entropy: float) -> tuple[float, float]:
        """The two terms without their weights. ``entropy`` is that of P."""
        attraction, repulsion = self.forces(layout, layout, self.gamma, True)
        kl = _total(attraction[:, 0]) + normaliser(repulsion).log() - entropy
        residuals, _ = depth.RESIDUALS[self.hierarchy_term](layout.radii, self.scale * self.radii)
        return float(kl), float(_total(residuals**2)) / len(layout)

    def _with_hierarchy(self, kl: Tensor, layout: Cloud) -> Tensor:
        value, slope = depth.RESIDUALS[self.hierarchy_term](layout.radii, self.scale * self.radii)
        outward = 2 * self.hierarchy_weight * value * slope
        in_frames = self.kl_weight * kl[:, 1:] + outward[:, None] * layout.directions
        # `to_frame` is a symmetric map, so it also takes a gradient out of the frame.
        return torch.nn.functional.pad(spatial.to_frame(layout.points, in_frames, UNIT), (1, 0))


def normaliser(repulsion: Tensor) -> Tensor:
    """Z, the sum of the kernel over pairs of distinct rows."""
    return _total(repulsion[:, 0], less=1.0)


def _total(values: Tensor, less: float = 0.0) -> Tensor:
    """On the CPU by NumPy, since the last digits of torch's sum depend on the number of threads."""
    return torch.tensor((values.numpy() - less).sum()) if values.is_cpu else (values - less).sum()
