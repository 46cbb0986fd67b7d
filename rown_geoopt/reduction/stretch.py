"""The radial scale of a still picture, for which a layout can be made."""

import numpy as np

from .._arrays import Array

RIM = 0.97
"""Where the farthest point is drawn, in a disk of radius 1."""

STRETCHED_BEYOND = 1.0
"""A layout within this radius is nearly flat, so a picture only magnifies it."""


class Stretch:
    """Takes hyperbolic radii to those on a picture, so that the given ones fill the disk.

    By rank alone, points would cover it evenly, but the few general ones would vanish in the
    middle. By distance alone, they would crowd into a thin ring. This blends the two.
    """

    _blend = 0.6

    def __init__(self, radii: Array) -> None:
        self.farthest = max(float(radii.max()), 1e-9)
        self._knots = np.linspace(0, self.farthest, 1025)
        by_rank, by_distance = self._by_rank(radii), self._knots / self.farthest
        self._drawn = RIM * (self._blend * by_rank + (1 - self._blend) * by_distance)

    def __call__(self, radii: Array) -> Array:
        beyond = np.maximum(radii / self.farthest - 1, 0)  # only contours and new points are
        return np.interp(radii, self._knots, self._drawn) + (1 - RIM) * np.tanh(10 * beyond)

    def inverse(self, drawn: Array) -> Array:
        """The hyperbolic radii of those on the picture. Beyond `RIM`, they grow in proportion."""
        return np.interp(drawn, self._drawn, self._knots) * np.maximum(drawn / RIM, 1)

    def _by_rank(self, radii: Array) -> Array:
        """For each knot, the radius that would enclose as many points if they were spread evenly.

        The count is smoothed, so as not to tear a shell of nearly equal radii apart.
        """
        width = max(float(radii.std()) / 3, self.farthest / 100)
        sample = np.quantile(radii, np.linspace(0, 1, 1001))
        below = np.tanh((self._knots[:, None] - sample) / width).mean(1)
        return np.sqrt((below - below[0]) / (below[-1] - below[0]))
