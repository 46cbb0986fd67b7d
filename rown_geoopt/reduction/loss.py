"""CO-SNE's loss, λ₁·KL(P‖Q) + λ₂·mean(residual²), from a backend's forces."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from ..geometry import spatial
from ..geometry.spatial import UNIT
from . import depth
from .cloud import Cloud, blocks

ADVICE = "Leave gamma, the weights and the learning rate at their defaults, or move them less far."
"""For a loss that float64 cannot hold."""


class Forces(NamedTuple):
    """Sums over the sources, for each target. Column 0 is the sum, and the others its gradient."""

    attraction: Tensor
    """-Σ p·log w. A backend may leave column 0 at zero, unless asked for the energy."""
    repulsion: Tensor
    """Σ w, which counts 1 for a source that is the target itself."""


class Landmarks(NamedTuple):
    """A further term: the mean of (d - wanted)² over each point's distances from a few points."""

    rows: Tensor
    """Of the fitted layout."""
    wanted: Tensor
    """In float32, with a row for each point that moves and a column for each landmark."""
    weight: float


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
    """Multiplies ``radii``, and the distances from landmarks."""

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

    def landmark_gradient(self, layout: Cloud, fitted: Cloud, landmarks: Landmarks) -> Tensor:
        """What that term adds to either gradient. The landmarks themselves count as fixed."""
        rows, wanted, weight = landmarks
        in_frames = self.strain(layout, fitted[rows], wanted) * (weight / len(rows))
        return _out_of_frames(in_frames, layout)

    def strain(self, layout: Cloud, landmarks: Cloud, wanted: Tensor) -> Tensor:
        """The gradient of Σ (d - wanted)² in each point's frame; `reference` has the formulas."""
        y, b, parts = landmarks.table[:, :-1], landmarks.table[:, -1], []
        for block in blocks(len(wanted), len(y), 2**17 if wanted.is_cpu else 2**25):
            x, a = layout.table[block, :-1], layout.table[block, -1:]
            gaps = x.T[:, :, None] - y.T[:, None, :]
            s = (gaps * gaps).sum(0) * a * b + 1e-200
            half_sinh = (s * s + s).sqrt()
            slope = 2 * ((2 * (s + half_sinh)).log1p() - self.scale * wanted[block]) / half_sinh
            parts.append((gaps * (slope * b)).sum(2).T + (slope * s).sum(1, keepdim=True) * x)
        return torch.cat(parts)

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
        return _out_of_frames(in_frames, layout)


def _out_of_frames(gradient: Tensor, layout: Cloud) -> Tensor:
    """`to_frame` is a symmetric map, so it also takes a gradient out of the frame."""
    return torch.nn.functional.pad(spatial.to_frame(layout.points, gradient, UNIT), (1, 0))


def normaliser(repulsion: Tensor) -> Tensor:
    """Z, the sum of the kernel over pairs of distinct rows."""
    return _total(repulsion[:, 0], less=1.0)


def _total(values: Tensor, less: float = 0.0) -> Tensor:
    """On the CPU by NumPy, since the last digits of torch's sum depend on the number of threads."""
    return torch.tensor((values.numpy() - less).sum()) if values.is_cpu else (values - less).sum()
