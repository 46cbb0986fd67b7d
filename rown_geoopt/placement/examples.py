"""Which questions the ranker learns from."""

from typing import NamedTuple

import numpy as np

from .._arrays import Array, Indices
from ..hierarchy import Hierarchy
from .encoder import Encoder
from .evidence import Evidence, Terms
from .terms import Words

MOST = 20_000
_BARE, _HOMELESS, _NONSENSE = 0.1, 0.02, 0.02
"""As shares of the ordinary examples: by name alone, without their branch, and without sense."""


class Examples(NamedTuple):
    """The terms that the ranker is trained on, in random order."""

    own: Indices
    """The node that each is. A negative number counts from the end of ``nonsense``."""
    hidden: Indices
    """The node that is left out of its evidence, with all below it; or -1."""
    bare: Array
    """Whether it comes by its first name alone."""
    typical: Array
    """Leaves in an intact hierarchy: the examples that are most like new terms."""
    nonsense: Terms

    def terms(self, evidence: Evidence, rows: slice | Indices) -> Terms:
        own = self.own[rows]
        words, vectors, *_ = evidence.of_nodes(np.maximum(own, 0), self.bare[rows])
        for row in np.flatnonzero(own < 0):
            words[row] = self.nonsense.words[own[row]]
            vectors[row] = self.nonsense.vectors[own[row]]
        return Terms(words, vectors, np.maximum(own, -1), self.hidden[rows])


def small_nodes(hierarchy: Hierarchy) -> Indices:
    """The nodes that could have been new terms: leaves, and the tops of small branches."""
    is_small = hierarchy.n_descendants <= max(10, len(hierarchy) / 50)
    return np.flatnonzero(is_small & (hierarchy.depth > 0))


def choose(evidence: Evidence, encoder: Encoder, random: np.random.Generator) -> Examples:
    """The small nodes as if they were new, and a few harder terms of the kinds that users bring."""
    hierarchy = evidence.hierarchy
    below = hierarchy.n_descendants
    ordinary = random.permutation(small_nodes(hierarchy))[:MOST]

    def some(share: float) -> Indices:
        return random.permutation(ordinary)[: int(share * len(ordinary)) + 1]

    bare = np.array([node for node in some(_BARE) if evidence.words[node].definition], np.int64)
    homeless = some(_HOMELESS)
    branches = [_branch(hierarchy.closure.row(node), below, node) for node in homeless]
    words = [_scrambled(evidence.words[node], random) for node in some(_NONSENSE)[:150]]
    nonsense = Terms.new(words, encoder.of_terms(words))

    own = np.concatenate([ordinary, bare, homeless, -1 - np.arange(len(words))])
    hidden = np.concatenate([ordinary, bare, branches, nonsense.own])
    kinds = np.repeat(range(4), [len(ordinary), len(bare), len(homeless), len(words)])
    typical = (kinds < 2) & (below[np.maximum(own, 0)] == 0)
    order = random.permutation(len(own))
    return Examples(own[order], hidden[order], (kinds == 1)[order], typical[order], nonsense)


def _branch(ancestors: Indices, below: Indices, node: int) -> int:
    """The highest ancestor that has less than half of the hierarchy below it; or the node."""
    lesser = ancestors[below[ancestors] < len(below) / 2]
    return max(lesser, key=below.__getitem__, default=node)


def _scrambled(words: Words, random: np.random.Generator) -> Words:
    """The same letters in another order; half of the time without the definition."""

    def mixed(text: str) -> str:
        return "".join(random.permutation(list(text[:40])))

    return Words.of(mixed(words.names[0]), mixed(words.definition) * (random.random() < 0.5))
