"""Explicit vector arithmetic for Numba.

A `Lanes` value is ``LANES`` float64 numbers that go through a formula side by side. It is written
as one number: ``+ - * /`` work, also with plain floats, and ``where(a < b, x, y)`` replaces
``if``. A `Tile` is an array of such values, so it holds one n-vector a lane.
"""

import math
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numpy.typing import NDArray

from .vectors import I32, I64, LANES, Vector, declare, overload, primitive

# The compiled types have no Python counterpart; these names serve annotations.
Lanes = Any
Tile = Any

_DOUBLES = Vector("Lanes", types.float64, ir.DoubleType())
FLOATS, LANES_TYPE = _DOUBLES.layout, _DOUBLES.type
_INTEGERS = ir.VectorType(I64, LANES)
_TILE = ir.LiteralStructType([FLOATS.as_pointer(), I64])
_TILE_TYPE = declare("Tile", _TILE)

where, sqrt, floor = _DOUBLES.where, _DOUBLES.from_llvm("sqrt"), _DOUBLES.from_llvm("floor")
fill = _DOUBLES.formula(lambda builder, number: number)
"""The same number in every lane."""


def element(builder: Any, tile: Any, index: Any) -> Any:
    return builder.gep(builder.extract_value(tile, 0), [index])


def _set(builder: Any, tile: Any, index: Any, value: Any) -> None:
    builder.store(value, element(builder, tile, index), align=8)


def _index_or_lanes(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    return (
        value
        if isinstance(kind, types.Integer)
        else _DOUBLES.convert(context, builder, kind, value)
    )


_PLACE = type(_TILE_TYPE), types.Integer
overload(len, _PLACE[:1], types.intp, lambda builder, tile: builder.extract_value(tile, 1))
overload(operator.getitem, _PLACE, LANES_TYPE, lambda b, *at: b.load(element(b, *at), align=8))
for _value in type(LANES_TYPE), types.Float:
    overload(operator.setitem, (*_PLACE, _value), types.none, _set, _index_or_lanes)
overload(
    operator.getitem, (type(LANES_TYPE), types.Integer), types.float64, ir.IRBuilder.extract_element
)


@primitive(_TILE_TYPE)
def as_tile(builder: Any, array: Any) -> Any:
    """View a C-ordered float64 array of shape (n, LANES) as a tile of length n."""
    if array.data.type != ir.DoubleType().as_pointer():
        raise TypeError("Tiles are kept in float64.")
    tile = builder.insert_value(_TILE(None), builder.bitcast(array.data, FLOATS.as_pointer()), 0)
    return builder.insert_value(tile, builder.extract_value(array.shape, 0), 1)


@primitive(types.uint64)
def bits(builder: Any, condition: Any) -> Any:
    """A comparison as an integer whose bit j is lane j."""
    return builder.zext(builder.bitcast(condition, ir.IntType(LANES)), I64)


@primitive(types.int64)
def trailing_zeros(builder: Any, number: Any) -> Any:
    """The place of the lowest set bit of a 64-bit integer."""
    return builder.cttz(number, cgutils.true_bit)


@primitive(types.float64)
def total(builder: Any, x: Any) -> Any:
    """The sum of the lanes."""
    terms = [builder.extract_element(x, I32(j)) for j in range(LANES)]
    while len(terms) > 1:
        terms = list(map(builder.fadd, terms[: len(terms) // 2], terms[len(terms) // 2 :]))
    return terms[0]


# Added to 2**52, a small whole number shows in the low bits of the float.
_SHIFTER = 2.0**52
_EXPONENT_BIAS = 1023.0
_MANTISSA_BITS = _INTEGERS([52] * LANES)


@primitive(LANES_TYPE)
def power_of_two(builder: Any, n: Any) -> Any:
    """2**n for whole n from -1022 to 1023."""
    biased = builder.fadd(n, FLOATS([_SHIFTER + _EXPONENT_BIAS] * LANES))
    return builder.bitcast(builder.shl(builder.bitcast(biased, _INTEGERS), _MANTISSA_BITS), FLOATS)


@primitive(LANES_TYPE)
def binary_exponent(builder: Any, x: Any) -> Any:
    """floor(log2(x)) for positive, normal x."""
    biased = builder.lshr(builder.bitcast(x, _INTEGERS), _MANTISSA_BITS)
    shifter = builder.bitcast(FLOATS([_SHIFTER] * LANES), _INTEGERS)
    shifted = builder.bitcast(builder.or_(biased, shifter), FLOATS)
    return builder.fsub(shifted, FLOATS([_SHIFTER + _EXPONENT_BIAS] * LANES))


def new_tiles(*shape: int) -> NDArray[np.float64]:
    """Zeros of shape ``(*shape, LANES)`` that begin on a cache line, as fast vector loads need."""
    size = math.prod(shape) * LANES
    memory = np.zeros(size + 8)
    skip = -memory.ctypes.data % 64 // memory.itemsize
    return memory[skip : skip + size].reshape(*shape, LANES)


def to_tiles(table: NDArray[np.float64]) -> NDArray[np.float64]:
    """A tile for every ``LANES`` rows of a table. The last row fills any lanes that are left."""
    padded = np.pad(table, ((0, -len(table) % LANES), (0, 0)), mode="edge")
    tiles = new_tiles(len(padded) // LANES, table.shape[1])
    tiles[:] = padded.reshape(len(tiles), LANES, -1).swapaxes(1, 2)
    return tiles
