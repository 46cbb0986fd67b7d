"""Where a hyperbolic point is drawn, within a disk of radius 1."""

from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from ..reduction.cloud import Cloud

_RIM = 0.97  # where the farthest point is drawn
_LEAST_RING_GAP = 0.08
_FIRST_NEIGHBOURS = 5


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
    _blend = 0.6

    def __init__(self, radii: np.ndarray) -> None:
        farthest = max(float(radii.max()), 1e-9)
        self._knots = np.linspace(0, farthest, 1025)
        share, linear = self._share(radii), self._knots / farthest
        self._drawn = _RIM * (self._blend * share + (1 - self._blend) * linear)

    def __call__(self, radii: np.ndarray) -> np.ndarray:
        beyond = np.maximum(radii / self._knots[-1] - 1, 0)  # only contours reach there
        return np.interp(radii, self._knots, self._drawn) + (1 - _RIM) * np.tanh(10 * beyond)

    def rings(self) -> list[float]:
        rings, last = [], 0.0
        for radius in self._round_radii():
            drawn = float(self(np.asarray(radius)))
            if last + _LEAST_RING_GAP < drawn < _RIM:
                rings.append(float(radius))
                last = drawn
        return rings

    def _round_radii(self) -> Sequence[float]:
        return MaxNLocator(10, steps=[1, 2, 5]).tick_values(0, self._knots[-1])

    def _share(self, radii: np.ndarray) -> np.ndarray:
        """Of the points, within each knot. It is smoothed, so as not to tear a shell apart."""
        width = max(float(radii.std()) / 3, self._knots[-1] / 100)
        sample = np.quantile(radii, np.linspace(0, 1, 1001))
        below = np.tanh((self._knots[:, None] - sample) / width).mean(1)
        return (below - below[0]) / (below[-1] - below[0])


class FocusedDisk(ReadableDisk):
    """For a picture centred on one point: each doubling of its neighbours gets the same room."""

    _blend = 0.85

    def _round_radii(self) -> Sequence[float]:
        return [digit * 10.0**power for power in range(-3, 2) for digit in (1, 2, 5)]

    def _share(self, radii: np.ndarray) -> np.ndarray:
        shares = np.linspace(0, 1, 9)
        counts = _FIRST_NEIGHBOURS * ((1 + len(radii) / _FIRST_NEIGHBOURS) ** shares - 1)
        reaches = np.quantile(radii, np.minimum(counts / len(radii), 1))
        return np.interp(self._knots, reaches + 1e-12 * shares, shares)
