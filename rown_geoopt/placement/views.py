"""One measure of how like each node a term is, and the vote of the most alike."""

import numpy as np
from scipy import sparse

from .._arrays import Array, Indices, Ragged
from .lists import as_matrix, largest, pick, reduce, rows_of

_NEIGHBOURS = 50
_HIDDEN = -2.0
"""The similarity of a node that is left out: below every cosine."""


class View:
    """Takes over ``table``, the cosine of each term with each node."""

    def __init__(self, table: Array, hidden: sparse.csr_array) -> None:
        table[hidden.nonzero()] = _HIDDEN
        self.table = table
        self._values, self._nearest = largest(table, _NEIGHBOURS)
        self.weights = self.weigh(0.1)

    def weigh(self, temperature: float, count: int = _NEIGHBOURS) -> sparse.csr_array:
        """A softmax over the nearest nodes."""
        values, nearest = self._values[:, :count], self._nearest[:, :count]
        weights = np.exp((values - values[:, :1]) / temperature) * (values > 0)
        weights /= np.maximum(weights.sum(1, keepdims=True), 1)
        return as_matrix(rows_of(nearest), self.table.shape[1], weights.ravel())

    def of_line(
        self, line: list[Indices], parents: sparse.csr_array, lineage: sparse.csr_array
    ) -> list[Array]:
        """For the candidates, their parents and grandparents: likeness, votes, and weight below."""
        vote, below = self.weights @ parents, self.weights @ lineage
        shares = [pick(m, nodes) for m in (self.weights, vote) for nodes in line[:2]]
        shares += [pick(below, nodes) for nodes in line]
        shares.append(pick(self.weigh(0.03) @ parents, line[0]))
        nearest = np.maximum(self._values[:, :10], 0)
        crowd = nearest[:, :1], nearest.mean(1, keepdims=True)
        return [*(pick(self.table, nodes) for nodes in line), *map(np.sqrt, shares), *crowd]

    def of_children(self, cells: Ragged, counts: Array) -> list[Array]:
        """The best and the mean likeness of each candidate's children, given as flat places."""
        values = self.table.ravel()[cells.values]
        values[values == _HIDDEN] = 0
        best = reduce(np.maximum, np.maximum(values, 0), cells.offsets).reshape(counts.shape)
        total = reduce(np.add, values, cells.offsets).reshape(counts.shape)
        return [best, total / np.maximum(counts, 1)]
