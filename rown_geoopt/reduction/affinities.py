"""How much each point attracts its neighbours: t-SNE's P, from a hyperbolic normal."""

import math

import numpy as np
from scipy.sparse import csr_array
from torch import Tensor

from .._arguments import require_positive
from .cloud import PointSet
from .neighbours import Neighbours, Search
from .perplexity import calibrate

_ENTRIES_AT_ONCE = 2**17  # they stay in the processor's cache


def require_perplexity(perplexity: float, n_points: int) -> None:
    require_positive("perplexity", perplexity)
    if not 1 <= perplexity <= n_points - 1:
        raise ValueError(
            f"perplexity counts neighbours, so for {n_points:,} points it must lie from 1 to "
            f"{n_points - 1:,}; got {perplexity:g}. Try {fitting_perplexity(n_points):g}."
        )


def fitting_perplexity(n_points: int) -> float:
    """The usual 30, or a third of the other points if that is less."""
    return float(min(30, max(1, (n_points - 1) // 3)))


def conditional(neighbours: Neighbours, n_points: int, perplexity: float) -> csr_array:
    """Rows p(j|i) ∝ exp(-d²/2σᵢ²) over the neighbours, each with the given perplexity.

    Ties can put it out of reach: a point with more repeats than that gives each an equal share.
    """
    values = _probabilities(neighbours.distances, perplexity)
    return Neighbours(neighbours.rows, values).as_matrix(n_points)


def joint(cloud: PointSet, count: int, perplexity: float) -> csr_array:
    """pᵢⱼ = (p(j|i) + p(i|j)) / 2n, from ``count`` neighbours of each point."""
    return joint_from(Search(cloud, count), perplexity)


def joint_from(search: Search, perplexity: float, compiled: bool = False) -> csr_array:
    """`joint`. If ``compiled``, it is float32, and never takes more memory than at the end."""
    size, count = len(search.cloud), search.count
    if not compiled:
        rows = conditional(search.all(), size, perplexity)
        rows.data /= 2 * size
        return rows + rows.T
    from .backends.cpu.forces import add_transpose  # loads Numba

    columns, values = (np.empty(size * count, dtype=kind) for kind in (np.int32, np.float32))
    for block, found in search:
        entries = slice(block.start * count, block.stop * count)
        columns[entries] = found.rows.numpy().ravel()
        values[entries] = _probabilities(found.distances, perplexity).div_(2 * size).numpy().ravel()
        del found
    return add_transpose(columns, values, count)


def entropy(affinities: csr_array) -> float:
    """-Σ p·log p."""
    blocks = np.array_split(affinities.data, 1 + affinities.nnz // _ENTRIES_AT_ONCE)
    wide = (block.astype(np.float64) for block in blocks)
    return -math.fsum((p * np.log(np.maximum(p, 1e-300))).sum() for p in wide)


def _probabilities(distances: Tensor, perplexity: float) -> Tensor:
    values = distances.square()
    for block in values.split(max(1, _ENTRIES_AT_ONCE // values.shape[1])):
        block.copy_(calibrate(block, perplexity))
    return values
