"""Weighted networks: the choice of a reader, and the formats that networkx and SciPy parse."""

import io
import json
import os
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..messages import option, some
from ..source import decode, reading
from ..table import Column
from ..workbook import is_workbook, read_workbook
from .network_tables import WEIGHT, Network, read_edge_list, read_edge_table
from .signatures import declared_encoding, format_of, without_declaration

_SIGNATURES = {
    "GraphML": r"(?s)\s*(<[?!].*)?<(\w+:)?graphml\b",
    "GEXF": r"(?s)\s*(<[?!].*)?<gexf\b",
    "GML": r"(\s*(#|Creator\b|Version\b).*\n)*\s*graph\s*\[",
    "Pajek": r"(?i)(\s*%.*\n)*\s*\*(network|vertices)\b",
    "JSON": r"""\s*\{\s*["}]""",
    "Matrix Market": r"\s*%+MatrixMarket",
}


def read_network(
    path: str | os.PathLike[str],
    source: Column | None,
    target: Column | None,
    weight: Column | None,
    encoding: str | None,
) -> Network:
    """`Graph.read` explains the arguments."""
    with reading(path) as content:
        if is_workbook(content):
            return read_edge_table(read_workbook(content), source, target, weight)
        text = decode(content, encoding or declared_encoding(content))
        head = text[:100_000]
        format = next((name for name, mark in _SIGNATURES.items() if re.match(mark, head)), None)
        if format is None:
            if other := format_of(text):
                raise ValueError(
                    f"It looks like {other}, which is read only as a hierarchy. Use Hierarchy.read "
                    "(leave out --graph), or save the edges as a table."
                )
            return read_edge_list(text, source, target, weight)
        if source is not None or target is not None:
            given = option("target_column" if source is None else "source_column")
            raise ValueError(f"{given} applies to a table, not to {format}.")
        return _read_with_library(text, format, None if weight is None else str(weight))


def _read_with_library(text: str, format: str, weight: str | None) -> Network:
    if format == "Pajek":
        raise ValueError("It is Pajek's format, which is not read. Save its edges as a table.")
    if format in ("GraphML", "GEXF") and len(re.findall(r"<(?:\w+:)?graph[\s>]", text)) > 1:
        raise ValueError("It holds several graphs, or nested ones. Save one flat graph.")
    try:
        parsed = _parser(format)(text)
    except Exception as error:  # the parsers let through whatever a malformed file sets off
        reason = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"It is not valid {format}: {reason}.") from error
    if format == "Matrix Market":
        found = of_matrix(parsed, range(1, parsed.shape[0] + 1))
        if weight == "none":
            found = found._replace(weights=None)
    else:
        attributes = {str(key) for *_, data in parsed.edges(data=True) for key in data}
        found = of_networkx(parsed, _weight_among(sorted(attributes), weight))
    return found._replace(names=list(map(str, found.names)))


def _parser(format: str) -> Callable[[str], Any]:
    import networkx
    import scipy.io

    def parse_json(text: str) -> Any:
        data = json.loads(text)
        links, nodes = data.get("links") or data["edges"], data["nodes"]
        graph = networkx.MultiDiGraph() if data.get("directed") else networkx.MultiGraph()
        for place, node in enumerate(nodes):
            graph.add_node(node.get("id", place), label=node.get("label", node.get("name")))
        graph.add_edges_from((link.pop("source"), link.pop("target"), link) for link in links)
        return graph

    parsers: dict[str, Callable[[str], Any]] = {
        "GraphML": lambda text: networkx.parse_graphml(without_declaration(text)),
        "GEXF": lambda text: networkx.read_gexf(io.StringIO(without_declaration(text))),
        "GML": lambda text: networkx.parse_gml(text, label=None),
        "JSON": parse_json,
        "Matrix Market": lambda text: scipy.io.mmread(io.StringIO("%%" + text.lstrip("% \n"))),
    }
    return parsers[format]


def _weight_among(attributes: list[str], given: str | None) -> str | None:
    if given is None:
        usual = [key for key in attributes if WEIGHT.fullmatch(key.casefold())]
        return min(usual, key=lambda key: key.casefold() != "weight", default=None)
    if given != "none" and given not in attributes:
        have = f"only {some(attributes)}" if attributes else "no attributes"
        raise ValueError(f"{option('weight_column')} is {given!r}, but its edges have {have}.")
    return None if given == "none" else given


def of_networkx(graph: Any, weight: str | None) -> Network:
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
    return Network(list(graph), edges, weights, labels, graph.is_directed())


def of_matrix(matrix: Any, names: Sequence[Any] | None) -> Network:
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
    return Network(names, np.column_stack(listed.coords), listed.data, None, not is_symmetric)
