"""The formats that networkx and SciPy parse: GML and Matrix Market."""

import dataclasses
import io
import re
from typing import Any

import numpy as np

from ..limits import require_nodes
from ..messages import option, quote
from ..options import ReadOptions
from ..record import Record, Source
from .diagrams import Diagram, Edge
from .objects import of_matrix

_NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"
_VALUES = {"pattern": "", "integer": r"[ \t]+[-+]?\d+(\.0*)?"}
_GML_FIXES = [
    (r"(?<=\s)([-+]?\d+)(?=[eE][-+]?\d+\b)", r"\1.0"),  # or networkx reads 1e-05 as 1
    (r"\bdirected\b", "oneway"),  # so that each edge keeps its ends in order
    (r"\bgraph\s*\[", "graph [ directed 1 multigraph 1 "),  # or it refuses a repeated edge
]


def parse_gml(text: str, options: ReadOptions) -> Diagram:
    import networkx

    parts = re.split(r'("[^"]*"|#.*)', text)  # strings and comments are at the odd places
    for pattern, fix in _GML_FIXES:
        parts[::2] = [re.sub(pattern, fix, part) for part in parts[::2]]
    graph = networkx.parse_gml("".join(parts), label=None)

    def texts(data: dict[str, Any]) -> dict[str, str]:
        return {key: str(value) for key, value in data.items() if not isinstance(value, dict)}

    edges = [
        Edge(str(source), str(target), bool((graph.graph | data).get("oneway")), texts(data))
        for source, target, data in graph.edges(data=True)
    ]
    return Diagram([(str(node), texts(data)) for node, data in graph.nodes(data=True)], edges, [])


def read_matrix_market(source: Source, options: ReadOptions) -> Record:
    """The nodes are named by their numbers, from 1."""
    import scipy.io

    text = "%%" + source.text.lstrip("% \n")
    try:
        size, _, _, layout, values, symmetry = scipy.io.mminfo(io.StringIO(text))
        require_nodes(size)
        matrix = scipy.io.mmread(io.StringIO(text), spmatrix=False)
    except (ValueError, OverflowError, RuntimeError) as error:
        raise ValueError(
            f"It is not valid Matrix Market: {str(error).rstrip('.')}. It needs its banner, a line "
            "with the numbers of rows, columns and entries, and then those entries."
        ) from error
    found = of_matrix(matrix, list(map(str, range(1, size + 1))))
    if options.weight_column != "none" and layout == "coordinate":
        _require_entries(text, values)
        has_repeats = len(found.edges) < np.sum(matrix.data != 0)
        if has_repeats and symmetry != "general" and values != "pattern":
            raise ValueError("It lists an entry of its symmetric matrix twice. Keep one triangle.")
    is_plain = values == "pattern" or options.weight_column == "none"
    return dataclasses.replace(found, weights=None) if is_plain else found


def _require_entries(text: str, values: str) -> None:
    """SciPy passes over the rest of a line, so it would read 0,5 as 0."""
    value = _VALUES.get(values, rf"[ \t]+{_NUMBER}")
    body = re.split(r"(?m)^[ \t]*\d.*", text, maxsplit=1)[1]
    if bad := re.search(rf"(?m)^(?![ \t]*(\d+[ \t]+\d+{value})?[ \t]*$).*", body):
        raise ValueError(
            f"Its banner says {values}, but it has the entry {quote(bad[0])}. Correct either, or "
            f"set {option('weight_column')} to none."
        )
