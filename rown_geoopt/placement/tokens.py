"""A term's words as stems, and the kinds of item that are counted in them."""

import functools
import re
import unicodedata
from collections.abc import Hashable
from typing import NamedTuple

from .terms import Words

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, kana and Han: a word a letter
_TOKEN = re.compile(rf"[{_UNSPACED}]|(?:(?![{_UNSPACED}])[\w\u0300-\u036f\u0900-\u0dff])+|[,;:.(&]")
_MARKS = frozenset(",;:.(&")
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


def _stems(text: str) -> Phrase:
    return tuple(map(_stem, _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())))


class Tokens(NamedTuple):
    """The stems of a term's words. The definition keeps its punctuation."""

    names: list[Phrase]
    definition: Phrase

    @classmethod
    def of(cls, words: Words) -> "Tokens":
        names = [tuple(s for s in _stems(name) if s not in _MARKS) for name in words.names]
        kept = list(dict.fromkeys(filter(None, names))) or [("",)]
        return cls(kept, _stems(words.definition)[:_DEFINITION_WORDS])

    def name_words(self) -> list[str]:
        return list(dict.fromkeys(word for name in self.names for word in name))

    def name_pieces(self) -> list[str]:
        """The words of the names, and the two ends of the long ones."""
        words = self.name_words()
        ends = [end for w in words if len(w) > 5 for end in (w[:5] + "-", "-" + w[-4:])]
        return list(dict.fromkeys(words + ends))

    def all_words(self) -> list[str]:
        return list(dict.fromkeys([*self.name_words(), *self.definition]))

    def endings(self) -> list[Hashable]:
        """How the names end and begin."""
        cues = ((name[-1], (name[-1][-3:],), (name[0], 0), name[-2:]) for name in self.names)
        return list(dict.fromkeys(cue for some in cues for cue in some))

    def openings(self) -> list[Hashable]:
        """The first words of the definition, alone and in pairs."""
        start = self.definition[:7]
        return list(dict.fromkeys([*start[:5], *zip(start, start[1:], strict=False), start[:3]]))
