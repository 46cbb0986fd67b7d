"""What the page knows of each point, whatever the layout."""

from typing import Any

import numpy as np
from matplotlib.colors import to_hex

from ...reduction.neighbours import nearest_others
from ...reduction.spaces import as_cloud
from ..checks import as_edges, one_a_point
from ..colors import Coloring, as_quantities, classify
from ..scene import Scene
from . import packing

_N_NEIGHBOURS = 10
_N_STOPS = 32


def describe_nodes(scene: Scene) -> dict[str, Any]:
    size, cloud = len(scene), as_cloud(scene.points, scene.input_space, scene.k)
    names = one_a_point("names", scene.names, size)
    importance = one_a_point("importance", scene.importance, size) or np.zeros(size)
    centred = cloud if scene.root is None else cloud.centred_on(cloud.centre(scene.root))
    radii = centred.radii.numpy()
    colorings = scene.colorings | {"depth": scene.colorings.get("depth", radii)}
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
            _coloring(title, one_a_point(f"The colouring {title!r}", values, size) or [])
            for title, values in colorings.items()
        ],
    }


def _edges(scene: Scene) -> np.ndarray:
    """Each node's edges end with the one that its path to the root takes."""
    edges = as_edges(scene.edges, len(scene))
    if scene.model is None:
        return edges
    child, parent = edges.T
    return edges[np.lexsort([scene.model.hierarchy_.deepest_parent[child] == parent, child])]


def _coloring(title: str, values: list[Any]) -> dict[str, Any]:
    """The colours of the still pictures, each point's value as text, and a key."""
    rgba = Coloring(values, len(values)).rgba
    palette, shades = np.unique(rgba, axis=0, return_inverse=True)
    numbers = as_quantities(values)
    return {
        "title": str(title),
        "palette": [to_hex(color) for color in palette],
        "shades": packing.integers(shades),
        "values": packing.texts(list(map(_text, values))),
    } | ({"classes": classify(values).key} if numbers is None else _ramp_key(numbers, rgba))


def _ramp_key(numbers: np.ndarray, rgba: np.ndarray) -> dict[str, Any]:
    """At even steps from the least value to the greatest, the colour of the nearest one."""
    is_finite = np.isfinite(numbers)
    finite, colors = numbers[is_finite], rgba[is_finite]
    stops = np.linspace(finite.min(), finite.max(), _N_STOPS)
    return {
        "ramp": [to_hex(colors[np.abs(finite - stop).argmin()]) for stop in stops],
        "ends": [_text(stops[0]), _text(stops[-1])],
    }


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if 1e3 <= abs(value) < 1e15 else f"{value:.3g}"
    return "" if value is None else str(value)
