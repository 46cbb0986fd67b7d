"""The estimator for any graph."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Self

import numpy as np

from .._arguments import require_integer
from .._arrays import Array, Ragged
from ..hierarchy import Graph, Name
from . import storage
from .base import Embedding
from .lookups import Ranked, rows_of, rows_of_pairs

if TYPE_CHECKING:
    from scipy import sparse

    from .._devices import Device
    from .._team import Group
    from .scoring.reconstruction import Evaluation
    from .training.fitting import Callback


@dataclasses.dataclass(eq=False, repr=False)
class GraphEmbedding(Embedding):
    """Embed a graph so that each node's neighbours come first, and its likely links next.

    The arguments and the attributes are those of `HierarchyEmbedding`, with ``graph_`` for
    ``hierarchy_``. In an undirected graph only the means learn, so all hyperbolic families give the
    same points, and `score` falls with their distance. In a directed graph the scales learn too.

    Examples
    --------
    >>> ring = Graph.from_edges((i, (i + 1) % 12) for i in range(12))
    >>> model = GraphEmbedding(dim=5, random_state=0).fit(ring)
    >>> model.evaluate().mean_average_precision
    1.0
    >>> sorted(name for name, score in model.missing_links(0, top=2))
    [2, 10]
    """

    dim: int = 10
    family: str = "rown"
    _: dataclasses.KW_ONLY
    epochs: int | None = None
    learning_rate: float | None = None
    batch_size: int | None = None
    engine: str = "auto"
    random_state: int | None = None
    device: Device = "cpu"
    _file = storage.GRAPH_MODEL

    @property
    def graph_(self) -> Graph:
        """What the model was fitted to."""
        return self.nodes_

    def fit(
        self,
        graph: Graph,
        y: None = None,
        *,
        callback: Callback = None,
        checkpoint: str | os.PathLike[str] | None = None,
        checkpoint_every: float = 10.0,
        process_group: Group = None,
    ) -> Self:
        """Train a new embedding. The other arguments are those of `HierarchyEmbedding.fit`."""
        from .training import fitting, networks

        if not isinstance(graph, Graph):
            raise TypeError(
                f"fit takes a Graph, got {type(graph).__name__}. Build one with Graph.from_edges, "
                "Graph.from_networkx, Graph.from_matrix or Graph.read."
            )
        self._validate()
        recipe, settings = networks.recipe(graph, self.dim), self._settings()
        setup = fitting.set_up(recipe, settings, self.device, process_group)
        training = fitting.start(*self._begin(len(graph)), graph, setup)
        table = fitting.run(training, settings, graph, callback, checkpoint, checkpoint_every)
        return self._adopt(graph, table, training.losses)

    def score(self, pairs: Iterable[Sequence[Name]]) -> Array:
        """For each ``(source, target)`` pair, a number that is the higher, the likelier the edge.

        It is the log-density of the source's mean under the target, less that under the source.
        """
        rows = rows_of_pairs(self.graph_, pairs, "score", "target", "source")
        return self._divergences(self._noise).of(rows)

    def missing_links(self, name: Name, top: int = 5) -> Ranked:
        """The likeliest targets of an edge that the node does not have, each with its `score`."""
        require_integer("top", top)
        node = self.graph_.index(name)
        known = np.append(self.graph_.to_matrix()[[node]].indices, node)
        others = np.delete(np.arange(len(self.graph_)), known)
        pairs = np.column_stack(np.broadcast_arrays(node, others))
        scores = self._divergences(self._noise)
        best = scores.best(pairs, top)
        return self._named(others[best], scores.of(pairs[best]))

    def evaluate(
        self,
        nodes: Iterable[Name] | None = None,
        *,
        held_out: Iterable[Sequence[Name]] | None = None,
        callback: Callable[[int, int], object] | None = None,
        process_group: Group = None,
    ) -> Evaluation:
        """Rank all other nodes by `score` from each node, and see where its neighbours fall.

        With ``held_out``, pairs that are no edges of the fitted graph, see instead where those fall
        among the nodes that are no neighbours. The rest is as in `HierarchyEmbedding.evaluate`.
        """
        from .scoring import reconstruction

        links = self.graph_.to_matrix().astype(bool).astype(np.int8)
        asked = links if held_out is None else self._unseen(held_out, links)
        scored = np.flatnonzero(np.diff(asked.indptr))
        if nodes is not None:
            scored = scored[np.isin(scored, rows_of(self.graph_, nodes))]
        if not len(scored):
            raise ValueError("None of the given nodes has an edge to score; name some that have.")
        marked = links + 2 * asked
        wanted, counted = Ragged.of_matrix(marked), marked.data > 1
        return reconstruction.evaluate(
            self, self._noise, wanted, scored, process_group, callback, counted
        )

    def _unseen(self, pairs: Iterable[Sequence[Name]], links: sparse.csr_array) -> sparse.csr_array:
        rows = rows_of_pairs(self.graph_, pairs, "score", "target", "source")
        if not len(rows):
            raise ValueError("held_out is empty; give at least one pair, or leave it out.")
        for ends in rows[(rows[:, 0] == rows[:, 1]) | (links[*rows.T] > 0)][:1]:
            source, target = (self.names_[end] for end in ends)
            raise ValueError(
                f"({source!r}, {target!r}) is a loop or an edge of the fitted graph, so it was not "
                "held out. Fit the graph without the pairs that you test."
            )
        found = Graph(range(len(self.graph_)), rows, directed=self.graph_.directed)
        return found.to_matrix().astype(np.int8)

    @property
    def _noise(self) -> Array:
        """That of a single sample, which is the mean."""
        return np.zeros((1, self._rows.means.shape[1]))
