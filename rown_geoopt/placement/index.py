"""All that is slow to work out from a hierarchy's words, and is therefore stored with a placer."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._arrays import Array, Ragged
from ..hierarchy import Name
from ..hierarchy.names import spelling_key
from . import regression
from .bags import Bag
from .lexicon import Lexicon
from .lists import Numbers, numbered
from .terms import Words
from .tokens import Tokens

TRAITS = "is_defined", "is_capitalised", "definition_length", "name_length", "n_names"


class Index(NamedTuple):
    lexicon: Lexicon
    pieces: Bag
    endings: Bag
    openings: Bag
    spellings: Numbers
    """The `spelling_key` of each id, label and synonym."""
    namesakes: Ragged
    """The nodes that have each of those."""
    traits: Array
    """Of each node, as `traits_of` gives them."""
    family: Array
    """The sum of each node's children's vectors, times itself, and times the node's vector."""
    moments: Array

    @classmethod
    def of(
        cls, ids: Sequence[Name], words: list[Words], vectors: Array, parents: sparse.csr_array
    ) -> "Index":
        tokens = list(map(Tokens.of, words))
        keys, spellings = numbered(map(spellings_of, ids, words))
        sums = parents.T @ vectors[:, 0]
        return cls(
            Lexicon.of(tokens, parents),
            Bag.of(map(Tokens.name_pieces, tokens), parents),
            Bag.of(map(Tokens.endings, tokens), parents),
            Bag.of(map(Tokens.openings, tokens), parents),
            spellings,
            Ragged.from_pairs(keys.values, keys.owners, len(spellings)),
            traits_of(words, tokens),
            np.stack([np.einsum("ij,ij->i", sums, other) for other in (sums, vectors[:, 0])]),
            regression.moments_of(vectors, parents),
        )

    @property
    def bags(self) -> dict[str, tuple[Bag, Callable[[Tokens], Iterable[str]]]]:
        """Each bag by name, with the function that gives a term's items for it."""
        return {
            "words": (self.lexicon.words, Tokens.all_words),
            "pieces": (self.pieces, Tokens.name_pieces),
            "endings": (self.endings, Tokens.endings),
            "openings": (self.openings, Tokens.openings),
        }


def spellings_of(name: Name, words: Words) -> list[str]:
    """Keys that two terms share if they have a name in common, but for plurals and the like."""
    return sorted({spelling_key(text) for text in (str(name), *words.names)} - {""})


def traits_of(words: list[Words], tokens: list[Tokens]) -> Array:
    """What kind of text each is, whatever it means: a row of `TRAITS`."""
    rows = [
        (
            bool(w.definition),
            w.names[0][:1].isupper(),
            len(t.definition),
            len(t.names[0]),
            len(t.names),
        )
        for w, t in zip(words, tokens, strict=True)
    ]
    return np.log1p(np.array(rows, dtype=np.float32))
