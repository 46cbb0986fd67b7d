"""Other parts and versions of WordNet, through nltk."""

import re
import warnings
from typing import Any

from .._arguments import require_choice
from ..hierarchy import Hierarchy

# A quote after a mark begins the examples. Other quotes are part of the definition.
_EXAMPLES = re.compile(r'(?:[;:]|(?<!e\.g\.),)\s*".*')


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
    definitions = _definitions(reader, pos)
    hierarchy = Hierarchy.from_edges(
        edges,
        nodes=(synset.name() for synset in synsets),
        definitions={synset.name(): definitions[synset.offset()] for synset in synsets},
        synonyms={
            synset.name(): [lemma.replace("_", " ") for lemma in synset.lemma_names()]
            for synset in synsets
        },
    )
    return hierarchy if root is None else hierarchy.subtree(root)


def _definitions(reader: Any, pos: str) -> dict[int, str]:
    """By offset. nltk's own lose their quoted phrases, and keep the authors of the examples."""
    lines = (line for line in reader.raw(f"data.{pos}").splitlines() if line[:1].isdigit())
    return {
        int(line.partition(" ")[0]): _EXAMPLES.sub("", line.partition("|")[2]).strip("; ")
        for line in lines
    }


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
