"""A term's words as stems, and the kinds of item that are counted in them."""

import functools
import re
import unicodedata
from collections.abc import Iterable
from itertools import chain, pairwise
from typing import NamedTuple

from .terms import Words

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, kana and Han: a word a letter
_WORD = rf"[{_UNSPACED}]|(?:(?![{_UNSPACED}])[\w\u0300-\u036f\u0900-\u0dff])+"
_PATTERNS = {
    (is_ascii, marks): re.compile(word + "|[,;:.(&]" * marks)
    for is_ascii, word in enumerate([_WORD, "[a-z0-9]+"])
    for marks in (False, True)
}
_DEFINITION_WORDS = 40

Phrase = tuple[str, ...]


@functools.lru_cache(maxsize=2**17)
def _stem(word: str) -> str:
    """Without the commonest plural endings of European languages."""
    if len(word) > 3 and word[-1] == "s" and word[-2] != "s":
        word = word[:-1]
    if len(word) > 3 and word[-1] == "e":
        word = word[:-1]
    return word[:-1] + "i" if len(word) > 3 and word[-1] == "y" else word


def _stems(text: str, marks: bool) -> Phrase:
    plain = unicodedata.normalize("NFKC", text).casefold()
    return tuple(map(_stem, _PATTERNS[plain.isascii(), marks].findall(plain)))


class Tokens(NamedTuple):
    """The stems of a term's words. The definition keeps its punctuation."""

    names: tuple[Phrase, ...]
    definition: Phrase

    @classmethod
    def of(cls, words: Words) -> "Tokens":
        names = dict.fromkeys(filter(None, [_stems(name, False) for name in words.names]))
        return cls(tuple(names) or (("",),), _stems(words.definition, True)[:_DEFINITION_WORDS])

    def name_words(self) -> Iterable[str]:
        return dict.fromkeys(chain(*self.names))

    def name_pieces(self) -> Iterable[str]:
        """The words of the names, and the two ends of the long ones."""
        return dict.fromkeys(chain.from_iterable(map(_pieces, chain(*self.names))))

    def all_words(self) -> Iterable[str]:
        return dict.fromkeys(chain(*self.names, self.definition))

    def endings(self) -> Iterable[str]:
        """How the names end and begin."""
        cues = [(n[-1], "-" + n[-1][-3:], "^" + n[0], " " + " ".join(n[-2:])) for n in self.names]
        return dict.fromkeys(chain(*cues))

    def openings(self) -> Iterable[str]:
        """The first words of the definition: alone, in pairs, and the first three together."""
        start = self.definition[:7]
        pairs = map(" ".join, pairwise(start))
        return dict.fromkeys(chain(start[:5], pairs, ["^" + " ".join(start[:3])]))


def _pieces(word: str) -> Phrase:
    return (word, word[:5] + "-", "-" + word[-4:]) if len(word) > 5 else (word,)
