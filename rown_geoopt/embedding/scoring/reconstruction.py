"""Score how well an embedding reconstructs its hierarchy or its graph."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..._arrays import Array, Indices, Ragged
from ..._devices import as_device
from ..._team import Group, Team
from ..base import Embedding

_NODES_PER_REPORT = 2048


@dataclass(frozen=True)
class Evaluation:
    """How well each node's ancestors come first when all others are ranked by KL divergence.

    For a graph, read "neighbours" for "ancestors".
    """

    mean_rank: float
    """Over all (node, ancestor) pairs: 1 + the number of non-ancestors that rank no lower."""
    mean_average_precision: float
    """Over the nodes."""
    n_nodes_scored: int
    """Roots have no ancestor to rank, and are not counted."""
    n_pairs_scored: int
    n_samples: int
    """The size of each Monte Carlo estimate."""


def evaluate(
    model: Embedding,
    noise: Array,
    closure: Ragged,
    nodes: Indices,
    group: Group,
    progress: Callable[[int, int], object] | None = None,
    counted: Array | None = None,
) -> Evaluation:
    """Score ``nodes``, which all have ancestors.

    With ``counted``, a mask of ``closure.values``, pairs outside it are neither right nor wrong.
    """
    model._require_finite()
    members, device = model._members, as_device(model.device)
    ranker, team = model._backend(device).ranker(members, noise, device), Team(group, device)
    # Shuffled, the few costly nodes spread evenly over the processes and the threads.
    mine = np.random.default_rng(0).permutation(nodes)[team.share(len(nodes))]
    ancestors = closure.take(mine)
    ahead = np.empty_like(ancestors.values)
    for start in range(0, len(mine), _NODES_PER_REPORT):
        stop = min(start + _NODES_PER_REPORT, len(mine))
        rows = mine[start:stop]
        counts = ranker.count_ahead(members[rows], closure.take(rows), rows)
        ahead[ancestors.offsets[start] : ancestors.offsets[stop]] = counts
        if progress is not None:
            progress(stop, len(mine))
    if counted is not None:
        kept = Ragged(closure.offsets, counted).take(mine).values
        ancestors = Ragged.from_pairs(ancestors.owners[kept], ancestors.values[kept], len(mine))
        ahead = ahead[kept]
    owners = ancestors.owners
    ahead = ahead[np.lexsort([ahead, owners])]
    found = 1 + np.arange(len(ahead)) - ancestors.offsets[owners]
    precision = np.bincount(owners, found / (found + ahead)) / ancestors.lengths
    n_ahead, precisions, n_pairs = team.total(int(ahead.sum()), float(precision.sum()), len(ahead))
    return Evaluation(
        1 + n_ahead / n_pairs, precisions / len(nodes), len(nodes), int(n_pairs), len(noise)
    )
