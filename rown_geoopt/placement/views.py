"""One measure of how like each node a term is, and the vote of the most alike."""

import numpy as np
from scipy import sparse

from .._arrays import Array, Indices, Ragged
from .lists import Columns, as_matrix, largest, pick, reduce, rows_of

_NEIGHBOURS = 50
_HIDDEN = -2.0
"""The similarity of a node that is left out: below every cosine."""


class View:
    """``table`` has the cosine of each term with each node. It is changed in place."""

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
    ) -> Columns:
        """Columns for ``line``, which holds the candidates, their parents and their grandparents.

        A node's weight is its own in the softmax. Its vote sums the weights of its children, and
        its branch those of all nodes at or below it.
        """
        whose = dict(zip(("", "parent_", "grandparent_"), line, strict=True))
        shares = {
            f"{prefix}{name}": pick(matrix, nodes)
            for name, matrix, generations in (
                ("weight", self.weights, 2),
                ("vote", self.weights @ parents, 2),
                ("branch", self.weights @ lineage, 3),
                ("sharp_vote", self.weigh(0.03) @ parents, 1),
            )
            for prefix, nodes in list(whose.items())[:generations]
        }
        nearest = np.maximum(self._values[:, :10], 0)
        return (
            {f"{prefix}cosine": pick(self.table, nodes) for prefix, nodes in whose.items()}
            | {name: np.sqrt(share) for name, share in shares.items()}
            | {"nearest_node": nearest[:, :1], "nearest_ten": nearest.mean(1, keepdims=True)}
        )

    def of_children(self, cells: Ragged, counts: Array) -> Columns:
        """The best and the mean cosine of each candidate's children, given as flat places."""
        values = self.table.ravel()[cells.values]
        values[values == _HIDDEN] = 0
        best = reduce(np.maximum, np.maximum(values, 0), cells.offsets).reshape(counts.shape)
        total = reduce(np.add, values, cells.offsets).reshape(counts.shape)
        return {"best_child": best, "mean_child": total / np.maximum(counts, 1)}
