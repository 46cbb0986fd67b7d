"""Take the rows of tensors through the compiled formulas, ``LANES`` at a time."""

import math

import numpy as np
import torch
from torch import Tensor

from .._arrays import Array
from .._kernels import maps, normal, strided
from .._kernels.elementary import dot, log
from .._kernels.jit import inline, kernel
from .._kernels.lanes import LANES, Lanes, Tile, as_tile, bits, fill, new_tiles, sqrt, where
from .._kernels.maps import Mean
from .._kernels.normal import Normal, Tiles
from .._kernels.threads import in_parallel

_GRAIN = 250_000  # the fewest numbers for which another thread pays
_FACTORS = 16
_SCALE_LIMIT = 1e18  # the product of `_FACTORS` scales up to it, or down to its inverse, is finite

# A single number stands in its tile's first place. Nothing sets d_mean_time, which stays zero.
_OWN = "scale", "noise", "d_scale", "point_time", "d_point_time", "log_prob", "d_log_prob"
_SCALE, _NOISE, _D_SCALE, _TIME, _D_TIME, _LOG_PROB, _D_LOG_PROB = range(len(_OWN))
_NAMES = *_OWN, *normal.VECTORS, "d_mean_time"


def run(
    inputs: dict[str, Tensor],
    outputs: dict[str, Tensor],
    shape: torch.Size,
    k: float,
    rotated: bool,
) -> bool:
    """Fill ``outputs`` from ``inputs``, both named as in `_NAMES`; the names choose the formula.

    Inputs broadcast to the batch shape ``shape``, of at least ``LANES`` rows. Returns whether
    every row was in the kernels' range; if not, the outputs mean nothing.
    """
    size, dim = shape.numel(), inputs["mean"].shape[-1]
    matrices = {name: _matrix(x, shape) for name, x in inputs.items()}
    read = _describe(matrices)
    written = _describe({name: x.view(size, -1) for name, x in outputs.items()})
    draws, backward = "noise" in inputs, "log_prob" not in outputs

    def part(start: int, stop: int) -> bool:
        memory = new_tiles(len(_NAMES), dim)
        return _run(read, written, memory, start, stop, k, rotated, draws, backward)

    return all(in_parallel(part, size, max(LANES, _GRAIN // dim)))


def _matrix(x: Tensor, shape: torch.Size) -> Tensor:
    """One row for each member of the batch: a view, wherever one stride can describe it."""
    if x.shape[:-1] != (shape.numel(),):
        x = x.expand(*shape, -1).reshape(shape.numel(), -1)
    return x if x.stride(1) == 1 else x.contiguous()


def _describe(matrices: dict[str, Tensor]) -> Array:
    """For each matrix its `strided.describe`, followed by the place of its tile."""
    rows = [(*strided.describe(x), _NAMES.index(name)) for name, x in matrices.items()]
    return np.array(rows, dtype=np.int64)


@kernel
def _run(
    inputs: Array,
    outputs: Array,
    memory: Array,
    start: int,
    stop: int,
    k: float,
    rotated: bool,
    draws: bool,
    backward: bool,
) -> bool:
    tiles = normal.as_tiles(memory[len(_OWN) :], memory[0][:0], memory[0][:0])
    scale, d_scale = as_tile(memory[_SCALE]), as_tile(memory[_D_SCALE])
    for first in range(start, stop, LANES):
        row = first if first + LANES < stop else stop - LANES  # the last rows may be done twice
        for i in range(len(inputs)):
            strided.read(inputs[i], row, as_tile(memory[inputs[i, 4]]))
        mean = maps.as_mean(tiles.mean, 1 / k, rotated)
        q = Normal(mean, tiles.inverse_scale, tiles.shear, fill(0.0) if backward else _peak(scale))
        square = _draw(q, tiles, memory, backward) if draws else _score(q, tiles, memory, backward)
        if backward:
            for i in range(len(scale)):
                d_scale[i] = tiles.d_log_scale[i] / scale[i]
        elif not _in_range(mean, as_tile(memory[_LOG_PROB])[0] + square):
            return False
        for i in range(len(outputs)):
            strided.write(outputs[i], row, as_tile(memory[outputs[i, 4]]))
    return True


@inline
def _draw(q: Normal, tiles: Tiles, memory: Array, backward: bool) -> Lanes:
    """Returns the point's squared norm."""
    scale, noise = as_tile(memory[_SCALE]), as_tile(memory[_NOISE])
    for i in range(len(noise)):
        tiles.aligned[i] = scale[i] * noise[i]
    drawn = normal.sample(q, tiles, math.inf)
    as_tile(memory[_TIME])[0] = time = sqrt(1 / q.mean.c + drawn.boost.square)
    if backward:
        by_time = as_tile(memory[_D_TIME])[0] / time
        for i in range(len(noise)):
            tiles.d_point[i] += by_time * tiles.point[i]
        normal.sample_backward(q, drawn, as_tile(memory[_D_LOG_PROB])[0], tiles)
    else:
        as_tile(memory[_LOG_PROB])[0] = normal.log_density(q, dot(noise, noise), 1 / drawn.stretch)
    return drawn.boost.square


@inline
def _score(q: Normal, tiles: Tiles, memory: Array, backward: bool) -> Lanes:
    """Returns the offset's squared norm."""
    for i in range(len(tiles.point)):
        tiles.inverse_scale[i] = 1.0 / as_tile(memory[_SCALE])[i]
    found = normal.measure(q, tiles.point, tiles)
    if backward:
        normal.log_prob_backward(q, found, as_tile(memory[_D_LOG_PROB])[0], tiles)
    else:
        as_tile(memory[_LOG_PROB])[0] = normal.log_density(q, found.mahalanobis, found.shrink)
    return found.boost.square


@inline
def _peak(scale: Tile) -> Lanes:
    """The log-density at the mean; NaN where a scale is out of range."""
    total, product = fill(0.0), fill(1.0)
    for i in range(len(scale)):
        small_enough = where(scale[i] < _SCALE_LIMIT, scale[i], math.nan)
        product *= where(fill(1 / _SCALE_LIMIT) < scale[i], small_enough, math.nan)
        if i % _FACTORS == _FACTORS - 1 or i == len(scale) - 1:
            total += where(fill(0.0) < product, log(product), math.nan)
            product = fill(1.0)
    return normal.log_peak(total, len(scale))


@inline
def _in_range(mean: Mean, result: Lanes) -> bool:
    """Whether the result is finite, and no mean so short that squaring it loses its direction."""
    short = bits(mean.norm < 1e-100)
    for i in range(len(mean.point) if short else 0):
        if short & (bits(mean.point[i] < 0.0) | bits(fill(0.0) < mean.point[i])):
            return False
    return bits(result * 0.0 < 1.0) == 2**LANES - 1
