"""Explicit vector arithmetic for Numba.

A `Lanes` value is ``LANES`` float64 numbers that go through a formula side by side. It is written
as one number: ``+ - * /`` work, also with plain floats, and ``where(a < b, x, y)`` replaces
``if``. A `Tile` is an array of such values, so it holds one n-vector a lane.

Left to itself, the compiler would try to vectorise the loops over a node's few coordinates, which
gains nothing. These types lower to LLVM's portable vectors, and run on any processor.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

LANES = 16

# The compiled types have no Python counterpart; these names serve annotations.
Lanes = Any
Tile = Any

_I32, _I64 = ir.IntType(32), ir.IntType(64)
_FLOATS = ir.VectorType(ir.DoubleType(), LANES)
_INTEGERS = ir.VectorType(_I64, LANES)


def _declare(name: str, layout: ir.Type) -> Any:
    """A Numba type whose values are one LLVM value of the given layout."""
    kind = type(name, (types.Type,), {})
    register_model(kind)(lambda manager, value: models.PrimitiveModel(manager, value, layout))
    return kind(name)


_lanes = _declare("Lanes", _FLOATS)
_mask = _declare("LaneMask", ir.VectorType(ir.IntType(1), LANES))
_tile = _declare("Tile", ir.LiteralStructType([_FLOATS.as_pointer(), _I64]))


def _widen(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """Lanes as they are; a plain number in every lane."""
    if kind == _lanes:
        return value
    number = context.cast(builder, value, kind, types.float64)
    first = builder.insert_element(_FLOATS(None), number, _I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_I32, LANES)(None))


def _define(
    function: Any, operands: tuple[Any, ...], result: Any, emit: Callable[..., Any]
) -> None:
    """Teach Numba ``function`` on the given operand types; ``emit`` writes its LLVM code."""

    def infer(*given: Any) -> Any:
        fits = len(given) == len(operands) and all(map(isinstance, given, operands))
        return result if fits else None

    typers = [lambda a: infer(a), lambda a, b: infer(a, b), lambda a, b, c: infer(a, b, c)]
    type_callable(function)(lambda context: typers[len(operands) - 1])
    lower_builtin(function, *operands)(emit)


def _define_binary(function: Any, result: Any, instruction: Callable[..., Any]) -> None:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(signature.args, args, strict=True)
        return instruction(builder, *(_widen(context, builder, *pair) for pair in pairs))

    lanes = type(_lanes)
    for operands in (lanes, lanes), (lanes, types.Number), (types.Number, lanes):
        _define(function, operands, result, emit)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, a, b: getattr(builder, name)(a, b, flags=["contract"])


def _element(builder: Any, tile: Any, index: Any) -> Any:
    return builder.gep(builder.extract_value(tile, 0), [index])


def _get(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(_element(builder, *args), align=8)


def _set(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    value = _widen(context, builder, signature.args[2], args[2])
    builder.store(value, _element(builder, *args[:2]), align=8)
    return context.get_dummy_value()


for _name, _opcode in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_binary(getattr(operator, _name), _lanes, _arithmetic(_opcode))
    _define_binary(getattr(operator, "i" + _name), _lanes, _arithmetic(_opcode))
_define_binary(operator.lt, _mask, lambda builder, a, b: builder.fcmp_ordered("<", a, b))
_define(operator.neg, (type(_lanes),), _lanes, lambda c, builder, s, args: builder.fneg(args[0]))
_define(len, (type(_tile),), types.intp, lambda c, b, s, args: b.extract_value(args[0], 1))
_define(operator.getitem, (type(_tile), types.Integer), _lanes, _get)
_define(operator.setitem, (type(_tile), types.Integer, type(_lanes)), types.none, _set)
_define(operator.setitem, (type(_tile), types.Integer, types.Number), types.none, _set)


def _primitive(result: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Turn ``emit(builder, *operands)``, on lanes and masks, into a function for kernels."""

    def decorate(emit: Callable[..., Any]) -> Callable[..., Any]:
        def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            operands = (
                _widen(context, builder, kind, value) if isinstance(kind, types.Number) else value
                for kind, value in zip(signature.args, args, strict=True)
            )
            return emit(builder, *operands)

        typers = [
            lambda typing, a: (result(a), lower),
            lambda typing, a, b: (result(a, b), lower),
            lambda typing, a, b, c: (result(a, b, c), lower),
        ]
        return intrinsic(typers[emit.__code__.co_argcount - 2])

    return decorate


def _call(builder: Any, name: str, x: Any) -> Any:
    signature = ir.FunctionType(_FLOATS, [_FLOATS])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{LANES}f64")
    return builder.call(function, [x])


@_primitive(_lanes)
def fill(builder: Any, number: Any) -> Any:
    """The same number in every lane."""
    return number


@_primitive(_lanes)
def where(builder: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    return builder.select(condition, if_true, if_false)


@_primitive(types.uint64)
def bits(builder: Any, condition: Any) -> Any:
    """A comparison as an integer whose bit j is lane j."""
    return builder.zext(builder.bitcast(condition, ir.IntType(LANES)), _I64)


@intrinsic
def trailing_zeros(typing: Any, number: Any) -> Any:
    """The place of the lowest set bit of a 64-bit integer."""
    return types.int64(types.uint64), lambda c, builder, s, args: builder.cttz(
        *args, cgutils.true_bit
    )


@_primitive(types.float64)
def total(builder: Any, x: Any) -> Any:
    """The sum of the lanes."""
    terms = [builder.extract_element(x, _I32(j)) for j in range(LANES)]
    while len(terms) > 1:
        terms = list(map(builder.fadd, terms[: len(terms) // 2], terms[len(terms) // 2 :]))
    return terms[0]


@_primitive(_lanes)
def sqrt(builder: Any, x: Any) -> Any:
    return _call(builder, "sqrt", x)


@_primitive(_lanes)
def floor(builder: Any, x: Any) -> Any:
    return _call(builder, "floor", x)


# Added to 2**52, a small whole number shows in the low bits of the float.
_SHIFTER = 2.0**52
_EXPONENT_BIAS = 1023.0
_MANTISSA_BITS = _INTEGERS([52] * LANES)


@_primitive(_lanes)
def power_of_two(builder: Any, n: Any) -> Any:
    """2**n for whole n from -1022 to 1023."""
    biased = builder.fadd(n, _FLOATS([_SHIFTER + _EXPONENT_BIAS] * LANES))
    return builder.bitcast(builder.shl(builder.bitcast(biased, _INTEGERS), _MANTISSA_BITS), _FLOATS)


@_primitive(_lanes)
def binary_exponent(builder: Any, x: Any) -> Any:
    """floor(log2(x)) for positive, normal x."""
    biased = builder.lshr(builder.bitcast(x, _INTEGERS), _MANTISSA_BITS)
    shifter = builder.bitcast(_FLOATS([_SHIFTER] * LANES), _INTEGERS)
    shifted = builder.bitcast(builder.or_(biased, shifter), _FLOATS)
    return builder.fsub(shifted, _FLOATS([_SHIFTER + _EXPONENT_BIAS] * LANES))


def _get_lane(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.extract_element(*args)


_define(operator.getitem, (type(_lanes), types.Integer), types.float64, _get_lane)


def new_tiles(*shape: int) -> NDArray[np.float64]:
    """Zeros of shape ``(*shape, LANES)`` that begin on a cache line, as fast vector loads need."""
    size = math.prod(shape) * LANES
    memory = np.zeros(size + 8)
    skip = -memory.ctypes.data % 64 // memory.itemsize
    return memory[skip : skip + size].reshape(*shape, LANES)


@intrinsic
def as_tile(typing: Any, array: Any) -> Any:
    """View a C-ordered float64 array of shape (n, LANES) as a tile of length n."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        view = context.make_array(array)(context, builder, args[0])
        tile = context.get_value_type(_tile)(None)
        tile = builder.insert_value(tile, builder.bitcast(view.data, _FLOATS.as_pointer()), 0)
        return builder.insert_value(tile, builder.extract_value(view.shape, 0), 1)

    return (_tile(array), emit) if array.layout == "C" and array.dtype == types.float64 else None


def _addresses(context: Any, builder: Any, signature: Any, args: Any) -> list[Any]:
    """The address of ``table[rows[j], column]`` for each lane j."""
    table, rows = (context.make_array(signature.args[i])(context, builder, args[i]) for i in (0, 1))
    width = builder.extract_value(table.shape, 1)
    column = builder.gep(table.data, [args[2]])
    indices = (builder.load(builder.gep(rows.data, [_I64(j)])) for j in range(LANES))
    return [builder.gep(column, [builder.mul(index, width)]) for index in indices]


@intrinsic
def gather(typing: Any, table: Any, rows: Any, column: Any) -> Any:
    """``table[rows, column]`` of a C-ordered float64 table, for ``LANES`` int64 rows."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result = _FLOATS(None)
        for j, address in enumerate(_addresses(context, builder, signature, args)):
            result = builder.insert_element(result, builder.load(address), _I32(j))
        return result

    return _lanes(table, rows, types.int64), emit


def _pick(builder: Any, a: Any, b: Any, places: range) -> Any:
    return builder.shuffle_vector(a, b, ir.VectorType(_I32, len(places))(list(places)))


@intrinsic
def gather_four(typing: Any, table: Any, rows: Any, column: Any) -> Any:
    """`gather` of four columns in a row, by a quarter of the loads and a transposition."""
    result = types.UniTuple(_lanes, 4)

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


def _scatter(combine: Callable[..., Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        for j, address in enumerate(_addresses(context, builder, signature, args)):
            value = builder.extract_element(args[3], _I32(j))
            builder.store(combine(builder, address, value), address)
        return context.get_dummy_value()

    def typer(typing: Any, table: Any, rows: Any, column: Any, values: Any) -> Any:
        return types.none(table, rows, types.int64, _lanes), emit

    return intrinsic(typer)


scatter = _scatter(lambda builder, address, value: value)
"""``scatter(table, rows, column, values)`` sets ``table[rows, column]``."""

scatter_add = _scatter(lambda builder, address, value: builder.fadd(builder.load(address), value))
"""`scatter` that adds, lane after lane, so that a repeated row gets all its values."""


@intrinsic
def prefetch(typing: Any, table: Any, row: Any, column: Any) -> Any:
    """Ask the processor to start loading ``table[row, column]``."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        view = context.make_array(table)(context, builder, args[0])
        address = cgutils.get_item_pointer(context, builder, table, view, args[1:])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _I32, _I32, _I32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = builder.bitcast(address, cgutils.voidptr_t)
        builder.call(function, [address, _I32(0), _I32(3), _I32(1)])  # a read of data, to keep
        return context.get_dummy_value()

    return types.none(table, types.int64, types.int64), emit
