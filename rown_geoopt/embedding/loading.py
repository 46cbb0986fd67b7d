"""Open a saved model of either kind."""

import os

from .._devices import Device
from . import storage
from .model import HierarchyEmbedding
from .network import GraphEmbedding


def load(
    path: str | os.PathLike[str], device: Device = "cpu"
) -> HierarchyEmbedding | GraphEmbedding:
    """Read a saved model, be it a hierarchy's or a graph's."""
    kind = GraphEmbedding if storage.holds_graph(path) else HierarchyEmbedding
    return kind.load(path, device=device)
