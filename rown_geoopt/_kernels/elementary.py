"""Elementary functions on lanes, accurate to a few units in the last place.

The C library's take one number at a time.
"""

import math

from .jit import inline
from .lanes import Lanes, Tile, binary_exponent, fill, floor, power_of_two, sqrt, where

# log 2 in two parts; a whole number times the first is exact.
_LOG2_HIGH = math.floor(math.log(2) * 2**32) / 2**32
_LOG2_LOW = 1.9082149292705877e-10

# Taylor coefficients, the highest power first.
_EXP = tuple(1 / math.factorial(i) for i in reversed(range(13)))
_ATANH = tuple(1 / (2 * i + 1) for i in reversed(range(10)))
_SINH = tuple(1 / math.factorial(2 * i + 1) for i in reversed(range(6)))
_ASINH = tuple(math.comb(2 * i, i) / ((-4) ** i * (2 * i + 1)) for i in reversed(range(5)))


@inline
def _polynomial(coefficients: tuple[float, ...], x: Lanes) -> Lanes:
    result = fill(coefficients[0])
    for i in range(1, len(coefficients)):
        result = result * x + coefficients[i]
    return result


@inline
def maximum(a: Lanes, b: Lanes) -> Lanes:
    """The larger value; NaN where ``a`` is NaN."""
    return where(a < b, b, a)


@inline
def exp(x: Lanes) -> Lanes:
    """exp(x); it levels off beyond ±708, the range of float64."""
    x = where(x < -708.0, -708.0, where(-x < -708.0, 708.0, x))
    n = floor(x * (1 / math.log(2)) + 0.5)
    return _polynomial(_EXP, x - n * _LOG2_HIGH - n * _LOG2_LOW) * power_of_two(n)


@inline
def log(x: Lanes) -> Lanes:
    """log(x) for positive x."""
    n = binary_exponent(x * math.sqrt(2.0))
    mantissa = x * power_of_two(-n)
    t = (mantissa - 1.0) / (mantissa + 1.0)
    return 2.0 * t * _polynomial(_ATANH, t * t) + n * math.log(2)


@inline
def asinh_ratio(square: Lanes) -> Lanes:
    """asinh(s)/s, given s²."""
    s = sqrt(square)
    return where(square < 1e-3, _polynomial(_ASINH, square), log(s + sqrt(1.0 + square)) / s)


@inline
def sinh_ratio(square: Lanes) -> Lanes:
    """sinh(r)/r, given r²."""
    r = sqrt(square)
    growth = exp(r)
    return where(square < 0.05, _polynomial(_SINH, square), (growth - 1.0 / growth) / (2.0 * r))


@inline
def dot(a: Tile, b: Tile) -> Lanes:
    total = fill(0.0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@inline
def scale(factor: Lanes, x: Tile, out: Tile) -> None:
    for i in range(len(x)):
        out[i] = factor * x[i]
