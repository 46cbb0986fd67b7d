"""WordNet's nouns, which ship with the package.

``python -m rown_geoopt.datasets._wordnet`` rebuilds their file from nltk's corpus.
"""

import lzma
from importlib import resources

import numpy as np

from ..hierarchy import Hierarchy
from ..io import write_atomically
from ._wordnet_nltk import wordnet_from_nltk

# One line a noun: its name, then the line numbers of its parents, from 0, all separated by tabs.
_NOUNS = resources.files(__package__) / "data" / "wordnet-3.0-nouns.tsv.xz"


def wordnet(root: str | None = None) -> Hierarchy:
    """The 82,115 nouns of WordNet 3.0, by hypernym and instance-hypernym links.

    They ship with the package, under WordNet's licence. Nodes have nltk's names, as ``dog.n.01``.

    Parameters
    ----------
    root
        Keep only this node and those below it.

    Examples
    --------
    >>> wordnet(root="mammal.n.01")
    Hierarchy(nodes=1182, edges=1182, roots=1, depth=9)
    """
    rows = [line.split("\t") for line in lzma.decompress(_NOUNS.read_bytes()).decode().splitlines()]
    edges = [(child, int(parent)) for child, row in enumerate(rows) for parent in row[1:]]
    nouns = Hierarchy([row[0] for row in rows], np.array(edges))
    return nouns if root is None else nouns.subtree(root)


def _pack(hierarchy: Hierarchy) -> bytes:
    rows = [[str(name)] for name in hierarchy.names]
    for child, parent in hierarchy.edges.tolist():
        rows[child].append(str(parent))
    return lzma.compress("".join("\t".join(row) + "\n" for row in rows).encode(), preset=9)


if __name__ == "__main__":
    write_atomically(str(_NOUNS), _pack(wordnet_from_nltk()))
