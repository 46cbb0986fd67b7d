"""The estimator for any graph."""

import dataclasses
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Self

import numpy as np
from scipy import sparse

from .._arguments import require_integer, require_positive
from .._arrays import Array, Ragged
from .._devices import Device, as_device
from .._team import Group, Team
from ..distributions.families import get_family
from ..hierarchy import Graph, Name
from . import backends
from .base import Callback, Embedding
from .lookups import Ranked, rows_of, rows_of_pairs
from .scoring import divergences, reconstruction
from .scoring.reconstruction import Evaluation
from .training import networks
from .training.loop import Training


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
    _takes = "graph"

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
        if not isinstance(graph, Graph):
            raise TypeError(
                f"fit takes a Graph, got {type(graph).__name__}. Build one with Graph.from_edges, "
                "Graph.from_networkx, Graph.from_matrix or Graph.read."
            )
        self._validate()
        require_positive("checkpoint_every", checkpoint_every)
        backend = backends.choose(self.engine, as_device(self.device), get_family(self.family))
        plan = self._plan_for(networks.recipe(graph, self.dim), backend, process_group)
        table, random = self._begin(len(graph))
        plan.recipe.start(table, graph, random)
        training = Training(table, plan.recipe.pairs(graph, table), plan, random)
        return self._run(training, graph, callback, checkpoint, checkpoint_every)

    def score(self, pairs: Iterable[Sequence[Name]]) -> Array:
        """For each ``(source, target)`` pair, a number that is the higher, the likelier the edge.

        It is the log-density of the source's mean under the target, less that under the source.
        """
        rows = rows_of_pairs(self.graph_, pairs, "score", "target", "source")
        return divergences.of_pairs(self._backend(), self._members, rows, self._noise)

    def missing_links(self, name: Name, top: int = 5) -> Ranked:
        """The likeliest targets of an edge that the node does not have, each with its `score`."""
        require_integer("top", top)
        node = self.graph_.index(name)
        known = np.append(self.graph_.to_matrix()[[node]].indices, node)
        others = np.delete(np.arange(len(self.graph_)), known)
        backend, members = self._backend(), self._members
        best = divergences.best_pairs(backend, members[[node]], members, others, top, self._noise)
        return self._named(*best)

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
        links = self.graph_.to_matrix().astype(bool).astype(np.int8)
        asked = links if held_out is None else self._unseen(held_out, links)
        scored = np.flatnonzero(np.diff(asked.indptr))
        if nodes is not None:
            scored = scored[np.isin(scored, rows_of(self.graph_, nodes))]
        if not len(scored):
            raise ValueError("None of the given nodes has an edge to score; name some that have.")
        self._require_finite()
        members, device, marked = self._members, as_device(self.device), links + 2 * asked
        ranker = self._backend(device).ranker(members, self._noise, device)
        team, wanted = Team(process_group, device), Ragged.of_matrix(marked)
        return reconstruction.evaluate(
            ranker, members, wanted, scored, 1, team, callback, counted=marked.data > 1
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
        return np.zeros((1, self.table_.dim))
