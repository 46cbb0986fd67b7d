"""Pick the pairs that need a backward pass, and order them by target.

One thread then adds up each target's gradient, always in the same order. So threads need no locks,
and their number does not change the result.
"""

from typing import NamedTuple

import numpy as np

from ....._arrays import Array
from ....._kernels.jit import kernel


class Active(NamedTuple):
    """Pairs whose score has a slope: the derivative of the loss by that score."""

    targets: Array
    owners: Array
    slopes: Array

    @classmethod
    def among(cls, targets: Array, owners: Array, slopes: Array, first: int) -> "Active":
        """``owners`` are counted from the owner ``first``."""
        places = np.flatnonzero(slopes != 0)
        return cls(targets.take(places), first + owners.take(places), slopes.take(places))


class Grouped(NamedTuple):
    """Active pairs in the order of their targets."""

    targets: Array
    owners: Array
    slopes: Array
    """Shape (n_pairs, 1)."""
    slots: Array
    """The target's place among the touched rows."""


def group_by_target(active: Active, rows: Array, n_rows: int) -> tuple[Grouped, Array]:
    """The pairs in order, and each node's slot. ``rows`` ascend, and include all targets."""
    slots, size = np.empty(n_rows, dtype=np.int32), len(active.targets)
    numbers = np.empty((3, size), dtype=np.int64)
    pairs = Grouped(numbers[0], numbers[1], np.empty((size, 1)), numbers[2])
    _place(active, rows, slots, np.zeros(len(rows), dtype=np.int32), pairs)
    return pairs, slots


@kernel
def _place(active: Active, rows: Array, slots: Array, counts: Array, out: Grouped) -> None:
    """A counting sort; ``counts`` starts as zeros, and turns into each slot's next free place."""
    for slot, row in enumerate(rows):
        slots[row] = slot
    for target in active.targets:
        counts[slots[target]] += 1
    total = 0
    for slot in range(len(counts)):
        counts[slot], total = total, total + counts[slot]
    for pair, target in enumerate(active.targets):
        slot = slots[target]
        place = counts[slot]
        counts[slot] += 1
        out.targets[place], out.owners[place] = target, active.owners[pair]
        out.slopes[place, 0], out.slots[place] = active.slopes[pair], slot
