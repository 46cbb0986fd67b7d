"""Where a hyperbolic point is drawn, within a disk of radius 1."""

from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from .._arguments import require_choice
from ..reduction.cloud import Cloud
from ..reduction.stretch import RIM, STRETCHED_BEYOND, Stretch

_LEAST_RING_GAP = 0.08
_FIRST_NEIGHBOURS = 5


class TrueDisk:
    """The Poincaré disk itself."""

    caption = "The true Poincaré disk."
    has_rim = True
    farthest = 0.0
    """The radius up to which there are rings."""

    def __call__(self, radii: np.ndarray) -> np.ndarray:
        return np.tanh(radii / 2)

    def project(self, cloud: Cloud) -> np.ndarray:
        return cloud.directions.numpy() * self(cloud.radii.numpy())[..., None]

    def rings(self) -> list[float]:
        """The hyperbolic radii to mark."""
        rings, last = [], 0.0
        for radius in self._round_radii():
            drawn = float(self(np.asarray(radius)))
            if last + _LEAST_RING_GAP < drawn < RIM:
                rings.append(float(radius))
                last = drawn
        return rings

    def _round_radii(self) -> Sequence[float]:
        return (
            MaxNLocator(10, steps=[1, 2, 5]).tick_values(0, self.farthest) if self.farthest else []
        )


class MagnifiedDisk(TrueDisk):
    """The part of the true disk that the points take. Without depth, it has no rim or rings."""

    def __init__(self, radii: np.ndarray, has_depth: bool = False) -> None:
        self._factor = RIM / (np.tanh(radii.max() / 2) or 1.0)
        self.has_rim, self.farthest = has_depth, float(radii.max()) * has_depth
        more = "; rings mark distances from the middle." if has_depth else ", and shows no depth."
        self.caption = f"The layout is magnified evenly{more}"

    def __call__(self, radii: np.ndarray) -> np.ndarray:
        return self._factor * np.tanh(radii / 2)


class ReadableDisk(Stretch, TrueDisk):
    """Angles as they are, and radii stretched so that the given ones fill the disk."""

    caption = "Radii are stretched to fill the disk; rings mark hyperbolic distances."


class FocusedDisk(ReadableDisk):
    """For a picture centred on one point: each doubling of its neighbours gets the same room."""

    caption = "The middle is magnified; rings mark distances in the layout."
    _blend = 0.85

    def _round_radii(self) -> Sequence[float]:
        return [digit * 10.0**power for power in range(-3, 2) for digit in (1, 2, 5)]

    def _by_rank(self, radii: np.ndarray) -> np.ndarray:
        shares = np.linspace(0, 1, 9)
        counts = _FIRST_NEIGHBOURS * ((1 + len(radii) / _FIRST_NEIGHBOURS) ** shares - 1)
        reaches = np.quantile(radii, np.minimum(counts / len(radii), 1))
        return np.interp(self._knots, reaches + 1e-12 * shares, shares)


class View:
    """How a still picture shows a layout. The arguments are those of `rown_geoopt.plot.disk`."""

    def __init__(
        self, layout: Cloud, scale: str, root: int | None, center: int | None, depth: bool | None
    ) -> None:
        require_choice("scale", scale, ["readable", "true"])
        self._centre = layout.centre(root) if center is None else layout.centre(center, "center")
        self.radii = layout.radii_from(self._centre).numpy()
        is_wide = self.radii.max() > STRETCHED_BEYOND
        if depth is None:
            depth = root is not None or is_wide
        if scale == "true":
            self.disk = TrueDisk()
        elif center is not None:
            self.disk = FocusedDisk(self.radii)
        else:
            self.disk = (
                ReadableDisk(self.radii) if depth and is_wide else MagnifiedDisk(self.radii, depth)
            )

    def __call__(self, shape: Cloud) -> np.ndarray:
        """The places on the picture of the layout's points, or of any others."""
        return self.disk.project(shape.centred_on(self._centre))
