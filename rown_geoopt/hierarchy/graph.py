"""A graph with named nodes, directed or not."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Array, Indices
from ..io.atomic import permissions_of
from ..io.formats.objects import of_matrix, of_networkx
from ..io.messages import some, warn
from ..io.options import ReadOptions
from ..io.record import Record
from . import arrays, words
from .names import Name, as_name
from .nodes import Nodes

if TYPE_CHECKING:
    import networkx
    from scipy import sparse


class Graph(Nodes):
    """Any network with named nodes. It may have weights, cycles, and parts that no edge joins.

    Build one with `read`, `from_edges`, `from_networkx` or `from_matrix`. Nodes are numbered by
    their place in `names`, which is also their row in an embedding. A graph does not change once
    built, and the lists that it returns are shared: leave them as they are. An edge from a node
    to itself, or of weight 0, is left out with a warning.

    Parameters
    ----------
    names
        Distinct strings or integers.
    edges
        Shape ``(n_edges, 2)``: the numbers of each edge's source and target.
    weights
        The strength of each edge: the greater, the closer its ends. The weights of a repeated edge
        add up. Without weights it counts once, as it does in an undirected graph whose edges
        have one weight wherever they are listed both ways.
    directed
        Whether an edge leads only from its source to its target.
    labels
        A text to show for each node; they may repeat. Where one is None or empty, the name serves.
    **texts
        `definitions`, `synonyms`, `related_synonyms`, `former_ids` and `relations`, each a list
        with an entry or None for each node. A bare string stands for a list of one.

    Examples
    --------
    >>> g = Graph.from_edges([("Al", "Bo", 3), ("Bo", "Cy", 1), ("Cy", "Al", 1), ("Bo", "Al", 2)])
    >>> g
    Graph(nodes=3, edges=3, directed=False)
    >>> g.weights
    array([5., 1., 1.])
    """

    kind: ClassVar[str] = "graph"
    """What a message calls it."""

    def __init__(
        self,
        names: Sequence[Name],
        edges: Indices,
        weights: ArrayLike | None = None,
        *,
        directed: bool = False,
        labels: Sequence[str | None] | None = None,
        **texts: Iterable[Any] | None,
    ) -> None:
        super().__init__(names, labels, **texts)
        if not isinstance(directed, bool | np.bool_):
            raise ValueError(f"directed must be True or False, got {directed!r}.")
        edges = np.asarray(edges)
        if edges.size == 0:
            raise ValueError(f"The {self.kind} is empty, as it has no edge; give at least one.")
        are_pairs = edges.shape[1:] == (2,) and edges.dtype.kind in "iu"
        if not (are_pairs and edges.min() >= 0 and edges.max() < len(self)):
            raise ValueError(
                f"edges must be pairs of node numbers from 0 to {len(self) - 1}; for pairs of "
                f"names, use {type(self).__name__}.from_edges."
            )
        self._directed, self._reading = bool(directed), dict[str, Any]()
        self._link(edges.astype(np.int64), weights)

    def _link(self, edges: Indices, weights: ArrayLike | None) -> None:
        """Keep each edge once, sorted by its source and then its target."""
        values = np.ones(len(edges)) if weights is None else self._checked(edges, weights)
        kept = self._are_links(edges, values)
        edges, values = arrays.add_repeats(edges[kept], values[kept], self._directed)
        if not np.isfinite(values).all():
            raise ValueError("The weights of a repeated edge add up to infinity; scale them down.")
        self._edges, self._weights = edges, None if weights is None else values

    def _checked(self, edges: Indices, weights: Any) -> Array:
        if np.shape(weights) != (len(edges),):
            raise ValueError(
                f"There are {len(edges):,} edges, but the weights have the shape "
                f"{np.shape(weights)}; give one number for each edge."
            )
        values = np.asarray(weights)
        if values.dtype.kind not in "biuf":
            values = np.array([_as_number(weight) for weight in weights])
        for place in np.flatnonzero(~(np.isfinite(values) & (values >= 0)))[:1]:
            source, target = (self._names[end] for end in edges[place])
            weight = np.asarray(weights, dtype=object)[place]
            raise ValueError(
                f"The edge from {source!r} to {target!r} has the weight {weight!r}. A weight is a "
                "tie's strength, so it must be a finite number of at least 0. Correct it, or leave "
                "that edge out."
            )
        return values.astype(np.float64)

    def _are_links(self, edges: Indices, weights: Array) -> Array:
        is_loop, is_void = edges[:, 0] == edges[:, 1], weights == 0
        if (is_loop | is_void).all():
            raise ValueError("No edge joins two different nodes with a weight above 0.")
        if is_loop.any():
            loops = [self._names[node] for node in np.unique(edges[is_loop, 0])]
            warn(f"Edges from a node to itself were left out, at {some(loops)}. The nodes stay.")
        if is_void.any():
            warn(f"Edges of weight 0 were left out: {is_void.sum():,} of {len(edges):,}.")
        return ~(is_loop | is_void)

    @classmethod
    def _of(cls, found: Record, directed: bool | None = None) -> Self:
        directed = found.directed if directed is None else directed
        names, edges, weights = found.names, found.edges, found.weights
        return cls(names, edges, weights, directed=directed, labels=found.labels, **found.words)

    @classmethod
    def read(cls, path: str | os.PathLike[str], **options: Any) -> Self:
        """Read a table of edges, or a format such as GraphML, GEXF, GML or Matrix Market.

        The file may be gzipped. Names are always strings. See docs/graphs.md.

        Other Parameters
        ----------------
        directed : bool
            By default, what the file says. A table that says nothing is taken as undirected.
        source_column, target_column : str or int
            A header, or a place counted from 1. By default the headers decide, or else the order.
        weight_column : str or int
            Likewise, or an attribute of the edges. ``"none"`` reads no weights.
        format : str
            ``"graphml"``, ``"gexf"``, ``"gml"``, ``"json"`` or ``"mtx"``. By default the content
            decides.
        label_column, tree, encoding, separator, sheet, as_is
            As in `Hierarchy.read`.
        """
        from ..io.reading import read_network

        chosen = ReadOptions(**options)
        graph = cls._of(read_network(path, chosen), chosen.directed)
        graph._reading, graph._permissions = chosen.given(), permissions_of(path)
        return graph

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[Sequence[Any]],
        *,
        directed: bool = False,
        nodes: Iterable[Name] = (),
        labels: Mapping[Any, str | None] | None = None,
    ) -> Self:
        """Build a graph from ``(source, target)`` pairs of names, or triples with a weight.

        Nodes are numbered as they first appear. Those in ``nodes`` come first and need no edge.
        ``labels`` is a dict by name. Among triples, a pair has the weight 1.
        """
        if isinstance(edges, Mapping) or hasattr(edges, "columns"):
            raise ValueError(f"from_edges takes pairs, not a {type(edges).__name__}. {_AS_ROWS}")
        expected = f"(source, target) or (source, target, weight). {_AS_ROWS}"
        numbers, pairs, weights = number_edges(edges, nodes, [2, 3], expected)
        shown = words.by_row("labels", labels, numbers)
        return cls(list(numbers), pairs, weights, directed=directed, labels=shown)

    @classmethod
    def from_networkx(cls, graph: networkx.Graph, weight: str | None = "weight") -> Self:
        """Build a graph from any of networkx's four kinds, with the nodes' ``label`` attribute.

        ``weight`` names the edges' attribute, which is 1 where it is missing. None reads no
        weights. Parallel edges add up.
        """
        return cls._of(of_networkx(graph, weight))

    @classmethod
    def from_matrix(
        cls, matrix: Any, names: Sequence[Name] | None = None, *, directed: bool | None = None
    ) -> Self:
        """Build a graph from a square matrix of weights, sparse or dense, where 0 is no edge.

        The names are the rows' numbers, or a data frame's index, unless given. By default the graph
        is directed, from row to column, unless the matrix is symmetric.
        """
        return cls._of(of_matrix(matrix, names), directed)

    def __repr__(self) -> str:
        return f"Graph(nodes={len(self)}, edges={len(self._edges)}, directed={self._directed})"

    @property
    def reading(self) -> dict[str, Any]:
        """The arguments with which it was read, and the ``root`` of a subtree."""
        return dict(self._reading)

    @property
    def directed(self) -> bool:
        """Whether an edge leads only from its source to its target."""
        return self._directed

    @property
    def edges(self) -> Indices:
        """Shape ``(n_edges, 2)``: the numbers of each source and target, or child and parent.

        An undirected edge stands once.
        """
        return self._edges.copy()

    @property
    def weights(self) -> Array:
        """The weight of each of `edges`."""
        return np.ones(len(self._edges)) if self._weights is None else self._weights.copy()

    def to_matrix(self) -> sparse.csr_array:
        """The weights as a new sparse matrix, with a row for each source."""
        from scipy import sparse

        matrix = sparse.csr_array((self.weights, tuple(self._edges.T)), shape=(len(self),) * 2)
        return matrix if self._directed else matrix + matrix.T

    @property
    def importance(self) -> Indices:
        """How many edges each node has or, in a hierarchy, how many descendants."""
        return np.bincount(self._edges.ravel(), minlength=len(self))

    @property
    def forest(self) -> Indices:
        """The number of one parent for each node, or -1, such that the nodes form trees.

        It is the node's strongest tie among the nodes with more neighbours or, in a hierarchy,
        its deepest parent.
        """
        matrix = self.to_matrix()
        ties = matrix.maximum(matrix.T).tocoo()
        rank = np.bincount(ties.row, minlength=len(self)).argsort(kind="stable").argsort()
        up = np.flatnonzero(rank[ties.col] > rank[ties.row])
        up = up[np.lexsort([rank[ties.col[up]], ties.data[up]])[::-1]]
        children, first = np.unique(ties.row[up], return_index=True)
        parent = np.full(len(self), -1)
        parent[children] = ties.col[up[first]]
        return parent


_AS_ROWS = (
    "From a data frame, pass frame[[source, target, weight]].itertuples(index=False); from a dict "
    "of weights, ((*pair, weight) for pair, weight in weights.items())."
)


def number_edges(
    edges: Iterable[Sequence[Any]], nodes: Iterable[Name], lengths: list[int], expected: str
) -> tuple[dict[Name, int], Indices, list[Any] | None]:
    """The number of each name, the edges as pairs of numbers, and their weights if any has one."""
    numbers = {name: i for i, name in enumerate(dict.fromkeys(map(as_name, nodes)))}
    ends, weights = list[int](), dict[int, Any]()
    for place, edge in enumerate(edges):
        is_listed = isinstance(edge, Iterable) and not isinstance(edge, str | bytes)
        if not is_listed or len(parts := tuple(edge)) not in lengths:
            raise ValueError(f"Edge {place} is {edge!r}, not {expected}")
        ends += (numbers.setdefault(_as_end(end), len(numbers)) for end in parts[:2])
        if len(parts) > 2:
            weights[place] = parts[2]
    pairs = np.reshape(ends, (-1, 2))
    return numbers, pairs, [weights.get(i, 1) for i in range(len(pairs))] if weights else None


def _as_end(value: object) -> Name:
    """In one array with their weights, the numbers of nodes are floats."""
    is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return int(value) if is_whole else as_name(value)  # type: ignore[call-overload]


def _as_number(weight: Any) -> float:
    try:
        return float(weight)
    except (TypeError, ValueError, OverflowError):
        return np.nan
