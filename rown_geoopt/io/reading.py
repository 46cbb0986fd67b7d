"""The choice of a reader for a hierarchy or a network."""

import os
from collections.abc import Mapping
from typing import Any

from .graphs import read_graph
from .graphs.networks import read_network as read_old_network
from .options import ReadOptions
from .record import Record


def read_hierarchy(
    path: str | os.PathLike[str], options: ReadOptions, remembered: Mapping[str, Any]
) -> Record:
    found = read_graph(path, **{**remembered, **options.given()})
    return Record(found.names, found.edges, found.labels, found.words)


def read_network(path: str | os.PathLike[str], options: ReadOptions) -> Record:
    columns = options.source_column, options.target_column, options.weight_column
    found = read_old_network(path, *columns, options.encoding)
    directed = found.directed if options.directed is None else options.directed
    return Record(found.names, found.edges, found.labels, weights=found.weights, directed=directed)
