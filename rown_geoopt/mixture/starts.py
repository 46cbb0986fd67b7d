"""Clusterings from which a mixture starts: a label for each point, and a centre for each label."""

import math

import numpy as np
import torch
from sklearn.cluster import KMeans
from torch import Tensor

from ..distributions.families import Family
from ..geometry import frechet_mean, spatial
from ..geometry.spatial import UNIT
from . import em


def likeliest(
    family: Family, x: Tensor, count: int, floor: float, random: np.random.Generator
) -> tuple[Tensor, Tensor]:
    """Of the two kinds of start, the one that is ahead after an iteration."""
    if count == 1:
        return _with_centres(x, torch.zeros_like(x[:, 0], dtype=torch.int64), count)
    starts = by_direction(x, count, random), by_distance(x, count, random)
    return max(starts, key=lambda start: em.run(family, x, start[0], start[1], floor, 0.0, 1).score)


def by_direction(x: Tensor, count: int, random: np.random.Generator) -> tuple[Tensor, Tensor]:
    """k-means of the tangent vectors at the points' mean, which finds the branches of a tree."""
    vectors = spatial.log(_mean(x), x, UNIT).numpy()
    labels = KMeans(count, random_state=int(random.integers(2**31))).fit_predict(vectors)
    return _with_centres(x, torch.from_numpy(labels).long(), count)


def by_distance(x: Tensor, count: int, random: np.random.Generator) -> tuple[Tensor, Tensor]:
    """Greedy k-means++, which also parts far clusters that lie in nearly one direction."""
    squares = spatial.all_distances(x[[random.integers(len(x))]], x, UNIT)[0].square()
    labels = torch.zeros_like(squares, dtype=torch.int64)
    for label in range(1, count):
        chances = (squares + 1e-300).numpy()
        rows = random.choice(len(x), 2 + int(math.log(count)), p=chances / chances.sum())
        trials = spatial.all_distances(x[rows], x, UNIT).square().minimum(squares)
        best = trials[trials.sum(1).argmin()]
        labels, squares = labels.masked_fill(best < squares, label), best
    centres = _with_centres(x, labels, count)[1]
    return _with_centres(x, spatial.all_distances(x, centres, UNIT).argmin(1), count)


def _with_centres(x: Tensor, labels: Tensor, count: int) -> tuple[Tensor, Tensor]:
    clusters = (x[labels == label] for label in range(count))
    return labels, torch.stack([_mean(points if len(points) else x) for points in clusters])


def _mean(x: Tensor) -> Tensor:
    return frechet_mean(spatial.lift(x, UNIT))[1:]
