"""A curator's edits, and the hierarchy that they make of another."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from .._arrays import Array, Indices
from ..io.relations import IS_A
from . import words
from .hierarchy import Hierarchy
from .ids import Namer
from .names import Name


@dataclass(frozen=True)
class NewNode:
    """Its name is an id in the hierarchy's style, a path, or else its label."""

    label: str
    parent: Name
    definition: str = ""
    synonyms: Sequence[str] = ()


@dataclass(frozen=True)
class Link:
    child: Name
    parent: Name


@dataclass(frozen=True)
class Unlink:
    child: Name
    parent: Name


@dataclass(frozen=True)
class Merge:
    """``kept`` takes over the other's links, id and synonyms, and its definition if it has none."""

    gone: Name
    kept: Name


Edit = NewNode | Link | Unlink | Merge


def edited(old: Hierarchy, edits: Iterable[Edit]) -> Hierarchy:
    """The hierarchy with these edits, which name nodes as ``old`` does. New nodes come last.

    Where names are paths, a node that moves gets its new path, and keeps the old as a former id.
    Edits that make a node its own ancestor raise a `CycleError`.

    >>> shop = Hierarchy(["C07", "C08"], [[1, 0]], labels=["Tools", "Saws"])
    >>> edited(shop, [NewNode("Fretsaws", parent="Saws")]).children("Saws")
    ['C09']
    """
    draft = _Draft(old)
    for edit in edits:
        match edit:
            case NewNode():
                draft.add(edit)
            case Link(child, parent):
                draft.link(old.index(child), old.index(parent))
            case Unlink(child, parent):
                draft.unlink(old.index(child), old.index(parent))
            case Merge(gone, kept):
                draft.merge(old.index(gone), old.index(kept))
            case _:
                raise TypeError(f"An edit is a NewNode, Link, Unlink or Merge, got {edit!r}.")
    return draft.finish()


class _Draft:
    """Nodes keep their rows until the end, when those that were merged away are left out."""

    def __init__(self, old: Hierarchy) -> None:
        self._old, self._names, self._labels = old, list(old.names), list(old.labels)
        self._words = {kind: list(old._column(kind)) for kind in words.BLANKS}
        self._edges = {(child, parent) for child, parent in old.edges.tolist()}
        self._heirs: dict[int, int] = {}
        links = [(str(old.names[c]), str(old.names[p])) for c, p in old.edges.tolist()]
        retired = [id for ids in old.former_ids for id in ids] + [old._last_id or ""]
        self._namer = Namer(old.names, old.labels, links, retired)
        self._steps: dict[int, tuple[int, str]] = {}
        """For each node that is named by a path: the parent on it, and the rest of the path."""
        for child, parent in sorted(self._edges) if self._namer.separator else ():
            self._note_step(child, parent)

    def _note_step(self, child: int, parent: int) -> None:
        name, start = str(self._names[child]), str(self._names[parent])
        if self._namer.separator and name.startswith(start + self._namer.separator):
            self._steps[child] = parent, name[len(start) :]

    def add(self, node: NewNode) -> None:
        if not node.label.strip():
            raise ValueError("A new node needs a label.")
        parent = self._old.index(node.parent)
        self._edges.add((len(self._names), parent))
        self._names.append(self._namer.name(node.label, self._names[parent]))
        self._note_step(len(self._labels), parent)
        self._labels.append(node.label)
        given = {"definitions": node.definition, "synonyms": node.synonyms}
        for kind, column in self._words.items():
            column.append(given.get(kind, ()))

    def link(self, child: int, parent: int) -> None:
        """Beside a link of another kind between the two, it has to be recorded as is-a."""
        name, relations = str(self._names[parent]), self._words["relations"]
        if (child, parent) not in self._edges and any(name == link[1] for link in relations[child]):
            relations[child] = ((IS_A, name), *relations[child])
        self._edges.add((child, parent))

    def unlink(self, child: int, parent: int) -> None:
        if (child, parent) in self._edges:
            self._edges.remove((child, parent))
            name, relations = str(self._names[parent]), self._words["relations"]
            relations[child] = tuple(link for link in relations[child] if link[1] != name)

    def merge(self, gone: int, kept: int) -> None:
        gone, kept = self._heir(gone), self._heir(kept)
        if gone == kept:
            return
        self._heirs[gone] = kept
        own = {"synonyms": {self._labels[gone]} - {self._labels[kept]}}
        own["former_ids"] = {str(self._names[gone])}
        for kind, column in self._words.items():
            if kind == "definitions":
                column[kept] = column[kept] or column[gone]
            else:
                joined = (*column[kept], *own.get(kind, ()), *column[gone])
                column[kept] = tuple(dict.fromkeys(joined))

    def _heir(self, row: int) -> int:
        while row in self._heirs:
            row = self._heirs[row]
        return row

    def finish(self) -> Hierarchy:
        kept = [row for row in range(len(self._names)) if row not in self._heirs]
        places = np.searchsorted(kept, list(map(self._heir, range(len(self._names)))))
        pairs = [(c, p) for c, p in self._edges if c == p or places[c] != places[p]]
        listed = np.array(pairs, dtype=np.int64).reshape(-1, 2)
        shape = Hierarchy([self._names[row] for row in kept], places[listed])
        is_inherited = np.logical_or(*np.isin(listed.T, list(self._heirs)))
        edges = _without_shortcuts(shape, places[listed], is_inherited)
        names, texts = self._paths(shape, kept, places), words.take(self._words, kept)
        heirs = {str(name): names[place] for name, place in zip(self._names, places, strict=True)}
        relations, former = words.retarget(texts["relations"], heirs), texts["former_ids"]
        for row, (before, name) in enumerate(zip(shape.names, map(str, names), strict=True)):
            ids = (*former[row], str(before)) if before in self._old else former[row]
            former[row] = [id for id in ids if id != name]
            texts["relations"][row] = [link for link in relations[row] if link[1] != name]
        return self._old._derived(names, edges, labels=[self._labels[i] for i in kept], **texts)

    def _paths(self, shape: Hierarchy, kept: list[int], places: Indices) -> list[Name]:
        """The names, with each path led through a present parent, unless another node has it."""
        names, taken, deepest = list(shape.names), set(shape.names), shape.deepest_parent
        for node in np.argsort(shape.depth, kind="stable").tolist():
            if kept[node] in self._steps and deepest[node] >= 0:
                before, step = self._steps[kept[node]]
                has_stayed = places[before] in shape._parents.row(node)
                path = f"{names[places[before] if has_stayed else deepest[node]]}{step}"
                if path not in taken:
                    names[node] = path
                    taken.add(path)
        return names


def _without_shortcuts(shape: Hierarchy, edges: Indices, is_inherited: Array) -> Indices:
    """Drop a link that a merge brought together with a longer way to the same ancestor."""
    is_kept = np.ones(len(edges), dtype=bool)
    for place in np.flatnonzero(np.isin(edges[:, 0], edges[is_inherited, 0])):
        child, parent = shape._named(edges[place])
        is_kept[place] = not any(parent in shape.ancestors(p) for p in shape.parents(child))
    return edges[is_kept]
