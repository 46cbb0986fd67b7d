"""A corpus as numbered tokens in a temporary file, so that it is read and cut only once."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np

from .._arrays import Array, Indices
from ..io.messages import option
from .tokens import LINE_END, Tokenizer

_PART = 2**20


class Corpus:
    """The tokens of the ``passages``, which are written to the empty ``file``.

    Attributes
    ----------
    tokens, token_counts, is_word
        The distinct tokens as written, how often each occurs, and whether it is no punctuation.
    words, counts
        The words that occur ``min_count`` times or more, the commonest first.
    rows
        For each token, its place in `words`, or -1.
    digest
        Tells this corpus from any other.
    """

    def __init__(self, passages: Iterable[str], file: IO[bytes], min_count: int) -> None:
        tokenizer, self._file = Tokenizer(), file
        self.size = sum(file.write(tokenizer.numbers(t).tobytes()) for t in _joined(passages)) // 4
        self.tokens, self.is_word = tokenizer.texts, np.array(list(map(bool, tokenizer.words)))
        self.token_counts, digest = np.zeros(len(self.tokens), np.int64), hashlib.sha256()
        for part in self.parts():
            self.token_counts += np.bincount(part, minlength=len(self.tokens))
            digest.update(part.data)
        numbers: dict[str, int] = {}
        word_of = np.array([numbers.setdefault(word, len(numbers)) for word in tokenizer.words])
        totals = np.bincount(word_of, self.token_counts * self.is_word).astype(np.int64)
        common = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals >= min_count)]
        self.words: list[str] = np.array(list(numbers), object)[common].tolist()
        self.counts, self.n_words = totals[common], int(totals.sum())
        places = np.full(len(totals), -1, np.int32)
        places[common] = np.arange(len(common))
        self.rows: Indices = places[word_of]
        digest.update(ascii(self.words).encode())
        self.digest = digest.hexdigest()
        if len(self.words) < 2:
            raise ValueError(
                f"The corpus is too small: it has {self.n_words:,} words, of which "
                f"{len(self.words)} distinct ones occur {min_count} times or more. Give more text, "
                f"with spaces between its words, or lower {option('min_count')}."
            )
        if not any(self._has_neighbours(part) for part in self.parts()):
            raise ValueError(
                "No line of the corpus has two of its common words. Give a sentence or a paragraph "
                "in each line or string; or, for your own tokens, a list of lists."
            )

    def _has_neighbours(self, part: Array) -> bool:
        lines = np.cumsum(part == LINE_END)[self.rows[part] >= 0]
        return bool((lines[1:] == lines[:-1]).any())

    def read(self, start: int, size: int) -> Array:
        """The numbers of up to ``size`` consecutive tokens."""
        self._file.seek(4 * start)
        return np.frombuffer(self._file.read(4 * size), np.int32)

    def parts(self) -> Iterator[Array]:
        """The whole text, in order."""
        return (self.read(start, _PART) for start in range(0, self.size, _PART))


def _joined(passages: Iterable[str]) -> Iterator[str]:
    """Short passages, joined into ones that are worth a call."""
    waiting, size = [], 0
    for passage in passages:
        waiting.append(passage)
        if (size := size + len(passage)) >= _PART // 2:
            yield "".join(waiting)
            waiting, size = [], 0
    yield "".join(waiting)
