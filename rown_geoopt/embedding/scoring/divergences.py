"""-KL(source ‖ target) for given pairs, and the pairs where it is greatest."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..._arrays import Array, Indices
from ..rows import Rows

N_SAMPLES = 100
_FEW = 1024
"""NumPy scores this many pairs in far less time than an engine takes to load."""
_AT_ONCE = 2**16


def draw_noise(dim: int, n_samples: int = N_SAMPLES, seed: int = 0) -> Array:
    """The standard normal vectors that every source turns into its samples."""
    return np.random.default_rng(seed).standard_normal((n_samples, dim))


class Divergences(NamedTuple):
    """Monte Carlo estimates for pairs of rows, which have the shape ``(n, 2)``, source first."""

    rows: Rows
    noise: Array
    on_engine: Callable[[Indices, Array], Array]
    """Takes many pairs, or those of a user's family, and the noise."""

    def of(self, pairs: Indices) -> Array:
        if len(pairs) > _FEW or not self.rows.is_stock:
            parts = np.array_split(pairs, 1 + len(pairs) // _AT_ONCE)
            return np.concatenate([self.on_engine(part, self.noise) for part in parts])
        sources, targets = (self.rows[ends] for ends in pairs.T)
        points = sources.samples(self.noise)
        gains = targets.log_prob(points) - sources.log_prob(points)
        return np.ascontiguousarray(gains.T).mean(1)  # in one order, however many pairs there are

    def best(self, pairs: Indices, top: int, floors: Array | float = -np.inf) -> Indices:
        """The places of the ``top`` best pairs that score above their floors, the best first.

        Pairs are estimated in the order of an upper bound, until no other can be among the best.
        """
        bounds, floors = np.full(len(pairs), np.inf), np.broadcast_to(floors, len(pairs))
        if self.rows.is_stock:
            bounds = self.rows[pairs[:, 0]].bound(self.rows[pairs[:, 1]], self.noise)
        waiting = np.argsort(-bounds, kind="stable")
        waiting, size = waiting[bounds[waiting] > floors[waiting]], max(2 * top, 64)
        places, scores = waiting[:0], bounds[:0]
        while len(waiting):
            chosen, waiting = np.split(waiting, [size])
            places, scores = np.append(places, chosen), np.append(scores, self.of(pairs[chosen]))
            order = np.lexsort([places, -scores])
            kept = order[scores[order] > floors[places[order]]][:top]
            places, scores, size = places[kept], scores[kept], 2 * size
            if len(kept) == top:
                waiting = waiting[bounds[waiting] >= scores[-1]]
        return places
