"""The array types that all rooms share."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Indices = NDArray[np.int64]


class Ragged(NamedTuple):
    """Lists of node numbers, stored end to end: list i is ``values[offsets[i]:offsets[i + 1]]``."""

    offsets: Indices
    values: Indices

    @classmethod
    def from_pairs(cls, rows: Indices, values: Indices, n_rows: int) -> "Ragged":
        """Put each value into the list of its row, keeping their order."""
        offsets = offsets_of(np.bincount(rows, minlength=n_rows))
        return cls(offsets, values[np.argsort(rows, kind="stable")])

    @classmethod
    def of_matrix(cls, matrix: Any) -> "Ragged":
        """The columns that each row of a CSR matrix stores."""
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64))

    @property
    def lengths(self) -> Indices:
        return np.diff(self.offsets)

    @property
    def owners(self) -> Indices:
        """The row of each value."""
        return np.repeat(np.arange(len(self.offsets) - 1), self.lengths)

    def row(self, i: int) -> Indices:
        return self.values[self.offsets[i] : self.offsets[i + 1]]

    def rows(self) -> list[Indices]:
        return np.split(self.values, self.offsets[1:-1])

    def take(self, rows: Indices) -> "Ragged":
        """The given lists, in the given order."""
        starts = self.offsets[rows]
        lengths = self.offsets[rows + 1] - starts
        offsets = offsets_of(lengths)
        positions = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)
        return Ragged(offsets, self.values[positions])


def offsets_of(lengths: Indices) -> Indices:
    """Where each list starts, and then where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)
