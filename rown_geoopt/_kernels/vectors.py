"""Teach Numba vector types, and functions on them that are written as LLVM code.

Left to itself, the compiler would try to vectorise the loops over a node's few coordinates, which
gains nothing. These types lower to LLVM's portable vectors, and run on any processor.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
I32, I64 = ir.IntType(32), ir.IntType(64)

Emit = Callable[..., Any]
"""Takes LLVM's builder and the operands, and gives the result. A tuple's parts come as a list."""


def declare(name: str, layout: ir.Type) -> Any:
    """A Numba type whose values are one LLVM value of the given layout."""
    kind = type(name, (types.Type,), {})
    register_model(kind)(lambda manager, value: models.PrimitiveModel(manager, value, layout))
    return kind(name)


MASK = declare("LaneMask", ir.VectorType(ir.IntType(1), LANES))


def as_operand(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    """An array with its ``data`` and ``shape``, an integer in 64 bits, and the rest as it is."""
    if isinstance(kind, types.Array):
        if kind.layout != "C":
            raise TypeError(f"A primitive takes arrays in C's order, not {kind}.")
        return context.make_array(kind)(context, builder, value)
    is_integer = isinstance(kind, types.Integer)
    return context.cast(builder, value, kind, types.int64) if is_integer else value


def _lowering(emit: Emit, convert: Callable[..., Any]) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pairs = zip(signature.args, args, strict=True)
        result = emit(builder, *(convert(context, builder, *pair) for pair in pairs))
        if isinstance(result, list):
            return context.make_tuple(builder, signature.return_type, result)
        return context.get_dummy_value() if signature.return_type == types.none else result

    return lower


def primitive(result: Any, convert: Callable[..., Any] = as_operand) -> Callable[[Emit], Any]:
    """Turn an `Emit` into a function for kernels."""

    def decorate(emit: Emit) -> Any:
        lower = _lowering(emit, convert)
        typers = [
            lambda typing, a: (result(a), lower),
            lambda typing, a, b: (result(a, b), lower),
            lambda typing, a, b, c: (result(a, b, c), lower),
            lambda typing, a, b, c, d: (result(a, b, c, d), lower),
        ]
        return intrinsic(typers[emit.__code__.co_argcount - 2])

    return decorate


def overload(
    function: Any, operands: tuple[Any, ...], result: Any, emit: Emit, convert: Any = as_operand
) -> None:
    """Teach Numba one of Python's own functions, on operands of the given classes of types."""

    def infer(*given: Any) -> Any:
        fits = len(given) == len(operands) and all(map(isinstance, given, operands))
        return result if fits else None

    typers = [lambda a: infer(a), lambda a, b: infer(a, b), lambda a, b, c: infer(a, b, c)]
    type_callable(function)(lambda context: typers[len(operands) - 1])
    lower_builtin(function, *operands)(_lowering(emit, convert))


class Vector:
    """``LANES`` floats, on which ``+ - * /`` and ``<`` work, also with plain numbers."""

    def __init__(self, name: str, number: Any, entry: ir.Type) -> None:
        self.layout, self._number = ir.VectorType(entry, LANES), number
        self.type = declare(name, self.layout)
        own = type(self.type)
        for pair in (own, own), (own, types.Number), (types.Number, own):
            overload(operator.lt, pair, MASK, lambda b, *x: b.fcmp_ordered("<", *x), self.convert)
            for name in "add", "sub", "mul", "truediv":
                for function in getattr(operator, name), getattr(operator, "i" + name):
                    overload(function, pair, self.type, _arithmetic(name[-3:]), self.convert)
        overload(operator.neg, (own,), self.type, ir.IRBuilder.fneg)
        self.formula = primitive(self.type, self.convert)
        self.where = self.formula(lambda builder, mask, a, b: builder.select(mask, a, b))

    def convert(self, context: Any, builder: Any, kind: Any, value: Any) -> Any:
        """A plain number in every lane, and the rest as it is."""
        if not isinstance(kind, types.Number):
            return value
        number = context.cast(builder, value, kind, self._number)
        first = builder.insert_element(self.layout(None), number, I32(0))
        return builder.shuffle_vector(first, first, ir.VectorType(I32, LANES)(None))

    def from_llvm(self, name: str) -> Any:
        """One of LLVM's functions of one number."""
        kind = ir.FunctionType(self.layout, [self.layout])
        name = f"llvm.{name}.v{LANES}f{self._number.bitwidth}"
        return self.formula(
            lambda b, x: b.call(cgutils.get_or_insert_function(b.module, kind, name), [x])
        )


def _arithmetic(name: str) -> Emit:
    return lambda builder, a, b: getattr(builder, "f" + name)(a, b, flags=["contract"])
