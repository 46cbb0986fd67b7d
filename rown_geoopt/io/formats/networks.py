"""The formats that networkx and SciPy parse: GML, adjacency lists and Matrix Market."""

import dataclasses
import io
import re
from typing import Any

from ..limits import require_nodes
from ..options import ReadOptions
from ..record import Record, Source
from .diagrams import Diagram, Edge
from .objects import of_matrix, of_networkx

_STRING_OR_POWER = re.compile(r'("[^"]*")|(?<=\s)([-+]?\d+)(?=[eE][-+]?\d+\b)')


def parse_gml(text: str, options: ReadOptions) -> Diagram:
    """networkx refuses a repeated edge unless told, and takes 1e-05 for 1 unless it has a point."""
    import networkx

    text = _STRING_OR_POWER.sub(lambda found: found[1] or f"{found[2]}.0", text)
    text = re.sub(r"(?m)^\s*graph\s*\[", "graph [ multigraph 1 ", text, count=1)
    graph = networkx.parse_gml(text, label=None)

    def texts(data: dict[str, Any]) -> dict[str, str]:
        return {key: str(value) for key, value in data.items() if not isinstance(value, dict)}

    way = graph.is_directed()
    edges = [Edge(str(a), str(b), way, texts(data)) for a, b, data in graph.edges(data=True)]
    return Diagram([(str(node), texts(data)) for node, data in graph.nodes(data=True)], edges, [])


def read_adjacency_list(source: Source, options: ReadOptions) -> Record:
    """Each line has a node, perhaps with a colon, and then its neighbours."""
    import networkx

    text = re.sub(r"(?m)^\s*#.*", "", source.text)
    if "{" in text:
        raise ValueError("Its neighbours have attributes, which are not read. Save it as GraphML.")
    gap = r" *\t[\t ]*" if "\t" in text else r"\s*[,;]\s*|\s+"
    lines = (re.sub(r":(?=\s|$)", "", line, count=1).strip(" \t,;") for line in text.split("\n"))
    rows = (re.sub(gap, "\t", line) for line in lines if line)
    kind = networkx.DiGraph if options.directed else networkx.Graph
    graph = networkx.parse_adjlist(rows, comments="\0", delimiter="\t", create_using=kind)
    return dataclasses.replace(of_networkx(graph, None), weights=None)


def read_matrix_market(source: Source, options: ReadOptions) -> Record:
    """The nodes are named by their numbers, from 1."""
    import scipy.io

    text = "%%" + source.text.lstrip("% \n")
    try:
        size, *_, values, _ = scipy.io.mminfo(io.StringIO(text))
        require_nodes(size)
        matrix = scipy.io.mmread(io.StringIO(text), spmatrix=False)
    except (ValueError, OverflowError, RuntimeError) as error:
        raise ValueError(
            f"It is not valid Matrix Market: {error} Its banner must be followed by a line with "
            "the numbers of rows, columns and entries."
        ) from error
    found = of_matrix(matrix, list(map(str, range(1, size + 1))))
    is_plain = values == "pattern" or options.weight_column == "none"
    return dataclasses.replace(found, weights=None) if is_plain else found
