"""Counts of words: for TF-IDF, and for the parents that a word foretells."""

import functools
from collections.abc import Iterable

import numpy as np
from scipy import sparse

from .._arrays import Array, Indices, Ragged
from .lists import as_matrix, numbered, reduce

_LEAST_SHARE = 0.01
"""A parent that has less than this share of a cue's nodes is not foretold by it."""


class Bag:
    """TF-IDF over one kind of item, and the parents that each item foretells."""

    def __init__(self, lists: Iterable[Iterable[str]], parents: sparse.csr_array) -> None:
        (self.items, self.numbers), self._parents = numbered(lists), parents
        self.size, self.width = parents.shape[0], len(self.numbers) + 1
        self.counts = np.bincount(self.items.values, minlength=self.width)

    def rarity(self, counts: Array) -> Array:
        return np.log((self.size + 3) / (counts + 2)).astype(np.float32)

    def _unit_rows(self, items: Ragged, counts: Array) -> Array:
        weights = self.rarity(counts)
        return weights / np.sqrt(reduce(np.add, weights**2, items.offsets))[items.owners]

    @functools.cached_property
    def _postings(self) -> sparse.csr_array:
        counts = self.counts[self.items.values]
        weights = self._unit_rows(self.items, counts) * (counts < max(1000, self.size / 30))
        postings = as_matrix(self.items, self.width, weights).T.tocsr()
        postings.eliminate_zeros()  # the commonest words cost most of the time, and say nothing
        return postings

    def similarity(self, items: Ragged, own: Indices) -> Array:
        """The cosine of each list with each node. ``own`` is the node that a list is, or -1."""
        counts = np.maximum(self.counts[items.values] - (own >= 0)[items.owners], 0)
        rows = as_matrix(items, self.width, self._unit_rows(items, counts))
        return (rows @ self._postings).toarray()

    @functools.cached_property
    def _foretold(self) -> tuple[Ragged, Array]:
        joint = (as_matrix(self.items, self.width).T @ self._parents).tocoo()
        kept = joint.data >= _LEAST_SHARE * self.counts[joint.row]
        rows = joint.row[kept].astype(np.int64)
        places = Ragged.from_pairs(rows, np.flatnonzero(kept), self.width)
        return places, np.stack([joint.col, joint.data]).astype(np.int64)

    def foretell(self, items: Ragged, own: Indices) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Over a list's items, the sum of P(parent | item), and the sum of its square."""
        places, table = self._foretold
        found = places.take(items.values)
        rows, (nodes, joint) = items.owners[found.owners], table[:, found.values]
        counts, is_node = self.counts[items.values][found.owners], own[rows] >= 0
        if is_node.any():
            joint = joint - is_node * self._parents[own[rows], nodes]
        shares = joint / (counts + 2 - is_node) * (joint >= _LEAST_SHARE * counts)
        shape = len(own), self.size
        first, second = (sparse.csr_array((shares**k, (rows, nodes)), shape) for k in (1, 2))
        return first, second
