"""Take the rows of tensors through a formula, ``LANES`` at a time."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..._compiled import strided
from ..._compiled.jit import inline, kernel
from ..._compiled.lanes import LANES, Lanes, as_tile, bits, fill, new_tiles, where
from ..._compiled.threads import in_parallel
from . import density, maps
from .density import Work

_GRAIN = 40_000  # the fewest numbers for which another thread pays


def run(
    inputs: dict[str, Tensor], outputs: dict[str, Tensor], shape: torch.Size, k: float, rotated: bool
) -> bool:
    """Fill ``outputs`` from ``inputs``, both named as in `Work`; the names choose the formula.

    Inputs broadcast to the batch shape ``shape``, of at least ``LANES`` rows. Returns whether
    every row was in the kernels' range; if not, the outputs mean nothing.
    """
    size, dim = shape.numel(), inputs["mean"].shape[-1]
    matrices = {name: _matrix(x, shape) for name, x in inputs.items()}
    matrices |= {name: x.view(size, -1) for name, x in outputs.items()}
    tables = np.array([(*strided.describe(x), Work._fields.index(n)) for n, x in matrices.items()])
    task = k, rotated, "noise" in inputs, "log_prob" not in outputs

    def part(start: int, stop: int) -> bool:
        tiles = new_tiles(len(Work._fields), dim)
        return _run(tables[: len(inputs)], tables[len(inputs) :], tiles, start, stop, *task)

    return all(in_parallel(part, size, max(LANES, _GRAIN // dim)))


def _matrix(x: Tensor, shape: torch.Size) -> Tensor:
    """One row for each member of the batch: a view, wherever one stride can describe it."""
    matrix = x.expand(*shape, -1).reshape(shape.numel(), -1)
    return matrix if matrix.stride(1) == 1 else matrix.contiguous()


@kernel
def _run(
    inputs: Any,
    outputs: Any,
    tiles: Any,
    start: int,
    stop: int,
    k: float,
    rotated: bool,
    samples: bool,
    backward: bool,
) -> bool:
    work = _name(tiles)
    for first in range(start, stop, LANES):
        row = first if first + LANES < stop else stop - LANES  # the last rows may be done twice
        for i in range(len(inputs)):
            strided.read(inputs[i], row, as_tile(tiles[inputs[i, 4]]))
        mean = maps.prepare(work.mean, k, rotated)
        if samples:
            boost, square, stretch, along = density.sample(mean, work)
            if backward:
                density.sample_backward(mean, work, boost, square, stretch, along)
            else:
                density.score_sample(work, stretch)
        else:
            boost, shrink = density.measure(mean, work)
            if backward:
                density.score_backward(mean, work, boost, shrink)
            else:
                density.score(work, shrink)
        if not backward and not _in_range(mean, work.log_prob[0] + boost.square):
            return False
        for i in range(len(outputs)):
            strided.write(outputs[i], row, as_tile(tiles[outputs[i, 4]]))
    return True


@inline
def _name(t: Any) -> Work:
    return Work(
        as_tile(t[0]), as_tile(t[1]), as_tile(t[2]), as_tile(t[3]), as_tile(t[4]),
        as_tile(t[5]), as_tile(t[6]), as_tile(t[7]), as_tile(t[8]), as_tile(t[9]),
        as_tile(t[10]), as_tile(t[11]), as_tile(t[12]), as_tile(t[13]),
    )  # fmt: skip


@inline
def _in_range(mean: maps.Mean, result: Lanes) -> bool:
    """Whether the result is finite, and no mean is so short that its square lost digits."""
    lost = fill(0.0)
    if bits(mean.norm < 1e-100):
        for i in range(len(mean.point)):
            lost += mean.point[i] * 1e300 * (mean.point[i] * 1e300)
    lost = where(mean.norm < 1e-100, where(0.0 < lost, math.nan, 0.0), 0.0)
    return bits(result * 0.0 + lost < 1.0) == 2**LANES - 1
