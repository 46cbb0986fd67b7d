"""How a word of a raw text is spelt in a model."""

import unicodedata

from ..hierarchy import Name
from ..hierarchy.names import UnknownNodeError
from ..hierarchy.nodes import Nodes

INVISIBLE = "\xad\ufeff\u200b\u200e\u200f"
_TIDY = str.maketrans("’‐‑", "'--", INVISIBLE)


def tidy(text: str) -> str:
    """One spelling for what looks the same.

    >>> tidy("O’Neill")
    "O'Neill"
    """
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_TIDY))


class Vocabulary(Nodes):
    """The words of a model, the commonest first."""

    def find(self, word: Name) -> int:
        """The row of the word as it is, or as a raw text would give it; or else -1."""
        return self._numbers.get(word, self._numbers.get(tidy(str(word)).lower(), -1))

    def index(self, name: Name) -> int:
        if (row := self.find(name)) >= 0:
            return row
        from rapidfuzz import distance, process

        words, scorer = list(map(str, self.names)), distance.OSA.normalized_similarity
        near = process.extract(str(name), words, scorer=scorer, processor=str.lower, limit=5)
        raise UnknownNodeError(
            f"There is no word {name!r}: the corpus has it fewer than min_count times. The nearest "
            f"spellings are {', '.join(repr(word) for word, _, _ in near)}."
        )
