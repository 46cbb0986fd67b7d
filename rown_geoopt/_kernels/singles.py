"""Lanes of float32, for formulas that need six digits only. They take half the time or less.

`narrow` makes `Singles` of `Lanes`, and `widen` is the way back. ``+ - * /`` and ``<`` work as on
`Lanes`, also with plain numbers, but the two kinds do not mix.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numpy.typing import NDArray

from .jit import inline
from .lanes import FLOATS, LANES_TYPE, new_tiles
from .vectors import I32, LANES, Vector, primitive

Singles = Any
SingleRows = NDArray[np.float32]

_VECTOR = Vector("Singles", types.float32, ir.FloatType())
_SINGLES, _TYPE, _INTEGERS = _VECTOR.layout, _VECTOR.type, ir.VectorType(I32, LANES)

where, sqrt = _VECTOR.where, _VECTOR.from_llvm("sqrt")
widen = primitive(LANES_TYPE)(lambda builder, x: builder.fpext(x, FLOATS))
narrow = _VECTOR.formula(lambda builder, x: builder.fptrunc(x, _SINGLES))
"""`Lanes` in float32, or the same number in every lane."""


def _row(builder: Any, table: Any, row: Any) -> Any:
    if table.data.type != ir.FloatType().as_pointer():
        raise TypeError("Singles are kept in float32.")
    return builder.gep(builder.bitcast(table.data, _SINGLES.as_pointer()), [row])


@primitive(_TYPE)
def load(builder: Any, table: Any, row: Any) -> Any:
    """A row of a float32 table that is ``LANES`` wide."""
    return builder.load(_row(builder, table, row), align=4)


@primitive(types.none)
def store(builder: Any, table: Any, row: Any, x: Any) -> None:
    """The reverse of `load`."""
    builder.store(x, _row(builder, table, row), align=4)


def _bits_of(number: float) -> Any:
    return _INTEGERS([int(np.float32(number).view(np.int32))] * LANES)


@primitive(types.UniTuple(_TYPE, 2))
def _nearest_power(builder: Any, x: Any) -> Any:
    """The whole n for which x/2**n lies from √½ to √2, and 2**-n."""
    mantissa_bits = _INTEGERS([23] * LANES)
    above = builder.sub(builder.bitcast(x, _INTEGERS), _bits_of(math.sqrt(0.5)))
    n = builder.ashr(above, mantissa_bits)
    inverse = builder.sub(_bits_of(1.0), builder.shl(n, mantissa_bits))
    return [builder.sitofp(n, _SINGLES), builder.bitcast(inverse, _SINGLES)]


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
