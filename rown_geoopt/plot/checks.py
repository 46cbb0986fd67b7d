"""What users give to a picture or a page, checked before anything is drawn."""

from typing import Any

import numpy as np

from ..reduction.cloud import Cloud
from ..reduction.spaces import as_array, as_cloud


def as_layout(points: Any, space: str) -> Cloud:
    shape = np.shape(as_array(points))
    if len(shape) != 2 or shape[1] != 2:
        raise ValueError(
            f"A picture needs points of shape (n, 2), got {shape}. Lay them out first, as with "
            "COSNE(n_components=2).fit_transform."
        )
    return as_cloud(points, space, name="points", advice="To draw a flat layout, use plot.plane.")


def as_edges(edges: Any, size: int) -> np.ndarray:
    pairs = np.asarray([] if edges is None else edges)
    if not pairs.size:
        return np.zeros((0, 2), dtype=np.int64)
    are_pairs = pairs.shape[1:] == (2,) and pairs.dtype.kind in "iu"
    if not (are_pairs and pairs.min() >= 0 and pairs.max() < size):
        raise ValueError(f"edges must be pairs of row numbers from 0 to {size - 1:,}.")
    return pairs


def one_a_point(name: str, values: Any, size: int) -> list[Any] | None:
    if values is None:
        return None
    entries = values.tolist() if hasattr(values, "tolist") else list(values)
    if isinstance(values, str) or len(entries) != size:
        raise ValueError(f"{name} needs one entry for each of the {size:,} points.")
    return entries
