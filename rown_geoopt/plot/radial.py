"""Where a hyperbolic point is drawn, within a disk of radius 1."""

import numpy as np
from matplotlib.ticker import MaxNLocator

from ..reduction.cloud import Cloud

_RIM = 0.97  # where the farthest point is drawn
_RANK_SHARE = 0.6
_LEAST_RING_GAP = 0.08


class TrueDisk:
    """The Poincaré disk itself."""

    caption = "The true Poincaré disk."

    def __call__(self, radii: np.ndarray) -> np.ndarray:
        return np.tanh(radii / 2)

    def project(self, cloud: Cloud) -> np.ndarray:
        return cloud.directions.numpy() * self(cloud.radii.numpy())[..., None]

    def rings(self) -> list[float]:
        """The hyperbolic radii to mark."""
        return []


class ReadableDisk(TrueDisk):
    """Angles as they are, and radii stretched so that the given ones fill the disk.

    By rank alone, points would cover it evenly, but the few general ones would vanish in the
    middle. By distance alone, they would crowd into a thin ring. This blends the two.
    """

    caption = "Radii are stretched to fill the disk; rings mark hyperbolic distances."

    def __init__(self, radii: np.ndarray) -> None:
        farthest = max(float(radii.max()), 1e-9)
        self._knots = np.linspace(0, farthest, 257)
        # Smoothing keeps the scale from tearing apart points on one shell.
        width = max(float(radii.std()) / 3, farthest / 100)
        sample = np.quantile(radii, np.linspace(0, 1, 1001))
        below = np.tanh((self._knots[:, None] - sample) / width).mean(1)
        share = (below - below[0]) / (below[-1] - below[0])
        linear = self._knots / farthest
        self._drawn = _RIM * (_RANK_SHARE * share + (1 - _RANK_SHARE) * linear)

    def __call__(self, radii: np.ndarray) -> np.ndarray:
        beyond = np.maximum(radii / self._knots[-1] - 1, 0)  # only contours reach there
        return np.interp(radii, self._knots, self._drawn) + (1 - _RIM) * np.tanh(10 * beyond)

    def rings(self) -> list[float]:
        rings, last = [], 0.0
        for radius in MaxNLocator(10, steps=[1, 2, 5]).tick_values(0, self._knots[-1]):
            drawn = float(self(np.asarray(radius)))
            if last + _LEAST_RING_GAP < drawn < _RIM:
                rings.append(float(radius))
                last = drawn
        return rings
