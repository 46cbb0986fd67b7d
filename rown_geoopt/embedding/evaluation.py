"""Score how well an embedding reconstructs its hierarchy."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch

from .._arrays import Array, Indices
from .._team import Team
from ..hierarchy import Hierarchy
from ..nn import DistributionEmbedding
from .compiled_ranks import CompiledRanks
from .torch_ranks import TorchRanks

_NODES_PER_REPORT = 2048


@dataclass(frozen=True)
class Evaluation:
    """How well each node's ancestors come first when all others are ranked by KL divergence."""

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
    embedding: DistributionEmbedding,
    hierarchy: Hierarchy,
    nodes: Indices,
    noise: Array,
    device: torch.device,
    team: Team,
    progress: Callable[[int, int], object] | None = None,
) -> Evaluation:
    """Score ``nodes``, which all have ancestors, from the samples that ``noise`` gives each."""
    if not all(parameter.isfinite().all() for parameter in embedding.parameters()):
        raise ValueError("The model holds NaN or infinite values, so it has no ranks; fit it anew.")
    # Shuffled, the few costly nodes spread evenly over the ranks and the threads.
    mine = np.random.default_rng(0).permutation(nodes)[team.share(len(nodes))]
    ranks, ancestors = _ranks_for(device)(embedding, noise, device), hierarchy.closure.take(mine)
    ahead = np.empty_like(ancestors.values)
    for start in range(0, len(mine), _NODES_PER_REPORT):
        stop = min(start + _NODES_PER_REPORT, len(mine))
        counts = ranks.count_ahead(mine[start:stop], ancestors.take(np.arange(start, stop)))
        ahead[ancestors.offsets[start] : ancestors.offsets[stop]] = counts
        if progress is not None:
            progress(stop, len(mine))
    owners = ancestors.owners
    ahead = ahead[np.lexsort([ahead, owners])]
    found = 1 + np.arange(len(ahead)) - ancestors.offsets[owners]
    precision = np.bincount(owners, found / (found + ahead)) / ancestors.lengths
    n_ahead, precisions, n_pairs = team.total(int(ahead.sum()), float(precision.sum()), len(ahead))
    return Evaluation(
        1 + n_ahead / n_pairs, precisions / len(nodes), len(nodes), int(n_pairs), len(noise)
    )


def _ranks_for(device: torch.device) -> type[CompiledRanks | TorchRanks]:
    return CompiledRanks if device.type == "cpu" else TorchRanks
