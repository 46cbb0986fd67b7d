"""Pick the pairs that need a backward pass, and order them by target.

One thread then adds up each target's gradient, always in the same order. So threads need no locks,
and their number does not change the result.
"""

from typing import NamedTuple

import numpy as np

from ..._compiled.jit import kernel
from .nodes import Array


class Pairs(NamedTuple):
    targets: Array
    owners: Array
    weights: Array
    """Shape (n_pairs, 1): the derivative of the loss by the pair's score."""
    slots: Array
    """The target's place among the touched rows."""


def group_by_target(
    targets: Array, owners: Array, weights: Array, nodes: Array, n_rows: int
) -> tuple[Pairs, Array, Array]:
    """The pairs with a weight, the rows that they or ``nodes`` touch, and the nodes' slots."""
    active = np.empty(len(targets) + 1, dtype=np.int32)
    counts = np.zeros(n_rows, dtype=np.int32)
    size = _count_active(targets, weights, active, counts)
    touched = counts > 0
    touched[nodes] = True
    rows = np.flatnonzero(touched)
    slots = np.empty(n_rows, dtype=np.int32)
    numbers = np.empty((3, size), dtype=np.int64)
    pairs = Pairs(numbers[0], numbers[1], np.empty((size, 1)), numbers[2])
    _place(targets, owners, weights, active[:size], rows, counts, slots, pairs)
    return pairs, rows, slots[nodes].astype(np.int64)


@kernel
def _count_active(targets: Array, weights: Array, active: Array, counts: Array) -> int:
    size = 0
    for pair in range(len(targets)):  # without a branch, which the processor could not predict
        active[size] = pair
        size += weights[pair] != 0
    for pair in active[:size]:
        counts[targets[pair]] += 1
    return size


@kernel
def _place(
    targets: Array,
    owners: Array,
    weights: Array,
    active: Array,
    rows: Array,
    counts: Array,
    slots: Array,
    out: Pairs,
) -> None:
    """A counting sort; ``counts`` turns into each target's next free place."""
    total = 0
    for slot, row in enumerate(rows):
        slots[row] = slot
        counts[row], total = total, total + counts[row]
    for pair in active:
        target = targets[pair]
        place = counts[target]
        counts[target] += 1
        out.targets[place], out.owners[place] = target, owners[pair]
        out.weights[place, 0], out.slots[place] = weights[pair], slots[target]
