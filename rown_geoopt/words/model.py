"""The estimator. Asking a saved one needs only NumPy."""

from __future__ import annotations

import dataclasses
import os
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self

import numpy as np

from .._arguments import require_choice, require_integer, require_positive
from .._arrays import Array, Indices
from ..embedding import archive, storage
from ..embedding.base import Embedding
from ..embedding.lookups import Ranked, is_many, rows_of, rows_of_pairs, smallest
from ..hierarchy import Name
from ..io.atomic import PUBLIC, limited_to, permissions_of, require_writable
from .scores import Kinds, unit
from .vocabulary import Vocabulary

if TYPE_CHECKING:
    from .._devices import Device
    from .evidence import KnownPairs
    from .sources import Report, Source


class Progress(NamedTuple):
    """What a fit tells its callback."""

    stage: str
    done: int
    total: int


@dataclasses.dataclass(eq=False, repr=False)
class WordEmbedding(Embedding):
    """A distribution for each word of a corpus: what it is like, and what it is a kind of.

    Parameters
    ----------
    dim
        The dimension of the space.
    family
        ``"rown"``, or ``"euclidean"`` for round normals in flat space.
    min_count
        Rarer words are left out.
    window
        How far a word's context reaches on either side, within its line.
    epochs
        Passes over the corpus. By default 2, and more below two million words.
    patterns
        Such as ``"Y such as X"``, in which X is a kind of Y. By default `ENGLISH_PATTERNS`.
    engine
        ``"torch"`` trains with the plain twin of the compiled loop, which is far slower.
    random_state
        The same seed gives the same model, on any number of threads.
    device
        Only ``"cpu"``.

    Attributes
    ----------
    counts_ : numpy.ndarray
        How often each of `names_` occurs.
    n_pairs_ : int
        The distinct is-a pairs that the fit found or was given.
    refusal_ : str
        Why the model answers no is-a questions; empty if it does.

    Examples
    --------
    >>> texts = ["red wine is sweet", "white wine is dry"] * 20
    >>> words = WordEmbedding(dim=4, random_state=0).fit(texts)
    >>> words.names_[:2], words.similarity([("Wine", "wine")]).round(3)
    (['wine', 'is'], array([1.]))
    """

    dim: int = 50
    family: str = "rown"
    _: dataclasses.KW_ONLY
    min_count: int = 20
    window: int = 5
    epochs: int | None = None
    patterns: Sequence[str] | None = None
    engine: str = "auto"
    random_state: int | None = None
    device: Device = "cpu"
    _file: ClassVar = storage.WORD_MODEL

    def fit(
        self,
        corpus: Source,
        *,
        known_pairs: KnownPairs | None = None,
        encoding: str = "utf-8",
        callback: Callable[[Progress], object] | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
        checkpoint_every: float = 10.0,
    ) -> Self:
        """Learn from a corpus, which is read once and never held in memory.

        Parameters
        ----------
        corpus
            A text file (plain, gzip, bzip2 or xz), a folder of them, or a list of those; or any
            iterable of strings, or of lists of tokens, which stay exactly as they are.
        known_pairs
            ``(narrower, broader)`` pairs or a `Hierarchy`, beside what the patterns find.
        encoding
            That of the files.
        callback
            Is called with the `Progress` of each stage.
        checkpoint, checkpoint_every
            A file to write every so many seconds. The same fit goes on from it.
        """
        from ..embedding.training.checkpoints import Checkpoint
        from . import evidence, kinds, patterns, skipgram, sources
        from .corpus import Corpus

        def stage(name: str) -> Report:
            return lambda done, total: callback and callback(Progress(name, done, total))

        self._validate()
        given = patterns.ENGLISH_PATTERNS if self.patterns is None else self.patterns
        parsed, known = list(map(patterns.Pattern.parse, given)), evidence.as_known(known_pairs)
        if checkpoint is not None:
            require_writable(checkpoint)
            require_positive("checkpoint_every", checkpoint_every)
        opened: list[Path] = []
        with tempfile.TemporaryFile() as file:
            passages = sources.passages(corpus, encoding, stage("Reading"), opened)
            text = Corpus(passages, file, self.min_count)
            words, random = Vocabulary(text.words), np.random.default_rng(self.random_state)
            words._permissions = permissions_of(*opened) & getattr(known, "_permissions", PUBLIC)
            run = skipgram.SkipGram(text, self.dim, self.window, self.epochs, random, self.engine)
            state = skipgram.Snapshot(run, text.digest, self.get_params())
            if saver := checkpoint is not None and Checkpoint(checkpoint, checkpoint_every, state):
                saver.restore()
            found = evidence.gather(text, words, parsed, known, stage("Finding is-a pairs"))
            with limited_to(words._permissions):
                for done in run:
                    if saver:
                        saver.save_if_due()
                    stage("Learning similarity")(done, run.total)
        table, refusal = self._new_table(len(words), seed=0), found.refusal(len(known) > 0)
        directions = kinds.directions_of(run.vectors, text.counts, found.singulars)
        usable = None if refusal else found
        self._kinds, losses = kinds.fill(
            table, directions, usable, run.seed, stage("Learning is-a")
        )
        self.counts_, self.n_pairs_, self.refusal_ = text.counts, found.support.nnz, refusal
        return self._adopt(words, table, losses)

    def _validate(self) -> None:
        require_choice("family", self.family, ["rown", "euclidean"])
        super()._validate()
        require_choice("engine", self.engine, ["auto", "compiled", "torch"])
        require_choice("device", str(self.device), ["cpu"])
        require_integer("min_count", self.min_count)
        require_integer("window", self.window)
        if self.epochs is not None:
            require_integer("epochs", self.epochs)
        if not isinstance(self.patterns, list | tuple | None):
            raise ValueError(f"patterns must be a list of strings, got {self.patterns!r}.")

    def similarity(self, pairs: Iterable[Sequence[Name]]) -> Array:
        """For each pair of words, the cosine of the angle between their means at the origin."""
        rows = rows_of_pairs(self.nodes_, pairs, "similarity", "other", "word")
        return np.einsum("ij,ij->i", *(unit(self._rows.means[ends]) for ends in rows.T))

    def neighbors(self, name: Any, top: int = 5, *, coordinates: str | None = None) -> Ranked:
        """The words that are most like a word or a point, with their `similarity`.

        A point has ``coordinates`` as in `vectors`, of which only its direction counts.
        """
        self._rows.require_chart(coordinates)
        row, means = -1 if is_many(name) else self.nodes_.index(name), self._rows.means
        point = np.asarray(name, float) if row < 0 else self._rows.loc[row]
        if point.shape not in (means[0].shape, self._rows.loc[0].shape) or not point.any():
            raise ValueError(f"Give one word, or a vector of {means.shape[1]} numbers, not all 0.")
        rows = np.flatnonzero(np.arange(len(means)) != row)
        return self._best(rows, (unit(means) @ unit(point[-means.shape[1] :]))[rows], top)

    def is_a(self, pairs: Iterable[Sequence[Name]]) -> Array:
        """For each ``(narrower, broader)`` pair, a score: the higher, the likelier.

        It adds the broader word's density at the other's mean, its generality, and what the
        corpus says of that very pair. A plural gets the answers of its singular.
        """
        return self._is_a(*rows_of_pairs(self.nodes_, pairs, "is_a", "broader", "narrower").T)

    def ancestors(self, name: Name, top: int = 5) -> Ranked:
        """The likeliest broader words, with their `is_a` scores. Even the broadest gets a list."""
        own, others = self._others(name)
        return self._best(others, self._is_a(own, others), top)

    def descendants(self, name: Name, top: int = 5) -> Ranked:
        """The likeliest narrower words, of those that score higher below it than above it."""
        own, others = self._others(name)
        scores = self._is_a(others, own)
        is_below = scores > self._is_a(own, others)
        return self._best(others[is_below], scores[is_below], top)

    def generality(self, name: Name | Iterable[Name]) -> Any:
        """The share of the words that seem less general: from 0 to 1. Several give an array."""
        values = self._answers().generalities
        return np.searchsorted(np.sort(values), values[rows_of(self.nodes_, name)]) / len(values)

    def _answers(self) -> Kinds:
        if self.refusal_:
            raise ValueError(self.refusal_)
        return self._kinds

    def _others(self, name: Name) -> tuple[Indices, Indices]:
        """The word's singular, repeated, and every other singular."""
        singulars = self._answers().singulars
        own = singulars[self.nodes_.index(name)]
        others = np.setdiff1d(singulars, own)
        return np.full_like(others, own), others

    def _is_a(self, narrower: Indices, broader: Indices) -> Array:
        return self._answers().score(self._rows, narrower, broader)

    def _best(self, rows: Indices, scores: Array, top: int) -> Ranked:
        require_integer("top", top)
        best = smallest(-scores, top)
        return self._named(rows[best], scores[best])

    def _extras(self) -> dict[str, Array]:
        evidence = archive.encode([self.n_pairs_, self.refusal_])
        return self._kinds._asdict() | {"counts": self.counts_, "evidence": evidence}

    def _restore(self, extras: dict[str, Array]) -> None:
        self.nodes_, self.counts_ = Vocabulary(self.names_), extras["counts"]
        self.nodes_._permissions = self._origin.permissions
        self.n_pairs_, self.refusal_ = archive.decode(extras["evidence"])
        self._kinds = Kinds(*(extras[name] for name in Kinds._fields))
