"""The probability of each class for an item. docs/classify.md has the method.

The labelled examples stand as leaves below their classes, in a copy of the hierarchy. To choose an
item's class is then to choose a new leaf's parent, which the placer's ranker learns.
"""

from functools import cached_property

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import normalize, one_hot

from .._arrays import Array, Indices
from ..hierarchy import Hierarchy
from . import calibration, ranker
from .encoder import Progress
from .evidence import Evidence, Found, Terms
from .examples import MOST, Examples
from .judge import Judge, in_batches
from .learning import learn
from .lists import pick

_WEIGHTS = {"text": 6.5, "name": 6.0, "words": 3.0, "branches": 12.5, "length": 0.4, "nearest": 3.5}
"""Of `ClassScorer._likenesses`, chosen on validation items of three taxonomies."""
_NONE = 7.5
"""The score of the answer that the item is in none of the classes."""
_LEAST_FOR_RANKER, _MOST_HELD_OUT, _N_FOLDS = 200, 2000, 5
_RIDGE, _MOST_IN_KERNEL = 0.3, (6000, 2000)
"""The kernel regression's time is cubic, so it takes only so many examples, and so many labels."""


class _ItemEvidence(Evidence):
    """The hierarchy with examples as leaves, and with only the ``classes`` as candidates."""

    def __init__(
        self,
        hierarchy: Hierarchy,
        vectors: Array,
        examples: Terms,
        codes: Indices,
        classes: Indices,
    ) -> None:
        self._given, self._fold = (hierarchy, vectors, examples, codes, classes), (-1, self)
        size = len(hierarchy)
        self.leaves = np.arange(size, size + len(codes))
        grown = Hierarchy(
            range(size + len(codes)),
            np.concatenate([hierarchy.edges, np.column_stack([self.leaves, codes])]),
            labels=[*hierarchy.labels, *(words.text for words in examples.words)],
            definitions=[*hierarchy.definitions, *[""] * len(codes)],
            synonyms=[*hierarchy.synonyms, *[()] * len(codes)],
        )
        super().__init__(grown, np.concatenate([vectors, examples.vectors]))
        self.barred = np.setdiff1d(np.arange(len(grown)), classes)
        self.folds = np.argsort(np.argsort(codes, kind="stable")) % _N_FOLDS
        """Of each example. Those of one class are dealt out evenly."""

    def _without(self, fold: int) -> "_ItemEvidence":
        latest, kept = self._fold  # read once, since two threads may ask
        if latest != fold:
            hierarchy, vectors, examples, codes, classes = self._given
            rows = np.flatnonzero(self.folds != fold)
            kept = _ItemEvidence(hierarchy, vectors, _as_new(examples, rows), codes[rows], classes)
            self._fold = fold, kept
        return kept

    @cached_property
    def _kernel_ridge(self) -> tuple[Tensor, Tensor, sparse.csr_array]:
        """A regression from a text to its class: the texts, their weights, the classes' lineage."""
        *_, codes, classes = self._given
        items, labels = (
            np.linspace(0, len(some) - 1, min(len(some), most)).astype(int)
            for some, most in zip((codes, classes), _MOST_IN_KERNEL, strict=True)
        )
        texts = torch.from_numpy(self.vectors[np.r_[self.leaves[items], classes[labels]], 0])
        present, targets = np.unique(np.r_[codes[items], classes[labels]], return_inverse=True)
        gram = _kernel(texts, texts)
        gram.diagonal().add_(_RIDGE)
        hot = one_hot(torch.from_numpy(targets)).float()
        return texts, torch.cholesky_solve(hot, torch.linalg.cholesky(gram)), self.lineage[present]

    def _with_regression(self, found: Found, terms: Terms) -> Found:
        """Adds the regression's sums at or below each candidate, and four of its ancestors."""
        texts, weights, lineage = self._kernel_ridge
        sums = (_kernel(torch.from_numpy(terms.vectors[:, 0]), texts) @ weights).numpy() @ lineage
        nodes, columns = found.nodes, {}
        for steps in range(5):
            columns[f"kernel.{steps}_up"] = np.arcsinh(pick(sums, nodes) / 0.03)
            nodes = self.up[nodes]
        features = np.dstack([found.features, *columns.values()])
        return found._replace(features=features, columns=[*found.columns, *columns])

    def gather(self, terms: Terms, wanted: sparse.csr_array | None = None) -> Found:
        """An example is described without its whole fold; give them in the order of their folds.

        If it alone were left out, its class would be the one that lacks an example, and the ranker
        would learn that. For the same reason, it is not told how many examples a class has.
        """
        if (terms.own < 0).all():
            found, counts = super().gather(terms, wanted), ("candidate.", "predicted.by_op")
            found.features[..., [name.startswith(counts) for name in found.columns]] = 0
            return self._with_regression(found, terms)
        folds = self.folds[terms.own - self.leaves[0]]
        runs = np.split(np.arange(len(folds)), np.flatnonzero(np.diff(folds)) + 1)
        parts = [self._without(folds[rows[0]]).gather(_as_new(terms, rows)) for rows in runs]
        nodes, valid, features, columns = zip(*parts, strict=True)
        return Found(np.vstack(nodes), np.vstack(valid), np.vstack(features), columns[0])


def _kernel(first: Tensor, second: Tensor) -> Tensor:
    """The Gaussian kernel exp(-|a - b|²) of unit vectors."""
    return (first @ second.T).sub_(1).mul_(2).exp_()


def _as_new(terms: Terms, rows: Indices) -> Terms:
    return Terms.new([terms.words[row] for row in rows], terms.vectors[rows])


class ClassScorer:
    """``vectors`` are the nodes', ``codes`` the examples' nodes, and ``probe`` is the encoder's."""

    def __init__(
        self, hierarchy: Hierarchy, vectors: Array, examples: Terms, codes: Indices, probe: Array
    ) -> None:
        size, self.nodes = len(hierarchy), _classes_of(hierarchy, codes)
        evidence = _ItemEvidence(hierarchy, vectors, examples, codes, self.nodes)
        self._evidence, self._codes, grown = evidence, codes, evidence.hierarchy
        self.parents = evidence.parents[:size, :size]
        self.lineage = evidence.lineage[self.nodes, :size]
        """For each class, the nodes at or above it."""

        above = evidence.closure[self.nodes, :size]
        texts = vectors[:, 0]
        centres = normalize(torch.from_numpy(above.T @ texts[self.nodes] + texts)).numpy()
        counts = above.sum(1)[:, None]
        sums = np.where(counts, above @ centres, centres[self.nodes])
        self._branches = sums / np.maximum(counts, 1)
        self._lengths = np.log([len(evidence.tokens[node].names[0]) for node in self.nodes])
        self._members = np.intersect1d(evidence.barred, np.flatnonzero(grown.n_descendants == 0))
        """The examples, and the leaves below a cut. Each speaks for the nearest class above it."""
        owners = self._members
        for _ in range(grown.depth.max()):
            owners = np.where(np.isin(owners, self.nodes), owners, evidence.up[owners])
        self._owners = torch.from_numpy(np.searchsorted(self.nodes, owners))
        self._unrelated = float((texts @ probe).mean())
        self._judge: Judge | None = None
        self._trust = torch.ones(2, dtype=torch.float32)
        """The weights of the two `_parts`."""
        self._weights = dict(_WEIGHTS)
        if len(self._members) > len(codes):  # a broad class is best known by the leaves below it
            self._weights["nearest"] *= 4

    def _likenesses(self, terms: Terms) -> dict[str, Array]:
        """Tables of items by classes. Cosines are scaled so that unrelated texts have 0."""
        tables = self._evidence.similarities(terms)
        cosines = {name: tables[name][:, self.nodes] for name in ("text", "name")}
        cosines["branches"] = terms.vectors[:, 0] @ self._branches.T
        scaled = {k: (c - self._unrelated) / (1 - self._unrelated) for k, c in cosines.items()}
        theirs = np.where(terms.own[:, None] == self._members, -1, tables["text"][:, self._members])
        nearest = torch.from_numpy(cosines["text"]).scatter_reduce(
            1, self._owners.expand(theirs.shape), torch.from_numpy(theirs), "amax"
        )
        closeness = (nearest.numpy() - self._unrelated) / (1 - self._unrelated)
        gain = closeness - scaled["text"]
        return scaled | {
            "words": tables["words"][:, self.nodes],
            "length": self._lengths - self._lengths.mean(),
            "nearest": gain + 100 * np.maximum(closeness - 0.95, 0) * (gain > 0),  # a near copy
        }

    def _parts(self, terms: Terms) -> Tensor:
        """Each class's score from its own words, and from its members. The last class is none."""
        tables = {k: self._weights[k] * table for k, table in self._likenesses(terms).items()}
        nearest = tables.pop("nearest")
        parts = np.stack([sum(tables.values()), nearest], 2, dtype=np.float32)
        return torch.from_numpy(np.hstack([parts, np.full((len(parts), 1, 2), [_NONE, 0], "f4")]))

    def learn(self, random: np.random.Generator, progress: Progress) -> Array:
        """Learn from the examples. Returns, for some held-out ones, whether each is right."""
        own = random.permutation(self._evidence.leaves)[:MOST]
        n_shared = np.sum(np.bincount(self._codes)[self._codes] > 1)
        if n_shared >= max(_LEAST_FOR_RANKER, len(self._codes) / 2):
            return self._learn_ranker(own, random, progress)
        if not len(own := own[:_MOST_HELD_OUT]):
            return np.zeros(0, bool)
        parts = torch.cat(list(map(self._parts, in_batches(self._evidence.of_nodes(own)))))
        truth = torch.from_numpy(self._evidence.up[own, None] == self.nodes)

        def trust(logs: Tensor) -> Tensor:
            """Members never count less: the only example of a class cannot show its own worth."""
            return torch.stack([logs[0], logs[0] + logs[1].clamp(min=0)]).exp()

        def loss(logs: Tensor) -> Tensor:
            prior = 20 * logs[0] ** 2 + logs[1] ** 2
            return (ranker.surprise(parts @ trust(logs), truth).sum() + prior) / len(own)

        self._trust = trust(calibration.minimise(loss, 2))
        best = (parts @ self._trust)[:, :-1].argmax(1, keepdim=True)
        return truth.gather(1, best)[:, 0].numpy()

    def _learn_ranker(self, own: Indices, random: np.random.Generator, progress: Progress) -> Array:
        """A held-out example is judged by the one member of the ranker that has not seen it."""
        own = own[np.argsort(self._evidence.folds[own - self._evidence.leaves[0]], kind="stable")]
        no, nothing = np.zeros(len(own), bool), self._evidence.of_nodes(own[:0])
        examples = Examples(own, own, no, no, nothing)
        judge, lessons = learn(self._evidence, examples, random, progress)
        unseen = np.flatnonzero(lessons.folds < judge.ranker.members)
        rows = random.permutation(unseen)[:_MOST_HELD_OUT]
        self._judge, scores = judge, lessons.unseen_scores(judge, rows)
        return lessons.truth[rows].gather(1, scores[:, :-1].argmax(1, keepdim=True))[:, 0].numpy()

    def shares(self, terms: Terms) -> Array:
        """The probability of each class. What a row lacks of 1 is that of none."""
        by_likeness = (self._parts(terms) @ self._trust).softmax(1)[:, :-1]
        if self._judge is None:
            return by_likeness.numpy()
        nodes, cases, scores = self._judge.weigh(self._evidence, terms)
        places = torch.from_numpy(np.searchsorted(self.nodes, nodes)) * cases.valid
        listed = scores.softmax(1)
        others = listed[:, -1:] * by_likeness  # for a class off the shortlist
        return others.scatter_add(1, places, listed[:, :-1]).numpy()


def _classes_of(hierarchy: Hierarchy, codes: Indices) -> Indices:
    """The leaves and the examples' nodes; if a deepest example is no leaf, none below it."""
    depth, is_class = hierarchy.depth, hierarchy.n_descendants == 0
    cut = depth[codes].max(initial=0)
    if not is_class[codes[depth[codes] == cut]].all():
        is_class = (depth == cut) | (is_class & (depth < cut))
    is_class[codes] = True
    return np.flatnonzero(is_class)
