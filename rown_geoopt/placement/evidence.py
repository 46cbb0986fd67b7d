"""The candidates for a term's parent, and the numbers that speak for each."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse

from .._arrays import Array, Indices, Ragged
from ..hierarchy import Hierarchy
from .bags import Bag
from .lexicon import Lexicon
from .lists import as_matrix, largest, looked_up, pick
from .regression import Regression
from .terms import Words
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

    @property
    def defined(self) -> Array:
        return np.array([bool(words.definition) for words in self.words])


class Found(NamedTuple):
    """The same number of candidates for each term."""

    nodes: Indices
    valid: Array
    """False where a place is only filled up, in a hierarchy with too few nodes."""
    features: Array


class Evidence:
    """A hierarchy with its words and vectors, arranged to be asked about many terms at once."""

    def __init__(
        self, hierarchy: Hierarchy, words: list[Words], vectors: Array, moments: Array | None = None
    ) -> None:
        self.hierarchy, self.words, self.vectors = hierarchy, words, vectors
        size, (child, parent) = len(hierarchy), hierarchy.edges.T
        self.parents = as_matrix(Ragged.from_pairs(child, parent, size), size)
        self.closure = as_matrix(hierarchy.closure, size)
        itself = sparse.eye_array(size, dtype=np.float32, format="csr")
        self._lineage, self._subtrees = self.closure + itself, (self.closure.T + itself).tocsr()
        self.children = Ragged.from_pairs(parent, child, size)
        self.up = np.where(hierarchy.depth > 0, hierarchy.deepest_parent, np.arange(size))
        self._n_descendants = hierarchy.n_descendants
        self._hubs = np.flatnonzero(self.children.lengths > 4)
        self._pull = 0.15 * np.log(self.children.lengths[self._hubs] / 4)
        tokens = list(map(Tokens.of, words))
        self.lexicon = Lexicon(tokens, self.parents)
        self._bags = {Tokens.all_words: self.lexicon.words} | {
            items: Bag(map(items, tokens), self.parents)
            for items in (Tokens.name_pieces, Tokens.endings, Tokens.openings)
        }
        self.regression = Regression(vectors, self.parents, moments)
        self._traits = np.column_stack(
            [np.log1p(hierarchy.n_ancestors), hierarchy.depth == 0, _traits(words, tokens)]
        ).astype(np.float32)
        texts = vectors[:, 0]
        sums = self.parents.T @ texts
        self._family = np.stack([np.einsum("ij,ij->i", sums, v) for v in (sums, texts)])

    def of_nodes(self, nodes: Indices, bare: Array | bool = False) -> Terms:
        """Nodes as terms, each left out with all below it; where ``bare``, by first name alone."""
        vectors, bare = self.vectors[nodes], np.broadcast_to(bare, nodes.shape)
        vectors[bare, 0] = vectors[bare, 1]
        words = [self.words[node] for node in nodes]
        words = [Words(w.names[:1], "") if b else w for w, b in zip(words, bare, strict=True)]
        return Terms(words, vectors, nodes, nodes)

    @cached_property
    def _bearers(self) -> dict[str, list[int]]:
        bearers: dict[str, list[int]] = {}
        for node, (name, words) in enumerate(zip(self.hierarchy, self.words, strict=True)):
            for text in {str(name).casefold(), *map(str.casefold, words.names)}:
                bearers.setdefault(text, []).append(node)
        return bearers

    def bearing(self, name: str, words: Words, vectors: Array) -> list[int]:
        """The nodes that have one of a term's names, or have it as their id; the nearest first."""
        texts = filter(None, map(str.casefold, (name, *words.names)))
        nodes = sorted({node for text in texts for node in self._bearers.get(text, ())})
        return sorted(nodes, key=lambda node: -self.vectors[node, 0] @ vectors[0])

    def hidden_by(self, terms: Terms) -> sparse.csr_array:
        """For each term, the nodes that are left out."""
        hidden = self._subtrees[terms.hidden].multiply((terms.hidden >= 0)[:, None]).tocsr()
        hidden.eliminate_zeros()
        return hidden

    def gather(
        self,
        terms: Terms,
        wanted: sparse.csr_array | None = None,
        barred: sparse.csr_array | None = None,
    ) -> Found:
        """Choose candidates and describe them: first the ``wanted``, and none of the ``barred``."""
        tokens, own, size = list(map(Tokens.of, terms.words)), terms.own, len(self.hierarchy)
        hidden = self.hidden_by(terms)
        items = [looked_up(map(kind, tokens), bag.numbers) for kind, bag in self._bags.items()]
        bags = list(zip(self._bags.values(), items, strict=True))
        ours, theirs = torch.from_numpy(terms.vectors), torch.from_numpy(self.vectors)
        tables = [(ours[:, i] @ theirs[:, i].T).numpy() for i in range(2)]
        tables += [bag.similarity(lists, own) for bag, lists in bags[:2]]
        views = [View(table, hidden) for table in tables]
        cues = [bag.foretell(lists, own) for bag, lists in bags]
        mentions = self.lexicon.mentions(tokens, own)

        priority = self._priority(views, mentions.strengths(), sum(first for first, _ in cues))
        ranks = priority.toarray()
        ranks[:, self._hubs] += tables[0][:, self._hubs] * self._pull
        for marks, rank in (wanted, 1e4), (barred, -np.inf), (hidden, -np.inf):
            if marks is not None:
                ranks[marks.nonzero()] = rank
        values, nodes = largest(ranks, CANDIDATES)
        line = [nodes, self.up[nodes], self.up[self.up[nodes]]]

        lost_children, lost_below = hidden @ self.parents, hidden @ self.closure
        n_children = [self.children.lengths[at] - pick(lost_children, at) for at in line[:2]]
        n_below = [self._n_descendants[at] - pick(lost_below, at) for at in line[:2]]
        columns = [np.log1p(count) for count in (pick(priority, nodes), *n_children, *n_below)]
        columns += [n_children[0] == 0, *self._cohesion(own, nodes)]
        children = self.children.take(nodes.ravel())
        cells = children._replace(values=children.owners // nodes.shape[1] * size + children.values)
        for view in views:
            columns += view.of_line(line, self.parents, self._lineage)
            columns += view.of_children(cells, n_children[0])
        columns += [np.sqrt(pick(cue, nodes)) for pair in cues for cue in pair]
        columns += self.lexicon.overlaps(tokens, own, nodes) + mentions.columns(*line[:2])
        columns += self.regression.columns(terms.vectors, own, views[0].weigh(0.05, 8), nodes)
        columns += list(np.moveaxis(self._traits[nodes], 2, 0))
        columns += [trait[:, None] for trait in _traits(terms.words, tokens).T]
        features = np.stack(np.broadcast_arrays(*columns), dtype=np.float32).transpose(1, 2, 0)
        return Found(nodes, values > -np.inf, features)

    def _priority(
        self, views: list[View], named: sparse.csr_array, foretold: sparse.csr_array
    ) -> sparse.csr_array:
        """The nodes that are alike, mentioned or foretold, and those just above them."""
        near = (views[0].weights + sum(view.weights for view in views)).sqrt() / 4
        above = near @ self.parents
        higher = (0.5 * above + 0.3 * named) @ self.parents
        return (near + 1.5 * above + higher + named + 0.5 * foretold).astype(np.float32)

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

    def _cohesion(self, own: Indices, nodes: Indices) -> list[Array]:
        """The mean similarity of each candidate's children to one another, and to it."""
        (among, toward), counts = self._family[:, nodes], self.children.lengths[nodes]
        rows, places = np.nonzero(pick(self.parents[own], nodes) * (own >= 0)[:, None])
        texts = self.vectors[:, 0]
        for row, place in zip(rows, places, strict=True):  # the term is no child of its parent
            vector, parent = texts[own[row]], nodes[row, place]
            among[row, place] -= 2 * texts[self.children.row(parent)].sum(0) @ vector - 1
            toward[row, place] -= texts[parent] @ vector
            counts[row, place] -= 1
        pairs = np.maximum(counts * (counts - 1), 1)
        return [
            (among - counts) / pairs * (counts > 1),
            toward / np.maximum(counts, 1) * (counts > 0),
        ]


def _traits(words: list[Words], tokens: list[Tokens]) -> Array:
    """What kind of text each is, whatever it means."""
    rows = [
        (
            bool(w.definition),
            w.names[0][:1].isupper(),
            len(t.definition),
            len(t.names[0]),
            len(t.names),
        )
        for w, t in zip(words, tokens, strict=True)
    ]
    return np.log1p(np.array(rows, dtype=np.float32))
