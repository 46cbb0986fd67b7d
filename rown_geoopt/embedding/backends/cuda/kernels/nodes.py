"""Rows of parameters as distributions, and their derivatives as rows."""

from typing import Any, NamedTuple

import torch
import triton.language as tl

from ....._kernels.cuda import maps, normal, tiles
from ....._kernels.cuda.launch import inline
from ....._kernels.cuda.normal import Form, Normal, Slopes
from ....._kernels.cuda.tiles import Mask, Number, Pointer, Vector, dot
from .....distributions.families import LONGEST_STEP
from .....distributions.members import Members

_LONGEST_STEP = tl.constexpr(LONGEST_STEP)


class Table(NamedTuple):
    """`Members` as kernels read them."""

    loc: Any
    log_scale: Any
    shear: Any
    curvature: Any


def as_table(members: Members, device: torch.device) -> tuple[Table, Form]:
    """Contiguous float64 tensors on the device are used in place, and others are copied."""
    space, given = members.space, (members.loc, members.log_scale, members.shear)
    loc, log_scale, shear = (x.data.to(device, torch.float64).contiguous() for x in given)
    widths = space.n_times, log_scale.shape[1], shear.shape[1]
    table = Table(loc, log_scale, shear, loc.new_full((), space.curvature))
    return table, Form.of(members.dim, members.family.rotated, *widths)


@inline
def load_points(points: Pointer, rows: Number, FORM: tl.constexpr) -> Vector:
    """From a matrix of spatial coordinates alone."""
    return tiles.load(points + rows * FORM.dim, FORM.dim, FORM.width)


@inline
def load_means(table: Table, rows: Number, FORM: tl.constexpr) -> Vector:
    starts = table.loc + rows * (FORM.n_times + FORM.dim) + FORM.n_times
    return tiles.load(starts, FORM.dim, FORM.width)


@inline
def load_nodes(table: Table, rows: Number, FORM: tl.constexpr) -> Normal:
    mean = maps.as_mean(load_means(table, rows, FORM), tl.load(table.curvature), FORM.rotated)
    starts = table.log_scale + rows * FORM.n_scales
    log_scale = tiles.load(starts, FORM.dim, FORM.width, 1 if FORM.n_scales > 1 else 0)
    shear = table.shear + rows * FORM.n_shears
    return Normal(mean, tl.exp(log_scale), tl.exp(-log_scale), tl.sum(log_scale, 0), shear)


@inline
def shortened(q: Normal, noise: Vector, FORM: tl.constexpr) -> Vector:
    """As in `families.from_noise`."""
    step = normal.color(q, noise, FORM)
    return noise * (1 / tl.maximum(tl.sqrt(q.mean.c * dot(step, step)) / _LONGEST_STEP, 1.0))


@inline
def store_slopes(out: Pointer, rows: Number, d: Slopes, mask: Mask, FORM: tl.constexpr) -> None:
    """A row of ``out`` has the derivatives by ``loc``, ``log_scale`` and ``shear``, end to end."""
    place = out + rows * (FORM.n_times + FORM.dim + FORM.n_scales + FORM.n_shears)
    if FORM.n_times:
        tl.store(place, 0.0, mask)
    tiles.store(place + FORM.n_times, d.mean, mask, FORM.dim)
    place += FORM.n_times + FORM.dim
    if FORM.n_scales > 1:
        tiles.store(place, d.log_scale, mask, FORM.dim)
    else:
        tl.store(
            place, tl.sum(tl.where(tiles.axes(FORM.width) < FORM.dim, d.log_scale, 0), 0), mask
        )
    if FORM.n_shears:
        for j in range(FORM.dim - 1):
            entries, exist = normal.below_diagonal(j, FORM)
            column = d.aligned * tiles.coordinate(d.step, j)
            tiles.scatter(place[None, :] + FORM.n_scales + entries, column, exist & mask)
