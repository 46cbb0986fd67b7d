"""Counts of words: for TF-IDF, and for the parents that a word predicts."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._arrays import Array, Indices, Ragged
from .lists import Numbers, as_matrix, numbered, reduce

_LEAST_SHARE = 0.01
"""An item predicts a parent only if at least this share of the nodes with the item have it."""


class Bag(NamedTuple):
    """An index of the nodes by one kind of item, such as their words or their names' endings.

    The tables have a row for each item, and a last one for items that no node has.
    """

    numbers: Numbers
    counts: Array
    """How many nodes have each item."""
    postings: sparse.csr_array
    """The TF-IDF weight of each item in each node."""
    under: sparse.csr_array
    """For each item and node, how many of the node's children have the item."""

    @classmethod
    def of(cls, lists: Iterable[Iterable[str]], parents: sparse.csr_array) -> "Bag":
        items, numbers = numbered(lists)
        size, width = parents.shape[0], len(numbers) + 1
        counts = np.bincount(items.values, minlength=width)
        is_telling = counts < max(1000, size / 30)  # the commonest cost most, and say nothing
        weights = _unit_rows(items, _rarity(size, counts[items.values])) * is_telling[items.values]
        postings = as_matrix(items, width, weights).T.tocsr()
        under = (as_matrix(items, width).T @ parents).tocsr()
        under.data *= under.data >= _LEAST_SHARE * np.repeat(counts, np.diff(under.indptr))
        postings.eliminate_zeros()
        under.eliminate_zeros()
        return cls(numbers, counts, postings, under)

    def rarity(self, items: Indices) -> Array:
        """The inverse document frequency of each item."""
        return _rarity(self.postings.shape[1], self.counts[items])

    def similarity(self, items: Ragged, own: Indices) -> Array:
        """The cosine of each list with each node. ``own`` is the node that a list is, or -1."""
        counts = np.maximum(self.counts[items.values] - (own >= 0)[items.owners], 0)
        weights = _unit_rows(items, _rarity(self.postings.shape[1], counts))
        return (as_matrix(items, len(self.counts), weights) @ self.postings).toarray()

    def predict(
        self, items: Ragged, own: Indices, parents: sparse.csr_array
    ) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Over a list's items, the sum of P(parent | item), and the sum of its square."""
        found = self.under[items.values].tocoo()
        rows, nodes, joint = items.owners[found.row], found.col, found.data.astype(np.float64)
        counts, is_node = self.counts[items.values][found.row], own[rows] >= 0
        if is_node.any():
            joint = joint - is_node * parents[own[rows], nodes]
        shares = joint / (counts + 2 - is_node) * (joint >= _LEAST_SHARE * counts)
        shape = len(own), parents.shape[0]
        first, second = (sparse.csr_array((shares**k, (rows, nodes)), shape) for k in (1, 2))
        return first, second


def _rarity(n_nodes: int, counts: Array) -> Array:
    return np.log((n_nodes + 3) / (counts + 2)).astype(np.float32)


def _unit_rows(items: Ragged, weights: Array) -> Array:
    return weights / np.sqrt(reduce(np.add, weights**2, items.offsets))[items.owners]
