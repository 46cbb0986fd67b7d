"""The candidates for a term's parent, and the numbers that speak for each."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse

from .._arrays import Array, Indices, Ragged
from ..hierarchy import Hierarchy
from .index import TRAITS, Index, spellings_of, traits_of
from .lists import Columns, as_matrix, largest, looked_up, pick
from .regression import Regression
from .terms import Words, words_of
from .tokens import Tokens
from .views import View

CANDIDATES = 128


class Terms(NamedTuple):
    """A batch of terms to find parents for."""

    words: list[Words]
    vectors: Array
    """Shape ``(n, 2, width)``: of the whole text, and of the first name."""
    own: Indices
    """The node that each term is, whose links are then left out of its evidence; or -1."""
    hidden: Indices
    """A node that is left out with all below it: the term's own or an ancestor; or -1."""

    @classmethod
    def new(cls, words: list[Words], vectors: Array) -> "Terms":
        """Terms that the hierarchy does not have."""
        absent = np.full(len(words), -1)
        return cls(words, vectors, absent, absent)

    @property
    def defined(self) -> Array:
        return np.array([bool(words.definition) for words in self.words])


class Found(NamedTuple):
    """The same number of candidates for each term."""

    nodes: Indices
    valid: Array
    """False where a place is only filled up, in a hierarchy with too few nodes."""
    features: Array
    """Shape ``(terms, candidates, columns)``."""
    columns: list[str]
    """The name of each column. A stored placer depends on their order."""


class Evidence:
    """A hierarchy with its words and vectors, arranged to be asked about many terms at once."""

    def __init__(self, hierarchy: Hierarchy, vectors: Array, index: Index | None = None) -> None:
        self.hierarchy, self.vectors = hierarchy, vectors
        self.barred = np.zeros(0, np.int64)
        """Nodes that are never candidates."""
        size, (child, parent) = len(hierarchy), hierarchy.edges.T
        self.parents = as_matrix(Ragged.from_pairs(child, parent, size), size)
        self.closure = as_matrix(hierarchy.closure, size)
        itself = sparse.eye_array(size, dtype=np.float32, format="csr")
        self.lineage, self.subtrees = self.closure + itself, (self.closure.T + itself).tocsr()
        self.children = Ragged.from_pairs(parent, child, size)
        self.up = np.where(hierarchy.depth > 0, hierarchy.deepest_parent, np.arange(size))
        self._n_descendants = hierarchy.n_descendants
        self._hubs = np.flatnonzero(self.children.lengths > 4)
        self._pull = 0.15 * np.log(self.children.lengths[self._hubs] / 4)
        self.index = index or Index.of(hierarchy.names, self.words, vectors, self.parents)
        self.regression = Regression(vectors, self.parents, self.index.moments)

    @cached_property
    def words(self) -> list[Words]:
        return words_of(self.hierarchy)

    @cached_property
    def tokens(self) -> list[Tokens]:
        return list(map(Tokens.of, self.words))

    def of_nodes(self, nodes: Indices, bare: Array | bool = False) -> Terms:
        """Nodes as terms, each left out with all below it; where ``bare``, by first name alone."""
        vectors, bare = self.vectors[nodes], np.broadcast_to(bare, nodes.shape)
        vectors[bare, 0] = vectors[bare, 1]
        words = [self.words[node] for node in nodes]
        words = [Words(w.names[:1], "") if b else w for w, b in zip(words, bare, strict=True)]
        return Terms(words, vectors, nodes, nodes)

    def namesakes(self, name: str, words: Words, vectors: Array) -> list[int]:
        """The nodes that have one of a term's names, or have it as their id; the nearest first."""
        keys = [self.index.spellings.get(key, -1) for key in spellings_of(name, words)]
        nodes = {n for key in keys if key >= 0 for n in self.index.namesakes.row(key).tolist()}
        return sorted(sorted(nodes), key=lambda node: -self.vectors[node, 0] @ vectors[0])

    def hidden_by(self, terms: Terms) -> sparse.csr_array:
        """For each term, the nodes that are left out."""
        hidden = self.subtrees[terms.hidden].multiply((terms.hidden >= 0)[:, None]).tocsr()
        hidden.eliminate_zeros()
        return hidden

    def similarities(self, terms: Terms) -> dict[str, Array]:
        """Four cosines of each term with each node: two of their vectors, and two by TF-IDF."""
        ours, theirs = torch.from_numpy(terms.vectors), torch.from_numpy(self.vectors)
        tables = {k: (ours[:, i] @ theirs[:, i].T).numpy() for i, k in enumerate(("text", "name"))}
        tokens = list(map(Tokens.of, terms.words))
        for name in "words", "pieces":
            bag, items_of = self.index.bags[name]
            tables[name] = bag.similarity(looked_up(map(items_of, tokens), bag.numbers), terms.own)
        return tables

    def gather(self, terms: Terms, wanted: sparse.csr_array | None = None) -> Found:
        """Choose candidates and describe them. The ``wanted`` nodes of each term come first."""
        tokens, own, lexicon = list(map(Tokens.of, terms.words)), terms.own, self.index.lexicon
        hidden, mentions = self.hidden_by(terms), lexicon.mentions(tokens, own)
        views = {name: View(table, hidden) for name, table in self.similarities(terms).items()}
        cues = {
            name: bag.predict(looked_up(map(items_of, tokens), bag.numbers), own, self.parents)
            for name, (bag, items_of) in self.index.bags.items()
        }

        priority = self._priority(views, mentions.strengths(), sum(c[0] for c in cues.values()))
        ranks = priority.toarray()
        ranks[:, self._hubs] += views["text"].table[:, self._hubs] * self._pull
        ranks[:, self.barred] = -np.inf
        if wanted is not None:
            ranks[wanted.nonzero()] = 1e4
        ranks[hidden.nonzero()] = -np.inf
        values, nodes = largest(ranks, CANDIDATES)
        line = [nodes, self.up[nodes], self.up[self.up[nodes]]]

        lost_children, lost_below = hidden @ self.parents, hidden @ self.closure
        n_children = [self.children.lengths[at] - pick(lost_children, at) for at in line[:2]]
        n_below = [self._n_descendants[at] - pick(lost_below, at) for at in line[:2]]
        children, size = self.children.take(nodes.ravel()), len(self.hierarchy)
        cells = children._replace(values=children.owners // nodes.shape[1] * size + children.values)
        groups = {
            "candidate": {
                "priority": np.log1p(pick(priority, nodes)),
                "n_children": np.log1p(n_children[0]),
                "parent_n_children": np.log1p(n_children[1]),
                "n_descendants": np.log1p(n_below[0]),
                "parent_n_descendants": np.log1p(n_below[1]),
                "is_leaf": n_children[0] == 0,
                **self._cohesion(own, nodes),
            },
            **{
                name: view.of_line(line, self.parents, self.lineage)
                | view.of_children(cells, n_children[0])
                for name, view in views.items()
            },
            "predicted": {
                f"by_{name}{power}": np.sqrt(pick(cue, nodes))
                for name, pair in cues.items()
                for power, cue in zip(("", "_squared"), pair, strict=True)
            },
            "overlap": lexicon.overlaps(tokens, own, nodes),
            "mention": mentions.columns(*line[:2]),
            "step": self.regression.columns(
                terms.vectors, own, views["text"].weigh(0.05, 8), nodes
            ),
            "node": {
                "n_ancestors": np.log1p(self.hierarchy.n_ancestors[nodes]),
                "is_root": self.up[nodes] == nodes,
                **dict(zip(TRAITS, np.moveaxis(self.index.traits[nodes], 2, 0), strict=True)),
            },
            "term": dict(zip(TRAITS, traits_of(terms.words, tokens).T[..., None], strict=True)),
        }
        columns = {f"{group}.{k}": c for group, some in groups.items() for k, c in some.items()}
        features = np.stack(np.broadcast_arrays(*columns.values()), dtype=np.float32)
        return Found(nodes, values > -np.inf, features.transpose(1, 2, 0), list(columns))

    def _priority(
        self, views: dict[str, View], named: sparse.csr_array, predicted: sparse.csr_array
    ) -> sparse.csr_array:
        """The nodes that are alike, mentioned or predicted, and those just above them."""
        near = (views["text"].weights + sum(view.weights for view in views.values())).sqrt() / 4
        above = near @ self.parents
        higher = (0.5 * above + 0.3 * named) @ self.parents
        return (near + 1.5 * above + higher + named + 0.5 * predicted).astype(np.float32)

    def relations(self, nodes: Indices) -> Array:
        """For each two candidates of a term, the bits that say what the second is to the first."""
        size, count = nodes.shape
        others = np.tile(nodes, count).reshape(size * count, count)
        parent, ancestor = (
            pick(matrix[nodes.ravel()], others).reshape(size, count, count) > 0
            for matrix in (self.parents, self.closure)
        )
        up = np.where(self.up[nodes] == nodes, -1, self.up[nodes])
        sibling = (up[:, :, None] == up[:, None]) & ~np.eye(count, dtype=bool)
        kinds = parent, parent.swapaxes(1, 2), ancestor, ancestor.swapaxes(1, 2), sibling
        return np.packbits(np.stack(kinds, 3), axis=3, bitorder="little")[..., 0]

    def _cohesion(self, own: Indices, nodes: Indices) -> Columns:
        """The mean similarity of each candidate's children to one another, and to it."""
        (among, toward), counts = self.index.family[:, nodes], self.children.lengths[nodes]
        rows, places = np.nonzero(pick(self.parents[own], nodes) * (own >= 0)[:, None])
        texts = self.vectors[:, 0]
        for row, place in zip(rows, places, strict=True):  # the term is no child of its parent
            vector, parent = texts[own[row]], nodes[row, place]
            among[row, place] -= 2 * texts[self.children.row(parent)].sum(0) @ vector - 1
            toward[row, place] -= texts[parent] @ vector
            counts[row, place] -= 1
        pairs = np.maximum(counts * (counts - 1), 1)
        return {
            "children_alike": (among - counts) / pairs * (counts > 1),
            "children_like_it": toward / np.maximum(counts, 1) * (counts > 0),
        }
