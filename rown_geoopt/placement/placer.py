"""The estimator."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from torch.distributions import Distribution

from .._arguments import require_integer
from .._arrays import Array, Indices
from .._devices import Device, as_device
from ..embedding import HierarchyEmbedding, archive
from ..embedding.model import NotFittedError
from ..hierarchy import Hierarchy, Name
from ..io.messages import warn
from . import examples, space, storage, tuning
from .audit import AuditQuestions
from .encoder import Encoder, Progress, key_of, keys_as_array, texts_of
from .evidence import Evidence, Terms
from .judge import BATCH
from .learning import learn
from .lists import pick
from .terms import Term, Words, as_terms, require_words, words_of

_LEAST_LINKS = 10
_LEAST_KEPT = 0.8
"""The share of its nodes' texts that a hierarchy must keep, to be the one that was learned."""


@dataclass(frozen=True)
class Placement:
    """Where a term may belong.

    Attributes
    ----------
    name, definition : str
        The term, as it was given.
    parents : list[tuple[Name, float]]
        Nodes with the probability that each is the parent, the likeliest first. What is missing
        from 1 is the probability that the parent is another node, or that the term fits nowhere.
    ancestors : list[tuple[Name, float]]
        Nodes with the probability that each is the parent or above it, the likeliest first: those
        of ``parents`` with all their ancestors, and any other with at least 0.01.
    distribution : torch.distributions.Distribution
        Of the model's family, in the model's space. It is wider when the parent is in doubt.
    existing : list[Name]
        The nodes that already have one of the term's names, the nearest in meaning first.
    added : bool
        Whether the term was added to the model, as a node of this name below its first parent.
    """

    name: str
    definition: str
    parents: list[tuple[Name, float]]
    ancestors: list[tuple[Name, float]] = field(repr=False)
    distribution: Distribution = field(repr=False, compare=False)
    existing: list[Name]
    added: bool = False
    synonyms: tuple[str, ...] = ()

    @property
    def status(self) -> str:
        """``"added"``, ``"exists"``, ``"placed"``, or ``"fits nowhere"`` if no parent has 0.1."""
        if self.added or self.existing:
            return "added" if self.added else "exists"
        return "placed" if self.parents[0][1] >= 0.1 else "fits nowhere"


class TermPlacer(AuditQuestions):
    """Suggest parents for new terms from their text, with calibrated probabilities.

    It needs the extra ``[text]``. See docs/placement.md.

    Parameters
    ----------
    encoder
        A sentence-transformers model: its name on the Hugging Face Hub, or its folder.
    tune
        Also fine-tune a copy of the encoder on the hierarchy's links, with a RoWN head.
    cache
        A folder for the nodes' vectors. A fit that is interrupted goes on from what is there, and
        a later one encodes only the texts that are new. Any number of hierarchies may share it.
    random_state
        A seed. With one, a fit on the CPU repeats.
    device
        Where the encoder computes. The rest is light, and stays on the CPU.

    Attributes
    ----------
    model_ : HierarchyEmbedding
        The model itself, not a copy. The placer follows when nodes are added to it.
    """

    def __init__(
        self,
        encoder: str | os.PathLike[str] = "sentence-transformers/all-MiniLM-L6-v2",
        *,
        tune: bool = False,
        cache: str | os.PathLike[str] | None = None,
        random_state: int | None = None,
        device: Device = "cpu",
    ) -> None:
        self.encoder = encoder
        self.tune = tune
        self.cache = cache
        self.random_state = random_state
        self.device = device

    def __repr__(self) -> str:
        pairs = ((k, getattr(self, k), v) for k, v in vars(TermPlacer()).items())
        return f"TermPlacer({', '.join(f'{k}={own!r}' for k, own, usual in pairs if own != usual)})"

    def __getattr__(self, name: str) -> Any:
        if name in ("model_", "_judge"):
            raise NotFittedError("This placer is not fitted yet; call fit(model) first.")
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def _new_encoder(self) -> Encoder:
        if not isinstance(self.encoder, str | os.PathLike) or not os.fspath(self.encoder):
            raise TypeError(f"encoder must be a model's name or folder, got {self.encoder!r}.")
        name = os.path.expanduser(self.encoder)
        name = os.path.abspath(name) if os.path.isdir(name) else name
        return Encoder(name, as_device(self.device), self.cache)

    def fit(self, model: HierarchyEmbedding, *, callback: Progress | None = None) -> Self:
        """Encode the model's nodes, and learn from their links how to choose a parent.

        ``callback(stage, done, total)`` is called often, for a progress bar. If the fit fails or
        is interrupted, the placer stays as it was.
        """
        hierarchy, progress = _hierarchy_of(model), callback or _silent
        if self.random_state is not None:
            require_integer("random_state", self.random_state, least=0)
        if not isinstance(self.tune, bool):
            raise ValueError(f"tune must be True or False, got {self.tune!r}.")
        if (n_linked := np.count_nonzero(hierarchy.depth)) < _LEAST_LINKS:
            raise ValueError(
                f"Only {n_linked} nodes have a parent, and the placer learns from those. It needs "
                f"at least {_LEAST_LINKS}, and works well from about 200."
            )
        words, encoder = words_of(hierarchy), self._new_encoder()
        require_words(words)
        vectors = encoder.encode(texts_of(words), progress).reshape(len(words), 2, -1)
        evidence = Evidence(hierarchy, words, vectors)
        random = np.random.default_rng(self.random_state)
        plan = examples.choose(evidence, encoder, random)
        judge, lessons = learn(evidence, plan, random, progress)
        tuned = None
        if self.tune:
            seed = self.random_state or 0
            tuned = tuning.tune(evidence, encoder, judge, plan, lessons, seed, progress)
        self.model_, self._encoder, self._evidence = model, encoder, evidence
        self._judge, self._tuned = judge, tuned
        self._learned = _keys(words)
        self._settings = {
            "encoder": encoder.name,
            "tune": self.tune,
            "random_state": self.random_state,
        }
        return self

    def _follow(
        self, known: dict[bytes, Array], moments: dict[str, Array], progress: Progress
    ) -> None:
        """Arrange the model's present hierarchy, if that is still much as it was at the fit."""
        hierarchy = _hierarchy_of(self.model_)
        words, learned = words_of(hierarchy), set(map(bytes, self._learned))
        keys = _keys(words)
        kept = len(learned.intersection(map(bytes, keys)))
        if kept < _LEAST_KEPT * len(learned):
            raise ValueError(
                f"This placer was fitted to another hierarchy: of its {len(learned):,} terms, the "
                f"model has {kept:,} with the same words. Fit a placer to this model."
            )
        vectors = self._encoder.encode(texts_of(words), progress, known)
        stored = moments.get(_digest(hierarchy, keys))
        evidence = Evidence(hierarchy, words, vectors.reshape(len(words), 2, -1), stored)
        if self._tuned is not None:
            self._tuned.follow(evidence, progress)
        self._evidence = evidence

    def _vectors(self) -> dict[bytes, Array]:
        words, vectors = self._evidence.words, self._evidence.vectors
        rows = vectors.reshape(-1, vectors.shape[2])
        return dict(zip(map(key_of, texts_of(words)), rows, strict=True))

    def _current(self, progress: Progress = lambda *_: None) -> Evidence:
        """The evidence for the model as it is now."""
        if self.model_.hierarchy_ is not self._evidence.hierarchy:
            self._follow(self._vectors(), {}, progress)
        return self._evidence

    def place(
        self,
        terms: Iterable[str | Sequence[Any]],
        top: int = 10,
        *,
        accept: float | None = None,
        callback: Progress | None = None,
    ) -> list[Placement]:
        """A `Placement` for each term, in their order. No term's answer depends on the others.

        Parameters
        ----------
        terms
            Each is a name, ``(name, definition)`` or ``(name, definition, synonyms)``. The encoder
            reads the first 64 tokens.
        top
            How many parents to list; there are at most 24.
        accept
            Add to the model each term whose first parent has at least this probability, unless a
            node already has one of its names.
        callback
            As for `fit`.
        """
        require_integer("top", top)
        if accept is not None and (isinstance(accept, bool | str) or not 0 <= accept <= 1):
            raise ValueError(f"accept must be a probability from 0 to 1, got {accept!r}.")
        given, progress = as_terms(terms), callback or _silent
        evidence, words = self._current(progress), [Words.of(*term) for term in given]
        vectors = self._encoder.encode(texts_of(words), progress, keep=False)
        vectors, found = vectors.reshape(len(words), *evidence.vectors.shape[1:]), []
        for start in range(0, len(words), BATCH):
            rows = slice(start, start + BATCH)
            new = np.full(len(words[rows]), -1)
            found += self._answer(given[rows], Terms(words[rows], vectors[rows], new, new), top)
            progress("placing", len(found), len(words))
        return found if accept is None else self._add(given, found, accept)

    def _answer(self, given: list[Term], terms: Terms, top: int) -> list[Placement]:
        evidence, names = self._evidence, self._evidence.hierarchy.names
        nodes, cases, scores = verdict = self._judge.weigh(evidence, terms)
        if self._tuned is None:
            shares = self._judge.probabilities(terms, scores)
        else:
            shares = self._tuned.probabilities(evidence, terms, verdict)
        laws, found = space.distributions(self.model_, nodes, shares), []
        order = np.argsort(-shares, axis=1, kind="stable")
        nodes, shares, valid = (
            pick(table, order) for table in (nodes, shares, cases.valid.numpy())
        )
        for row, term in enumerate(given):
            ranked, chances = nodes[row, valid[row]], shares[row, valid[row]]
            parents = _named(names, ranked[:top], chances[:top])
            ancestors = _named(names, *_ancestors(evidence.hierarchy, ranked, chances, top))
            alike = evidence.bearing(term.name, terms.words[row], terms.vectors[row])
            existing = [names[node] for node in alike]
            found.append(
                Placement(
                    *term[:2], parents, ancestors, laws[row], existing, synonyms=term.synonyms
                )
            )
        return found

    def _add(self, given: list[Term], found: list[Placement], accept: float) -> list[Placement]:
        taken: set[str] = set()
        added: dict[int, Term] = {}
        for row, term in enumerate(given):
            own = set(map(str.casefold, Words.of(*term).names))
            if found[row].existing or found[row].parents[0][1] < accept:
                continue
            if not term.name:
                warn(f"Term {row + 1} has no name, so it is not added.")
            elif own & taken:
                warn(f"{term.name!r} is given more than once; it is added only once.")
            else:
                added[row] = term
                taken |= own
        if added:
            more = Hierarchy._from_edges(
                [(added[row].name, found[row].parents[0][0]) for row in added],
                definitions={term.name: term.definition for term in added.values()},
                synonyms={term.name: term.synonyms for term in added.values()},
            )
            self.model_.extend(more)
        return [replace(one, added=row in added) for row, one in enumerate(found)]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the placer with its nodes' vectors to one file. The model is saved apart."""
        evidence = self._current()
        moments = {_digest(evidence.hierarchy, _keys(evidence.words)): evidence.regression.moments}
        fitted = (
            self._encoder.probe,
            self._learned,
            self._vectors(),
            moments,
            self._judge,
            self._tuned,
        )
        storage.write(path, storage.Contents(self._settings, *fitted))

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        model: HierarchyEmbedding,
        *,
        encoder: str | os.PathLike[str] | None = None,
        device: Device = "cpu",
    ) -> Self:
        """Read a placer that `save` wrote. The file holds no code.

        ``model`` must be of the hierarchy that the placer was fitted to, which may have grown or
        changed a little since. ``encoder`` says where the same encoder is, if it has moved.
        """
        file = storage.read(path)
        moved: dict[str, Any] = {} if encoder is None else {"encoder": encoder}
        placer = cls(**file.settings | moved, device=device)
        placer.model_, placer._encoder = model, placer._new_encoder()
        placer._settings = file.settings | {"encoder": placer._encoder.name}
        placer._encoder.expected, placer._learned = file.probe, file.learned
        placer._judge, placer._tuned = file.judge, file.tuned
        if file.tuned is not None:
            file.tuned.encoder.frozen = placer._encoder
        placer._follow(file.vectors, file.moments, _silent)
        return placer


def _silent(stage: str, done: int, total: int) -> None:
    pass


def _keys(words: list[Words]) -> Array:
    return keys_as_array([key_of(some.text) for some in words])


def _digest(hierarchy: Hierarchy, keys: Array) -> str:
    return archive.digest({"edges": hierarchy.edges, "keys": keys})


def _hierarchy_of(model: HierarchyEmbedding) -> Hierarchy:
    if not isinstance(model, HierarchyEmbedding):
        raise TypeError(
            f"The placer takes a fitted HierarchyEmbedding, got {type(model).__name__}. For a "
            "hierarchy, pass HierarchyEmbedding().fit(hierarchy)."
        )
    return model.hierarchy_


def _named(names: list[Name], nodes: Indices, values: Array) -> list[tuple[Name, float]]:
    return list(zip((names[node] for node in nodes.tolist()), values.tolist(), strict=True))


def _ancestors(
    hierarchy: Hierarchy, ranked: Indices, shares: Array, top: int
) -> tuple[Indices, Array]:
    """Each candidate gives its probability to itself and to all above it."""
    above = hierarchy.closure.take(ranked)
    givers = np.concatenate([np.arange(len(ranked)), above.owners])
    nodes, places = np.unique(np.concatenate([ranked, above.values]), return_inverse=True)
    sums = np.bincount(places, shares[givers])
    kept = np.flatnonzero((sums >= 0.01) | (np.bincount(places, givers < top) > 0))
    kept = kept[np.argsort(-sums[kept], kind="stable")]
    return nodes[kept], sums[kept]
