"""Skip-gram with negative sampling (Mikolov et al., 2013), the same on any number of threads.

The words are dealt at random into blocks, anew for each part of the text. A pair of a word and
its context falls in the cell of their two blocks, and takes its negatives from the context's
block. The cells of one diagonal share no row of either table, so threads learn them side by side
(Gemulla et al., 2011).
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._arrays import Array
from .._kernels import kernels_allowed
from .._kernels.threads import on_threads, side_by_side
from ..embedding import archive
from . import kernels, reference
from .corpus import Corpus
from .tokens import LINE_END

_SEGMENT, _MOST_BLOCKS = 2**9, 16


class Part(NamedTuple):
    """The pairs of some of the text, and for each batch of them its negatives, cell by cell."""

    pairs: list[Array]
    negatives: list[Array]


class SkipGram:
    """Iterate over it to train. Each step learns one part of the text, and adds 1 to `done`."""

    def __init__(
        self,
        corpus: Corpus,
        dim: int,
        window: int,
        epochs: int | None,
        random: np.random.Generator,
        engine: str,
    ) -> None:
        self._corpus, self._dim, self._window = corpus, dim, window
        self._is_compiled = engine != "torch" and kernels_allowed()
        n_words, self.seed = len(corpus.words), int(random.integers(2**63))
        self._n_blocks = min(max(n_words // 256, 1), _MOST_BLOCKS)
        counts = np.pad(corpus.counts, (0, -n_words % self._n_blocks), "edge")
        self.words, self.contexts = (kernels.new_rows(len(counts), dim) for _ in range(2))
        self.words[:, :dim] = random.uniform(-0.5, 0.5, (len(counts), dim)) / math.sqrt(dim)
        # As in word2vec, a common word is often skipped; but in a small vocabulary all are common.
        rarity = max(1e-4, 3 / n_words) * counts.sum() / counts
        keep = np.minimum(np.sqrt(rarity) + rarity, 1)
        self._keep = np.where(corpus.rows < 0, 0, keep[corpus.rows]).astype(np.float32)
        self._keep[LINE_END] = 1
        shares = counts * keep / (counts * keep).sum()
        self._rates = (0.08 * (1e-4 / shares) ** 0.15).astype(np.float32)  # high for rare words
        noise = (counts**0.75).reshape(-1, self._n_blocks).sum(1)
        self._noise = np.random.default_rng(0).choice(len(noise), 2**20, p=noise / noise.sum())
        self._n_segments = -(-corpus.size // _SEGMENT)
        n_parts = math.ceil(self._n_segments * max(window, 5) / 5000)  # a few million pairs each
        self._n_parts = min(max(n_parts, 4), self._n_segments)
        self.epochs = epochs or int(np.clip(4e6 / corpus.n_words + 1, 2, 50))
        self.done, self.total = 0, self.epochs * self._n_parts

    @property
    def vectors(self) -> Array:
        return self.words[: len(self._corpus.words), : self._dim]

    def __iter__(self) -> Iterator[int]:
        part = self._part(self.done)
        while self.done < self.total:
            part = side_by_side(partial(self._learn, part), partial(self._part, self.done + 1))[1]
            self.done += 1
            yield self.done

    def _part(self, number: int) -> Part:
        """It takes segments from all over the corpus, so that the order of topics is no matter."""
        random, n = np.random.default_rng([self.seed, number]), self._n_blocks
        segments = np.arange(number % self._n_parts, self._n_segments, self._n_parts)
        reads = (self._corpus.read(s * _SEGMENT, _SEGMENT) for s in random.permutation(segments))
        tokens = np.concatenate([piece for read in reads for piece in (read, [LINE_END])])
        is_kept = random.random(len(tokens), np.float32) < self._keep[tokens]
        rows = self._corpus.rows[tokens[is_kept]]
        reaches = random.integers(1, self._window + 1, len(rows), np.int32)
        # Each group of n words, which are about equally common, gives one word to each block.
        groups = random.permuted(np.arange(len(self.words), dtype=np.int32).reshape(-1, n), axis=1)
        block_of = np.empty(len(self.words), np.int32)
        block_of[groups] = np.arange(n)
        pairs, ends = np.empty((2 * reaches.sum(), 2), np.int32), np.zeros((n, n), np.int64)
        kernels.list_pairs(rows, reaches, block_of[rows], ends, pairs)
        cells, negatives = np.split(pairs, ends.ravel())[:-1], []
        for cell, start in enumerate(random.integers(len(self._noise), size=n * n)):
            size = -(-len(cells[cell]) // reference.BATCH) * reference.N_NEGATIVES
            noise = self._noise.take(np.arange(start, start + size), mode="wrap")
            negatives.append(groups[:, cell % n].take(noise).reshape(-1, reference.N_NEGATIVES))
        return Part(cells, negatives)

    def _learn(self, part: Part) -> Part:
        n, rates = self._n_blocks, self._rates * (1 - self.done / self.total)

        def work(cells: Iterator[int], thread: int) -> None:
            compiled = partial(kernels.learn, scratch=kernels.new_scratch(self._dim))
            learn = compiled if self._is_compiled else reference.learn
            for cell in cells:
                learn(self.words, self.contexts, rates, part.pairs[cell], part.negatives[cell])

        for shift in range(n):
            on_threads(partial(work, iter([i * n + (i + shift) % n for i in range(n)])), n)
        return part


class Snapshot:
    """Skip-gram's state, for a `Checkpoint`. The other stages are short, and are run again."""

    def __init__(self, skipgram: SkipGram, digest: str, settings: dict[str, Any]) -> None:
        names = "dim", "min_count", "window", "random_state"
        self._skipgram, self._digest = skipgram, digest
        self._settings = {name: settings[name] for name in names} | {"epochs": skipgram.epochs}

    def get(self) -> dict[str, Array]:
        own = self._skipgram
        fit = {"settings": self._settings, "corpus": self._digest, "seed": own.seed}
        fit |= {"done": own.done, "hierarchy": None}  # a hierarchy's fit looks for the last
        return {"words": own.words, "contexts": own.contexts, "fit": archive.encode(fit)}

    def differences(self, arrays: dict[str, Array]) -> str:
        fit = archive.decode(arrays["fit"])
        old = {name: fit["settings"].get(name) for name in self._settings}
        changes = [f"{k} {old[k]!r}, not {v!r}" for k, v in self._settings.items() if old[k] != v]
        return "; ".join(changes) or ("" if fit.get("corpus") == self._digest else "another corpus")

    def set(self, arrays: dict[str, Array]) -> None:
        own, fit = self._skipgram, archive.decode(arrays["fit"])
        own.words[:], own.contexts[:] = arrays["words"], arrays["contexts"]
        own.seed, own.done = fit["seed"], fit["done"]
