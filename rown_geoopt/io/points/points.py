"""What every reader of points returns."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Points(NamedTuple):
    """The points of a file, with their names and classes if it has any."""

    coordinates: NDArray[np.floating]
    """A row for each point: float32 where a .npy file has at most that, or else float64.

    A sparse matrix in an .npz or .h5ad file stays one.
    """
    names: list[str] | None
    labels: list[str] | None
    space: str | None = None
    """``"poincare"``, ``"lorentz"`` or ``"euclidean"``, if the file says."""
    label_title: str = "label"
    """The heading of the column that gave the labels."""
