"""What every reader takes and returns: a file, and one plain record of nodes, edges and words."""

import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._arrays import Indices
from .limits import require_nodes
from .messages import doubt, some, warn


class Source(NamedTuple):
    """The file to read."""

    path: Path
    content: bytes
    """Unzipped."""
    text: str
    """Empty for a workbook."""


@dataclass(frozen=True)
class Record:
    """The nodes and edges of a file. It may have cycles, which a `Hierarchy` refuses."""

    names: list[Any]
    edges: Indices
    """Shape ``(n_edges, 2)``: the places in ``names`` of a child or source, and of its parent."""
    labels: Sequence[str | None] | None = None
    words: Mapping[str, list[Any]] = field(default_factory=dict)
    """Lists by node, under the names of `Graph`'s properties, such as ``"definitions"``."""
    weights: Any = None
    directed: bool = True
    retired: Sequence[str] = ()
    """The ids of obsolete terms, which a new node must not take."""


class Builder:
    """Collects nodes in the order in which they first appear."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._edges = array.array("q")
        self.labels: dict[str, str] = {}
        self.definitions: dict[str, str] = {}
        self.synonyms: dict[str, list[str]] = {}
        self.related_synonyms: dict[str, list[str]] = {}
        self.relations: dict[str, list[tuple[str, str]]] = {}
        self.retired: set[str] = set()
        """Ids that are no nodes. An edge to one leads to its successor instead."""
        self.successors: dict[str, list[str]] = {}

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

    def add_synonyms(self, name: str, synonyms: Iterable[str], is_exact: bool = True) -> None:
        lists = self.synonyms if is_exact else self.related_synonyms
        for synonym in filter(None, synonyms):
            lists.setdefault(name, []).append(synonym)

    def add_successor(self, former_id: str, successor: str) -> None:
        """Say what took the place of a retired id. The successor may be retired in its turn."""
        if former_id:
            self.successors.setdefault(former_id, []).append(successor)

    def record(self, expected: str, as_is: bool = False) -> Record:
        """``expected`` says what an edge looks like in this format."""
        if not self.retired.isdisjoint(self._numbers):
            self._pass_over_retired(as_is)
        if not self._edges:
            raise ValueError(f"It has no edge from a child to a parent. Expected {expected}.")
        names, edges = self.names, np.frombuffer(self._edges, np.int64).reshape(-1, 2)
        words: dict[str, list[Any]] = {}
        if self.definitions:
            words["definitions"] = [self.definitions.get(name, "") for name in names]
        lists: dict[str, Mapping[str, Any]] = {
            "synonyms": self.synonyms,
            "related_synonyms": self.related_synonyms,
            "former_ids": self._former_ids(),
            "relations": self.relations,
        }
        for kind, by_name in lists.items():
            if by_name:
                words[kind] = [tuple(dict.fromkeys(by_name.get(name, ()))) for name in names]
        labels = list(map(self.labels.get, names))
        return Record(names, edges, labels, words, retired=sorted(self.retired))

    def _pass_over_retired(self, as_is: bool) -> None:
        names, ends, lost = self.names, self._edges, []
        live = [name for name in names if name not in self.retired]
        self._numbers, self._edges = {name: i for i, name in enumerate(live)}, array.array("q")
        for child, parent in zip(ends[::2], ends[1::2], strict=True):
            heirs = self._heirs(names[parent])
            if names[child] in self._numbers and len(heirs) == 1:
                self.add_edge(names[child], heirs[0])
            elif names[child] in self._numbers:
                lost.append((names[child], names[parent]))
        children = set(self._edges[::2])
        if orphans := [child for child, _ in lost if self._numbers[child] not in children]:
            doubt(
                f"The parents of {some(orphans)} are obsolete, and have no single replacement. "
                "Give each a live parent, or it becomes a root.",
                as_is,
            )
        if lost:
            warn(f"Edges to obsolete terms were left out: {some([' -> '.join(e) for e in lost])}.")

    def _heirs(self, id: str) -> list[str]:
        """The nodes that an id leads to: itself, or its successors, however indirect."""
        reached = [id]
        for name in reached:
            if name not in self._numbers:
                new = dict.fromkeys(self.successors.get(name, []))
                reached += [successor for successor in new if successor not in reached]
        return [name for name in reached if name in self._numbers]

    def _former_ids(self) -> dict[str, list[str]]:
        """For each node, the retired ids that lead to it. Those that were split come last."""
        found: dict[str, list[str]] = {}
        heirs = {id: self._heirs(id) for id in self.successors if id not in self._numbers}
        split = sorted(id for id, names in heirs.items() if len(names) > 1)
        for former_id in [id for id in heirs if len(heirs[id]) == 1] + split:
            for name in heirs[former_id]:
                found.setdefault(name, []).append(former_id)
        return found
