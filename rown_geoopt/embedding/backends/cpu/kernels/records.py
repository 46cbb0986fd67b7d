"""From the records of a batch's gradient to each row's sum of them, and to Adam's step."""

from typing import NamedTuple

from ....._arrays import Array
from ....._kernels.jit import inline, kernel
from ....._kernels.memory import claim
from .....optim.kernels import Step, move_rows
from .nodes import Parameters, Scratch
from .packed import pack_rows


class Records(NamedTuple):
    rows: Array
    values: Array
    """As `store_gradients` writes them."""
    spans: Array
    """The first record of each chunk, and the one after its last."""
    claimed: Array
    """Counts of chunks, of records, of chunks whose pairs found no room, and of moved rows.
    Records that do not fit are only counted."""
    touched: Array
    """Whether each row of the table takes a step."""
    slots: Array
    """Scratch with a place for each row of the table."""


@inline
def _add_up(records: Records, rows: Array, gradient: Parameters) -> None:
    """Set the gradient of ``rows``: all the touched ones from their first to their last."""
    dim, loc, log_scale, shear = gradient.dim, gradient.loc, gradient.log_scale, gradient.shear
    for slot in range(len(rows)):
        records.slots[rows[slot]] = slot
    for array in loc, log_scale, shear:
        array.reshape(array.size)[: len(rows) * array.shape[1]] = 0.0
    for chunk in range(len(records.spans) if len(rows) else 0):
        for r in range(records.spans[chunk, 0], records.spans[chunk, 1]):
            if rows[0] <= records.rows[r] <= rows[-1]:
                slot, values = records.slots[records.rows[r]], records.values[r]
                for i in range(dim):
                    loc[slot, loc.shape[1] - dim + i] += values[i]
                    log_scale[slot, min(i, log_scale.shape[1] - 1)] += values[dim + i]
                for i in range(shear.shape[1]):
                    shear[slot, i] += values[2 * dim + i]


@kernel
def add_up(records: Records, rows: Array, gradient: Parameters) -> None:
    _add_up(records, rows, gradient)


@kernel
def take_steps(
    table: Parameters,
    packed: Array,
    records: Records,
    steps: tuple[Step, Step, Step],
    rows: Array,
    gradient: Parameters,
    scratch: Scratch,
    tiles: Array,
) -> None:
    """Claim parts of the table, and sum, move and pack their rows while those are in the cache.

    ``rows`` and ``gradient`` are scratch, as long as a part.
    """
    while True:
        start, count = claim(records.claimed, 3, len(rows)), 0
        if start >= len(packed):
            return
        for place, is_touched in enumerate(records.touched[start : start + len(rows)]):
            rows[count] = start + place
            count += is_touched
        _add_up(records, rows[:count], gradient)
        for i, slopes in enumerate((gradient.loc, gradient.log_scale, gradient.shear)):
            move_rows(steps[i], rows[:count], slopes, tiles)
        pack_rows(table, rows[:count], packed, scratch)
