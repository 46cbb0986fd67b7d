"""The stages of a fit, in their order."""

import contextlib
import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._arguments import require_positive
from .._arrays import Array
from .._kernels import kernels_allowed
from ..embedding import archive
from ..embedding.training.checkpoints import Checkpoint
from ..io.atomic import PUBLIC, limited_to, permissions_of, require_writable
from ..io.messages import option
from ..nn import DistributionEmbedding
from . import evidence, kinds, sources
from .corpus import Corpus
from .model import Kinds, Progress, WordEmbedding
from .patterns import ENGLISH_PATTERNS, Pattern
from .skipgram import SkipGram
from .vocabulary import Vocabulary


class Fit(NamedTuple):
    words: Vocabulary
    counts: Array
    table: DistributionEmbedding
    kinds: Kinds
    n_pairs: int
    refusal: str
    losses: list[float]


def fit(
    model: WordEmbedding,
    source: sources.Source,
    known_pairs: evidence.KnownPairs | None,
    encoding: str,
    callback: Callable[[Progress], object] | None,
    checkpoint: str | os.PathLike[str] | None,
    interval: float,
) -> Fit:
    """It takes the arguments of `WordEmbedding.fit`, and changes nothing of the model."""

    def stage(name: str) -> sources.Report:
        return lambda done, total: callback and callback(Progress(name, done, total))

    given = ENGLISH_PATTERNS if model.patterns is None else model.patterns
    patterns, known = list(map(Pattern.parse, given)), evidence.as_known(known_pairs)
    opened: list[Path] = []
    if checkpoint is not None:
        require_writable(checkpoint)
        require_positive("checkpoint_every", interval)
    with tempfile.TemporaryFile() as file, contextlib.ExitStack() as stack:
        passages = sources.passages(source, encoding, stage("Reading"), opened)
        corpus = Corpus(passages, file, model.min_count)
        permissions = permissions_of(*opened) & getattr(known, "_permissions", PUBLIC)
        stack.enter_context(limited_to(permissions))
        words, random = Vocabulary(corpus.words), np.random.default_rng(model.random_state)
        epochs = model.epochs or int(np.clip(4e6 / corpus.n_words + 1, 2, 50))
        is_compiled = model.engine != "torch" and kernels_allowed()
        skipgram = SkipGram(corpus, model.dim, model.window, epochs, random, is_compiled)
        state = _Snapshot(skipgram, corpus.digest, model.get_params() | {"epochs": epochs})
        if saver := checkpoint is not None and Checkpoint(checkpoint, interval, state):
            saver.restore()
        found = evidence.gather(corpus, words, patterns, known, stage("Finding is-a pairs"))
        for done in skipgram:
            if saver:
                saver.save_if_due()
            stage("Learning similarity")(done, skipgram.total)
    words._permissions, table = permissions, model._new_table(len(words), seed=0)
    directions = kinds.directions_of(skipgram.vectors, corpus.counts, found.singulars)
    n_pairs, least = found.support.nnz, 10 if len(known) else max(10, len(words) // 20)
    if n_pairs < least:
        refusal = (
            f"This model answers no is-a questions: it has evidence of {n_pairs:,} is-a pairs, and "
            f"needs at least {least:,}. Fit it with more text, with "
            f"{option('patterns')} in the text's language, or with {option('known_pairs')}."
        )
        kinds.place(table, directions, np.zeros(len(words)))
        nothing = Kinds(*[np.zeros(0, np.int64)] * len(Kinds._fields))
        return Fit(words, corpus.counts, table, nothing, n_pairs, refusal, [])
    generalities = kinds.generalities(directions, found)
    kinds.place(table, directions, generalities)
    normalisers, losses = kinds.train(table, found, skipgram.seed, stage("Learning is-a"))
    answers = Kinds(found.singulars, generalities, normalisers, *found.odds())
    return Fit(words, corpus.counts, table, answers, n_pairs, "", losses)


class _Snapshot:
    """Skip-gram's state, for a `Checkpoint`. The other stages are short, and are run again."""

    def __init__(self, skipgram: SkipGram, digest: str, settings: dict[str, Any]) -> None:
        names = "dim", "min_count", "window", "epochs", "random_state"
        self._skipgram, self._digest = skipgram, digest
        self._settings = {name: settings[name] for name in names}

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
