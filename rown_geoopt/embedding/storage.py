"""The model file. See docs/format.md."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from .._arrays import Array
from ..hierarchy import Graph, Hierarchy
from ..hierarchy.words import BLANKS
from . import archive

MODEL = archive.Kind(
    "rown_geoopt.HierarchyEmbedding",
    version=4,
    noun="model",
    if_damaged="Copy it again, or save the model anew.",
    if_foreign="Give a file that `rown embed -o` or a model's save wrote, not a checkpoint.",
)
GRAPH_MODEL = MODEL._replace(key="rown_geoopt.GraphEmbedding", version=1)


class Contents(NamedTuple):
    settings: dict[str, Any]
    """The arguments of the estimator."""
    nodes: Hierarchy | Graph
    arrays: dict[str, Array]
    """The table's parameters, with a row for each node, and the loss of each epoch."""


def write(path: str | os.PathLike[str], contents: Contents) -> None:
    nodes = contents.nodes
    pairs = zip(nodes.names, nodes.labels, strict=True)
    arrays = {
        **contents.arrays,
        **as_arrays(nodes),
        "labels": archive.encode([None if label == str(name) else label for name, label in pairs]),
        **{kind: archive.encode(column) for kind, column in nodes._words.items()},
        "settings": archive.encode(contents.settings),
    }
    archive.write(path, MODEL if isinstance(nodes, Hierarchy) else GRAPH_MODEL, arrays)


def as_arrays(nodes: Hierarchy | Graph) -> dict[str, Array]:
    """All of them that training depends on."""
    arrays = {"names": archive.encode(nodes.names), "edges": nodes.edges}
    if not isinstance(nodes, Hierarchy):
        arrays |= {"weights": nodes.weights, "directed": archive.encode(nodes.directed)}
    return arrays


def holds_graph(path: str | os.PathLike[str]) -> bool:
    return archive.is_marked(Path(path).expanduser(), GRAPH_MODEL)


def read(path: str | os.PathLike[str], expected: str) -> Contents:
    """``expected`` is ``"graph"`` or ``"hierarchy"``."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no model file {path}. `rown embed -o FILE` writes one.")
    kinds = {"graph": GRAPH_MODEL, "hierarchy": MODEL}
    for held, kind in kinds.items():
        if held != expected and archive.is_marked(path, kind):
            raise ValueError(
                f"{path} is the model of a {held}, but this needs that of a {expected}. Open it "
                f"with {held.capitalize()}Embedding.load, or with `rown query`."
            )
    arrays = archive.read(path, kinds[expected])
    names, settings = (archive.decode(arrays.pop(name)) for name in ("names", "settings"))
    labels = archive.decode(arrays.pop("labels")) if "labels" in arrays else None  # version 1
    edges = arrays.pop("edges")
    if expected == "graph":
        weights, directed = arrays.pop("weights"), archive.decode(arrays.pop("directed"))
        graph = Graph(names, edges, weights, directed=directed, labels=labels)
        return Contents(settings, graph, arrays)
    words = {kind: archive.decode(arrays.pop(kind)) for kind in BLANKS if kind in arrays}
    return Contents(settings, Hierarchy(names, edges, labels=labels, **words), arrays)
