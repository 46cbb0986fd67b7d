"""What the page knows of each point, whatever the layout."""

import math
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, to_hex

from ...hierarchy import Graph
from ...reduction.neighbours import nearest_others
from ..checks import as_edges, one_a_point
from ..colors import Coloring
from ..scene import Scene
from . import packing

_N_NEIGHBOURS = 10
_N_STOPS = 32


def values_of(scene: Scene) -> dict[str, list[Any] | None]:
    """The scene's colourings, and its depth where it has one. Without any, one colour for all."""
    colorings = dict(scene.colorings)
    if scene.root is not None or (scene.has_depth and network_of(scene) is None):
        colorings.setdefault("depth", scene.depths)
    return {
        title: one_a_point(f"The colouring {title!r}", values, len(scene))
        for title, values in (colorings or {"none": None}).items()
    }


def describe_nodes(scene: Scene) -> dict[str, Any]:
    size = len(scene)
    names = one_a_point("names", scene.names, size)
    importance = np.array(one_a_point("importance", scene.importance, size) or [0] * size, float)
    order = np.lexsort([scene.depths, -importance])
    return {
        "size": size,
        "root": None if scene.root is None else int(scene.root),
        "names": names and packing.texts(list(map(str, names))),
        "showsNames": bool(names) and scene.shows_names,
        "order": packing.integers(order),
        "neighbours": packing.integers(
            nearest_others(scene.cloud, min(_N_NEIGHBOURS, size - 1)).rows.numpy()
        ),
        "words": _words(scene),
        "whole": _whole(scene),
        **_links(scene, order),
    }


def network_of(scene: Scene) -> Graph | None:
    return getattr(scene.origin[0].model, "graph_", None)


def _words(scene: Scene) -> dict[str, Any] | None:
    whole, rows = scene.origin
    if whole.model is None:
        return None
    nodes = whole.model.nodes_
    lists = {
        "synonyms": nodes.synonyms,
        "related": nodes.related_synonyms,
        "formerIds": nodes.former_ids,
    }
    return {
        "ids": packing.texts([str(nodes.names[row]) for row in rows]),
        "definitions": packing.texts([nodes.definitions[row] for row in rows]),
        **{k: packing.texts(["\n".join(texts[row]) for row in rows]) for k, texts in lists.items()},
    }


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


def _links(scene: Scene, order: np.ndarray) -> dict[str, Any]:
    """The edges. A network's keep their directions, and those of its busiest nodes come first."""
    edges, (whole, rows) = as_edges(scene.edges, len(scene)), scene.origin
    if (graph := network_of(scene)) is None:
        if whole.hierarchy is not None:  # a node's last edge is on its path to the root
            child, parent = rows[edges.T]
            edges = edges[np.lexsort([whole.hierarchy.deepest_parent[child] == parent, child])]
        return {"edges": packing.integers(edges.T), "network": None}
    shown = np.flatnonzero(np.isin(graph.edges, rows).all(1))
    edges = rows.searchsorted(graph.edges[shown])
    by_rank = np.argsort(order.argsort()[edges].max(1), kind="stable")
    network: dict[str, Any] = {"isDirected": graph.directed}
    if graph.weights is not None and np.any(graph.weights != 1):
        network["weights"] = packing.floats(graph.weights[shown[by_rank]])
        network["heaviest"] = float(graph.weights.max())
    return {"edges": packing.integers(edges[by_rank].T), "network": network}


def describe_coloring(
    title: str, meaning: str, values: list[Any] | None, coloring: Coloring
) -> dict[str, Any]:
    """The colours of the still pictures, each point's value as text, and a key."""
    described = {"title": str(title), "meaning": meaning}
    if coloring.classes is not None:
        (names, colors), shades = zip(*coloring.classes.key, strict=True), coloring.classes.numbers
        key: dict[str, Any] = {"classes": names, "palette": colors}
    else:
        rgba, shades = np.unique(coloring.rgba, axis=0, return_inverse=True)
        key = {"palette": list(map(to_hex, rgba))}
        key |= {} if coloring.scale is None else _ramp_key(coloring.scale, values)
    texts = packing.texts(list(map(_text, values or [])))
    return described | key | {"shades": packing.integers(shades), "values": texts}


def _ramp_key(scale: ScalarMappable, column: Any) -> dict[str, Any]:
    """Even steps of colour, and a few round values with their places along them."""
    norm: Any = scale.norm
    values, shares = [norm.vmin], np.zeros(1)
    if norm.vmax > norm.vmin:
        for share in 1 / 3, 2 / 3:
            low, value, high = norm.inverse(share + np.array([-0.06, 0, 0.06]))
            values.append(round(value, -math.floor(math.log10(high - low or 1))))
        values.append(norm.vmax)
        shares = np.linspace(0, 1, _N_STOPS)
    texts, numbers = [_text(float(value)) for value in values], np.array(column, dtype=float)
    texts[0] = "≤ " * bool(np.any(numbers < norm.vmin)) + texts[0]  # outliers share the end colours
    texts[-1] = "≥ " * bool(np.any(numbers > norm.vmax)) + texts[-1]
    return {
        "ramp": [to_hex(color) for color in scale.get_cmap()(shares)],
        "ticks": [[float(norm(value)), text] for value, text in zip(values, texts, strict=True)],
        "isLogarithmic": isinstance(norm, LogNorm),
    }


def _text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if 1e3 <= abs(value) < 1e15 else f"{value:.3g}"
    return "" if value is None else str(value)
