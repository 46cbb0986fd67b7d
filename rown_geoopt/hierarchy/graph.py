"""A named, directed acyclic graph."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import io
from .._arrays import Indices, Ragged
from ..io.graphs.doubts import AS_GRAPH, Account, voice_doubts
from ..io.limits import require_pairs
from . import arrays, words
from .names import Name, as_name
from .nodes import Nodes

if TYPE_CHECKING:
    import networkx


class Hierarchy(Nodes):
    """A tree, a forest or any directed acyclic graph, with named nodes.

    Build one with `read`, `from_edges` or `from_networkx`. Nodes are numbered by their place in
    `names`, which is also their row in an embedding. A hierarchy does not change once built.

    Parameters
    ----------
    names
        Distinct strings or integers.
    edges
        Shape ``(n_edges, 2)``: the numbers of a child and of its parent. Repeats count once.
    labels
        A text to show for each node; they may repeat. Where one is None or empty, the name serves.
    definitions
        A text for each node, or None.
    synonyms, former_ids
        A list of strings for each node, or None. A bare string is a list of one.

    Examples
    --------
    >>> h = Hierarchy.from_edges([("cat", "mammal"), ("dog", "mammal"), ("mammal", "animal")])
    >>> h
    Hierarchy(nodes=4, edges=3, roots=1, depth=2)
    >>> h.ancestors("cat")
    ['mammal', 'animal']
    """

    def __init__(
        self,
        names: Sequence[Name],
        edges: Indices,
        *,
        labels: Sequence[str | None] | None = None,
        definitions: Sequence[str | None] | None = None,
        synonyms: Sequence[Iterable[str] | None] | None = None,
        former_ids: Sequence[Iterable[str] | None] | None = None,
    ) -> None:
        super().__init__(names, labels)
        size, edges = len(self._names), np.asarray(edges)
        if edges.size == 0:
            raise ValueError("The hierarchy is empty: give at least one (child, parent) edge.")
        self._words = words.collect(
            self._names, definitions=definitions, synonyms=synonyms, former_ids=former_ids
        )
        are_pairs = edges.shape[1:] == (2,) and edges.dtype.kind in "iu"
        if not (are_pairs and edges.min() >= 0 and edges.max() < size):
            raise ValueError(
                f"edges must be pairs of node numbers from 0 to {size - 1}; for pairs of names, "
                "use Hierarchy.from_edges."
            )
        keys = np.sort(edges.astype(np.int64) @ [size, 1])  # np.unique hashes, and is far slower
        child, parent = np.divmod(keys[np.diff(keys, prepend=-1) > 0], size)
        self._parents = Ragged.from_pairs(child, parent, size)
        self._depth = arrays.longest_paths(self._parents, Ragged.from_pairs(parent, child, size))
        if self._depth.min() < 0:
            cycle = [repr(self._names[i]) for i in arrays.find_cycle(self._parents, self._depth)]
            if len(cycle) > 20:
                cycle[10:-5] = [f"({len(cycle) - 15:,} more)"]
            is_mutual = np.isin(parent * size + child, keys) & (child != parent)
            fix = "remove one of these edges."
            if 2 * is_mutual.sum() > len(child) > 2:
                fix = "most edges also run the other way, as in an undirected network."
            raise ValueError(
                f"The hierarchy has a cycle: {' -> '.join(cycle)} (child -> parent). No node can "
                f"be its own ancestor; {fix} {AS_GRAPH}"
            )

    @classmethod
    def read(
        cls,
        path: str | os.PathLike[str],
        *,
        format: str | None = None,
        child_column: str | int | None = None,
        parent_column: str | int | None = None,
        label_column: str | int | None = None,
        definition_column: str | int | None = None,
        synonym_column: str | int | None = None,
        tree: int | None = None,
        encoding: str | None = None,
        relations: str | Sequence[str] | None = None,
    ) -> Hierarchy:
        """Read a table, an outline, OBO, RDF, JSON, Newick, NEXUS, GraphML or NCBI's dump.

        The file may be gzipped. Names are always strings. A doubtful result, such as one that is
        flat or upside down, comes with a warning. See docs/reading.md.

        Parameters
        ----------
        format
            ``"edges"``, ``"paths"``, ``"codes"``, ``"outline"``, ``"obo"``, ``"rdf"``, ``"json"``,
            ``"newick"``, ``"nexus"``, ``"graphml"`` or ``"ncbi"``. By default the content decides.
        child_column, parent_column, label_column
            A header, or a place counted from 1. By default the headers decide; without them, the
            child comes first. GraphML has the columns ``"source"`` and ``"target"``, and takes a
            node attribute as its label.
        definition_column, synonym_column
            Likewise. By default, those headed as a definition or description, and as synonyms.
        tree
            Which of a file's trees or GraphML graphs, counted from 1.
        encoding
            That of a text file, such as ``"shift_jis"``. By default it is told from the content.
        relations
            Which links of an ontology are edges, as ``("is_a", "part_of")``. By default, ``is_a``.
        """
        graph = io.read_graph(
            path,
            format=format,
            child_column=child_column,
            parent_column=parent_column,
            label_column=label_column,
            definition_column=definition_column,
            synonym_column=synonym_column,
            tree=tree,
            encoding=encoding,
            relations=relations,
        )
        hierarchy = cls(graph.names, graph.edges, labels=graph.labels, **graph.words)
        require_pairs(hierarchy._n_pairs)
        return hierarchy

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[Sequence[Name]],
        *,
        nodes: Iterable[Name] = (),
        labels: Mapping[Any, str | None] | None = None,
        definitions: Mapping[Any, str | None] | None = None,
        synonyms: Mapping[Any, Iterable[str] | None] | None = None,
        former_ids: Mapping[Any, Iterable[str] | None] | None = None,
    ) -> Hierarchy:
        """Build a hierarchy from ``(child, parent)`` pairs of names; a closure will do too.

        Nodes are numbered as they first appear. Those in ``nodes`` come first and need no edge.
        The other arguments are dicts by name, which may leave nodes out. A doubtful result comes
        with a warning, as in `read`.

        Examples
        --------
        >>> h = Hierarchy.from_edges([("car", "vehicle")], synonyms={"car": ["auto", "motorcar"]})
        >>> h.synonyms, h.index("auto")
        ([('auto', 'motorcar'), ()], 0)
        """
        listed = dict.fromkeys(map(as_name, nodes))
        texts = {"definitions": definitions, "synonyms": synonyms, "former_ids": former_ids}
        hierarchy = cls._from_edges(edges, listed, labels=labels, **texts)
        unlisted = hierarchy.names[len(listed) :]
        has_rows = bool(listed) and not hierarchy._depth[len(listed) :].any()
        has_own_root = not hierarchy._depth[: len(listed)].all()
        hierarchy._doubt(
            "Each pair is (child, parent); if the parent comes first, swap them.",
            unlisted if has_rows and has_own_root else [],
        )
        return hierarchy

    @classmethod
    def _from_edges(
        cls, edges: Iterable[Sequence[Name]], nodes: Iterable[Name] = (), **texts: Any
    ) -> Hierarchy:
        """`from_edges` without its doubts, for edges that are only a part of a hierarchy."""
        numbers = {name: i for i, name in enumerate(nodes)}
        pairs: list[list[int]] = []
        for edge in edges:
            is_sequence = isinstance(edge, Iterable) and not isinstance(edge, str | bytes)
            ends = tuple(edge) if is_sequence else ()
            if len(ends) != 2:
                raise ValueError(
                    f"Edge {len(pairs)} is {edge!r}, not a (child, parent) pair. From a dict, pass "
                    "its .items(); from a data frame, frame[[child, parent]].to_numpy()."
                )
            pairs.append([numbers.setdefault(as_name(end), len(numbers)) for end in ends])
        by_row = {kind: words.by_row(kind, by_name, numbers) for kind, by_name in texts.items()}
        return cls(list(numbers), np.array(pairs, dtype=np.int64), **by_row)

    @classmethod
    def from_networkx(cls, graph: networkx.DiGraph) -> Hierarchy:
        """Build a hierarchy from edges that point from child to parent.

        For a graph whose edges point down from the root, pass ``graph.reverse()``. The nodes'
        attributes ``label``, ``definition``, ``synonyms`` and ``former_ids`` are read. The last
        two may be a list of strings, such a list as JSON, or one string.
        """
        if not graph.is_directed():
            raise ValueError(
                "The graph is undirected, so it does not say which end is the parent. For a tree, "
                f"pass networkx.bfs_tree(graph, root).reverse(). {AS_GRAPH}"
            )
        numbers = {node: number for number, node in enumerate(graph)}
        edges = [(numbers[child], numbers[parent]) for child, parent in graph.edges()]
        labels = [label for _, label in graph.nodes(data="label")]
        texts = words.from_attributes(graph.nodes)
        hierarchy = cls(list(graph), np.array(edges), labels=labels, **texts)
        hierarchy._doubt("If its edges lead from the parent, pass graph.reverse().")
        return hierarchy

    def _doubt(self, turn: str, unlisted: Sequence[Name] = ()) -> None:
        account = Account(turn, unlisted=unlisted)
        voice_doubts(self._names, self.edges, self._labels, account)

    def to_networkx(self) -> networkx.DiGraph:
        """The hierarchy as a graph whose edges point from child to parent.

        A node whose label is not its name has a ``label`` attribute. Its ``definition``,
        ``synonyms`` and ``former_ids`` are attributes too, where it has them. The last two are
        lists written as JSON, since networkx cannot save a list to GraphML.
        """
        import networkx

        graph = networkx.DiGraph()
        graph.add_nodes_from(
            (name, {} if label == str(name) else {"label": label})
            for name, label in zip(self._names, self._labels, strict=True)
        )
        for row, name in enumerate(self._names if self._words else []):
            graph.nodes[name].update(words.to_attributes(self._words, row))
        graph.add_edges_from((self._names[c], self._names[p]) for c, p in self.edges.tolist())
        return graph

    def __repr__(self) -> str:
        return (
            f"Hierarchy(nodes={len(self)}, edges={len(self._parents.values)}, "
            f"roots={len(self.roots)}, depth={self._depth.max()})"
        )

    @cached_property
    def definitions(self) -> list[str]:
        """Each node's definition, or ``""``. The list is shared, not copied: leave it as it is."""
        return self._column("definitions")

    @cached_property
    def synonyms(self) -> list[tuple[str, ...]]:
        """Each node's synonyms. The list is shared, not copied: leave it as it is."""
        return self._column("synonyms")

    @cached_property
    def former_ids(self) -> list[tuple[str, ...]]:
        """The retired ids that each node stands for. The list is shared: leave it as it is."""
        return self._column("former_ids")

    def _column(self, kind: str) -> list[Any]:
        return self._words.get(kind) or [words.BLANKS[kind]] * len(self)

    @property
    def roots(self) -> list[Name]:
        """The names of the nodes without a parent."""
        return [self._names[i] for i in np.flatnonzero(self._depth == 0)]

    @property
    def edges(self) -> Indices:
        """Shape ``(n_edges, 2)``: the numbers of each child and its parent."""
        return np.column_stack([self._parents.owners, self._parents.values])

    @property
    def depth(self) -> Indices:
        """The length of each node's longest path to a root."""
        return self._depth.copy()

    @property
    def deepest_parent(self) -> Indices:
        """The number of each node's parent on a longest path to a root; -1 for a root."""
        child, parent = self.edges.T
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

    def ancestors(self, name: Name) -> list[Name]:
        """The names of a node's ancestors, the deepest first."""
        found = self.closure.row(self.index(name))
        return [self._names[i] for i in found[np.argsort(-self._depth[found], kind="stable")]]

    def subtree(self, root: Name) -> Hierarchy:
        """``root`` and its descendants, with the edges among them."""
        top = self.index(root)
        kept = np.zeros(len(self), dtype=bool)
        kept[self.closure.owners[self.closure.values == top]] = True
        if not kept.any():
            raise ValueError(
                f"{root!r} has no descendants, so the hierarchy below it is empty; choose a root "
                "higher up."
            )
        kept[top] = True
        return self._part(np.flatnonzero(kept))

    def _part(self, nodes: Indices) -> Hierarchy:
        """These nodes with their words, and the edges among them."""
        numbers, rows = np.full(len(self), -1), nodes.tolist()
        numbers[nodes] = np.arange(len(nodes))
        edges = numbers[self.edges]
        return Hierarchy(
            [self._names[i] for i in rows],
            edges[(edges >= 0).all(axis=1)],
            labels=[self._labels[i] for i in rows],
            **words.take(self._words, rows),
        )

    def _with_edges(self, edges: Indices) -> Hierarchy:
        """The same nodes with their words, and other edges."""
        return Hierarchy(self._names, edges, labels=self._labels, **self._words)

    def _joined(self, other: Hierarchy, added: Indices, edges: Indices) -> Hierarchy:
        """These nodes and then ``other``'s rows ``added``, each with its words, and ``edges``."""
        rows, kinds = added.tolist(), {**self._words, **other._words}
        more = words.take({kind: other._column(kind) for kind in kinds}, rows)
        return Hierarchy(
            self._names + [other._names[i] for i in rows],
            edges,
            labels=self._labels + [other._labels[i] for i in rows],
            **{kind: self._column(kind) + more[kind] for kind in kinds},
        )
