"""Terms that have a node's name in theirs and are something else, as "poodle skirt" is no dog.

Each is a noun of the packaged WordNet in which one word is replaced by a node's name. So "dog
flea: a flea that attacks dogs" may become "hammer flea: a flea that attacks hammers", or "dog
hammer: a hammer that attacks dogs", in which the name has another sense.
"""

import functools
import re
from collections import Counter
from typing import NamedTuple

import numpy as np

from .evidence import Evidence
from .terms import Words
from .tokens import Tokens

_N_PATTERNS = 5000


class _Pattern(NamedTuple):
    words: Words
    slot: str
    """A word of its first name that names another noun."""
    kinds: Tokens
    """Its own names and its parents'."""


@functools.cache
def _patterns() -> list[_Pattern]:
    from ..datasets import wordnet  # and so geoopt, which a stored placer can spare

    nouns, random, patterns = wordnet(), np.random.default_rng(0), []
    names = [[name.replace("_", " ") for name in some] for some in nouns.synonyms]
    n_senses, parents = Counter(name for some in names for name in some), nouns.deepest_parent
    for node in random.permutation(np.flatnonzero(parents >= 0)).tolist():
        own = names[node]
        if slots := [word for word in own[0].split() if n_senses[word] > (word in own)]:
            words = Words.of(own[0], nouns.definitions[node], own)
            kinds = Tokens.of(Words.of("", "", own + names[parents[node]]))
            patterns.append(_Pattern(words, slots[random.integers(len(slots))], kinds))
        if len(patterns) == _N_PATTERNS:
            break
    return patterns


def invent(evidence: Evidence, likes: list[Words], random: np.random.Generator) -> list[Words]:
    """An impostor in the form of each of ``likes``, so that the form does not give it away.

    A noun is left out if its name or its parent's holds a name of the hierarchy, since it may well
    belong there. If that leaves too few, as for WordNet itself, the list is empty.
    """
    spans = evidence.index.lexicon.spans
    foreign = [p for p in _patterns() if not any(any(spans(name)) for name in p.kinds.names)]
    # Without a definition, only the last word shows what a thing is.
    telling = [p for p in foreign if not p.words.names[0].endswith(p.slot)]
    if len(telling) < 50:
        return []
    short = np.array([1 / min(len(name.split()) or 1 for name in w.names) for w in evidence.words])
    weights = short**2 * (1 + evidence.children.lengths)
    impostors = []
    for like, node in zip(
        likes, random.choice(len(weights), len(likes), p=weights / weights.sum()), strict=True
    ):
        pool = foreign if like.definition else telling
        names = evidence.words[node].names
        name = min(random.permutation(names).tolist(), key=lambda name: len(name.split()))
        if random.random() < 0.2:  # only a part of the name, as "Irish stew" has of "Irish setter"
            name = names[0].partition(" ")[0]
        impostors.append(_filled(pool[random.integers(len(pool))], name, like))
    return impostors


def _filled(pattern: _Pattern, name: str, like: Words) -> Words:
    fill = functools.partial(
        re.compile(rf"\b{re.escape(pattern.slot)}(?=s?\b)").sub, lambda _: name
    )
    first, *others = map(fill, pattern.words.names[: len(like.names)])
    return Words.of(first, fill(pattern.words.definition) if like.definition else "", others)
