"""Sums, maxima and look-ups over many short lists at once."""

import itertools
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import torch
from scipy import sparse

from .._arrays import Array, Indices, Ragged

Numbers = dict[str, int]
"""Texts, each with its number."""
Columns = dict[str, Array]
"""Evidence by name. Each array has a row for each term, and a column for each candidate or one."""

_BLOCK = 32


def _flat(lists: Iterable[Iterable[str]]) -> tuple[Indices, list[str]]:
    items: list[str] = []
    offsets = [0]
    for some in lists:
        items += some
        offsets.append(len(items))
    return np.array(offsets, dtype=np.int64), items


def numbered(lists: Iterable[Iterable[str]]) -> tuple[Ragged, Numbers]:
    """The lists as numbers, and the number of each item."""
    offsets, items = _flat(lists)
    numbers: defaultdict[str, int] = defaultdict(itertools.count().__next__)
    values = np.fromiter(map(numbers.__getitem__, items), np.int64, len(items))
    numbers.default_factory = None
    return Ragged(offsets, values), numbers


def looked_up(lists: Iterable[Iterable[str]], numbers: Numbers) -> Ragged:
    """The lists as numbers, with ``len(numbers)`` for an item that has none."""
    offsets, items = _flat(lists)
    found = map(numbers.get, items, itertools.repeat(len(numbers)))
    return Ragged(offsets, np.fromiter(found, np.int64, len(items)))


def rows_of(table: Indices) -> Ragged:
    return Ragged(np.arange(len(table) + 1) * table.shape[1], table.ravel())


def as_matrix(lists: Ragged, width: int, weights: Array | None = None) -> sparse.csr_array:
    """A row for each list, with 1 or a weight at each of its values."""
    data = np.ones(len(lists.values)) if weights is None else weights
    shape = len(lists.offsets) - 1, width
    return sparse.csr_array((data.astype(np.float32), lists.values.copy(), lists.offsets), shape)


def reduce(how: np.ufunc, values: Array, offsets: Indices) -> Array:
    """The sum or the maximum of each stretch of ``values``; 0 for an empty one."""
    result, filled = np.zeros(len(offsets) - 1, np.float32), np.diff(offsets) > 0
    result[filled] = how.reduceat(values, offsets[:-1][filled])
    return result


def pick(matrix: sparse.csr_array | Array, columns: Indices) -> Array:
    """``matrix[i, columns[i, j]]``, in the shape of ``columns``."""
    if isinstance(matrix, np.ndarray):
        return np.take_along_axis(matrix, columns, 1)
    matrix.sum_duplicates()  # sorts, so that the look-up bisects
    rows = np.repeat(np.arange(len(columns)), columns.shape[1])
    return np.asarray(matrix[rows, columns.ravel()]).reshape(columns.shape)


def largest(scores: Array, count: int) -> tuple[Array, Indices]:
    """The largest entries of each row with their columns, the largest first."""
    table, (size, width) = torch.from_numpy(scores), scores.shape
    count, blocks = min(count, width), width // _BLOCK
    if blocks < 4 * count:
        values, places = table.topk(count)
        return values.numpy(), places.numpy()
    # They lie in the blocks with the largest maxima, which are far quicker to find.
    whole = blocks * _BLOCK
    best = table[:, :whole].unflatten(1, (_BLOCK, blocks)).amax(1).topk(count).indices
    inside = (best.unsqueeze(2) + blocks * torch.arange(_BLOCK)).flatten(1)
    columns = torch.cat([inside, torch.arange(whole, width).expand(size, -1)], 1)
    values, places = table.gather(1, columns).topk(count)
    return values.numpy(), columns.gather(1, places).numpy()
