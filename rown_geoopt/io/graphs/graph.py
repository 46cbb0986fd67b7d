"""What every reader of a hierarchy takes and returns."""

import array
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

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


class _Fields(NamedTuple):
    names: list[str]
    edges: NDArray[np.int64]
    """Shape ``(n_edges, 2)``: the places in ``names`` of a child and of its parent."""
    labels: list[str | None]


class Graph(_Fields):
    """The nodes and edges of a file. It may have cycles, which a `Hierarchy` refuses.

    It unpacks as ``names, edges, labels``.
    """

    words: Mapping[str, list[Any]] = MappingProxyType({})
    """Those of ``"definitions"``, ``"synonyms"`` and ``"former_ids"`` that the file has, by row."""


class Builder:
    """Collects nodes in the order in which they first appear."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._edges = array.array("q")
        self.labels: dict[str, str] = {}
        self.definitions: dict[str, str] = {}
        self.synonyms: dict[str, list[str]] = {}
        self._successors: dict[str, list[str]] = {}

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

    def add_synonyms(self, name: str, synonyms: Iterable[str]) -> None:
        for synonym in filter(None, synonyms):
            self.synonyms.setdefault(name, []).append(synonym)

    def add_successor(self, former_id: str, successor: str) -> None:
        """Say what took the place of a retired id. The successor may be retired in its turn."""
        if former_id:
            self._successors.setdefault(former_id, []).append(successor)

    def graph(self, expected: str) -> Graph:
        """``expected`` says what an edge looks like in this format."""
        if not self._edges:
            raise ValueError(f"It has no edge from a child to a parent. Expected {expected}.")
        names, edges = list(self._numbers), np.frombuffer(self._edges, np.int64).reshape(-1, 2)
        graph, words = Graph(names, edges, list(map(self.labels.get, names))), dict[str, Any]()
        if self.definitions:
            words["definitions"] = [self.definitions.get(name, "") for name in names]
        for kind, lists in {"synonyms": self.synonyms, "former_ids": self._former_ids()}.items():
            if lists:
                words[kind] = [tuple(dict.fromkeys(lists.get(name, ()))) for name in names]
        graph.words = words
        return graph

    def _former_ids(self) -> dict[str, list[str]]:
        """For each node, the ids that lead to it and are not themselves those of nodes."""
        found: dict[str, list[str]] = {}
        for former_id in self._successors:
            reached = [] if former_id in self._numbers else [former_id]
            for name in reached:
                if name in self._numbers:
                    found.setdefault(name, []).append(former_id)
                else:
                    reached += [n for n in self._successors.get(name, []) if n not in reached]
        return found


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
