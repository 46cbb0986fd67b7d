"""How well a layout keeps neighbours, depth and distances."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.stats import spearmanr
from torch import Tensor

from .._arguments import require_choice, require_integer
from . import continuity
from .base import as_generator
from .cloud import Cloud, FlatCloud, PointSet
from .frames import find_root, numbers_of
from .neighbours import nearest_others, ranks
from .spaces import SPACES, as_cloud, as_input

_N_PAIRS = 100_000
_LEAST_SAMPLE, _MOST_SAMPLE = 100, 5000  # points, among which all distances are taken


class Quality(NamedTuple):
    """Scores of a layout; 1 is the best, but for tears. A correlation with a constant is NaN."""

    recall: float
    """The share of a point's nearest neighbours in the layout that are so in the input."""
    trustworthiness: float
    """Venna and Kaski's score, which weighs each false neighbour by its rank in the input."""
    radius_correlation: float
    """Spearman's, of all points' distances from the centre; NaN for points that have no depth."""
    distance_correlation: float
    """Spearman's, of the distances within all pairs, or 100,000 random ones."""
    n_neighbors: int
    n_points_scored: int
    """Those whose neighbours were looked for, among all points."""
    q_local: float = math.nan
    """The share of near neighbours that is kept, by path lengths on the 20-neighbour graph."""
    q_global: float = math.nan
    """The same for all larger neighbourhoods; a random layout has about 0.5 or more."""
    tears: int = 0
    """Edges of the input's spanning tree that are drawn longer than 1, and over twice as long."""


def quality(
    X: Any,
    layout: Any,
    *,
    input_space: str = "auto",
    k: float = 1.0,
    metric: str | Callable[..., float] = "euclidean",
    use_rep: str | None = None,
    output_space: str = "poincare",
    root: int | str | None = None,
    n_neighbors: int = 10,
    max_points: int = 2000,
    random_state: Any = 0,
) -> Quality:
    """Score a layout of ``X``, with each space's own distances.

    The centre is the row ``root`` if given; otherwise a hyperbolic space's origin, or the mean of
    Euclidean points. Neighbours are scored for all points, or a sample of ``max_points``. Points
    at equal distances in the input share the best of their ranks. The last three scores take the
    sample for the whole input. The input's arguments are as in `COSNE`.

    >>> X = np.random.default_rng(0).uniform(-0.5, 0.5, (50, 2))
    >>> quality(X, -X).recall
    1.0
    """
    require_choice("output_space", output_space, SPACES)
    given = as_input(*numbers_of(X, input_space, use_rep), k, metric)
    root, advice = find_root(root, X, given), "A flat layout needs output_space='euclidean'."
    drawn = as_cloud(layout, output_space, name="the layout", advice=advice)
    require_integer("n_neighbors", n_neighbors)
    require_integer("max_points", max_points)
    if 2 * n_neighbors >= len(given):
        raise ValueError(
            f"n_neighbors must be less than half of the {len(given):,} points, got {n_neighbors}."
        )
    return score(given, drawn, root, None, n_neighbors, max_points, random_state)


def score(
    given: PointSet,
    layout: Cloud,
    root: int | None,
    shown: Cloud | None = None,
    n_neighbors: int = 10,
    max_points: int = 2000,
    random_state: Any = 0,
) -> Quality:
    """`quality`, for three points or more.

    ``shown`` holds the layout's places on a picture, which then count for all but the radii.
    """
    size, random = len(given), as_generator(random_state)
    if len(layout) != size:
        raise ValueError(
            f"X has {size:,} rows but the layout has {len(layout):,}; they must match."
        )
    count, max_points = min(n_neighbors, (size - 1) // 2), min(max_points, given.n_affordable)
    shown, has_depth = layout if shown is None else shown, given.has_depth or root is not None
    order = torch.from_numpy(random.permutation(size))
    rows = order[:max_points].sort().values
    places = ranks(given, rows, nearest_others(shown, count, rows).rows)
    excess = (places - count).clamp(min=0).double().mean()
    sample = order[: min(max(max_points, _LEAST_SAMPLE), _MOST_SAMPLE)].sort().values
    lengths, part = given[sample].all_distances(), shown[sample]
    sized = shown if has_depth else FlatCloud(shown.tangents())  # its size then means nothing
    units = continuity.unit_of(given, root), continuity.unit_of(sized, root)
    if isinstance(given, Cloud):
        pairs = sample_pairs(size, _N_PAIRS, random)
        distances = given.distances(*pairs), shown.distances(*pairs)
    else:  # a pair on its own would cost as much as a whole row
        first, second = sample_pairs(len(sample), _N_PAIRS, random)
        distances = torch.from_numpy(lengths)[first, second], part.distances(first, second)
    radii = (cloud.radii_from(cloud.centre(root)) for cloud in (given, layout))
    return Quality(
        float((places <= count).double().mean()),
        float(1 - 2 * excess / (2 * size - 3 * count - 1)),
        _spearman(*radii) if has_depth else math.nan,
        _spearman(*distances),
        count,
        len(rows),
        *continuity.co_ranking(lengths, part),
        continuity.count_tears(lengths, part, units),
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
