"""Move numbers between the rows of a table and lanes. Nothing here checks an index."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from .lanes import FLOATS, LANES_TYPE, element
from .vectors import I32, I64, LANES, primitive

LINE = 8
"""The float64 numbers in a cache line."""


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


def load_columns(builder: Any, addresses: list[Any], width: int) -> list[Any]:
    """The ``width`` entries from each lane's address on, by one load a lane and a transposition."""
    piece = ir.VectorType(addresses[0].type.pointee, width).as_pointer()
    rows = [builder.load(builder.bitcast(address, piece), align=1) for address in addresses]
    columns = _transpose(builder, [_join(builder, rows[i::width]) for i in range(width)])
    return [builder.fpext(column, FLOATS) for column in columns]


def store_columns(builder: Any, addresses: list[Any], columns: list[Any]) -> None:
    """The inverse of `load_columns`."""
    entry, width = addresses[0].type.pointee, len(columns)
    joined = _transpose(builder, [builder.fptrunc(c, ir.VectorType(entry, LANES)) for c in columns])
    for j, address in enumerate(addresses):
        rows, start = joined[j % width], j - j % width
        row = _shuffle(builder, rows, rows, range(start, start + width))
        builder.store(row, builder.bitcast(address, row.type.as_pointer()), align=1)


def _addresses(builder: Any, table: Any, rows: Any, column: Any, width: Any = None) -> list[Any]:
    """The address of ``table[rows[j], column]`` for each lane j. Rows are int64 or uint32."""
    width, first = width or builder.extract_value(table.shape, 1), builder.gep(table.data, [column])
    indices = (builder.load(builder.gep(rows.data, [I64(j)])) for j in range(LANES))
    return [builder.gep(first, [builder.mul(builder.zext(i, I64), width)]) for i in indices]


@primitive(LANES_TYPE)
def gather(builder: Any, table: Any, rows: Any, column: Any) -> Any:
    """``table[rows, column]``, for ``LANES`` rows."""
    return load_columns(builder, _addresses(builder, table, rows, column), 1)[0]


@primitive(types.UniTuple(LANES_TYPE, 2))
def gather_points(builder: Any, table: Any, rows: Any) -> Any:
    """Both columns of a table that is two wide."""
    return load_columns(builder, _addresses(builder, table, rows, I64(0), I64(2)), 2)


@primitive(types.UniTuple(LANES_TYPE, 4))
def gather_four(builder: Any, table: Any, rows: Any, column: Any) -> Any:
    return load_columns(builder, _addresses(builder, table, rows, column), 4)


@primitive(types.none)
def gather_line(builder: Any, table: Any, rows: Any, column: Any, tile: Any) -> None:
    """Copy ``LINE`` columns to those places of a tile."""
    for i, lanes in enumerate(
        load_columns(builder, _addresses(builder, table, rows, column), LINE)
    ):
        builder.store(lanes, element(builder, tile, builder.add(column, I64(i))), align=8)


@primitive(types.none)
def scatter_line(builder: Any, table: Any, rows: Any, column: Any, tile: Any) -> None:
    """The reverse of `gather_line`."""
    places = (element(builder, tile, builder.add(column, I64(i))) for i in range(LINE))
    columns = [builder.load(place, align=8) for place in places]
    store_columns(builder, _addresses(builder, table, rows, column), columns)


@primitive(types.none)
def scatter(builder: Any, table: Any, rows: Any, column: Any, values: Any) -> None:
    """The reverse of `gather`."""
    store_columns(builder, _addresses(builder, table, rows, column), [values])


@primitive(types.none)
def scatter_add(builder: Any, table: Any, rows: Any, column: Any, values: Any) -> None:
    """`scatter` that adds, lane after lane, so that a repeated row gets all its values."""
    for j, address in enumerate(_addresses(builder, table, rows, column)):
        value = builder.extract_element(values, I32(j))
        builder.store(builder.fadd(builder.load(address), value), address)


@primitive(types.none)
def store(builder: Any, array: Any, start: Any, values: Any) -> None:
    """Set ``array[start : start + LANES]`` of a float64 array."""
    address = builder.gep(array.data, [start])
    builder.store(values, builder.bitcast(address, FLOATS.as_pointer()), align=8)


@primitive(LANES_TYPE)
def load(builder: Any, array: Any, start: Any) -> Any:
    """The reverse of `store`."""
    address = builder.gep(array.data, [start])
    return builder.load(builder.bitcast(address, FLOATS.as_pointer()), align=8)


@primitive(types.float64)
def lane(builder: Any, tile: Any, index: Any, j: Any) -> Any:
    """``tile[index][j]``, without loading the other lanes."""
    numbers = builder.bitcast(element(builder, tile, index), FLOATS.element.as_pointer())
    return builder.load(builder.gep(numbers, [j]))


@primitive(types.int64)
def claim(builder: Any, counters: Any, index: Any, amount: Any) -> Any:
    """Add to an int64 counter that threads share, and return what it was."""
    return builder.atomic_rmw("add", builder.gep(counters.data, [index]), amount, "monotonic")


def request(builder: Any, pointer: Any, locality: int) -> None:
    """Ask the processor to start loading. A locality of 3 means its nearest cache."""
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, I32, I32, I32])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    pointer = builder.bitcast(pointer, cgutils.voidptr_t)
    builder.call(function, [pointer, I32(0), I32(locality), I32(1)])  # a read of data


@primitive(types.none)
def prefetch(builder: Any, table: Any, row: Any, column: Any) -> None:
    """Start loading ``table[row, column]``."""
    place = builder.add(builder.mul(row, builder.extract_value(table.shape, 1)), column)
    request(builder, builder.gep(table.data, [place]), 3)
