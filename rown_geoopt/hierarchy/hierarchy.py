"""A named, directed acyclic graph."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Indices, Ragged
from ..io.atomic import limited_to, permissions_of
from ..io.formats.objects import of_networkx
from ..io.limits import require_pairs
from ..io.messages import AS_GRAPH, option, some, warn
from ..io.options import ReadOptions
from ..io.record import Record
from ..io.shape import Shape
from . import arrays, words
from .graph import Graph, number_edges
from .ids import last_serial
from .names import Name, as_name

if TYPE_CHECKING:
    import networkx


class CycleError(ValueError):
    """Some edges make a node its own ancestor."""

    def __init__(self, message: str, cycle: Sequence[Name] = ()) -> None:
        super().__init__(message)
        self.cycle = list(cycle)
        """The names from a child up through its parents, and back to that child."""


class Hierarchy(Graph):
    """A tree, a forest or any directed acyclic graph, whose edges lead from child to parent.

    Build one with `read`, `from_edges` or `from_networkx`. The arguments are those of `Graph`,
    without weights. A repeated edge counts once.

    Examples
    --------
    >>> h = Hierarchy.from_edges([("cat", "mammal"), ("dog", "mammal"), ("mammal", "animal")])
    >>> h
    Hierarchy(nodes=4, edges=3, roots=1, depth=2)
    >>> h.ancestors("cat"), h.children("mammal")
    (['mammal', 'animal'], ['cat', 'dog'])
    """

    kind = "hierarchy"

    def __init__(
        self,
        names: Sequence[Name],
        edges: Indices,
        *,
        labels: Sequence[str | None] | None = None,
        **texts: Iterable[Any] | None,
    ) -> None:
        super().__init__(names, edges, None, directed=True, labels=labels, **texts)
        self._last_id: str | None = None
        """The highest serial id in use where it came from, which may be that of no node here."""

    def _link(self, edges: Indices, weights: ArrayLike | None) -> None:
        size = len(self)
        keys = np.sort(edges @ [size, 1])  # np.unique hashes, and is far slower
        child, parent = np.divmod(keys[np.diff(keys, prepend=-1) > 0], size)
        self._edges, self._weights = np.column_stack([child, parent]), None
        self._parents = Ragged.from_pairs(child, parent, size)
        self._children = Ragged.from_pairs(parent, child, size)
        self._depth = arrays.longest_paths(self._parents, self._children)
        if self._depth.min() < 0:
            cycle = self._named(arrays.find_cycle(self._parents, self._depth))
            shown = list(map(repr, cycle))
            if len(cycle) > 20:
                shown[10:-5] = [f"({len(cycle) - 15:,} more)"]
            is_mutual = np.isin(parent * size + child, keys) & (child != parent)
            fix = "remove one of these edges."
            if 2 * is_mutual.sum() > len(child) > 2:
                fix = "most edges also run the other way, as in an undirected network."
            raise CycleError(
                f"The hierarchy has a cycle: {' -> '.join(shown)} (child -> parent). No node can "
                f"be its own ancestor; {fix} {AS_GRAPH}",
                cycle,
            )

    @classmethod
    def _of(cls, found: Record, directed: bool | None = None) -> Self:
        hierarchy = cls(found.names, found.edges, labels=found.labels, **found.words)
        require_pairs(hierarchy._n_pairs)
        if found.retired:
            hierarchy._last_id = last_serial(found.names, found.retired)
        return hierarchy

    @classmethod
    def read(
        cls, path: str | os.PathLike[str], *, root: Name | None = None, **options: Any
    ) -> Self:
        """Read a table, an outline, OBO, RDF, JSON, Newick, NEXUS, GraphML or NCBI's dump.

        The file may be gzipped. One that is ambiguous is refused, with the argument that settles
        it. See docs/reading.md.

        Parameters
        ----------
        root
            Keep only this node and those below it.

        Other Parameters
        ----------------
        format : str
            ``"edges"``, ``"paths"``, ``"codes"``, ``"outline"``, ``"obo"``, ``"rdf"``, ``"json"``,
            ``"newick"``, ``"nexus"``, ``"graphml"``, ``"gexf"``, ``"gml"`` or ``"ncbi"``. By
            default the content decides.
        child_column, parent_column, label_column : str or int
            A header, or a place counted from 1. By default the headers decide; without them, the
            child comes first. GraphML has the columns ``"source"`` and ``"target"``, and takes a
            node attribute as its label.
        definition_column, synonym_column : str or int
            Likewise. By default, those headed as a definition or description, and as synonyms.
        relations : sequence of str
            Which links of an ontology are edges, as ``("is_a", "part_of")``. By default, ``is_a``.
        tree : int
            Which of a file's trees or GraphML graphs, counted from 1.
        sheet : str or int
            Which sheet of a workbook, by its name or counted from 1.
        encoding, separator : str
            Those of a text file, as ``"shift_jis"`` and ``";"``. By default the content decides.
        as_is : bool
            Accept what would be refused as doubtful, such as a flat hierarchy.
        """
        hierarchy = cls._read(path, ReadOptions(**options), {})
        return hierarchy if root is None else hierarchy.subtree(root)

    def read_release(
        self, path: str | os.PathLike[str], *, root: Name | None = None, **options: Any
    ) -> Self:
        """Read a file as this hierarchy was read: by the same columns, relations and root.

        The arguments are those of `read`, and override the remembered ones.
        """
        remembered, chosen = self.reading, ReadOptions(**options)
        top = remembered.pop("root", None)
        release = self._read(path, chosen, remembered)
        if root is not None:
            return release.subtree(root)
        known = set(map(str, self))
        is_whole = not chosen.partial or 2 * len(known.intersection(release)) > len(self)
        if top is None or not is_whole or known.issuperset(map(str, release.roots)):
            release._last_id = release._last_id or self._last_id
            return release._rooted(top)
        try:
            return release.subtree(top)
        except KeyError:
            raise ValueError(
                f"The model holds only what lies below {top!r}, and {path} has no such node. Set "
                f"{option('root')} to the node that took its place."
            ) from None

    @classmethod
    def _read(
        cls, path: str | os.PathLike[str], options: ReadOptions, remembered: dict[str, Any]
    ) -> Self:
        from ..io.reading import read_hierarchy

        hierarchy = cls._of(read_hierarchy(path, options, remembered))
        hierarchy._reading = remembered | replace(options, as_is=False, partial=False).given()
        hierarchy._permissions = permissions_of(path)
        return hierarchy

    @classmethod
    def from_edges(  # type: ignore[override]
        cls,
        edges: Iterable[Sequence[Name]],
        *,
        nodes: Iterable[Name] = (),
        labels: Mapping[Any, str | None] | None = None,
        definitions: Mapping[Any, str | None] | None = None,
        synonyms: Mapping[Any, Iterable[str] | None] | None = None,
        former_ids: Mapping[Any, Iterable[str] | None] | None = None,
    ) -> Self:
        """Build a hierarchy from ``(child, parent)`` pairs of names; a closure will do too.

        Nodes are numbered as they first appear. Those in ``nodes`` come first and need no edge.
        The other arguments are dicts by name, which may leave nodes out. The pairs are taken as
        they are, with a warning if they look upside down, flat or like a network.

        Examples
        --------
        >>> h = Hierarchy.from_edges([("car", "vehicle")], synonyms={"car": ["auto", "motorcar"]})
        >>> h.synonyms, h.index("auto")
        ([('auto', 'motorcar'), ()], 0)
        """
        listed = dict.fromkeys(map(as_name, nodes))
        texts = {"definitions": definitions, "synonyms": synonyms, "former_ids": former_ids}
        hierarchy = cls._from_edges(edges, listed, labels=labels, **texts)
        hierarchy._doubt("Each pair is (child, parent); if the parent comes first, swap them.")
        is_root, unlisted = hierarchy._depth == 0, hierarchy.names[len(listed) :]
        if unlisted and is_root[len(listed) :].all() and is_root[: len(listed)].any():
            warn(f"Parents that are not among the nodes became roots: {some(unlisted)}.")
        return hierarchy

    @classmethod
    def _from_edges(
        cls, edges: Iterable[Sequence[Name]], nodes: Iterable[Name] = (), **texts: Any
    ) -> Self:
        """`from_edges` without its doubts, for edges that are only a part of a hierarchy."""
        advice = "From a dict, pass its .items(); from a data frame, frame[[child, parent]].values."
        numbers, pairs, _ = number_edges(edges, nodes, [2], f"a (child, parent) pair. {advice}")
        by_row = {kind: words.by_row(kind, by_name, numbers) for kind, by_name in texts.items()}
        return cls(list(numbers), pairs, **by_row)

    @classmethod
    def from_networkx(cls, graph: networkx.DiGraph) -> Self:  # type: ignore[override]
        """Build a hierarchy from edges that point from child to parent.

        For a graph whose edges point down from the root, pass ``graph.reverse()``. The nodes'
        attributes ``label``, ``definition``, ``synonyms`` and ``former_ids`` are read. The last
        two may be a list of strings, such a list as JSON, or one string.
        """
        found = of_networkx(graph, None)
        if not found.directed:
            raise ValueError(
                "The graph is undirected, so it does not say which end is the parent. For a tree, "
                f"pass networkx.bfs_tree(graph, root).reverse(). {AS_GRAPH}"
            )
        texts = words.from_attributes(graph.nodes)
        hierarchy = cls(found.names, found.edges, labels=found.labels, **texts)
        hierarchy._doubt("If its edges lead from the parent, pass graph.reverse().")
        return hierarchy

    def _doubt(self, turn: str) -> None:
        shape = Shape(len(self), self.edges)
        if cause := shape.doubt(turn) or shape.flatness:
            warn(cause)

    def write(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the ids, labels, parents, definitions, synonyms and former ids to a file.

        Its ending chooses the format: ``.csv``, ``.xlsx``, ``.obo``, or ``.ttl`` for SKOS. `read`
        gives the same hierarchy back. An existing file is replaced only if ``force`` is set.
        """
        from ..io.formats.writing import write_hierarchy

        texts = {kind: self._column(kind) for kind in words.BLANKS}
        with limited_to(self._permissions):
            write_hierarchy(path, Record(self._names, self._edges, self._labels, texts), force)

    def to_networkx(self) -> networkx.DiGraph:
        """The hierarchy as a graph whose edges point from child to parent.

        A node whose label is not its name has a ``label`` attribute. Its ``definition``,
        ``synonyms`` and ``former_ids`` are attributes too, where it has them. The last two are
        lists written as JSON, since networkx cannot save a list to GraphML.
        """
        import networkx

        graph = networkx.DiGraph()
        for row, (name, label) in enumerate(zip(self._names, self._labels, strict=True)):
            shown = {} if label == str(name) else {"label": label}
            graph.add_node(name, **shown, **words.to_attributes(self._words, row))
        graph.add_edges_from(map(self._named, self._edges.tolist()))
        return graph

    def __repr__(self) -> str:
        return (
            f"Hierarchy(nodes={len(self)}, edges={len(self._edges)}, "
            f"roots={len(self.roots)}, depth={self._depth.max()})"
        )

    @property
    def roots(self) -> list[Name]:
        """The names of the nodes without a parent."""
        return self._named(np.flatnonzero(self._depth == 0))

    @property
    def depth(self) -> Indices:
        """The length of each node's longest path to a root."""
        return self._depth.copy()

    @property
    def deepest_parent(self) -> Indices:
        """The number of each node's parent on a longest path to a root; -1 for a root."""
        child, parent = self._edges.T
        on_path = self._depth[parent] == self._depth[child] - 1
        deepest = np.full(len(self), -1)
        np.maximum.at(deepest, child[on_path], parent[on_path])
        return deepest

    @cached_property
    def closure(self) -> Ragged:
        """The numbers of each node's ancestors, as ``closure.row(node)``."""
        require_pairs(self._n_pairs)
        return arrays.closure(self._parents, self._depth)

    @cached_property
    def _n_pairs(self) -> int:
        return arrays.count_closure(self._parents, self._depth)

    @property
    def n_ancestors(self) -> Indices:
        """How many ancestors each node has."""
        return self.closure.lengths

    @property
    def n_descendants(self) -> Indices:
        """How many descendants each node has."""
        return np.bincount(self.closure.values, minlength=len(self))

    forest, importance = deepest_parent, n_descendants

    def parents(self, name: Name) -> list[Name]:
        """The names of a node's parents, the deepest first."""
        return self._by_depth(self._parents.row(self.index(name)))[::-1]

    def children(self, name: Name) -> list[Name]:
        """The names of a node's children."""
        return self._named(self._children.row(self.index(name)))

    def ancestors(self, name: Name) -> list[Name]:
        """The names of a node's ancestors, the deepest first."""
        return self._by_depth(arrays.reachable(self._parents, self.index(name)))[::-1]

    def descendants(self, name: Name) -> list[Name]:
        """The names of a node's descendants, the shallowest first."""
        return self._by_depth(arrays.reachable(self._children, self.index(name)))

    def _by_depth(self, rows: Indices) -> list[Name]:
        return self._named(rows[np.lexsort([rows, self._depth[rows]])])

    def _named(self, rows: Iterable[int]) -> list[Name]:
        return [self._names[row] for row in rows]

    def subtree(self, root: Name) -> Self:
        """``root`` and its descendants, with the edges among them."""
        top = self.index(root)
        if not len(below := arrays.reachable(self._children, top)):
            raise ValueError(
                f"{root!r} has no descendants, so the hierarchy below it is empty; choose a root "
                "higher up."
            )
        part = self._part(np.sort(np.append(below, top)))
        part._last_id = last_serial(self._names, [self._last_id or ""])
        return part._rooted(self._names[top])

    def _part(self, nodes: Indices) -> Self:
        """These nodes with their words, and the edges among them."""
        numbers, rows = np.full(len(self), -1), nodes.tolist()
        numbers[nodes] = np.arange(len(nodes))
        edges, names = numbers[self._edges], self._named(rows)
        texts = words.take(self._words, rows)
        if "relations" in texts:
            texts["relations"] = words.retarget(texts["relations"], {str(n): n for n in names})
        labels = [self._labels[i] for i in rows]
        return self._derived(names, edges[(edges >= 0).all(axis=1)], labels=labels, **texts)

    def _with_edges(self, edges: Indices) -> Self:
        """The same nodes with their words, and other edges."""
        return self._derived(self._names, edges, labels=self._labels, **self._words)

    def _joined(self, other: Hierarchy, added: Indices, edges: Indices) -> Self:
        """These nodes and then ``other``'s rows ``added``, each with its words, and ``edges``."""
        rows, kinds = added.tolist(), {**self._words, **other._words}
        more = words.take({kind: other._column(kind) for kind in kinds}, rows)
        return self._derived(
            self._names + other._named(rows),
            edges,
            labels=self._labels + [other._labels[i] for i in rows],
            **{kind: self._column(kind) + more[kind] for kind in kinds},
        )

    def _derived(self, names: Sequence[Name], edges: Indices, **texts: Any) -> Self:
        """A new hierarchy that remembers how this one was read."""
        derived = type(self)(names, edges, **texts)
        derived._reading, derived._last_id = self.reading, self._last_id
        derived._permissions = self._permissions
        return derived._rooted(self._reading.get("root"))

    def _rooted(self, root: Name | None) -> Self:
        """Remember that this is the subtree of ``root``, unless that is not its only root."""
        self._reading.pop("root", None)
        if root is not None and list(map(str, self.roots)) == [str(root)]:
            self._reading["root"] = root
        return self
