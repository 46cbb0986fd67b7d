"""From an input's distances to those of the disk."""

import math
from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor

from .cloud import OUTERMOST, Cloud, PointSet, blocks, polar
from .measured import Measured
from .stretch import STRETCHED_BEYOND, Stretch

FLAT_RADIUS = 0.25
"""So near the origin, hyperbolic distances are within 1% of flat ones."""

_MEDIAN_RADIUS = 2.5
_ROOMY_RADIUS, _MOST_ENLARGED = 8.5, 6.0
_RESOLVED_RADIUS = 20.0  # float64 places a point this far out to 1e-7
_KNEE = 10.0


@dataclass(frozen=True)
class Viewpoint:
    """Sees points from a centre, and gives each the radius that a layout should keep."""

    centre: Tensor
    factor: float
    """Takes the input's distances to hyperbolic ones."""
    knee: float = math.inf
    """Beyond this radius, points keep their order but come much nearer."""
    stretch: Stretch | None = None
    """Then takes radii to those on a still picture, if the layout is made for one."""
    scale: float = 1.0
    """Multiplies the radii last."""

    @classmethod
    def of(cls, cloud: PointSet, centre: Tensor) -> Self:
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

    def enlarged(self, cloud: PointSet) -> Self:
        """With greater radii, since a plane has far less room at one radius than the input has."""
        radii = self._radii(cloud.radii_from(self.centre)).clamp(min=1e-300)
        most = min(_MOST_ENLARGED, _RESOLVED_RADIUS / float(radii.max()))
        roomy = max(_ROOMY_RADIUS, 0.8 * math.log(len(cloud)))  # a ring's length grows as e^r
        return replace(self, scale=max(1.0, min(most, roomy / float(radii.median()))))

    def flattened(self, cloud: PointSet) -> Self:
        """With radii so small that the layout is flat."""
        farthest = float(self._radii(cloud.radii_from(self.centre)).max())
        return replace(self, scale=FLAT_RADIUS / max(farthest, FLAT_RADIUS))

    def for_picture(self, cloud: PointSet) -> Self:
        """With the radii of a still picture, made so small that distances are those on paper."""
        radii = self._radii(cloud.radii_from(self.centre))
        if radii.max() <= 1.2 * STRETCHED_BEYOND:  # the layout's radii will stray a little
            return self.flattened(cloud)
        return replace(self, stretch=Stretch(radii.numpy()), scale=FLAT_RADIUS)

    def __call__(self, cloud: PointSet) -> Cloud:
        centred = cloud.centred_on(self.centre)
        return polar(self._radii(centred.radii), centred.directions)

    def restore(self, layout: Cloud) -> Cloud:
        """A layout that was made for a picture, with hyperbolic radii again. Any other as it is."""
        if self.stretch is None:
            return layout
        radii = self.stretch.inverse(layout.radii.cpu().numpy() / self.scale)
        return polar(torch.from_numpy(radii).clamp(max=OUTERMOST), layout.directions.cpu())

    def from_landmarks(self, cloud: Measured) -> Tensor:
        """The distances from the landmarks, in float32, that go with the radii.

        As in a tree, the path between two points leads inwards to where their paths from the
        centre part, and outwards again. All three radii are mapped as a point's is.
        """
        survey, out = cloud.whole.survey, torch.empty_like(cloud.to_landmarks)
        own, theirs = (one.radii_from(self.centre) for one in (cloud, cloud.whole[survey.rows]))
        for block in blocks(len(out), len(theirs), 2**17):
            a, b = self._radii(own[block, None]), self._radii(theirs)
            lengths = survey.unit * cloud.to_landmarks[block].double()
            fork = self._radii((own[block, None] + theirs - lengths).clamp(min=0) / 2)
            out[block] = (a + b - 2 * fork).clamp(min=(a - b).abs())
        return out

    def _radii(self, distances: Tensor) -> Tensor:
        radii = distances * self.factor
        radii = radii.clamp(max=self.knee) + (radii - self.knee).clamp(min=0).log1p().log1p()
        if self.stretch is not None:
            radii = torch.from_numpy(self.stretch(radii.numpy()))
        return (self.scale * radii).clamp(max=OUTERMOST)
