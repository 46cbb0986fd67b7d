"""Which of a node's likeliest ancestors is its parent: a logistic rule over a few clues."""

import numpy as np

from .._arrays import Array
from .training.recipes import RECIPES, WEDGES, Recipe

N_CANDIDATES = 48


def weights(recipe: Recipe) -> tuple[float, ...]:
    """Those of `clues`. ``python -m experiments.embedding.parents`` fits the first two."""
    if recipe is RECIPES["ranking"]:
        return 0.4, -5.57, -0.61, -2.39, -0.8, -5.41
    if recipe is WEDGES:
        return 1.01, -12.99, 0.63, -0.12, -1.57, -3.41
    return 0.5, -7.0, 0.0, -4.0, 0.0, 0.0  # so that older models keep their answers


def clues(scores: Array, gains: Array, distances: Array, over_leaves: Array) -> Array:
    """A row for each candidate, from the best score down. ``gains`` are log widths less the node's.

    A parent is near, is clearly wider, and is the narrowest ancestor. Scores tend to drop where the
    ancestors end, so each drop votes for the narrowest candidate before it, and counts for little
    once one has been narrower than the node. ``over_leaves`` are log widths less a usual leaf's.
    """
    drops = np.diff(scores, append=scores[-1]) ** 2 * 0.1 ** np.cumsum(gains < 0)
    narrowest = [gains[: cut + 1].argmin() for cut in range(len(gains))]
    votes = np.bincount(narrowest, drops, len(gains)) / (drops.sum() or 1)
    columns = np.log(votes + 1e-3), distances, np.log(distances + 1e-6), np.maximum(1 - gains, 0)
    return np.column_stack(
        [*columns, np.log1p(np.arange(len(gains))), np.maximum(1 - over_leaves, 0)]
    )
