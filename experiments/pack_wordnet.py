"""Write the packaged nouns of WordNet anew, from nltk's corpus."""

import lzma
from collections.abc import Iterable
from importlib.resources.abc import Traversable

from rown_geoopt.datasets import wordnet_from_nltk
from rown_geoopt.datasets._wordnet import NOUNS, WORDS
from rown_geoopt.io.atomic import write_atomically


def pack(file: Traversable, rows: Iterable[Iterable[str]]) -> None:
    text = "".join("\t".join(row) + "\n" for row in rows)
    write_atomically(str(file), lzma.compress(text.encode(), preset=9))


def main() -> None:
    nouns = wordnet_from_nltk()
    rows = [[str(name)] for name in nouns.names]
    for child, parent in nouns.edges.tolist():
        rows[child].append(str(parent))
    pack(NOUNS, rows)
    pairs = zip(nouns.definitions, nouns.synonyms, strict=True)
    pack(WORDS, ((definition, *lemmas) for definition, lemmas in pairs))


if __name__ == "__main__":
    main()
