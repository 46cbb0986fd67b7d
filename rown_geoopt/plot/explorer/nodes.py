"""What the page knows of each point, whatever the layout."""

import math
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, to_hex

from ...reduction.neighbours import nearest_others
from ..checks import as_edges, one_a_point
from ..colors import Coloring
from ..scene import Scene
from . import packing

_N_NEIGHBOURS = 10
_N_STOPS = 32


def values_of(scene: Scene) -> dict[str, list[Any]]:
    """The scene's colourings, and a depth if they lack one."""
    colorings = scene.colorings | {"depth": scene.colorings.get("depth", scene.depths)}
    return {
        title: one_a_point(f"The colouring {title!r}", values, len(scene)) or []
        for title, values in colorings.items()
    }


def describe_nodes(scene: Scene) -> dict[str, Any]:
    size, cloud = len(scene), scene.cloud
    names = one_a_point("names", scene.names, size)
    importance = one_a_point("importance", scene.importance, size) or np.zeros(size)
    whole = scene.origin[0]
    count = min(_N_NEIGHBOURS, size - 1)
    return {
        "size": size,
        "root": None if scene.root is None else int(scene.root),
        "names": names and packing.texts(list(map(str, names))),
        "order": packing.integers(np.lexsort([scene.depths, -np.array(importance, dtype=float)])),
        "edges": packing.integers(_edges(scene).T),
        "neighbours": packing.integers(nearest_others(cloud, count).rows.numpy()),
        "isNetwork": whole.model is not None and whole.hierarchy is None,
        "words": _words(scene),
        "whole": _whole(scene),
    }


def _words(scene: Scene) -> dict[str, Any] | None:
    whole, rows = scene.origin
    if whole.model is None:
        return None
    columns: dict[str, Any] = {"ids": list(map(str, whole.model.names_))}
    if (hierarchy := whole.hierarchy) is None:
        columns |= dict.fromkeys(["definitions", "synonyms", "formerIds"], [""] * len(whole))
    else:
        columns |= {
            "definitions": hierarchy.definitions,
            "synonyms": ["\n".join(texts) for texts in hierarchy.synonyms],
            "formerIds": ["\n".join(texts) for texts in hierarchy.former_ids],
        }
    return {kind: packing.texts([texts[row] for row in rows]) for kind, texts in columns.items()}


def _whole(scene: Scene) -> dict[str, Any] | None:
    """Of a sample: its points' rows, children and descendants among all points."""
    whole, rows = scene.origin
    if whole is scene:
        return None
    children = np.bincount(as_edges(whole.edges, len(whole))[:, 1], minlength=len(whole))
    hierarchy = whole.hierarchy
    return {
        "size": len(whole),
        "rows": packing.integers(rows),
        "children": packing.integers(children[rows]),
        "descendants": hierarchy and packing.integers(hierarchy.n_descendants[rows]),
    }


def _edges(scene: Scene) -> np.ndarray:
    """Each node's edges end with the one that its path to the root takes."""
    edges, (whole, rows) = as_edges(scene.edges, len(scene)), scene.origin
    if whole.hierarchy is None:
        return edges
    child, parent = rows[edges.T]
    return edges[np.lexsort([whole.hierarchy.deepest_parent[child] == parent, child])]


def describe_coloring(
    title: str, meaning: str, values: list[Any], coloring: Coloring
) -> dict[str, Any]:
    """The colours of the still pictures, each point's value as text, and a key."""
    described = {"title": str(title), "meaning": meaning}
    if coloring.classes is not None:
        (names, colors), shades = zip(*coloring.classes.key, strict=True), coloring.classes.numbers
        key: dict[str, Any] = {"classes": names, "palette": colors}
    else:
        assert coloring.scale is not None
        rgba, shades = np.unique(coloring.rgba, axis=0, return_inverse=True)
        key = _ramp_key(coloring.scale) | {"palette": list(map(to_hex, rgba))}
    texts = packing.texts(list(map(_text, values)))
    return described | key | {"shades": packing.integers(shades), "values": texts}


def _ramp_key(scale: ScalarMappable) -> dict[str, Any]:
    """Even steps of colour, and a few round values with their places along them."""
    norm: Any = scale.norm
    values, shares = [norm.vmin], np.zeros(1)
    if norm.vmax > norm.vmin:
        for share in 1 / 3, 2 / 3:
            low, value, high = norm.inverse(share + np.array([-0.06, 0, 0.06]))
            values.append(round(value, -math.floor(math.log10(high - low or 1))))
        values.append(norm.vmax)
        shares = np.linspace(0, 1, _N_STOPS)
    return {
        "ramp": [to_hex(color) for color in scale.get_cmap()(shares)],
        "ticks": [[float(norm(value)), _text(float(value))] for value in values],
        "isLogarithmic": isinstance(norm, LogNorm),
    }


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if 1e3 <= abs(value) < 1e15 else f"{value:.3g}"
    return "" if value is None else str(value)
