"""Move numbers between the rows of a table and lanes. Nothing here checks an index."""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from .lanes import FLOATS, I32, I64, LANES, LANES_TYPE


def _addresses(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """The address of ``table[rows[j], column]`` for each lane j."""
    table, rows = (context.make_array(signature.args[i])(context, builder, args[i]) for i in (0, 1))
    width = builder.extract_value(table.shape, 1)
    column = builder.gep(table.data, [args[2]])
    indices = (builder.load(builder.gep(rows.data, [I64(j)])) for j in range(LANES))
    return [builder.gep(column, [builder.mul(index, width)]) for index in indices]


@intrinsic
def gather(typing: Any, table: Any, rows: Any, column: Any) -> Any:
    """``table[rows, column]`` of a C-ordered float64 table, for ``LANES`` int64 rows."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result = FLOATS(None)
        for j, address in enumerate(_addresses(context, builder, signature, args)):
            result = builder.insert_element(result, builder.load(address), I32(j))
        return result

    return LANES_TYPE(table, rows, types.int64), emit


def _pick(builder: Any, a: Any, b: Any, places: Sequence[int]) -> Any:
    return builder.shuffle_vector(a, b, ir.VectorType(I32, len(places))(list(places)))


@intrinsic
def gather_four(typing: Any, table: Any, rows: Any, column: Any) -> Any:
    """`gather` of four columns in a row, by a quarter of the loads and a transposition."""
    result = types.UniTuple(LANES_TYPE, 4)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        quad = ir.VectorType(ir.DoubleType(), 4).as_pointer()
        addresses = _addresses(context, builder, signature, args)
        parts = [builder.load(builder.bitcast(address, quad), align=8) for address in addresses]
        while len(parts) > 2:
            both = range(2 * parts[0].type.count)
            parts = [_pick(builder, parts[i], parts[i + 1], both) for i in range(0, len(parts), 2)]
        columns = [_pick(builder, parts[0], parts[1], range(i, 4 * LANES, 4)) for i in range(4)]
        return context.make_tuple(builder, result, columns)

    return result(table, rows, types.int64), emit


LINE = 8
"""The float64 numbers in a cache line."""


def _transpose(builder: Any, vectors: list[Any]) -> list[Any]:
    """``LINE`` vectors of ``LINE`` numbers, by swapping ever larger blocks across the diagonal."""
    vectors = list(vectors)
    for bit in 1, 2, 4:
        low = [j - bit + LINE if j & bit else j for j in range(LINE)]
        for i in (i for i in range(LINE) if not i & bit):
            pair, high = (vectors[i], vectors[i + bit]), [j + bit for j in low]
            vectors[i], vectors[i + bit] = _pick(builder, *pair, low), _pick(builder, *pair, high)
    return vectors


def _move_lines(to_tile: bool) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        line = ir.VectorType(ir.DoubleType(), LINE).as_pointer()
        lines = [builder.bitcast(a, line) for a in _addresses(context, builder, signature, args)]
        tile = builder.bitcast(builder.gep(builder.extract_value(args[3], 0), [args[2]]), line)
        n_blocks = LANES // LINE
        for block in range(n_blocks):
            in_table = lines[block * LINE : (block + 1) * LINE]
            in_tile = [builder.gep(tile, [I64(i * n_blocks + block)]) for i in range(LINE)]
            sources, targets = (in_table, in_tile) if to_tile else (in_tile, in_table)
            vectors = _transpose(builder, [builder.load(source, align=8) for source in sources])
            for vector, target in zip(vectors, targets, strict=True):
                builder.store(vector, target, align=8)
        return context.get_dummy_value()

    def typer(typing: Any, table: Any, rows: Any, column: Any, tile: Any) -> Any:
        return types.none(table, rows, types.int64, tile), emit

    return intrinsic(typer)


gather_line = _move_lines(to_tile=True)
"""``gather_line(table, rows, column, tile)`` copies ``LINE`` columns to those places of a tile."""

scatter_line = _move_lines(to_tile=False)
"""The reverse of `gather_line`."""


def _scatter(combine: Callable[..., Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        for j, address in enumerate(_addresses(context, builder, signature, args)):
            value = builder.extract_element(args[3], I32(j))
            builder.store(combine(builder, address, value), address)
        return context.get_dummy_value()

    def typer(typing: Any, table: Any, rows: Any, column: Any, values: Any) -> Any:
        return types.none(table, rows, types.int64, LANES_TYPE), emit

    return intrinsic(typer)


scatter = _scatter(lambda builder, address, value: value)
"""``scatter(table, rows, column, values)`` sets ``table[rows, column]``."""

scatter_add = _scatter(lambda builder, address, value: builder.fadd(builder.load(address), value))
"""`scatter` that adds, lane after lane, so that a repeated row gets all its values."""


@intrinsic
def store(typing: Any, array: Any, start: Any, values: Any) -> Any:
    """Set ``array[start : start + LANES]`` of a contiguous float64 array."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        builder.store(args[2], builder.bitcast(address, FLOATS.as_pointer()), align=8)
        return context.get_dummy_value()

    return types.none(array, types.int64, LANES_TYPE), emit


@intrinsic
def prefetch(typing: Any, table: Any, row: Any, column: Any) -> Any:
    """Ask the processor to start loading ``table[row, column]``."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        view = context.make_array(table)(context, builder, args[0])
        address = cgutils.get_item_pointer(context, builder, table, view, args[1:])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, I32, I32, I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = builder.bitcast(address, cgutils.voidptr_t)
        builder.call(function, [address, I32(0), I32(3), I32(1)])  # a read of data, to keep
        return context.get_dummy_value()

    return types.none(table, types.int64, types.int64), emit
