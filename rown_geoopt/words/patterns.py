"""Mentions of is-a pairs, by patterns such as "instruments such as the violin" (Hearst, 1992)."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .._arrays import Array, Indices
from .corpus import Corpus
from .grammar import Grammar
from .tokens import Tokenizer

ENGLISH_PATTERNS = (
    *("Y such as X", "such Y as X", "Y like X", "Y including X", "Y include X", "Y e.g. X"),
    *("Y especially X", "Y particularly X", "Y notably X", "Y for example X"),
    *("Y other than X", "Y except X", "Y called X", "Y known as X"),
    *("X and other Y", "X or other Y", "X and many other Y", "X or any other Y"),
    *("X and similar Y", "X and related Y", "X is one of Y", "X are Y"),
    *("X is a Y", "X is an Y", "X is any Y", "X is the Y", "X was a Y", "X was an Y"),
)
"""X stands for a word or a list of words, and Y for what they are kinds of."""

N_FORMS = 18
"""A mention's form is the number of Y (3 kinds), the length of the list (3), and whether a
preposition binds X (2). Some forms of a pattern are far more reliable than others."""

_REACH = 60


class Pattern(NamedTuple):
    """The words around its X and its Y."""

    before: list[str]
    between: list[str]
    after: list[str]
    broader_first: bool

    @classmethod
    def parse(cls, pattern: str) -> "Pattern":
        """
        >>> Pattern.parse("such Y as X")
        Pattern(before=['such'], between=['as'], after=[], broader_first=True)
        """
        tokenizer = Tokenizer()
        texts = [tokenizer.texts[n] for n in tokenizer.numbers(str(pattern).replace("\0", ""))]
        places = [i for i, text in enumerate(texts) if text in ("X", "Y")]
        if sorted(texts[i] for i in places) != ["X", "Y"] or places[1] - places[0] < 2:
            raise ValueError(
                f"The pattern {pattern!r} must have one X, for the narrower word, and one Y, for "
                "the broader one, with a word or a mark between them, as 'Y such as X' has."
            )
        words, (i, j) = [text.lower() for text in texts], places
        return cls(words[:i], words[i + 1 : j], words[j + 1 :], texts[i] == "Y")


class Matcher:
    """Finds the patterns in parts of a corpus."""

    def __init__(self, corpus: Corpus, grammar: Grammar, patterns: Sequence[Pattern]) -> None:
        literals = {word for p in patterns for word in (*p.before, *p.between, *p.after)}
        self._codes = {word: code for code, word in enumerate(literals, 1)}
        self._code_of = np.array([self._codes.get(t.lower(), 0) for t in corpus.tokens], np.int16)
        self._grammar, self._patterns = grammar, patterns

    def mentions(self, tokens: Array) -> Indices:
        """Rows of the place of X, the place of Y, the pattern's number and the mention's form."""
        tags, codes = self._grammar.tags[tokens].tobytes(), self._code_of[tokens]
        found = [
            (x, y, number, 6 * (b"pu".find(tags[y]) + 1) + 2 * min(len(xs) - 1, 2) + is_bound)
            for number, pattern in enumerate(self._patterns)
            for xs, y in self._matches(pattern, tags, codes)
            for x, is_bound in xs
        ]
        return np.array(found, np.int64).reshape(-1, 4)

    def _matches(
        self, pattern: Pattern, tags: bytes, codes: Array
    ) -> Iterator[tuple[list[tuple[int, bool]], int]]:
        before, between, after = ([self._codes[word] for word in words] for words in pattern[:3])
        starts = np.flatnonzero(codes[: -len(between)] == between[0])
        for offset, code in enumerate(between):
            starts = starts[codes[starts + offset] == code]
        for start in starts.tolist():
            stop, backwards = start + len(between), tags[max(0, start - _REACH) : start][::-1]
            left = [(start - 1 - i, b) for i, b in self._heads(self._grammar.left, backwards)]
            if not left or not _holds(codes, left[-1][0] - len(before) - 2, left[0][0], before):
                continue
            forwards = tags[stop : stop + _REACH]
            right = [(stop + i, b) for i, b in self._heads(self._grammar.right, forwards)]
            if right and _holds(codes, right[0][0], right[-1][0] + len(after) + 1, after):
                yield (right, left[0][0]) if pattern.broader_first else (left, right[0][0])

    def _heads(self, phrase: re.Pattern[bytes], tags: bytes) -> Iterator[tuple[int, bool]]:
        """The head of each phrase of the list that the tags begin with, and if it is bound."""
        position = 0
        while found := phrase.match(tags, position):
            yield found.start(1), tags[found.end() : found.end() + 1] in (b"o", b"i")
            if not (joint := self._grammar.joint.match(tags, found.end())):
                return
            position = joint.end()


def _holds(codes: Array, start: int, stop: int, wanted: list[int]) -> bool:
    return not wanted or set(wanted) <= set(codes[max(start, 0) : stop].tolist())
