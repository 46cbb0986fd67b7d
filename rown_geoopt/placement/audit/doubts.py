"""How plausible a link is, judged with the link left out."""

import numpy as np
from scipy import sparse, special

from ..._arrays import Array, Indices
from ..judge import BATCH, Judge
from ..lists import pick
from .surroundings import Surroundings, marks

WEIGHTS = 1.0, 2.0, 4.0, 1.0
"""Of the four likenesses in `Likeness.support`, beside 1 for the placer's log-probability."""


class Likeness:
    """How alike a child and its parent are, in standard deviations of the hierarchy's links.

    The placer follows a node's siblings, so it misses an error that they share. Such errors lie
    where children are unlike their parents.
    """

    def __init__(self, around: Surroundings) -> None:
        self._parents, self._texts = around.evidence.parents, around.evidence.vectors[:, 0]
        weighted = around.names @ sparse.diags_array(around.rarity)
        self._names = (sparse.diags_array(weighted.power(2).sum(1) ** -0.5) @ weighted).tocsr()
        edges, size = around.evidence.hierarchy.edges, len(self._texts)
        cosines = self._cosines(edges)
        self._mean, self._spread = cosines.mean(0), np.maximum(cosines.std(0), 0.01)
        (child, parent), values = edges.T, self._standard(cosines)
        self._sums, self._counts = (np.bincount(parent, w, size) for w in (values, None))
        self._wider = self._parents @ self._sums / (self._parents @ self._counts + 1)
        self._upward = np.bincount(child, values, size) / np.maximum(self._parents.sum(1), 1)

    def _cosines(self, pairs: Indices) -> Array:
        """Of the vectors of the texts, and of the names by TF-IDF."""
        parts = (self._texts[some] for some in np.array_split(pairs, 1 + len(pairs) // 4096))
        texts = np.concatenate([(part[:, 0] * part[:, 1]).sum(1) for part in parts])
        names = self._names[pairs[:, 0]].multiply(self._names[pairs[:, 1]]).sum(1)
        return np.column_stack([texts, names])

    def _standard(self, cosines: Array) -> Array:
        return ((cosines - self._mean) / self._spread).mean(1)

    def support(self, pairs: Indices) -> Array:
        """From the pair, the parent's other children, its own siblings' level, and its links."""
        own, (child, parent) = self._standard(self._cosines(pairs)), pairs.T
        is_held, wider = self._parents[child, parent], self._wider[parent]
        family = (self._sums[parent] - is_held * own + wider) / (self._counts[parent] - is_held + 1)
        return np.column_stack([own, family, wider, self._upward[parent]]) @ WEIGHTS


def chances(around: Surroundings, judge: Judge, pairs: Indices) -> Array:
    """From each child's text: that this is its parent, if none of its other parents is."""
    evidence, parts = around.evidence, []
    for start in range(0, len(pairs), BATCH):
        child, parent = pairs[start : start + BATCH].T
        terms, wanted = evidence.of_nodes(child), marks(parent[:, None], len(evidence.words))
        nodes, _, scores = judge.weigh(evidence, terms, wanted)
        shares, is_asked = judge.probabilities(terms, scores), nodes == parent[:, None]
        others = (shares * ~is_asked * pick(evidence.parents[child], nodes)).sum(1)
        parts.append((shares * is_asked).sum(1) / (1 - others))
    return np.concatenate(parts)


def plausibility(chances: Array, support: Array) -> Array:
    """From 0 to 1; the scale only spreads the usual values over that range."""
    return special.expit(2 + (np.log(chances + 1e-4) + support) / 4)
