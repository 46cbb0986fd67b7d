"""Move ``LANES`` consecutive rows of a table, in float32 or float64, to and from a tile.

A table is four integers: its address, the bytes from row to row, its width, and the bytes of an
entry. Its type is so a run-time value, and one compilation serves both. Nothing checks a bound.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from torch import Tensor

from .jit import inline
from .lanes import FLOATS, I32, I64, LANES, LANES_TYPE, Tile

Strided = Any


def describe(matrix: Tensor) -> tuple[int, int, int, int]:
    """The table of a matrix whose rows are contiguous. The caller keeps the matrix alive."""
    size = matrix.element_size()
    return matrix.data_ptr(), matrix.stride(0) * size, matrix.shape[1], size


def _shuffle(builder: Any, a: Any, b: Any, places: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.VectorType(I32, len(places))(list(places)))


def _join(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        both = range(2 * parts[0].type.count)
        parts = [
            _shuffle(builder, a, b, both) for a, b in zip(parts[::2], parts[1::2], strict=True)
        ]
    return parts[0]


def _transpose(builder: Any, vectors: list[Any]) -> list[Any]:
    """Transpose each square that the vectors make side by side. It is its own inverse."""
    bit = 1
    while bit < len(vectors):
        low = [LANES + j - bit if j & bit else j for j in range(LANES)]
        high = [LANES + j if j & bit else j + bit for j in range(LANES)]
        vectors = [
            _shuffle(builder, vectors[i & ~bit], vectors[i | bit], high if i & bit else low)
            for i in range(len(vectors))
        ]
        bit *= 2
    return vectors


def _pieces(builder: Any, address: Any, stride: Any, piece: ir.VectorType) -> list[Any]:
    """A pointer to a piece of each row."""
    addresses = (builder.add(address, builder.mul(stride, I64(j))) for j in range(LANES))
    return [builder.inttoptr(address, piece.as_pointer()) for address in addresses]


def _loader(entry: ir.Type, width: int) -> Any:
    """``load(address, stride)`` gives ``width`` columns."""
    result = types.UniTuple(LANES_TYPE, width)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointers = _pieces(builder, args[0], args[1], ir.VectorType(entry, width))
        rows = [builder.load(pointer, align=1) for pointer in pointers]
        columns = _transpose(builder, [_join(builder, rows[i::width]) for i in range(width)])
        return context.make_tuple(builder, result, [builder.fpext(c, FLOATS) for c in columns])

    return intrinsic(lambda typing, address, stride: (result(types.int64, types.int64), emit))


def _storer(entry: ir.Type, width: int) -> Any:
    """``store(address, stride, columns)`` is the inverse."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        columns = (builder.extract_value(args[2], i) for i in range(width))
        rounded = [builder.fptrunc(column, ir.VectorType(entry, LANES)) for column in columns]
        joined = _transpose(builder, rounded)
        pointers = _pieces(builder, args[0], args[1], ir.VectorType(entry, width))
        for j, pointer in enumerate(pointers):
            rows, start = joined[j % width], j - j % width
            row = _shuffle(builder, rows, rows, range(start, start + width))
            builder.store(row, pointer, align=1)
        return context.get_dummy_value()

    def typer(typing: Any, address: Any, stride: Any, columns: Any) -> Any:
        return types.none(types.int64, types.int64, columns), emit

    return intrinsic(typer)


_SHAPES = [(entry, width) for entry in (ir.FloatType(), ir.DoubleType()) for width in (1, 4)]
_load_single, _load_singles, _load_double, _load_doubles = (_loader(*s) for s in _SHAPES)
_store_single, _store_singles, _store_double, _store_doubles = (_storer(*s) for s in _SHAPES)


@intrinsic
def _prefetch(typing: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointer, flags = builder.inttoptr(args[0], cgutils.voidptr_t), (I32(0), I32(2), I32(1))
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, I32, I32, I32])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"),
            [pointer, *flags],
        )
        return context.get_dummy_value()

    return types.none(types.int64), emit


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
