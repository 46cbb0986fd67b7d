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

I32, I64 = ir.IntType(32), ir.IntType(64)
FLOATS = ir.VectorType(ir.DoubleType(), LANES)
_INTEGERS = ir.VectorType(I64, LANES)


def _declare(name: str, layout: ir.Type) -> Any:
    """A Numba type whose values are one LLVM value of the given layout."""
    kind = type(name, (types.Type,), {})
    register_model(kind)(lambda manager, value: models.PrimitiveModel(manager, value, layout))
    return kind(name)


LANES_TYPE = _declare("Lanes", FLOATS)
_mask = _declare("LaneMask", ir.VectorType(ir.IntType(1), LANES))
_tile = _declare("Tile", ir.LiteralStructType([FLOATS.as_pointer(), I64]))


def _widen(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """Lanes as they are; a plain number in every lane."""
    if kind == LANES_TYPE:
        return value
    number = context.cast(builder, value, kind, types.float64)
    first = builder.insert_element(FLOATS(None), number, I32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(I32, LANES)(None))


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

    lanes = type(LANES_TYPE)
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
    _define_binary(getattr(operator, _name), LANES_TYPE, _arithmetic(_opcode))
    _define_binary(getattr(operator, "i" + _name), LANES_TYPE, _arithmetic(_opcode))
_define_binary(operator.lt, _mask, lambda builder, a, b: builder.fcmp_ordered("<", a, b))
_define(
    operator.neg, (type(LANES_TYPE),), LANES_TYPE, lambda c, builder, s, args: builder.fneg(args[0])
)
_define(len, (type(_tile),), types.intp, lambda c, b, s, args: b.extract_value(args[0], 1))
_define(operator.getitem, (type(_tile), types.Integer), LANES_TYPE, _get)
_define(operator.setitem, (type(_tile), types.Integer, type(LANES_TYPE)), types.none, _set)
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
    signature = ir.FunctionType(FLOATS, [FLOATS])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{LANES}f64")
    return builder.call(function, [x])


@_primitive(LANES_TYPE)
def fill(builder: Any, number: Any) -> Any:
    """The same number in every lane."""
    return number


@_primitive(LANES_TYPE)
def where(builder: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    return builder.select(condition, if_true, if_false)


@_primitive(types.uint64)
def bits(builder: Any, condition: Any) -> Any:
    """A comparison as an integer whose bit j is lane j."""
    return builder.zext(builder.bitcast(condition, ir.IntType(LANES)), I64)


@intrinsic
def trailing_zeros(typing: Any, number: Any) -> Any:
    """The place of the lowest set bit of a 64-bit integer."""
    return types.int64(types.uint64), lambda c, builder, s, args: builder.cttz(
        *args, cgutils.true_bit
    )


@_primitive(types.float64)
def total(builder: Any, x: Any) -> Any:
    """The sum of the lanes."""
    terms = [builder.extract_element(x, I32(j)) for j in range(LANES)]
    while len(terms) > 1:
        terms = list(map(builder.fadd, terms[: len(terms) // 2], terms[len(terms) // 2 :]))
    return terms[0]


@_primitive(LANES_TYPE)
def sqrt(builder: Any, x: Any) -> Any:
    return _call(builder, "sqrt", x)


@_primitive(LANES_TYPE)
def floor(builder: Any, x: Any) -> Any:
    return _call(builder, "floor", x)


# Added to 2**52, a small whole number shows in the low bits of the float.
_SHIFTER = 2.0**52
_EXPONENT_BIAS = 1023.0
_MANTISSA_BITS = _INTEGERS([52] * LANES)


@_primitive(LANES_TYPE)
def power_of_two(builder: Any, n: Any) -> Any:
    """2**n for whole n from -1022 to 1023."""
    biased = builder.fadd(n, FLOATS([_SHIFTER + _EXPONENT_BIAS] * LANES))
    return builder.bitcast(builder.shl(builder.bitcast(biased, _INTEGERS), _MANTISSA_BITS), FLOATS)


@_primitive(LANES_TYPE)
def binary_exponent(builder: Any, x: Any) -> Any:
    """floor(log2(x)) for positive, normal x."""
    biased = builder.lshr(builder.bitcast(x, _INTEGERS), _MANTISSA_BITS)
    shifter = builder.bitcast(FLOATS([_SHIFTER] * LANES), _INTEGERS)
    shifted = builder.bitcast(builder.or_(biased, shifter), FLOATS)
    return builder.fsub(shifted, FLOATS([_SHIFTER + _EXPONENT_BIAS] * LANES))


def _get_lane(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.extract_element(*args)


_define(operator.getitem, (type(LANES_TYPE), types.Integer), types.float64, _get_lane)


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


@intrinsic
def as_tile(typing: Any, array: Any) -> Any:
    """View a C-ordered float64 array of shape (n, LANES) as a tile of length n."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        view = context.make_array(array)(context, builder, args[0])
        tile = context.get_value_type(_tile)(None)
        tile = builder.insert_value(tile, builder.bitcast(view.data, FLOATS.as_pointer()), 0)
        return builder.insert_value(tile, builder.extract_value(view.shape, 0), 1)

    return (_tile(array), emit) if array.layout == "C" and array.dtype == types.float64 else None
