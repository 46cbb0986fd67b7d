"""A graph as plain data, for the model file. See docs/format.md."""

from collections.abc import Mapping
from typing import Any

from .graph import Graph
from .hierarchy import Hierarchy
from .words import BLANKS

KEYS = ("names", "edges", "weights", "directed", "labels", *BLANKS, "reading", "last_id")
"""Only the names and the edges are always there. A hierarchy has no ``directed``."""


def to_data(graph: Graph) -> dict[str, Any]:
    """The edges and the weights are arrays, and the other values can be written as JSON."""
    pairs = zip(graph.names, graph.labels, strict=True)
    labels = [None if label == str(name) else label for name, label in pairs]
    data = {"names": graph.names, "edges": graph.edges, "labels": labels, **graph._words}
    if isinstance(graph, Hierarchy):
        return data | {"reading": graph.reading, "last_id": graph._last_id}
    return data | {"reading": graph.reading, "weights": graph.weights, "directed": graph.directed}


def from_data(data: Mapping[str, Any]) -> Graph:
    """The inverse of `to_data`, in this version of the package or any earlier one."""
    names, edges = data["names"], data["edges"]
    texts = {kind: data[kind] for kind in ("labels", *BLANKS) if kind in data}
    if "directed" in data:
        graph = Graph(names, edges, data["weights"], directed=data["directed"], **texts)
    else:
        graph = Hierarchy(names, edges, **texts)
        graph._last_id = data.get("last_id")
    graph._reading = {
        option: tuple(value) if isinstance(value, list) else value
        for option, value in data.get("reading", {}).items()
    }
    return graph
