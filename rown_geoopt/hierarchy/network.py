"""A named graph with weights, directed or not."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from .._arrays import Array, Indices
from ..io.graphs.networks import Network, of_matrix, of_networkx, read_network
from ..io.messages import some, warn
from . import words
from .names import Name, as_name
from .nodes import Nodes

if TYPE_CHECKING:
    import networkx
    from scipy import sparse


class Graph(Nodes):
    """Any network with named nodes. It may have weights, cycles, and parts that no edge joins.

    Build one with `read`, `from_edges`, `from_networkx` or `from_matrix`. It does not change once
    built. An edge from a node to itself, or of weight 0, is left out with a warning.

    Parameters
    ----------
    names
        Distinct strings or integers.
    edges
        Shape ``(n_edges, 2)``: the numbers of each edge's source and target.
    weights
        The strength of each edge: the greater, the closer its ends. The weights of a repeated edge
        add up. Without weights it counts once, as it does in an undirected graph that lists every
        edge both ways with one weight.
    directed
        Whether an edge leads only from its source to its target.
    labels
        A text to show for each node; they may repeat. Where one is None or empty, the name serves.

    Examples
    --------
    >>> g = Graph.from_edges([("Al", "Bo", 3), ("Bo", "Cy", 1), ("Cy", "Al", 1), ("Bo", "Al", 2)])
    >>> g
    Graph(nodes=3, edges=3, directed=False)
    >>> g.weights
    array([5., 1., 1.])
    """

    def __init__(
        self,
        names: Sequence[Name],
        edges: Indices,
        weights: ArrayLike | None = None,
        *,
        directed: bool = False,
        labels: Sequence[str | None] | None = None,
    ) -> None:
        from scipy import sparse

        super().__init__(names, labels)
        if not isinstance(directed, bool | np.bool_):
            raise ValueError(f"directed must be True or False, got {directed!r}.")
        self._directed, size, edges = bool(directed), len(self), np.asarray(edges)
        if edges.size == 0:
            raise ValueError("The graph has no edge; give at least one pair of nodes.")
        are_pairs = edges.shape[1:] == (2,) and edges.dtype.kind in "iu"
        if not (are_pairs and edges.min() >= 0 and edges.max() < size):
            raise ValueError(
                f"edges must be pairs of node numbers from 0 to {size - 1}; for pairs of names, "
                "use Graph.from_edges."
            )
        values = np.ones(len(edges)) if weights is None else self._checked(edges, weights)
        kept = self._are_links(edges, values)
        matrix = sparse.csr_array((values[kept], tuple(edges[kept].T)), shape=(size, size))
        if not directed and (matrix != matrix.T).nnz:
            matrix = matrix + matrix.T
        if weights is None:
            matrix.data[:] = 1
        if not np.isfinite(matrix.data).all():
            raise ValueError("The weights of a repeated edge add up to infinity; scale them down.")
        matrix.sort_indices()
        self._matrix = matrix

    def _checked(self, edges: Indices, weights: Any) -> Array:
        if np.shape(weights)[:1] != (len(edges),) or np.ndim(weights) != 1:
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
    def _of(cls, found: Network, directed: bool | None = None) -> Graph:
        directed = found.directed if directed is None else directed
        return cls(found.names, found.edges, found.weights, directed=directed, labels=found.labels)

    @classmethod
    def read(
        cls,
        path: str | os.PathLike[str],
        *,
        directed: bool | None = None,
        source_column: str | int | None = None,
        target_column: str | int | None = None,
        weight_column: str | int | None = None,
        encoding: str | None = None,
    ) -> Graph:
        """Read a table of edges, GraphML, GEXF, GML, node-link JSON or Matrix Market.

        The file may be gzipped. Names are always strings. See docs/graphs.md.

        Parameters
        ----------
        directed
            By default, what the file says. A table says nothing, and is taken as undirected.
        source_column, target_column
            A header, or a place counted from 1. By default the headers decide, or else the order.
        weight_column
            Likewise, or an attribute of the edges. ``"none"`` reads no weights.
        encoding
            That of a text file, such as ``"shift_jis"``. By default it is told from the content.
        """
        found = read_network(path, source_column, target_column, weight_column, encoding)
        return cls._of(found, directed)

    @classmethod
    def from_edges(
        cls,
        edges: Iterable[Sequence[Any]],
        *,
        directed: bool = False,
        nodes: Iterable[Name] = (),
        labels: Mapping[Any, str | None] | None = None,
    ) -> Graph:
        """Build a graph from ``(source, target)`` pairs of names, or triples with a weight.

        Nodes are numbered as they first appear. Those in ``nodes`` come first and need no edge.
        ``labels`` is a dict by name. Among triples, a pair has the weight 1.
        """
        if isinstance(edges, Mapping) or hasattr(edges, "columns"):
            raise ValueError(f"from_edges takes pairs, not a {type(edges).__name__}. {_AS_ROWS}")
        numbers = {name: i for i, name in enumerate(dict.fromkeys(map(as_name, nodes)))}
        ends, weights, is_weighted = list[int](), list[Any](), False
        for edge in edges:
            is_sequence = isinstance(edge, Iterable) and not isinstance(edge, str | bytes)
            parts = tuple(edge) if is_sequence else ()
            if len(parts) not in (2, 3):
                raise ValueError(
                    f"Edge {len(weights)} is {edge!r}, not (source, target) or (source, target, "
                    f"weight). {_AS_ROWS}"
                )
            ends += (numbers.setdefault(_as_end(end), len(numbers)) for end in parts[:2])
            weights.append(parts[2] if parts[2:] else 1)
            is_weighted |= len(parts) == 3
        pairs, shown = np.reshape(ends, (-1, 2)), words.by_row("labels", labels, numbers)
        given = weights if is_weighted else None
        return cls(list(numbers), pairs, given, directed=directed, labels=shown)

    @classmethod
    def from_networkx(cls, graph: networkx.Graph, weight: str | None = "weight") -> Graph:
        """Build a graph from any of networkx's four kinds, with the nodes' ``label`` attribute.

        ``weight`` names the edges' attribute, which is 1 where it is missing. None reads no
        weights. Parallel edges add up.
        """
        return cls._of(of_networkx(graph, weight))

    @classmethod
    def from_matrix(
        cls, matrix: Any, names: Sequence[Name] | None = None, *, directed: bool | None = None
    ) -> Graph:
        """Build a graph from a square matrix of weights, sparse or dense, where 0 is no edge.

        The names are the rows' numbers, or a data frame's index, unless given. By default the graph
        is directed, from row to column, unless the matrix is symmetric.
        """
        return cls._of(of_matrix(matrix, names), directed)

    def __repr__(self) -> str:
        n_edges = self._matrix.nnz // (1 if self._directed else 2)
        return f"Graph(nodes={len(self)}, edges={n_edges}, directed={self._directed})"

    @property
    def directed(self) -> bool:
        """Whether an edge leads only from its source to its target."""
        return self._directed

    @property
    def edges(self) -> Indices:
        """Shape ``(n_edges, 2)``: the numbers of the ends. An undirected edge stands once."""
        return np.column_stack(self._listed().coords).astype(np.int64)

    @property
    def weights(self) -> Array:
        """The weight of each of `edges`."""
        return self._listed().data

    def to_matrix(self) -> sparse.csr_array:
        """The weights as a new sparse matrix, with a row for each source."""
        return self._matrix.copy()

    @property
    def _forest(self) -> Indices:
        """Each node's parent is its strongest tie among those with more neighbours, or else -1."""
        ties = self._matrix.maximum(self._matrix.T).tocoo()
        rank = np.bincount(ties.row, minlength=len(self)).argsort(kind="stable").argsort()
        up = np.flatnonzero(rank[ties.col] > rank[ties.row])
        up = up[np.lexsort([rank[ties.col[up]], ties.data[up]])[::-1]]
        children, first = np.unique(ties.row[up], return_index=True)
        parent = np.full(len(self), -1)
        parent[children] = ties.col[up[first]]
        return parent

    def _listed(self) -> sparse.coo_array:
        from scipy import sparse

        return self._matrix.tocoo(copy=True) if self._directed else sparse.triu(self._matrix)


_AS_ROWS = (
    "From a data frame, pass frame[[source, target, weight]].itertuples(index=False); from a dict "
    "of weights, ((*pair, weight) for pair, weight in weights.items())."
)


def _as_end(value: object) -> Name:
    """In one array with their weights, the numbers of nodes are floats."""
    is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
    return int(value) if is_whole else as_name(value)  # type: ignore[call-overload]


def _as_number(weight: Any) -> float:
    try:
        return float(weight)
    except (TypeError, ValueError, OverflowError):
        return np.nan
