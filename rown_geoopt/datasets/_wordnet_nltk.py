"""Other parts and versions of WordNet, through nltk."""

import re
import warnings
from typing import Any

import numpy as np

from .._arguments import require_choice
from .._arrays import Indices
from ..hierarchy import CycleError, Hierarchy
from ..io.messages import warn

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
    numbers = {synset.name(): number for number, synset in enumerate(synsets)}
    edges = [
        (number, numbers[parent.name()])
        for number, synset in enumerate(synsets)
        for parent in synset.hypernyms() + synset.instance_hypernyms()
    ]
    names, definitions = list(numbers), _definitions(reader, pos)
    hierarchy = Hierarchy(
        names,
        _without_cycles(names, np.array(edges)),
        definitions=[definitions[synset.offset()] for synset in synsets],
        synonyms=[[lemma.replace("_", " ") for lemma in s.lemma_names()] for s in synsets],
    )
    return hierarchy if root is None else hierarchy.subtree(root)


def _without_cycles(names: list[str], edges: Indices) -> Indices:
    """The verbs of Princeton's WordNet 3.0 have one. The node with most children stays on top."""
    while True:
        try:
            return Hierarchy(range(len(names)), edges).edges
        except CycleError as error:
            cycle = np.array(error.cycle)
        top = np.bincount(edges[:, 1])[cycle].argmax()
        child, parent = link = cycle[top : top + 2]
        warn(
            f"The corpus has a cycle, so the link from {names[child]} up to {names[parent]} was "
            "left out."
        )
        edges = edges[(edges != link).any(axis=1)]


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
