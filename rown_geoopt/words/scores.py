"""The is-a score of a fitted model, in NumPy."""

from typing import NamedTuple

import numpy as np

from .._arrays import Array, Indices
from ..embedding.rows import Rows

TEMPER = 5.0
"""A log-density is multiplied by this over the dimension, or it would be far too sure."""


class Kinds(NamedTuple):
    """What the score needs beside the distributions."""

    singulars: Indices
    """For each word, the row that answers for it."""
    generalities: Array
    normalisers: Array
    pairs: Indices
    """The sorted keys, narrower·N + broader, of the pairs that the corpus speaks of, and N²."""
    odds: Array
    """For each, the log-ratio of its mentions for and against."""

    def score(self, rows: Rows, narrower: Indices, broader: Indices) -> Array:
        x, y = self.singulars[narrower], self.singulars[broader]
        density = TEMPER / rows.means.shape[1] * rows[y].log_prob(rows.means[x])
        keys = x * len(self.singulars) + y
        places = np.searchsorted(self.pairs, keys)
        odds = np.where(self.pairs[places] == keys, self.odds[places], 0)
        return density - self.normalisers[x] + self.generalities[y] + odds


def unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
