"""Lanes of float32, for formulas that need six digits only. They take half the time or less.

`narrow` makes `Singles` of `Lanes`, and `widen` is the way back. ``+ - * /`` and ``<`` work as on
`Lanes`, also with plain numbers, but the two kinds do not mix.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from .jit import inline
from .lanes import FLOATS, I32, LANES, LANES_TYPE, _arithmetic, _declare, _define, _mask, new_tiles

Singles = Any
SingleRows = NDArray[np.float32]

_SINGLES = ir.VectorType(ir.FloatType(), LANES)
_INTEGERS = ir.VectorType(I32, LANES)
_TYPE = _declare("Singles", _SINGLES)


def _as_singles(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """Lanes rounded, and a plain number in every lane; anything else as it is."""
    if kind == LANES_TYPE:
        return builder.fptrunc(value, _SINGLES)
    if not isinstance(kind, types.Number):
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_SINGLES(None), number, I32(0))
    return builder.shuffle_vector(first, first, _INTEGERS(None))


def _lowering(instruction: Callable[..., Any]) -> Callable[..., Any]:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(signature.args, args, strict=True)
        return instruction(builder, *(_as_singles(context, builder, *pair) for pair in pairs))

    return emit


for _pair in (type(_TYPE), type(_TYPE)), (type(_TYPE), types.Number), (types.Number, type(_TYPE)):
    for _name, _opcode in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
        _define(getattr(operator, _name), _pair, _TYPE, _lowering(_arithmetic(_opcode)))
    _define(operator.lt, _pair, _mask, _lowering(lambda b, x, y: b.fcmp_ordered("<", x, y)))


@intrinsic
def narrow(typing: Any, x: Any) -> Any:
    """`Lanes` in float32, or the same number in every lane."""
    return _TYPE(x), _lowering(lambda builder, x: x)


@intrinsic
def widen(typing: Any, x: Any) -> Any:
    return LANES_TYPE(x), _lowering(lambda builder, x: builder.fpext(x, FLOATS))


@intrinsic
def where(typing: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    return _TYPE(condition, if_true, if_false), _lowering(ir.IRBuilder.select)


@intrinsic
def sqrt(typing: Any, x: Any) -> Any:
    def emit(builder: Any, x: Any) -> Any:
        kind, name = ir.FunctionType(_SINGLES, [_SINGLES]), f"llvm.sqrt.v{LANES}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [x])

    return _TYPE(x), _lowering(emit)


def _row(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(builder.bitcast(data, _SINGLES.as_pointer()), [args[1]])


@intrinsic
def load(typing: Any, table: Any, row: Any) -> Any:
    """A row of a C-ordered float32 table that is ``LANES`` wide."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_row(context, builder, signature, args), align=4)

    return (_TYPE(table, types.int64), emit) if table.dtype == types.float32 else None


@intrinsic
def store(typing: Any, table: Any, row: Any, x: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(args[2], _row(context, builder, signature, args), align=4)
        return context.get_dummy_value()

    return (types.none(table, types.int64, _TYPE), emit) if table.dtype == types.float32 else None


@intrinsic
def gather_points(typing: Any, table: Any, rows: Any) -> Any:
    """Both columns, as `Lanes`, of ``LANES`` uint32 rows of a float64 table that is two wide."""
    result = types.UniTuple(LANES_TYPE, 2)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def pick(a: Any, b: Any, places: range) -> Any:
            return builder.shuffle_vector(a, b, ir.VectorType(I32, len(places))(list(places)))

        data, indices = (
            context.make_array(kind)(context, builder, value).data
            for kind, value in zip(signature.args, args, strict=True)
        )
        points = builder.bitcast(data, ir.VectorType(ir.DoubleType(), 2).as_pointer())
        places = (builder.load(builder.gep(indices, [I32(j)])) for j in range(LANES))
        parts = [
            builder.load(builder.gep(points, [builder.zext(place, ir.IntType(64))]), align=8)
            for place in places
        ]
        while len(parts) > 2:
            both = range(2 * parts[0].type.count)
            parts = [pick(parts[i], parts[i + 1], both) for i in range(0, len(parts), 2)]
        columns = [pick(parts[0], parts[1], range(i, 2 * LANES, 2)) for i in range(2)]
        return context.make_tuple(builder, result, columns)

    return (result(table, rows), emit) if rows.dtype == types.uint32 else None


def _bits_of(number: float) -> Any:
    return _INTEGERS([int(np.float32(number).view(np.int32))] * LANES)


@intrinsic
def _nearest_power(typing: Any, x: Any) -> Any:
    """The whole n for which x/2**n lies from √½ to √2, and 2**-n."""
    result, mantissa_bits = types.UniTuple(_TYPE, 2), _INTEGERS([23] * LANES)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        above = builder.sub(builder.bitcast(args[0], _INTEGERS), _bits_of(math.sqrt(0.5)))
        n = builder.ashr(above, mantissa_bits)
        inverse = builder.sub(_bits_of(1.0), builder.shl(n, mantissa_bits))
        parts = builder.sitofp(n, _SINGLES), builder.bitcast(inverse, _SINGLES)
        return context.make_tuple(builder, result, parts)

    return result(x), emit


# (log(1 + f)/f - 1)/f over that range, interpolated at Chebyshev's points.
_LOG = tuple(
    np.polynomial.Chebyshev.interpolate(
        lambda f: (np.log1p(f) / f - 1) / f, 5, (math.sqrt(0.5) - 1, math.sqrt(2) - 1)
    )
    .convert(kind=np.polynomial.Polynomial)
    .coef.round(8)
    .tolist()
)


@inline
def log1p(x: Singles) -> Singles:
    """log(1 + x) for x above -1, with a relative error below 5e-6."""
    n, scale = _nearest_power(1.0 + x)
    f = x * scale + (scale - 1.0)
    square = f * f  # terms in pairs do not wait for each other
    rest = (_LOG[2] + _LOG[3] * f) + (_LOG[4] + _LOG[5] * f) * square
    return (f + n * math.log(2)) + ((_LOG[0] + _LOG[1] * f) + rest * square) * square


def new_singles(*shape: int) -> SingleRows:
    """Zeros of shape ``(*shape, LANES)`` that begin on a cache line."""
    memory = new_tiles(-(-math.prod(shape) // 2)).view(np.float32).reshape(-1, LANES)
    return memory[: math.prod(shape)].reshape(*shape, LANES)
