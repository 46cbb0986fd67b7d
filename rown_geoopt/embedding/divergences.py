"""-KL(source ‖ target) for given pairs of rows, and the pairs where it is greatest."""

from collections.abc import Callable

import numpy as np

from .._arrays import Array, Indices
from .._kernels.threads import in_parallel
from ..nn import DistributionEmbedding
from .kernels import divergences as kernels
from .kernels.nodes import as_arrays, new_scratch

N_SAMPLES = 100
_SAMPLES_PER_THREAD = 10_000


def draw_noise(dim: int, n_samples: int = N_SAMPLES, seed: int = 0) -> Array:
    """The standard normal vectors that every node turns into its samples."""
    return np.random.default_rng(seed).standard_normal((n_samples, dim))


def estimate(table: DistributionEmbedding, sources: Indices, targets: Indices) -> Array:
    """The Monte Carlo estimate for each pair."""
    grain = _SAMPLES_PER_THREAD // N_SAMPLES
    return _run(kernels.estimate, table, sources, targets, draw_noise(table.dim), grain)


def bound(table: DistributionEmbedding, sources: Indices, targets: Indices) -> Array:
    """For each pair, a quick upper bound on its `estimate`."""
    factor = np.linalg.qr(draw_noise(table.dim) / np.sqrt(N_SAMPLES)).R
    return _run(kernels.bound, table, sources, targets, factor, _SAMPLES_PER_THREAD)


def best_pairs(
    table: DistributionEmbedding, sources: Indices, targets: Indices, top: int
) -> tuple[Indices, Array]:
    """The places and the estimates of the ``top`` best pairs, the best first.

    Pairs are estimated in the order of an upper bound, until no other can be among the best.
    """
    bounds = bound(table, sources, targets)
    waiting, size = np.arange(len(bounds)), max(2 * top, 64)
    places, scores = waiting[:0], bounds[:0]
    while len(waiting):
        order = np.argpartition(-bounds[waiting], min(size, len(waiting) - 1))
        chosen, waiting = np.split(waiting[order], [size])
        places = np.append(places, chosen)
        scores = np.append(scores, estimate(table, sources[chosen], targets[chosen]))
        best = np.lexsort([places, -scores])[:top]
        places, scores = places[best], scores[best]
        waiting, size = waiting[~(bounds[waiting] < scores[-1])], 2 * size
    return places, scores


def _run(
    kernel: Callable[..., None],
    embedding: DistributionEmbedding,
    sources: Indices,
    targets: Indices,
    noise: Array,
    grain: int,
) -> Array:
    table, out = as_arrays(embedding), np.empty(len(sources))
    sources, targets, noise = map(np.ascontiguousarray, (sources, targets, noise))

    def work(start: int, stop: int) -> None:
        part, scratch = slice(start, stop), (new_scratch(table), new_scratch(table))
        kernel(table, sources[part], targets[part], noise, out[part], *scratch)

    in_parallel(work, len(out), grain)
    return out
