"""Move ``LANES`` consecutive rows of a table, in float32 or float64, to and from a tile.

A table is four integers: its address, the bytes from row to row, its width, and the bytes of an
entry. Its type is so a run-time value, and one compilation serves both. Nothing checks a bound.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from torch import Tensor

from .jit import inline
from .lanes import LANES_TYPE, Tile
from .memory import load_columns, request, store_columns
from .vectors import I64, LANES, primitive

Strided = Any


def describe(matrix: Tensor) -> tuple[int, int, int, int]:
    """The table of a matrix whose rows are contiguous. The caller keeps the matrix alive."""
    size = matrix.element_size()
    return matrix.data_ptr(), matrix.stride(0) * size, matrix.shape[1], size


def _movers(entry: ir.Type, width: int) -> tuple[Any, Any]:
    """``load(address, stride)`` gives ``width`` columns, and ``store`` takes them too."""

    def rows(builder: Any, address: Any, stride: Any) -> list[Any]:
        addresses = (builder.add(address, builder.mul(stride, I64(j))) for j in range(LANES))
        return [builder.inttoptr(address, entry.as_pointer()) for address in addresses]

    def load(builder: Any, address: Any, stride: Any) -> Any:
        return load_columns(builder, rows(builder, address, stride), width)

    def store(builder: Any, address: Any, stride: Any, columns: Any) -> None:
        store_columns(
            builder, rows(builder, address, stride), cgutils.unpack_tuple(builder, columns)
        )

    return primitive(types.UniTuple(LANES_TYPE, width))(load), primitive(types.none)(store)


_load_single, _store_single = _movers(ir.FloatType(), 1)
_load_singles, _store_singles = _movers(ir.FloatType(), 4)
_load_double, _store_double = _movers(ir.DoubleType(), 1)
_load_doubles, _store_doubles = _movers(ir.DoubleType(), 4)
_prefetch = primitive(types.none)(lambda b, at: request(b, b.inttoptr(at, cgutils.voidptr_t), 2))


@inline
def _locate(table: Strided, row: int, column: int) -> tuple[int, int]:
    """The first of the columns to move, and its address. The last four may overlap the others.

    A matching part of the next rows is prefetched, since a processor cannot follow so many rows.
    """
    start, stride, width, size = table[0], table[1], table[2], table[3]
    for line in range(size):
        _prefetch(start + (row + LANES) * stride + column * LANES * size + 64 * line)
    first = width - 4 if 4 <= width < column + 4 else column
    return first, start + row * stride + first * size


@inline
def read(table: Strided, row: int, tile: Tile) -> None:
    """Copy the rows from ``row`` on into the tile, four columns at a time where there are four."""
    stride, is_narrow, is_single = table[1], table[2] < 4, table[3] == 4
    for column in range(0, table[2], 1 if is_narrow else 4):
        i, at = _locate(table, row, column)
        if is_narrow:
            (tile[i],) = _load_single(at, stride) if is_single else _load_double(at, stride)
        elif is_single:
            tile[i], tile[i + 1], tile[i + 2], tile[i + 3] = _load_singles(at, stride)
        else:
            tile[i], tile[i + 1], tile[i + 2], tile[i + 3] = _load_doubles(at, stride)


@inline
def write(table: Strided, row: int, tile: Tile) -> None:
    """The inverse of `read`."""
    stride, is_narrow, is_single = table[1], table[2] < 4, table[3] == 4
    for column in range(0, table[2], 1 if is_narrow else 4):
        i, at = _locate(table, row, column)
        if is_narrow and is_single:
            _store_single(at, stride, (tile[i],))
        elif is_narrow:
            _store_double(at, stride, (tile[i],))
        elif is_single:
            _store_singles(at, stride, (tile[i], tile[i + 1], tile[i + 2], tile[i + 3]))
        else:
            _store_doubles(at, stride, (tile[i], tile[i + 1], tile[i + 2], tile[i + 3]))
