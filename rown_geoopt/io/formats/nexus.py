"""The trees of a NEXUS file, which are Newick with the leaves perhaps written as numbers."""

import itertools
import re
from collections.abc import Iterator

from ..options import ReadOptions
from ..record import Record, Source
from .clades import Phylogeny, read_one
from .newick import Token, parse_tree, tokenize


def read_nexus(source: Source, options: ReadOptions) -> Record:
    tokens = tokenize(re.sub(r"(?i)\A\s*#NEXUS", "", source.text), "(),:;=")
    trees, taxa, translation = [], dict[str, str](), dict[str, str]()
    for token in tokens:
        command = token.text.casefold()
        if command in ("tree", "utree"):
            _until("=", tokens)
            if found := parse_tree(tokens):
                trees.append(_translated(found, translation, taxa))
        elif token.mark != ";":
            words = _until(";", tokens)
            if command == "taxlabels":
                taxa = {str(number): word.text for number, word in enumerate(words, 1)}
            elif command == "translate":
                translation = _translation(words)
            elif command == "begin":
                translation = {}
    if not trees:
        raise ValueError("It holds no tree. Expected a TREES block, with TREE name = (a,(b,c));")
    return read_one(trees, options.tree)


def _until(mark: str, tokens: Iterator[Token]) -> list[Token]:
    return list(itertools.takewhile(lambda token: token.mark != mark, tokens))


def _translation(words: list[Token]) -> dict[str, str]:
    groups = itertools.groupby(words, lambda word: word.mark == ",")
    entries = [[word.text for word in group] for is_comma, group in groups if not is_comma]
    return {key: " ".join(name) or key for key, *name in entries}


def _translated(tree: Phylogeny, translation: dict[str, str], taxa: dict[str, str]) -> Phylogeny:
    """A leaf is a key of the translation, a taxon, or a taxon's number."""
    inner, own = set(tree.parents), {name: name for name in taxa.values()}
    names = taxa | own | translation
    texts = [text if i in inner else names.get(text, text) for i, text in enumerate(tree.texts)]
    return Phylogeny(tree.parents, texts)
