"""What the page knows of one layout."""

from typing import Any

import numpy as np
import torch

from ...reduction import METHODS, Result
from ...reduction.cloud import Cloud
from ...reduction.neighbours import nearest_others
from .. import curves
from ..checks import as_layout
from ..colors import Coloring
from ..radial import ReadableDisk
from ..scene import Scene
from . import packing
from .nodes import network_of

_BITS = 20  # places are kept to a millionth of a unit, or of the layout's extent if that is less
_SAMPLE_FOR_SPACING = 200
_TITLES = METHODS | {"none": "As given"}


def describe_layout(scene: Scene, result: Result, colorings: list[Coloring]) -> dict[str, Any]:
    cloud = as_layout(result.layout, result.space)
    if len(cloud) != len(scene):
        raise ValueError(
            f"The layout {result.method!r} has {len(cloud):,} points and the scene has "
            f"{len(scene):,}; give layouts of this scene."
        )
    is_curved = result.space != "euclidean" and scene.has_depth
    if not is_curved:  # without depth, a layout lies where the disk is nearly flat
        cloud = as_layout(cloud.to_array(), "euclidean")
        cloud = cloud.centred_on((cloud.points.amin(0) + cloud.points.amax(0)) / 2)
    home = scene.root
    if home is None and is_curved and network_of(scene) is not None:
        home = int(np.asarray(scene.importance).argmax())  # a network's origin is an empty place
    radii = cloud.radii.numpy() if home is None else cloud.radii_from(cloud.centre(home)).numpy()
    farthest = float(radii.max()) or 1.0
    typical = float(np.median(radii)) or farthest
    # No step in these coordinates is longer in the plane, however far out. In the ball it would be.
    step = 2.0 ** (min(0, np.floor(np.log2(typical))) - _BITS)
    is_own = result.method == "none" and scene.origin[0].hierarchy is not None
    return {
        "title": _TITLES.get(result.method, result.method),
        "hyperbolic": is_curved,
        "hasDepth": scene.has_depth,
        "places": packing.floats((cloud.points.numpy().T / step).round() * step),
        "homeRow": None if home is None else int(home),
        "farthest": farthest,
        "typical": typical,
        "spacing": _spacing(cloud) or typical / len(cloud) ** 0.5,
        "stretch": _stretch(radii, farthest) if is_curved else None,
        "axes": packing.floats(_principal_axes(scene)) if is_own else None,
        "captions": [one.classes and one.classes.captions(cloud, scene.names) for one in colorings],
        "recall": None if result.quality is None else float(result.quality.recall),
    }


def _spacing(cloud: Cloud) -> float:
    """The usual distance from a point to the next."""
    rows = torch.arange(0, len(cloud), 1 + len(cloud) // _SAMPLE_FOR_SPACING)
    return float(nearest_others(cloud, 1, rows).distances.median())


def _stretch(radii: np.ndarray, farthest: float) -> dict[str, Any]:
    """The radial scale of the still pictures, as a table."""
    distances = np.linspace(0, 1.5 * farthest, 385)
    return {"step": distances[1], "drawn": packing.floats(ReadableDisk(radii)(distances))}


@torch.no_grad()
def _principal_axes(scene: Scene) -> np.ndarray:
    """For each node of a 2-d model, two vectors of one standard deviation in its frame."""
    whole, rows = scene.origin
    assert whole.model is not None
    batch = whole.model.distribution([whole.model.names_[row] for row in rows])
    if scene.input_space == "euclidean":
        return batch.stddev.diag_embed().float().numpy()
    rays = curves.principal_rays(batch)
    return rays[:, [0, rays.shape[1] // 4]].float().numpy()
