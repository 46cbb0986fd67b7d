"""WordNet's nouns, which ship with the package. ``experiments.pack_wordnet`` writes them."""

import lzma
from importlib import resources
from importlib.resources.abc import Traversable

import numpy as np

from ..hierarchy import Hierarchy

# One line a noun: its name, then the line numbers of its parents, from 0, all separated by tabs.
NOUNS = resources.files(__package__) / "data" / "wordnet-3.0-nouns.tsv.xz"
# The same lines: the noun's definition, then its lemmas.
WORDS = resources.files(__package__) / "data" / "wordnet-3.0-words.tsv.xz"


def wordnet(root: str | None = None) -> Hierarchy:
    """The 82,115 nouns of WordNet 3.0, by hypernym and instance-hypernym links.

    They ship with the package, under WordNet's licence. Nodes have nltk's names, as ``dog.n.01``.
    A node's synonyms are its lemmas, and its definition is its gloss without the examples.

    Parameters
    ----------
    root
        Keep only this node and those below it.

    Examples
    --------
    >>> wordnet(root="mammal.n.01")
    Hierarchy(nodes=1182, edges=1182, roots=1, depth=9)
    """
    rows, words = _unpack(NOUNS), _unpack(WORDS)
    edges = [(child, int(parent)) for child, row in enumerate(rows) for parent in row[1:]]
    nouns = Hierarchy(
        [row[0] for row in rows],
        np.array(edges),
        definitions=[row[0] for row in words],
        synonyms=[row[1:] for row in words],
    )
    return nouns if root is None else nouns.subtree(root)


def _unpack(file: Traversable) -> list[tuple[str, ...]]:
    lines = lzma.decompress(file.read_bytes()).decode().splitlines()
    return [tuple(line.split("\t")) for line in lines]
