"""Count the nodes that outscore an ancestor, on the CPU. `kernels.ranks` has the method."""

import numpy as np
import torch
from scipy.spatial import KDTree

from .._arrays import Array, Indices, Ragged
from .._kernels.lanes import LANES, new_tiles, to_tiles
from .._kernels.threads import in_parallel
from ..nn import DistributionEmbedding
from .kernels import ranks
from .kernels.nodes import as_arrays, new_scratch
from .torch_ranks import log_peaks, scale_range


class CompiledRanks:
    """The ranks in one table, from the samples that ``noise`` gives each node."""

    def __init__(
        self, embedding: DistributionEmbedding, noise: Array, device: torch.device
    ) -> None:
        self._table, self._targets, self._noise = (
            as_arrays(embedding),
            _as_targets(embedding),
            noise,
        )

    def count_ahead(self, nodes: Indices, ancestors: Ragged) -> Indices:
        """For each node's ancestors, the number of non-ancestors that score at least as well."""
        table, targets = self._table, self._targets
        scores, ahead = np.empty(len(ancestors.values)), np.zeros_like(ancestors.values)

        def work(start: int, stop: int) -> None:
            offsets = ancestors.offsets[start : stop + 1]
            sources = ranks.Sources(nodes[start:stop], offsets, ancestors.values, scores, ahead)
            near, related = np.empty_like(targets.rows), np.full(len(table.loc), -1, dtype=np.int32)
            samples = _as_samples(self._noise)
            ranks.count_ahead(table, targets, sources, samples, near, related, new_scratch(table))

        in_parallel(work, len(nodes), grain=16)
        return ahead


def _padded(values: Array, multiple: int, padding: float) -> Array:
    shape = (-len(values) % multiple, *values.shape[1:])
    return np.concatenate([values, np.full(shape, padding, dtype=values.dtype)])


def _as_samples(noise: Array) -> ranks.Samples:
    tiles = to_tiles(noise)
    shares = _padded(np.full(len(noise), 1 / len(noise)), LANES, 0).reshape(-1, LANES)
    return ranks.Samples(tiles, shares, new_tiles(*tiles.shape[:-1]))


def _terms(means: Array, hyperbolic: bool) -> Array:
    square = np.einsum("...i,...i->...", means, means)[..., None]
    return np.concatenate([np.sqrt(1 + square) if hyperbolic else square / 2, means], axis=-1)


def _radii(centers: Array, members: Array, hyperbolic: bool) -> Array:
    """At least the distance from each center to its farthest member; both are given as terms."""
    center, lead = centers[:, None, 0], members[..., 0]
    leads = center * lead if hyperbolic else center + lead
    gaps = (leads * (1 + 1e-12) - np.einsum("gi,gmi->gm", centers[:, 1:], members[..., 1:])).max(1)
    return np.arccosh(gaps) if hyperbolic else np.sqrt(2 * gaps)


def _as_targets(embedding: DistributionEmbedding) -> ranks.Targets:
    """Group nodes that are alike in width and near one another."""
    table, size = as_arrays(embedding), ranks.GROUP
    narrowest, widest = (scales.numpy() for scales in scale_range(embedding))
    means = table.loc[:, int(table.hyperbolic) :]
    order = KDTree(means, LANES, compact_nodes=False, balanced_tree=False).indices
    order = order[np.argsort(np.floor(np.log2(widest[order])), kind="stable")]
    groups = np.pad(order, (0, -len(order) % size), mode="edge").reshape(-1, size)
    members = _terms(means[groups], table.hyperbolic)
    centers = _terms(members[..., 1:].mean(1), table.hyperbolic)
    peak, radii = log_peaks(embedding).numpy(), _radii(centers, members, table.hyperbolic)
    extents = np.column_stack([radii, widest[groups].max(1), peak[groups].max(1)])
    terms = members.reshape(groups.size, -1)
    terms[len(order) :] = np.nan  # which is under no limit
    return ranks.Targets(
        groups.ravel(),
        to_tiles(terms),
        to_tiles(_padded(centers, LANES, np.nan)),
        to_tiles(extents),
        narrowest[:, None],
    )
