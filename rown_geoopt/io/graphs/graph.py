"""What every reader of a hierarchy takes and returns."""

import array
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..limits import require_nodes
from ..messages import some, warn
from .doubts import Account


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
    _account = Account()


class Builder:
    """Collects nodes in the order in which they first appear."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._edges = array.array("q")
        self.labels: dict[str, str] = {}
        self.definitions: dict[str, str] = {}
        self.synonyms: dict[str, list[str]] = {}
        self.retired: set[str] = set()
        """Ids that are no nodes. An edge to one leads to its successor instead."""
        self._successors: dict[str, list[str]] = {}

    @property
    def names(self) -> list[str]:
        return list(self._numbers)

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
        if not self.retired.isdisjoint(self._numbers):
            self._pass_over_retired()
        if not self._edges:
            raise ValueError(f"It has no edge from a child to a parent. Expected {expected}.")
        names, edges = self.names, np.frombuffer(self._edges, np.int64).reshape(-1, 2)
        graph, words = Graph(names, edges, list(map(self.labels.get, names))), dict[str, Any]()
        if self.definitions:
            words["definitions"] = [self.definitions.get(name, "") for name in names]
        for kind, lists in {"synonyms": self.synonyms, "former_ids": self._former_ids()}.items():
            if lists:
                words[kind] = [tuple(dict.fromkeys(lists.get(name, ()))) for name in names]
        graph.words = words
        return graph

    def _pass_over_retired(self) -> None:
        names, ends, lost = self.names, self._edges, []
        live = [name for name in names if name not in self.retired]
        self._numbers, self._edges = {name: i for i, name in enumerate(live)}, array.array("q")
        for child, parent in zip(ends[::2], ends[1::2], strict=True):
            heirs = self._heirs(names[parent])
            if names[child] in self._numbers and len(heirs) == 1:
                self.add_edge(names[child], heirs[0])
            elif names[child] in self._numbers:
                lost.append(f"{names[child]} -> {names[parent]}")
        if lost:
            warn(
                f"Edges to an obsolete parent without one replacement were left out: {some(lost)}. "
                "Give those children a live parent."
            )

    def _heirs(self, id: str) -> list[str]:
        """The nodes that an id leads to: itself, or its successors, however indirect."""
        reached = [id]
        for name in reached:
            if name not in self._numbers:
                new = dict.fromkeys(self._successors.get(name, []))
                reached += [successor for successor in new if successor not in reached]
        return [name for name in reached if name in self._numbers]

    def _former_ids(self) -> dict[str, list[str]]:
        """For each node, the ids that lead to it and are not themselves those of nodes."""
        found: dict[str, list[str]] = {}
        for former_id in self._successors:
            for name in [] if former_id in self._numbers else self._heirs(former_id):
                found.setdefault(name, []).append(former_id)
        return found
