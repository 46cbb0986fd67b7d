"""Declare Triton kernels, and start them."""

import inspect
from collections.abc import Callable
from typing import Any

import torch
import triton
import triton.language as tl

TILE = 256
"""The numbers in one program's tile: eight for each thread of its warp."""

inline = triton.jit


def kernel(function: Callable[..., None]) -> Any:
    """Only constants and dtypes cause a new compilation, not sizes or alignment.

    A number that is not a constant needs its type as its annotation, or Triton takes 32 bits.
    """
    parameters = inspect.signature(function).parameters.values()
    varying = [p.name for p in parameters if p.annotation is not tl.constexpr]
    return triton.jit(function, do_not_specialize=varying)


def padded(width: int) -> int:
    """The side of a tile is a power of two."""
    return 1 << (width - 1).bit_length()


def block_of(width: int) -> int:
    """The rows that one program takes, if each has so many numbers."""
    return max(1, TILE // max(padded(width), 4))


def launch(function: Any, size: int, block: int, *arguments: Any, warps: int = 1) -> None:
    """Run a program for each ``block`` of ``size`` rows, on the device of the first argument.

    The kernel takes the arguments, and then ``size`` and ``block``.
    """
    first = arguments[0][0] if isinstance(arguments[0], tuple) else arguments[0]
    if size:
        on_grid = function[(-(-size // block),)]
        with torch.cuda.device_of(first):
            on_grid(*arguments, size, block, num_warps=warps, enable_fp_fusion=True)
