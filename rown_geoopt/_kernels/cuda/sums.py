"""Add rows into a table, with the same result in whatever order the threads arrive.

A first pass finds each entry's largest term and the number of terms. A second one rounds the terms
to the last digit that their sum can hold, after which every addition is exact.
"""

import torch
import triton.language as tl
from torch import Tensor

from .launch import block_of, inline, kernel, launch
from .tiles import Mask, Number, Pointer, own_rows


def add_rows(terms: Tensor, rows: Tensor, n_rows: int) -> tuple[Tensor, Tensor]:
    """The sum and the number of the float64 ``terms`` in each row. Those of row -1 are not read."""
    width, size = terms.shape[1], n_rows * terms.shape[1]
    memory = torch.zeros(2 * size + n_rows, dtype=torch.int64, device=terms.device)
    sums, largest, counts = memory.split([size, size, n_rows])
    sums = sums.view(torch.float64).view(n_rows, width)
    common = terms.numel(), 4 * block_of(1), terms, rows, largest, counts
    launch(_survey, *common, width)
    launch(_add, *common, sums, width)
    return sums, counts


@inline
def _term(
    terms: Pointer, rows: Pointer, size: Number, WIDTH: tl.constexpr, BLOCK: tl.constexpr
) -> tuple[Number, Number, Number, Mask]:
    """The value, its row and its column, and whether it counts."""
    places, exist = own_rows(size, BLOCK)
    row = tl.load(rows + places // WIDTH)
    used = exist & (row >= 0)
    return tl.load(terms + places, used, 0.0), row, places % WIDTH, used


@kernel
def _survey(
    terms: Pointer,
    rows: Pointer,
    largest: Pointer,
    counts: Pointer,
    WIDTH: tl.constexpr,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    value, row, column, used = _term(terms, rows, size, WIDTH, BLOCK)
    bits = value.to(tl.int64, bitcast=True) & 0x7FF0000000000000  # the power of two below |value|
    tl.atomic_max(largest + row * WIDTH + column, bits, used, sem="relaxed")
    tl.atomic_add(counts + row, 1, used & (column == 0), sem="relaxed")


@kernel
def _add(
    terms: Pointer,
    rows: Pointer,
    largest: Pointer,
    counts: Pointer,
    sums: Pointer,
    WIDTH: tl.constexpr,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    value, row, column, used = _term(terms, rows, size, WIDTH, BLOCK)
    power = tl.load(largest + row * WIDTH + column, used, 0).to(tl.float64, bitcast=True)
    ceiling = 8 * power * tl.load(counts + row, used, 0)  # exact, so fusing it changes nothing
    tl.atomic_add(sums + row * WIDTH + column, (value + ceiling) - ceiling, used, sem="relaxed")
