"""-KL(source ‖ target) for given pairs, and the pairs where it is greatest."""

import numpy as np

from ..._arrays import Array, Indices
from ...distributions.members import Members
from ..backends import Backend

N_SAMPLES = 100
_AT_ONCE = 2**16  # pairs


def draw_noise(dim: int, n_samples: int = N_SAMPLES, seed: int = 0) -> Array:
    """The standard normal vectors that every source turns into its samples."""
    return np.random.default_rng(seed).standard_normal((n_samples, dim))


def of_pairs(backend: Backend, members: Members, pairs: Indices, noise: Array) -> Array:
    """The Monte Carlo estimate for each pair of rows, the source first."""
    parts = np.array_split(pairs.T, 1 + len(pairs) // _AT_ONCE, 1)
    return np.concatenate([backend.estimate(members[s], members[t], noise) for s, t in parts])


def best_pairs(
    backend: Backend, sources: Members, targets: Members, among: Indices, top: int, noise: Array
) -> tuple[Indices, Array]:
    """The ``top`` best of the pairs ``among``, with their estimates, the best first.

    Pairs are estimated in the order of an upper bound, until no other can be among the best.
    """
    bounds, waiting, size = backend.bound(sources, targets, noise), among, max(2 * top, 64)
    rows, scores = among[:0], bounds[:0]
    while len(waiting):
        order = np.argpartition(-bounds[waiting], min(size, len(waiting) - 1))
        chosen, waiting = np.split(waiting[order], [size])
        estimates = backend.estimate(sources.paired(chosen), targets.paired(chosen), noise)
        rows, scores = np.append(rows, chosen), np.append(scores, estimates)
        best = np.lexsort([rows, -scores])[:top]
        rows, scores = rows[best], scores[best]
        waiting, size = waiting[~(bounds[waiting] < scores[-1])], 2 * size
    return rows, scores
