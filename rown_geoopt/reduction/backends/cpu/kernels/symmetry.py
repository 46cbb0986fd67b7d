"""Add a sparse matrix to its transpose within its own memory. Each row starts with k entries."""

import numpy as np
from numpy.typing import NDArray

from ....._arrays import Array, Indices
from ....._kernels.jit import inline, kernel


@inline
def _place(columns: NDArray[np.int32], column: int) -> int:
    """Where a row holds a column, or -1. A loop that never leaves early runs on vectors."""
    place = -1
    for i in range(len(columns)):
        place = max(place, i if columns[i] == column else -1)
    return place


@kernel
def count_missing(columns: NDArray[np.int32], k: int, sizes: Indices) -> None:
    """Add to each row's size the entries that only the transpose has."""
    for i in range(len(sizes)):
        for j in columns[i * k : (i + 1) * k]:
            sizes[j] += _place(columns[j * k : (j + 1) * k], i) < 0


@kernel
def add_transpose(
    columns: NDArray[np.int32], values: Array, k: int, starts: Indices, ends: Indices
) -> None:
    """Move the rows apart to ``starts``, and complete them. ``ends`` is scratch."""
    for i in range(len(ends) - 1, -1, -1):
        ends[i] = starts[i] + k
        for a in range(k - 1, -1, -1):
            columns[starts[i] + a], values[starts[i] + a] = columns[i * k + a], values[i * k + a]
    for i in range(len(ends)):
        for entry in range(starts[i], starts[i] + k):
            j = columns[entry]
            place = _place(columns[starts[j] : starts[j] + k], i)
            if place < 0:
                columns[ends[j]], values[ends[j]] = i, values[entry]
                ends[j] += 1
            elif i < j:
                values[entry] += values[starts[j] + place]
                values[starts[j] + place] = values[entry]
