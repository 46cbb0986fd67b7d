"""What the page knows of each point, whatever the layout."""

from typing import Any

import numpy as np
from matplotlib.colors import to_hex

from ...reduction.base import root_of
from ...reduction.neighbours import nearest_others
from ...reduction.spaces import as_cloud
from ..colors import OTHER, PALETTE, Coloring, as_quantities, classify
from ..panels import _one_a_point
from ..scene import Scene
from . import packing

_N_NEIGHBOURS = 10
_N_STOPS = 32


def describe_nodes(scene: Scene) -> dict[str, Any]:
    size, cloud = len(scene), as_cloud(scene.points, scene.input_space, scene.k)
    names = _one_a_point("names", scene.names, size)
    importance = _one_a_point("importance", scene.importance, size) or np.zeros(size)
    centred = cloud if scene.root is None else cloud.centred_on(root_of(cloud, scene.root))
    radii = centred.radii.numpy()
    colorings = scene.colorings | {"depth": scene.colorings.get("depth", _significant(radii))}
    count = min(_N_NEIGHBOURS, size - 1)
    return {
        "size": size,
        "root": None if scene.root is None else int(scene.root),
        "names": names and packing.texts(list(map(str, names))),
        "ids": None if scene.model is None else packing.texts(list(map(str, scene.model.names_))),
        "order": packing.integers(np.lexsort([radii, -np.array(importance, dtype=float)])),
        "edges": packing.integers(_edges(scene).T),
        "neighbours": packing.integers(nearest_others(cloud, count).rows.numpy()),
        "colorings": [
            _coloring(title, _one_a_point(f"The colouring {title!r}", values, size) or [])
            for title, values in colorings.items()
        ],
    }


def _significant(numbers: np.ndarray) -> list[float]:
    """Rounded as they are shown, so that a few of them make a readable key."""
    return [float(_text(number)) for number in numbers]


def _edges(scene: Scene) -> np.ndarray:
    """Each node's edges end with the one that its path to the root takes."""
    edges = np.zeros((0, 2), dtype=int) if scene.edges is None else np.asarray(scene.edges)
    if edges.shape[1:] != (2,) or not np.isin(edges, np.arange(len(scene))).all():
        raise ValueError(f"edges must be pairs of row numbers from 0 to {len(scene) - 1:,}.")
    if scene.model is None:
        return edges
    child, parent = edges.T
    return edges[np.lexsort([scene.model.hierarchy_.deepest_parent[child] == parent, child])]


def _coloring(title: str, values: list[Any]) -> dict[str, Any]:
    """The colours of the still pictures, each point's value as text, and a key."""
    palette, shades = np.unique(Coloring(values, len(values)).rgba, axis=0, return_inverse=True)
    return {
        "title": str(title),
        "palette": [to_hex(rgba) for rgba in palette],
        "shades": packing.integers(shades),
        "values": packing.texts(list(map(_text, values))),
    } | _key(values)


def _key(values: list[Any]) -> dict[str, Any]:
    if (numbers := as_quantities(values)) is None:
        classes = classify(values)
        entries = list(zip(classes.names, PALETTE, strict=False))
        return {"classes": entries + [("other", OTHER)] * bool((classes.numbers < 0).any())}
    finite = numbers[np.isfinite(numbers)]
    ramp = Coloring(list(range(_N_STOPS)), _N_STOPS).rgba
    return {
        "ramp": [to_hex(rgba) for rgba in ramp],
        "ends": [_text(float(finite.min())), _text(float(finite.max()))],
    }


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if 1e3 <= abs(value) < 1e15 else f"{value:.3g}"
    return "" if value is None else str(value)
