"""From an input's distances to those of the disk."""

import math
from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from .cloud import OUTERMOST, Cloud, blocks, polar
from .measured import Measured

_MEDIAN_RADIUS = 2.5
_RESOLVED_RADIUS = 20.0  # float64 places a point this far out to 1e-7
_KNEE = 10.0


@dataclass(frozen=True)
class Viewpoint:
    """Sees points from a centre, as hyperbolic ones with their radii multiplied by a factor."""

    centre: Tensor
    factor: float
    knee: float = math.inf
    """Beyond this radius, points keep their order but come much nearer."""

    @classmethod
    def of(cls, cloud: Cloud, centre: Tensor) -> Self:
        """Euclidean units are arbitrary, so they are scaled for most points to fill the disk.

        Hyperbolic radii are kept, unless they go beyond what a layout can resolve.
        """
        radii = cloud.radii_from(centre)
        radii = radii[radii > 0]
        if not len(radii):
            return cls(centre, 1.0)
        if cloud.has_depth:
            return cls(centre, min(1.0, _RESOLVED_RADIUS / float(radii.max())))
        most = radii.kthvalue(max(1, len(radii) * 9 // 10)).values
        return cls(centre, min(_MEDIAN_RADIUS / float(radii.median()), _KNEE / float(most)), _KNEE)

    def __call__(self, cloud: Cloud) -> Cloud:
        centred = cloud.centred_on(self.centre)
        return polar(self._drawn(centred.radii), centred.directions)

    def from_landmarks(self, cloud: Measured) -> Tensor:
        """The distances, in float32, that go with the radii. Each loses what its two ends lose."""
        survey, out = cloud.whole.survey, torch.empty_like(cloud.to_landmarks)
        own, theirs = (one.radii_from(self.centre) for one in (cloud, cloud.whole[survey.rows]))
        for block in blocks(len(out), len(theirs), 2**17):
            a, b = self._drawn(own[block, None]), self._drawn(theirs)
            short_cut = own[block, None] + theirs - survey.unit * cloud.to_landmarks[block].double()
            out[block] = (a + b - self.factor * short_cut).clamp((a - b).abs(), a + b)
        return out

    def _drawn(self, radii: Tensor) -> Tensor:
        radii = radii * self.factor
        beyond = (radii - self.knee).clamp(min=0).log1p().log1p()
        return (radii.clamp(max=self.knee) + beyond).clamp(max=OUTERMOST)
