"""WordNet's is-a hierarchies.

``python -m rown_geoopt.datasets._wordnet`` rebuilds the packaged nouns from nltk's corpus.
"""

import lzma
import warnings
from importlib import resources
from typing import Any

import numpy as np

from .._arguments import require_choice
from ..hierarchy import Hierarchy
from ..io import write_atomically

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


def wordnet_from_nltk(
    pos: str = "noun", root: str | None = None, *, corpus: Any = "wordnet"
) -> Hierarchy:
    """A hierarchy from any WordNet that nltk can read. It needs the ``nltk`` extra.

    Parameters
    ----------
    pos
        ``"noun"`` or ``"verb"``.
    root
        Keep only this node and those below it.
    corpus
        The name of an installed corpus, such as ``"wordnet31"``, or a ``WordNetCorpusReader``.
        nltk looks below ``nltk.data.path``, which the ``NLTK_DATA`` variable extends.
    """
    require_choice("pos", pos, ("noun", "verb"))
    reader = _open_corpus(corpus) if isinstance(corpus, str) else corpus
    synsets = list(reader.all_synsets(pos[0]))
    edges = [
        (synset.name(), parent.name())
        for synset in synsets
        for parent in synset.hypernyms() + synset.instance_hypernyms()
    ]
    hierarchy = Hierarchy.from_edges(edges, nodes=(synset.name() for synset in synsets))
    return hierarchy if root is None else hierarchy.subtree(root)


def _open_corpus(name: str) -> Any:
    try:
        from nltk.corpus import LazyCorpusLoader, WordNetCorpusReader
    except ImportError as error:
        raise ImportError("Reading a WordNet corpus needs nltk: pip install nltk") from error
    reader = LazyCorpusLoader(name, WordNetCorpusReader, None)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The multilingual functions")
            reader.ensure_loaded()
    except LookupError as error:
        needed = " ".join(dict.fromkeys([name, "wordnet"]))  # nltk maps every version to 3.0
        raise LookupError(
            f"nltk cannot open the corpus {name!r}. Run `python -m nltk.downloader {needed}`, or "
            f"set NLTK_DATA to the folder that holds corpora/{name}. nltk says:{error}"
        ) from error
    return reader


def _pack(hierarchy: Hierarchy) -> bytes:
    rows = [[str(name)] for name in hierarchy.names]
    for child, parent in hierarchy.edges.tolist():
        rows[child].append(str(parent))
    return lzma.compress("".join("\t".join(row) + "\n" for row in rows).encode(), preset=9)


if __name__ == "__main__":
    write_atomically(str(_NOUNS), _pack(wordnet_from_nltk()))
