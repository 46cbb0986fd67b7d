"""How well a layout keeps neighbours, depth and distances."""

import math
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.stats import spearmanr
from torch import Tensor

from .._arguments import require_choice, require_integer
from . import backends
from .base import as_generator
from .neighbours import nearest_others
from .spaces import SPACES, as_cloud

_N_PAIRS = 100_000


class Quality(NamedTuple):
    """Scores of a layout; 1 is the best of each. A correlation with a constant is NaN."""

    recall: float
    """The share of a point's nearest neighbours in the layout that are so in the input."""
    trustworthiness: float
    """Venna and Kaski's score, which weighs each false neighbour by its rank in the input."""
    radius_correlation: float
    """Spearman's, of all points' distances from the centre."""
    distance_correlation: float
    """Spearman's, of the distances within all pairs, or 100,000 random ones."""
    n_neighbors: int
    n_points_scored: int
    """Those whose neighbours were looked for, among all points."""


def quality(
    X: Any,
    layout: Any,
    *,
    input_space: str = "poincare",
    k: float = 1.0,
    output_space: str = "poincare",
    root: int | None = None,
    n_neighbors: int = 10,
    max_points: int = 2000,
    random_state: Any = 0,
) -> Quality:
    """Score a layout of ``X``, with each space's own distances.

    The centre is the row ``root`` if given; otherwise a hyperbolic space's origin, or the mean of
    Euclidean points. Neighbours are scored for all points, or a sample of ``max_points``. Points
    at equal distances in the input share the best of their ranks.

    >>> X = np.random.default_rng(0).uniform(-0.5, 0.5, (50, 2))
    >>> quality(X, -X).recall
    1.0
    """
    require_choice("output_space", output_space, SPACES)
    given, advice = as_cloud(X, input_space, k), "A flat layout needs output_space='euclidean'."
    drawn = as_cloud(layout, output_space, name="the layout", advice=advice)
    size, random = len(given), as_generator(random_state)
    require_integer("n_neighbors", n_neighbors)
    require_integer("max_points", max_points)
    if len(drawn) != size:
        raise ValueError(f"X has {size:,} rows but the layout has {len(drawn):,}; they must match.")
    if 2 * n_neighbors >= size:
        raise ValueError(
            f"n_neighbors must be less than half of the {size:,} points, got {n_neighbors}."
        )
    rows = torch.from_numpy(np.sort(random.permutation(size)[:max_points]))
    shown = nearest_others(drawn, n_neighbors, rows).rows
    ranks = backends.for_search(len(rows), size).ranks(given, rows, shown)
    excess = (ranks - n_neighbors).clamp(min=0).double().mean()
    pairs = sample_pairs(size, _N_PAIRS, random)
    return Quality(
        float((ranks <= n_neighbors).double().mean()),
        float(1 - 2 * excess / (2 * size - 3 * n_neighbors - 1)),
        _spearman(*(cloud.centred_on(cloud.centre(root)).radii for cloud in (given, drawn))),
        _spearman(given.distances(*pairs), drawn.distances(*pairs)),
        n_neighbors,
        len(rows),
    )


def sample_pairs(size: int, count: int, random: np.random.Generator) -> tuple[Tensor, Tensor]:
    """All pairs of distinct rows, or ``count`` random ones if there are more."""
    if size * (size - 1) // 2 <= count:
        first, second = np.triu_indices(size, 1)
    else:
        first = random.integers(size, size=count)
        second = (first + random.integers(1, size, size=count)) % size
    return torch.from_numpy(first), torch.from_numpy(second)


def _spearman(a: Tensor, b: Tensor) -> float:
    if a.min() == a.max() or b.min() == b.max():
        return math.nan
    return float(spearmanr(a.numpy(), b.numpy()).statistic)
