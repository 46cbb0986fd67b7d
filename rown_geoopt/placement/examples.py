"""Which questions the ranker learns from."""

from typing import NamedTuple

import numpy as np

from .._arrays import Array, Indices
from .encoder import Encoder, texts_of
from .evidence import Evidence, Terms
from .terms import Words

MOST = 20_000
_BARE, _HOMELESS, _NONSENSE = 0.1, 0.02, 0.02
"""As shares of the ordinary examples: by name alone, without their branch, and without sense."""


class Plan(NamedTuple):
    """The examples, in random order. A negative ``own`` counts from the end of the nonsense."""

    own: Indices
    hidden: Indices
    bare: Array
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


def choose(evidence: Evidence, encoder: Encoder, random: np.random.Generator) -> Plan:
    """Leaves, and small branches as if they were new; then the kinds that a user also brings."""
    hierarchy = evidence.hierarchy
    below = hierarchy.n_descendants
    small = (hierarchy.depth > 0) & (below <= max(10, len(hierarchy) / 50))
    ordinary = random.permutation(np.flatnonzero(small))[:MOST]

    def some(share: float) -> Indices:
        return random.permutation(ordinary)[: int(share * len(ordinary)) + 1]

    bare = np.array([node for node in some(_BARE) if evidence.words[node].definition], np.int64)
    homeless = some(_HOMELESS)
    branches = [_branch(hierarchy.closure.row(node), below, node) for node in homeless]
    words = [_scrambled(evidence.words[node], random) for node in some(_NONSENSE)[:150]]
    vectors = encoder.encode(texts_of(words), lambda *_: None, keep=False)
    absent = np.full(len(words), -1)
    nonsense = Terms(words, vectors.reshape(len(words), 2, -1), absent, absent)

    own = np.concatenate([ordinary, bare, homeless, -1 - np.arange(len(words))])
    hidden = np.concatenate([ordinary, bare, branches, absent])
    kinds = np.repeat(range(4), [len(ordinary), len(bare), len(homeless), len(words)])
    typical = (kinds < 2) & (below[np.maximum(own, 0)] == 0)
    order = random.permutation(len(own))
    return Plan(own[order], hidden[order], (kinds == 1)[order], typical[order], nonsense)


def _branch(ancestors: Indices, below: Indices, node: int) -> int:
    """The highest ancestor that has less than half of the hierarchy below it; or the node."""
    lesser = ancestors[below[ancestors] < len(below) / 2]
    return max(lesser, key=below.__getitem__, default=node)


def _scrambled(words: Words, random: np.random.Generator) -> Words:
    """The same letters in another order; half of the time without the definition."""

    def mixed(text: str) -> str:
        return "".join(random.permutation(list(text[:40])))

    return Words.of(mixed(words.names[0]), mixed(words.definition) * (random.random() < 0.5))
