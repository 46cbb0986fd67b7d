"""The estimator."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import torch
from torch.distributions import Distribution

from .._arguments import require_integer
from .._arrays import Array, Indices
from .._devices import Device
from ..embedding import HierarchyEmbedding, archive
from ..embedding.lookups import rows_of_pairs
from ..hierarchy import Hierarchy, Name
from ..hierarchy.edits import NewNode, edited
from ..io.atomic import limited_to
from ..io.messages import warn
from . import examples, gate, minilm, space, storage, tuning
from .audit.auditor import Auditor
from .encoder import Encoder, Progress, key_of, keys_as_array, silent, texts_of
from .evidence import Evidence, Terms
from .index import spellings_of
from .judge import BATCH
from .learning import learn
from .lists import pick
from .review.records import Finding
from .terms import Term, Words, as_terms, checked_words, require_probability, words_of

FITS = 0.1
"""A term fits nowhere if not even its first parent has this probability."""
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
    distribution : torch.distributions.Distribution or None
        Of the model's family, in the model's space. It is wider when the parent is in doubt. It is
        None only after ``distributions=False``.
    existing : list[Name]
        The nodes that already have one of the term's names, the nearest in meaning first. Case,
        plurals and the spaces between words do not count.
    synonyms : tuple[str, ...]
        As they were given.
    node : Name or None
        If the term was added to the model below its first parent, the name of its node. That is an
        id in the hierarchy's style, a path, or else the term's name.
    """

    name: str
    definition: str
    parents: list[tuple[Name, float]]
    ancestors: list[tuple[Name, float]] = field(repr=False)
    distribution: Distribution | None = field(repr=False, compare=False)
    existing: list[Name]
    synonyms: tuple[str, ...] = ()
    node: Name | None = None

    @property
    def added(self) -> bool:
        """Whether the term was added to the model."""
        return self.node is not None

    @property
    def status(self) -> str:
        """``"added"``, ``"exists"``, ``"fits nowhere"``, or else ``"placed"``."""
        if self.added or self.existing:
            return "added" if self.added else "exists"
        return "placed" if self.parents[0][1] >= FITS else "fits nowhere"


class TermPlacer:
    """Suggest parents for new terms from their text, with calibrated probabilities.

    See docs/placement.md.

    Parameters
    ----------
    encoder
        A sentence-transformers model: its name on the Hugging Face Hub, or its folder. Any but the
        default needs the extra ``[text]``, as do ``tune`` and a ``device`` other than the CPU.
    prompt
        Text to put before all that the encoder reads, such as ``"query: "`` for the e5 models. By
        default it is the model's own default prompt, if it has one.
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

    _last_auditor: Auditor | None = None

    def __init__(
        self,
        encoder: str | os.PathLike[str] = minilm.NAME,
        *,
        prompt: str | None = None,
        tune: bool = False,
        cache: str | os.PathLike[str] | None = None,
        random_state: int | None = None,
        device: Device = "cpu",
    ) -> None:
        self.encoder = encoder
        self.prompt = prompt
        self.tune = tune
        self.cache = cache
        self.random_state = random_state
        self.device = device

    def __repr__(self) -> str:
        pairs = ((k, getattr(self, k), v) for k, v in vars(TermPlacer()).items())
        return f"TermPlacer({', '.join(f'{k}={own!r}' for k, own, usual in pairs if own != usual)})"

    def __getattr__(self, name: str) -> Any:
        if name in ("model_", "_judge"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError("This placer is not fitted yet; call fit(model) first.")
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def fit(self, model: HierarchyEmbedding, *, callback: Progress | None = None) -> Self:
        """Encode the model's nodes, and learn from their links how to choose a parent.

        ``callback(stage, done, total)`` is called often, for a progress bar. If the fit fails or
        is interrupted, the placer stays as it was.
        """
        hierarchy, progress = _hierarchy_of(model), callback or silent
        if self.random_state is not None:
            require_integer("random_state", self.random_state, least=0)
        if not isinstance(self.tune, bool):
            raise ValueError(f"tune must be True or False, got {self.tune!r}.")
        if (n_linked := np.count_nonzero(hierarchy.depth)) < _LEAST_LINKS:
            raise ValueError(
                f"Only {n_linked} nodes have a parent, and the placer learns from those. It needs "
                f"at least {_LEAST_LINKS}, and works well from about 200."
            )
        words = checked_words(hierarchy)
        encoder = Encoder(self.encoder, self.device, self.cache, self.prompt)
        if self.tune:
            _ = encoder.network  # a missing extra is told before the work
        with limited_to(model.permissions_):  # for the cache
            evidence = Evidence(hierarchy, encoder.of_nodes(words, progress))
            random, tuned = np.random.default_rng(self.random_state), None
            chosen = examples.choose(evidence, encoder, random)
            judge, lessons = learn(evidence, chosen, random, progress)
            weights = gate.fit(evidence, encoder, judge, random, progress)
            if self.tune:
                seed = self.random_state or 0
                tuned = tuning.tune(evidence, encoder, judge, chosen, lessons, seed, progress)
        self.model_, self._encoder, self._evidence = model, encoder, evidence
        self._judge, self._gate, self._tuned = judge, weights, tuned
        self._probe, self._learned = encoder.probe, _keys(some.text for some in words)
        self._settings: dict[str, Any] = {
            "encoder": encoder.name,
            "prompt": self.prompt,
            "tune": self.tune,
            "random_state": self.random_state,
        }
        return self

    def _follow(self, known: storage.Vectors, progress: Progress) -> Evidence:
        """Index the model's present hierarchy, if that is still much as it was at the fit."""
        hierarchy = _hierarchy_of(self.model_)
        words, learned = words_of(hierarchy), set(map(bytes, self._learned))
        kept = len(learned.intersection(key_of(some.text) for some in words))
        if kept < _LEAST_KEPT * len(learned):
            raise ValueError(
                f"This placer was fitted to another hierarchy: of its {len(learned):,} terms, the "
                f"model has {kept:,} with the same words. Fit a placer to this model."
            )
        vectors = self._encoder.encode(texts_of(words), progress, known.by_key())
        return Evidence(hierarchy, vectors.reshape(len(words), 2, -1))

    def _adopt(self, evidence: Evidence, progress: Progress) -> None:
        if self._tuned is not None:
            self._tuned.follow(evidence, progress)
        self._evidence = evidence

    def _vectors(self) -> storage.Vectors:
        rows = torch.from_numpy(self._evidence.vectors).flatten(0, 1).half().numpy()
        return storage.Vectors(_keys(texts_of(self._evidence.words)), rows)

    def _current(self, progress: Progress = silent) -> Evidence:
        """The evidence for the model as it is now."""
        if self.model_.hierarchy_ is not self._evidence.hierarchy:
            self._adopt(self._follow(self._vectors(), progress), progress)
        return self._evidence

    def place(
        self,
        terms: Iterable[str | Sequence[Any]],
        top: int = 10,
        *,
        accept: float | None = None,
        distributions: bool = True,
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
        distributions
            Whether to give each term one. A short program that needs none saves a second.
        callback
            As for `fit`.
        """
        require_integer("top", top)
        require_probability("accept", accept)
        given, progress = as_terms(terms), callback or silent
        self._current(progress)
        found: list[Placement] = []
        for start in range(0, len(given), BATCH):
            found += self._answer(given[start : start + BATCH], top, distributions)
            progress("placing", len(found), len(given))
        return found if accept is None else self._add(found, accept)

    def _answer(self, given: list[Term], top: int, distributions: bool) -> list[Placement]:
        words = [Words.of(*term) for term in given]
        terms = Terms.new(words, self._encoder.of_terms(words))
        evidence, names = self._evidence, self._evidence.hierarchy.names
        nodes, cases, scores = verdict = self._judge.weigh(evidence, terms)
        if self._tuned is None:
            shares = self._judge.probabilities(terms, scores)
        else:
            shares = self._tuned.probabilities(evidence, terms, verdict)
        if self._gate is not None:
            shares *= gate.chances(self._gate, evidence, terms, verdict)[:, None]
        laws = space.distributions(self.model_, nodes, shares) if distributions else None
        found = []
        order = np.argsort(-shares, axis=1, kind="stable")
        nodes, shares, valid = (
            pick(table, order) for table in (nodes, shares, cases.valid.numpy())
        )
        for row, term in enumerate(given):
            ranked, chances = nodes[row, valid[row]], shares[row, valid[row]]
            parents = _named(names, ranked[:top], chances[:top])
            ancestors = _named(names, *_ancestors(evidence.hierarchy, ranked, chances, top))
            alike = evidence.namesakes(term.name, terms.words[row], terms.vectors[row])
            existing = [names[node] for node in alike]
            law = laws[row] if laws else None
            found.append(Placement(*term[:2], parents, ancestors, law, existing, term[2]))
        return found

    def _add(self, found: list[Placement], accept: float) -> list[Placement]:
        taken: set[str] = set()
        added: dict[int, NewNode] = {}
        for row, one in enumerate(found):
            parent, chance = one.parents[0]
            if one.existing or chance < accept:
                continue
            own = spellings_of(one.name, Words.of(one.name, "", one.synonyms))
            if not one.name:
                warn(f"Term {row + 1} has no name, so it is not added.")
            elif taken.intersection(own):
                warn(f"{one.name!r} is given more than once; it is added only once.")
            else:
                added[row] = NewNode(one.name, parent, one.definition, one.synonyms)
                taken.update(own)
        if not added:
            return found
        grown = edited(self.model_.hierarchy_, added.values())
        self.model_.extend(grown)
        names = dict(zip(added, grown.names[-len(added) :], strict=True))
        return [replace(one, node=names.get(row)) for row, one in enumerate(found)]

    def _auditor(self) -> Auditor:
        evidence = self._current()
        if self._last_auditor is None or self._last_auditor.evidence is not evidence:
            self._last_auditor = Auditor(evidence, self._judge, self._settings["random_state"])
        return self._last_auditor

    def missing_parents(self, name: Name, top: int = 10) -> list[tuple[Name, float]]:
        """Nodes that may be a further or a better parent, with scores from 0 to 1, the best first.

        None is an ancestor or a descendant now, or tied to the node by another relation such as
        ``part_of``. There are at most 128. The first call learns from the hierarchy, which takes
        up to a minute.
        """
        require_integer("top", top)
        return self._auditor().ranked(name)[:top]

    def plausibility(self, pairs: Iterable[Sequence[Name]]) -> Array:
        """For each ``(child, parent)``, a score from 0 to 1 of the direct link. Low means doubtful.

        The link need not be in the hierarchy; if it is, it is left out. One that would close a
        cycle gets 0. The scores rank links, and are no probabilities.
        """
        auditor = self._auditor()
        rows = rows_of_pairs(auditor.evidence.hierarchy, pairs, "plausibility", "parent")
        return auditor.plausibility(rows) if len(rows) else np.zeros(0)

    def audit(self, top: int = 500, *, callback: Progress | None = None) -> list[Finding]:
        """Up to ``top`` each of missing parents, doubtful links, duplicates and shared definitions.

        ``callback`` is as for `fit`.
        """
        require_integer("top", top)
        return self._auditor().findings(top, callback or silent)

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the placer with its nodes' vectors and its index to one file.

        The model is saved apart. Without ``force``, only a placer is replaced.
        """
        storage.OUTPUT.require(path, force)
        evidence = self._current()
        contents = storage.Contents(
            self._settings,
            self._probe,
            self._learned,
            self._vectors(),
            _digest(evidence.hierarchy),
            evidence.index,
            self._judge,
            self._gate,
            self._tuned,
        )
        with limited_to(self.model_.permissions_):
            storage.write(path, contents)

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
        return cls._of(storage.read(path), model, encoder, device)

    @classmethod
    def _of(
        cls,
        file: storage.Contents,
        model: HierarchyEmbedding,
        encoder: str | os.PathLike[str] | None,
        device: Device,
    ) -> Self:
        moved: dict[str, Any] = {} if encoder is None else {"encoder": encoder}
        placer, hierarchy = cls(**file.settings | moved, device=device), _hierarchy_of(model)
        placer.model_, placer._encoder = model, Encoder(placer.encoder, device, None, placer.prompt)
        placer._settings = file.settings | {"encoder": placer._encoder.name}
        placer._encoder.expected = placer._probe = file.probe
        placer._judge, placer._gate, placer._tuned = file.judge, file.gate, file.tuned
        placer._learned = file.learned
        if file.tuned is not None:
            file.tuned.encoder.frozen = placer._encoder
        if file.indexed == _digest(hierarchy):
            vectors = torch.from_numpy(file.frozen.vectors).float().unflatten(0, (-1, 2))
            placer._adopt(Evidence(hierarchy, vectors.numpy(), file.word_index), silent)
        else:
            placer._adopt(placer._follow(file.frozen, silent), silent)
        return placer


def _keys(texts: Iterable[str]) -> Array:
    return keys_as_array(list(map(key_of, texts)))


def _digest(hierarchy: Hierarchy) -> str:
    """A checksum of all that the index is made from."""
    words = hierarchy.names, hierarchy.labels, hierarchy.definitions, hierarchy.synonyms
    return archive.digest({"edges": hierarchy.edges, "words": archive.encode(words)})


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
    """A node's probability is the sum over the candidates that are at or below it."""
    above = hierarchy.closure.take(ranked)
    givers = np.concatenate([np.arange(len(ranked)), above.owners])
    nodes, places = np.unique(np.concatenate([ranked, above.values]), return_inverse=True)
    sums = np.bincount(places, shares[givers])
    kept = np.flatnonzero((sums >= 0.01) | (np.bincount(places, givers < top) > 0))
    kept = kept[np.argsort(-sums[kept], kind="stable")]
    return nodes[kept], sums[kept]
