"""Stand in for a GPU: run Triton's kernels in its interpreter, or compile them for an H100.

TRITON_INTERPRET=1 would have to be set before anything imports Triton, would rule out compiling in
the same process, and takes milliseconds for each call of an inlined function.
"""

import functools

import numpy as np
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.runtime import interpreter
from triton.runtime.jit import JITFunction


@functools.cache
def _interpreted(function):
    """The interpreter rewrites a function among its globals, and adds its own to them."""
    return interpreter.InterpretedFunction(function)


def interpret(monkeypatch, launches=None):
    """Each launch is also added to the list ``launches``, if there is one."""
    convert = interpreter._implicit_cvt

    def as_argument(value):
        """The interpreter ignores annotations. `test_compiling` checks that there is one."""
        if isinstance(value, float):
            return tl.tensor(interpreter.TensorHandle(np.array([value]), tl.float64), tl.float64)
        return convert(value)

    def run(kernel, *arguments, grid, warmup, **options):
        if launches is not None:
            launches.append((kernel, arguments, options))
        with np.errstate(all="ignore"):  # as on a GPU, both sides of a `where` are worked out
            _interpreted(kernel.fn).run(*arguments, grid=grid, warmup=warmup, **options)

    def call(function, *arguments, **options):
        return _interpreted(function.fn).rewrite()(*arguments, **options)

    def patch_language(function, patch=interpreter._patch_lang):
        return patch(_BOTH_LANGUAGES)

    monkeypatch.setattr(interpreter, "_implicit_cvt", as_argument)
    monkeypatch.setattr(interpreter, "_patch_lang", patch_language)
    monkeypatch.setattr(JITFunction, "run", run)
    monkeypatch.setattr(JITFunction, "__call__", call)


class _BOTH_LANGUAGES:
    __globals__ = {"tl": tl, "core": tl.core}  # noqa: RUF012


class _Hopper:
    """As much of a driver as compiling asks for."""

    def get_current_device(self):
        return "sm_90"

    def get_current_stream(self, device):
        return None

    def get_current_target(self):
        return GPUTarget("cuda", 90, 32)


def compile_for_hopper(monkeypatch, kernel, arguments, options):
    """Take a launch as far as its binary, which Triton keeps on disk."""
    monkeypatch.setattr(triton.runtime.driver, "_active", _Hopper())
    return kernel.run(*arguments, grid=None, warmup=True, **options)
