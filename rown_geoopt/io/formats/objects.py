"""Graphs that other libraries hold in memory: those of networkx, and matrices."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..record import Record


def of_networkx(graph: Any, weight: str | None) -> Record:
    if not hasattr(graph, "is_multigraph"):
        raise ValueError(f"Expected a graph of networkx, got {type(graph).__name__}.")
    for node in graph:
        if not isinstance(node, str | int | np.integer):
            raise ValueError(
                f"A node's name must be a string or an integer, got {node!r}. Pass "
                "networkx.relabel_nodes(graph, str)."
            )
    numbers, listed = {node: i for i, node in enumerate(graph)}, list(graph.edges(data=True))
    if weight not in (None, "weight") and not any(weight in data for *_, data in listed):
        raise ValueError(f"No edge has the attribute {weight!r}. For no weights, pass None.")
    edges = np.array([(numbers[source], numbers[target]) for source, target, _ in listed])
    weights = [data.get(weight, 1) for *_, data in listed]
    labels = [label for _, label in graph.nodes(data="label")]
    return Record(list(graph), edges, labels, weights=weights, directed=graph.is_directed())


def of_matrix(matrix: Any, names: Sequence[Any] | None) -> Record:
    from scipy import sparse

    shape = np.shape(matrix)
    if len(shape) != 2 or shape[0] != shape[1]:
        raise ValueError(
            f"The matrix must be square, with a row and a column for each node; got the shape "
            f"{shape}. For a matrix B between two kinds of node, give "
            "scipy.sparse.block_array([[None, B], [B.T, None]])."
        )
    if hasattr(matrix, "columns"):
        if list(map(str, matrix.index)) != list(map(str, matrix.columns)):
            raise ValueError(
                "The data frame's index and columns must name the same nodes in order."
            )
        names = list(matrix.index) if names is None else names
    if names is not None and len(names) != shape[0]:
        raise ValueError(
            f"There are {len(names):,} names for {shape[0]:,} rows; give one for each."
        )
    values = matrix if sparse.issparse(matrix) else np.asarray(matrix)
    if values.dtype.kind not in "biuf":
        raise ValueError(f"The matrix must hold real numbers, not {values.dtype}.")
    entries = sparse.csr_array(values.astype(np.float64))
    entries.eliminate_zeros()
    is_symmetric = abs(entries - entries.T).max() <= 1e-6 * abs(entries).max()
    if is_symmetric:  # up to rounding, as a product of floats is
        entries = entries.maximum(entries.T)
    listed = entries.tocoo()
    names = list(range(shape[0]) if names is None else names)
    edges = np.column_stack(listed.coords)
    return Record(names, edges, weights=listed.data, directed=not is_symmetric)
