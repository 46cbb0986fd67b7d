"""Rows of memory as tiles.

A `Vector` has the shape (width, block): one column for each of a program's rows, padded with
zeros. A `Number` has the shape (block,), so it broadcasts over a vector's coordinates.
"""

from typing import TypeAlias

import triton.language as tl

from .launch import inline

Vector: TypeAlias = tl.tensor
Number: TypeAlias = tl.tensor
Mask: TypeAlias = tl.tensor
Pointer: TypeAlias = tl.tensor


@inline
def own_rows(size: Number, BLOCK: tl.constexpr) -> tuple[Number, Mask]:
    """This program's rows, and which of them exist. Spare ones repeat the last, for safe reads."""
    rows = tl.program_id(0).to(tl.int64) * BLOCK + tl.arange(0, BLOCK)
    return tl.minimum(rows, size - 1), rows < size


@inline
def axes(WIDTH: tl.constexpr) -> Vector:
    """The number of each coordinate."""
    return tl.arange(0, WIDTH)[:, None]


@inline
def _flat(x: Vector, like: Vector) -> Vector:
    """Memory is met through flat tiles, so that a row stays with one or two threads.

    Triton would spread the coordinates of a tile with two axes over the threads, all of which
    would then work out the same row's roots and logarithms.
    """
    return tl.reshape(tl.broadcast_to(x, like.shape), [like.numel])


@inline
def gather(places: Pointer, mask: Mask = None) -> Vector:
    if mask is None:
        found = tl.load(_flat(places, places))
    else:
        found = tl.load(_flat(places, places), _flat(mask, places), 0.0)
    return tl.reshape(found, places.shape).to(tl.float64)


@inline
def scatter(places: Pointer, x: Vector, mask: Mask) -> None:
    tl.store(_flat(places, places), _flat(x, places), _flat(mask, places))


@inline
def load(starts: Pointer, DIM: tl.constexpr, WIDTH: tl.constexpr, step: Number = 1) -> Vector:
    """In float64, from the address of each row's first coordinate."""
    return gather(starts[None, :] + axes(WIDTH) * step, axes(WIDTH) < DIM)


@inline
def store(starts: Pointer, x: Vector, mask: Mask, DIM: tl.constexpr) -> None:
    axis = axes(x.shape[0])
    scatter(starts[None, :] + axis, x, mask & (axis < DIM))


@inline
def dot(a: Vector, b: Vector) -> Number:
    return tl.sum(a * b, 0)


@inline
def coordinate(x: Vector, i: Number) -> Number:
    return tl.sum(tl.where(axes(x.shape[0]) == i, x, 0.0), 0)
