"""Score how well an embedding reconstructs its hierarchy."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch

from .._compiled.lanes import LANES, new_tiles
from .._compiled.threads import in_parallel
from ..hierarchy import Hierarchy
from ..hierarchy.arrays import Indices, Ragged
from ..nn import DistributionEmbedding
from .kernels import ranks
from .kernels.nodes import Array, as_arrays, new_scratch

_NODES_PER_REPORT = 512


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
    progress: Callable[[int, int], object] | None = None,
) -> Evaluation:
    """Score ``nodes``, which all have ancestors, from the samples that ``noise`` gives each."""
    # Shuffled, the few costly nodes spread evenly over the threads.
    nodes = np.random.default_rng(0).permutation(nodes)
    ancestors = hierarchy.closure.take(nodes)
    ahead = count_ahead(embedding, nodes, ancestors, noise, progress)
    owners = ancestors.owners
    ahead = ahead[np.lexsort([ahead, owners])]
    found = 1 + np.arange(len(ahead)) - ancestors.offsets[owners]
    precision = np.bincount(owners, found / (found + ahead)) / ancestors.lengths
    mean_rank = float(1 + ahead.mean())
    return Evaluation(mean_rank, float(precision.mean()), len(nodes), len(ahead), len(noise))


def count_ahead(
    embedding: DistributionEmbedding,
    nodes: Indices,
    ancestors: Ragged,
    noise: Array,
    progress: Callable[[int, int], object] | None = None,
) -> Indices:
    """For each ancestor of each node, the number of non-ancestors that score at least as well."""
    if not all(parameter.isfinite().all() for parameter in embedding.parameters()):
        raise ValueError("The model holds NaN or infinite values, so it has no ranks; fit it anew.")
    table, targets = as_arrays(embedding), _as_targets(embedding)
    scores, ahead = np.empty(len(ancestors.values)), np.zeros_like(ancestors.values)
    for done in range(0, len(nodes), _NODES_PER_REPORT):

        def work(start: int, stop: int, done: int = done) -> None:
            start, stop = start + done, stop + done
            offsets = ancestors.offsets[start : stop + 1]
            sources = ranks.Sources(nodes[start:stop], offsets, ancestors.values, scores, ahead)
            near, related = np.empty_like(targets.rows), np.full(len(table.loc), -1)
            samples = _as_samples(noise)
            ranks.count_ahead(table, targets, sources, samples, near, related, new_scratch(table))

        size = min(_NODES_PER_REPORT, len(nodes) - done)
        in_parallel(work, size, grain=16)
        if progress is not None:
            progress(done + size, len(nodes))
    return ahead


def _padded(values: Array, multiple: int, padding: float) -> Array:
    shape = (-len(values) % multiple, *values.shape[1:])
    return np.concatenate([values, np.full(shape, padding, dtype=values.dtype)])


def _as_tiles(vectors: Array) -> Array:
    tiles = new_tiles(len(vectors) // LANES, vectors.shape[1])
    tiles[:] = vectors.reshape(len(tiles), LANES, -1).transpose(0, 2, 1)
    return tiles


def _as_samples(noise: Array) -> ranks.Samples:
    tiles = _as_tiles(_padded(noise, LANES, 0))
    shares = _padded(np.full(len(noise), 1 / len(noise)), LANES, 0).reshape(-1, LANES)
    return ranks.Samples(tiles, shares, new_tiles(*tiles.shape[:-1]))


@torch.no_grad()
def _scale_range(embedding: DistributionEmbedding) -> tuple[Array, Array]:
    """Each node's least and greatest standard deviation, over all directions."""
    if embedding.family.covariance == "full":
        parts = zip(embedding.log_scale.split(4096), embedding.shear.split(4096), strict=True)
        scales = torch.cat([torch.linalg.svdvals(embedding.family.scale(*part)) for part in parts])
    else:
        scales = embedding.log_scale.exp()
    return scales.amin(-1).numpy(), scales.amax(-1).numpy()


def _as_targets(embedding: DistributionEmbedding) -> ranks.Targets:
    table, size = as_arrays(embedding), ranks.GROUP * LANES
    narrowest, widest = _scale_range(embedding)
    order = np.argsort(widest)
    means = table.loc[order, int(table.hyperbolic) :]
    square = np.square(means).sum(1)
    terms = np.column_stack([np.sqrt(1 + square) if table.hyperbolic else square / 2, means])
    peak = -embedding.dim * (table.log_scale.mean(1) + math.log(2 * math.pi) / 2)

    def by_group(values: Array) -> Array:
        return np.maximum.reduceat(values[order], np.arange(0, len(order), size))

    return ranks.Targets(
        _padded(order, size, -1),
        _as_tiles(_padded(terms, size, np.nan)),  # NaN is under no limit
        by_group(widest),
        by_group(peak),
        narrowest[:, None],
    )
