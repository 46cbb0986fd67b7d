"""Take the rows of tensors through a formula, ``LANES`` at a time."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..._kernels import strided
from ..._kernels.jit import inline, kernel
from ..._kernels.lanes import LANES, Lanes, as_tile, bits, fill, new_tiles
from ..._kernels.threads import in_parallel
from . import density, maps
from .density import Work
from .maps import Boost, Mean

_GRAIN = 250_000  # the fewest numbers for which another thread pays


def run(
    inputs: dict[str, Tensor],
    outputs: dict[str, Tensor],
    shape: torch.Size,
    k: float,
    rotated: bool,
) -> bool:
    """Fill ``outputs`` from ``inputs``, both named as in `Work`; the names choose the formula.

    Inputs broadcast to the batch shape ``shape``, of at least ``LANES`` rows. Returns whether
    every row was in the kernels' range; if not, the outputs mean nothing.
    """
    size, dim = shape.numel(), inputs["mean"].shape[-1]
    matrices = {name: _matrix(x, shape) for name, x in inputs.items()}
    read = _tables(matrices)
    written = _tables({name: x.view(size, -1) for name, x in outputs.items()})
    draws, backward = "noise" in inputs, "log_prob" not in outputs

    def part(start: int, stop: int) -> bool:
        tiles = new_tiles(len(Work._fields), dim)
        return _run(read, written, tiles, start, stop, k, rotated, draws, backward)

    return all(in_parallel(part, size, max(LANES, _GRAIN // dim)))


def _matrix(x: Tensor, shape: torch.Size) -> Tensor:
    """One row for each member of the batch: a view, wherever one stride can describe it."""
    if x.shape[:-1] != (shape.numel(),):
        x = x.expand(*shape, -1).reshape(shape.numel(), -1)
    return x if x.stride(1) == 1 else x.contiguous()


def _tables(matrices: dict[str, Tensor]) -> NDArray[np.int64]:
    """For each matrix its table, followed by the place of its tile."""
    rows = [(*strided.describe(x), Work._fields.index(name)) for name, x in matrices.items()]
    return np.array(rows, dtype=np.int64)


@kernel
def _run(
    inputs: Any,
    outputs: Any,
    tiles: Any,
    start: int,
    stop: int,
    k: float,
    rotated: bool,
    draws: bool,
    backward: bool,
) -> bool:
    work = _name(tiles)
    for first in range(start, stop, LANES):
        row = first if first + LANES < stop else stop - LANES  # the last rows may be done twice
        for i in range(len(inputs)):
            strided.read(inputs[i], row, as_tile(tiles[inputs[i, 4]]))
        mean = maps.prepare(work.mean, k, rotated)
        boost = _draw(mean, work, backward) if draws else _score(mean, work, backward)
        if not backward and not _in_range(mean, work.log_prob[0] + boost.square):
            return False
        for i in range(len(outputs)):
            strided.write(outputs[i], row, as_tile(tiles[outputs[i, 4]]))
    return True


@inline
def _draw(mean: Mean, work: Work, backward: bool) -> Boost:
    wrapping = density.sample(mean, work)
    if backward:
        density.sample_backward(mean, work, wrapping)
    else:
        density.score_sample(work, wrapping)
    return wrapping.boost


@inline
def _score(mean: Mean, work: Work, backward: bool) -> Boost:
    boost, shrink = density.measure(mean, work)
    if backward:
        density.score_backward(mean, work, boost, shrink)
    else:
        density.score(work, shrink)
    return boost


@inline
def _name(t: Any) -> Work:
    return Work(
        as_tile(t[0]), as_tile(t[1]), as_tile(t[2]), as_tile(t[3]), as_tile(t[4]),
        as_tile(t[5]), as_tile(t[6]), as_tile(t[7]), as_tile(t[8]), as_tile(t[9]),
        as_tile(t[10]), as_tile(t[11]), as_tile(t[12]), as_tile(t[13]), as_tile(t[14]),
    )  # fmt: skip


@inline
def _in_range(mean: Mean, result: Lanes) -> bool:
    """Whether the result is finite, and no mean so short that squaring it loses its direction."""
    short = bits(mean.norm < 1e-100)
    for i in range(len(mean.point) if short else 0):
        if short & (bits(mean.point[i] < 0.0) | bits(fill(0.0) < mean.point[i])):
            return False
    return bits(result * 0.0 < 1.0) == 2**LANES - 1
