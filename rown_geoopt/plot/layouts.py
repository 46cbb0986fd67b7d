"""A scene's layout, made for the way in which it will be shown, and scored as it is shown."""

from typing import Any

import numpy as np
import torch

from .._arguments import require_choice
from ..reduction import METHODS, Result, methods
from ..reduction.cloud import FlatCloud
from ..reduction.scores import score
from ..reduction.spaces import as_cloud
from .checks import as_layout
from .radial import View
from .scene import Scene

_TSNE_UP_TO = 5000  # points; it takes minutes on many more


def lay_out(
    scene: Scene,
    method: str | None = None,
    *,
    scale: str | None = "readable",
    center: int | None = None,
    **settings: Any,
) -> Result:
    """Lay out a scene with its root at the centre, and score the result.

    Parameters
    ----------
    method
        One of `rown_geoopt.reduction.METHODS`, or ``"none"`` to keep planar points as they are.
        The default is ``"none"`` for points of the hyperbolic plane, and ``"cosne"`` for others.
    scale, center
        Those of the `picture` that will be drawn, for which the layout is made and scored. With
        ``scale=None`` it is made and scored by its own distances, as the explorer shows it.
    settings
        For the method's estimator, as in `rown_geoopt.reduction.run`.
    """
    if method is None:
        is_kept = scene.is_planar and scene.is_hyperbolic
        method = "none" if is_kept and settings.get("affinity") != "diffusion" else "cosne"
    require_choice("method", method, [*METHODS, "none"])
    if method == "none":
        if not scene.is_planar:
            raise ValueError("Only points in two dimensions can be drawn with the method 'none'.")
        space = "poincare" if scene.is_hyperbolic else "euclidean"
        result = Result(
            method, as_cloud(scene.points, scene.input_space, scene.k).to_array(), space
        )
    else:
        if method == "cosne" and scale is not None and center is None:
            settings.setdefault("radius_scale", "picture" if scale == "readable" else 1.0)
        if not scene.is_trajectory and settings.get("affinity", "auto") == "auto":
            settings["affinity"] = "gaussian"  # a flat model's root starts no trajectory
        given = {name: getattr(scene, name) for name in ("input_space", "k", "metric", "root")}
        result = methods.fit(scene.points, method, **given | settings)
        cloud = as_cloud(result.layout, result.space)
        if scene.root is not None and (centre := cloud.centre(scene.root)).any():
            result = result._replace(layout=cloud.centred_on(centre).to_array())
    if scale is not None:
        return as_drawn(scene, result, scale, center)
    return result._replace(quality=_quality(scene, result))


def as_drawn(scene: Scene, result: Result, scale: str, center: int | None) -> Result:
    """The result with its points' places on the picture, and with the scores of those places."""
    layout, places = as_layout(result.layout, result.space), np.asarray(result.layout)
    if result.space == "poincare":
        places = View(layout, scale, scene.root, center, scene.has_depth)(layout)
    elif center is not None:
        raise ValueError("A flat layout looks the same from every point; leave out the centre.")
    if result.drawn is not None and np.array_equal(result.drawn, places):
        return result
    result = result._replace(drawn=places)
    return result._replace(quality=_quality(scene, result))


def quick_methods(scene: Scene) -> list[str]:
    """Those that are worth waiting for. UMAP is not among them, since it is slow to start."""
    if scene.is_planar:
        return ["none"]
    return ["cosne", "horopca"] + ["tsne"] * (3 < len(scene) <= _TSNE_UP_TO)


def _quality(scene: Scene, result: Result) -> Any:
    if result.method == "none" or len(scene) < 3:
        return None
    layout = as_cloud(result.layout, result.space)
    shown = layout if result.drawn is None else FlatCloud(torch.tensor(result.drawn).double())
    return score(scene.cloud, layout, scene.root, shown=shown)
