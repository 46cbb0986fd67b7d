"""Cut text into tokens and number them. It is compiled: Python's dictionaries take far longer."""

import functools
import sys
import unicodedata

import numpy as np

from .._arrays import Array
from .._kernels.jit import inline, kernel
from .vocabulary import INVISIBLE, tidy

LINE_END = 0
"""The number of the token that ends a line."""

_MARK, _SPACE, _LETTER, _JOINER, _APOSTROPHE, _FENCE = range(6)
_MULTIPLIER = -0x61C8864680B583EB  # 2**64 over the golden ratio, as a signed integer


class Tokenizer:
    """Numbers the distinct tokens in the order in which they come.

    A word keeps its inner hyphens, dots, apostrophes and underscores, but not an ending 's.

    >>> tokenizer = Tokenizer()
    >>> [tokenizer.texts[n] for n in tokenizer.numbers("Ada's heart_failure (e.g. COVID-19)")]
    ['Ada', "'s", 'heart_failure', '(', 'e.g', '.', 'COVID-19', ')']
    """

    def __init__(self) -> None:
        self.texts: list[str] = []
        """Each token as it was written."""
        self.words: list[str] = []
        """The name under which each token is learnt; empty for punctuation."""
        self._hashes, self._slots = np.zeros(0, np.int64), np.zeros((0, 2), np.int64)
        self.numbers("\n")

    def numbers(self, text: str) -> Array:
        """The numbers of the text's tokens, of which `fenced` ones stay as they are."""
        codes = np.frombuffer(f"{text}   ".encode("utf-32-le", "replace"), np.int32)
        hashes, spans = np.empty(len(text), np.int64), np.empty((len(text), 2), np.int32)
        with np.errstate(over="ignore"):  # hashes wrap around, also where Numba is switched off
            hashes = hashes[: _cut(codes, _classes(), hashes, spans)]
        n_known = len(self._hashes)
        if len(self._slots) < 2 * (n_known + len(hashes)):
            self._slots = np.zeros((4 << (n_known + len(hashes)).bit_length() - 1, 2), np.int64)
            _look_up(self._hashes, self._slots, 0, np.empty(n_known, np.int32))
        numbers = np.empty(len(hashes), np.int32)
        _look_up(hashes, self._slots, n_known, numbers)
        new = np.flatnonzero(numbers >= n_known)
        firsts = new[np.unique(numbers[new], return_index=True)[1]]
        self._hashes = np.concatenate([self._hashes, hashes[firsts]])
        for start, stop in zip(*spans[firsts].T.tolist(), strict=True):
            self._add(text[start:stop])
        return numbers

    def _add(self, text: str) -> None:
        is_own = text[0] == "\0"
        text = text[1:-1] if is_own else tidy(text)
        self.texts.append(text)
        if is_own:
            is_word = any(unicodedata.category(c)[0] not in "PZC" for c in text)
            self.words.append(text if is_word else "")
        else:
            self.words.append(text.lower() if text.lstrip("_")[:1].isalnum() else "")


def fenced(tokens: list[str]) -> str:
    """A line in which a user's own tokens stand between NULs, which no text holds."""
    try:
        line = "\0" + "\0\0".join(tokens) + "\0\n" if tokens else "\n"
    except TypeError as error:
        raise ValueError(f"Tokens must be strings ({error}). Convert them with str().") from None
    if line.count("\0") != 2 * len(tokens):
        raise ValueError("A token holds a NUL character, so it is not text. Leave it out.")
    return line


@functools.cache
def _classes() -> Array:
    """For each code point. Vowel signs and joiners, as in Hindi and Persian, count as letters."""
    characters = np.arange(sys.maxunicode + 1, dtype=np.uint32).view("U1")
    classes = np.select(
        [np.char.isalnum(characters), np.char.isspace(characters)], [_LETTER, _SPACE]
    )
    signs = "".join(c for c in map(chr, range(2**17)) if unicodedata.category(c)[0] == "M")
    members = {
        _LETTER: signs + INVISIBLE + "_\u200c\u200d",
        _JOINER: "-‐‑.·",
        _APOSTROPHE: "'’",
        _MARK: "\n",
        _FENCE: "\0",
    }
    for kind, text in members.items():
        classes[list(map(ord, text))] = kind
    return classes.astype(np.uint8)


@inline
def _is_possessive(codes: Array, classes: Array, i: int) -> bool:
    is_s = classes[codes[i]] == _APOSTROPHE and codes[i + 1] == ord("s")
    return bool(is_s and classes[codes[i + 2]] != _LETTER)


@inline
def _end_of_token(codes: Array, classes: Array, start: int) -> int:
    kind, i = classes[codes[start]], start + 1
    if kind == _FENCE:
        while codes[i]:
            i += 1
        return i + 1
    if kind != _LETTER:
        return i + 1 if _is_possessive(codes, classes, start) else i
    while True:
        while classes[codes[i]] == _LETTER:
            i += 1
        joins = _JOINER <= classes[codes[i]] <= _APOSTROPHE and classes[codes[i + 1]] == _LETTER
        if not joins or _is_possessive(codes, classes, i):
            return i
        i += 1


@kernel
def _cut(codes: Array, classes: Array, hashes: Array, spans: Array) -> int:
    """Give each token's place and a 64-bit hash, and return their number. Spaces end ``codes``."""
    n, start = 0, 0
    while start < len(codes):
        if classes[codes[start]] == _SPACE:
            start += 1
            continue
        stop, value = _end_of_token(codes, classes, start), np.int64(1)
        for i in range(start, stop):
            value = (value ^ (value >> 29) ^ codes[i]) * _MULTIPLIER + 1
        hashes[n], spans[n, 0], spans[n, 1] = value, start, stop
        n, start = n + 1, stop
    return n


@kernel
def _look_up(hashes: Array, slots: Array, n_known: int, numbers: Array) -> None:
    """Find or enter each hash in an open hash table, whose rows are a hash and its number + 1."""
    mask = len(slots) - 1
    for i in range(len(hashes)):
        slot = (hashes[i] >> 32) & mask
        while slots[slot, 1] and slots[slot, 0] != hashes[i]:
            slot = (slot + 1) & mask
        if not slots[slot, 1]:
            n_known += 1
            slots[slot, 0], slots[slot, 1] = hashes[i], n_known
        numbers[i] = slots[slot, 1] - 1
