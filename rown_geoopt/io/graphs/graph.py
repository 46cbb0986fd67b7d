"""What every reader of a hierarchy takes and returns."""

import array
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..limits import require_nodes
from ..messages import quote, warn


class Source(NamedTuple):
    """The file to read."""

    path: Path
    content: bytes
    """Unzipped."""
    text: str
    """Empty for a workbook."""


class Graph(NamedTuple):
    """The nodes and edges of a file. It may have cycles, which a `Hierarchy` refuses."""

    names: list[str]
    edges: NDArray[np.int64]
    """Shape ``(n_edges, 2)``: the places in ``names`` of a child and of its parent."""
    labels: list[str | None]


class Builder:
    """Collects nodes in the order in which they first appear."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._edges = array.array("q")
        self.labels: dict[str, str] = {}

    def add_node(self, name: str, label: str | None = None) -> int:
        if label:
            self.labels.setdefault(name, label)
        number = self._numbers.setdefault(name, len(self._numbers))
        require_nodes(number + 1)
        return number

    def add_edge(self, child: str, parent: str) -> None:
        """Closures pair each node with itself, and NCBI its root: such a pair is only a node."""
        ends = self.add_node(child), self.add_node(parent)
        if child != parent:
            self._edges.extend(ends)

    def graph(self, expected: str) -> Graph:
        """``expected`` says what an edge looks like in this format."""
        if not self._edges:
            raise ValueError(f"It has no edge from a child to a parent. Expected {expected}.")
        names, edges = list(self._numbers), np.frombuffer(self._edges, np.int64).reshape(-1, 2)
        return Graph(names, edges, list(map(self.labels.get, names)))


def upside_down(graph: Graph) -> str:
    """Why the edges seem to point from parent to child; empty if they do not."""
    is_child, is_parent = (
        np.bincount(end, minlength=len(graph.names)) > 0 for end in graph.edges.T
    )
    n_roots, n_leaves = np.sum(is_parent & ~is_child), np.sum(is_child & ~is_parent)
    if n_roots <= n_leaves:
        return ""
    leaves = "1 leaf" if n_leaves == 1 else f"{n_leaves:,} leaves"
    return f"The hierarchy looks upside down: it has {n_roots:,} roots and {leaves}."


def mention_lookalikes(suspects: Iterable[str], names: list[str]) -> None:
    """Warn if a suspect is another name but for case, spaces, a full stop or Unicode's forms."""
    if len(names) > 100_000:  # such a list was not typed
        return
    by_look = {_look(name): name for name in suspects}
    for name in names:
        if (other := by_look.get(_look(name), name)) != name:
            warn(
                f"{quote(name)} and {quote(other)} were read as two nodes. If they are one, spell "
                "them alike."
            )
            return


def _look(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")
