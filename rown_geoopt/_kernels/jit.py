"""The two decorators of compiled code.

They subclass private parts of Numba's compiler and cache, so setup.cfg caps its version.
"""

import ast
import contextlib
import functools
import gc
import hashlib
import inspect
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import CompileResultCacheImpl, FunctionCache, NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

F = TypeVar("F", bound=Callable[..., Any])

# Without Numba's runtime (_nrt) compiled code cannot allocate, and counts no references: those
# are atomic operations, on which threads that share an array would queue.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def inline(function: F) -> F:
    """Compile a piece of a formula into the kernels that call it. Python cannot call it."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "pipeline_class": _PieceCompiler}
    return cast(F, numba.njit(**options, **_OPTIONS)(function))


def kernel(function: F) -> F:
    """Compile an entry point that releases the GIL and is cached on disk."""
    # Numba notices changes to a kernel's own file only. Its cache is filed under the function's
    # name, so the name carries a digest of every file that a formula or a constant may come from.
    function.__qualname__ += "_" + _digest(Path(inspect.getfile(function)))
    compiled = numba.njit(nogil=True, pipeline_class=_KernelCompiler, **_OPTIONS)(function)
    compiled._cache = _Cache(function)  # as enable_caching does, with Numba's own class
    return cast(F, compiled)


class _Piece(JITCodeLibrary):
    """Code that is only linked into others. Numba would optimise and assemble it alone as well."""

    def _optimize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # which keeps a copy
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # for which no machine code is made


class _Kernel(JITCodeLibrary):
    """Code that is optimised once. Numba's other round is for reference counts."""

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager(opt=2)
        passes.run(self._final_module, builder)


class _PieceCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _Piece(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _KernelCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        _say_once()
        self.state.library = _Kernel(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        collects = gc.isenabled()
        gc.disable()  # each collection would walk all of torch's objects
        try:
            return super().compile_extra(function)
        finally:
            if collects:
                gc.enable()


@functools.cache
def _say_once() -> None:
    logging.getLogger("rown_geoopt").warning(
        "Compiling for this processor, which takes some seconds. Later runs reuse the result."
    )


class _Cache(NullCache):
    """Numba's folders in its order of preference, up to the first that can be written.

    Its own cache passes over a read-only folder, whatever that holds, and lets a damaged file stop
    the program. Here a fault costs a compilation.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._folders: list[FunctionCache] = []
        for locator in CompileResultCacheImpl._locator_classes:
            unchecked = type("Locator", (locator,), {"ensure_cache_path": lambda self: None})
            kind = type("Impl", (CompileResultCacheImpl,), {"_locator_classes": [unchecked]})
            with contextlib.suppress(RuntimeError):  # as for NUMBA_CACHE_DIR, if that is not set
                self._folders.append(
                    type("Cache", (FunctionCache,), {"_impl_class": kind})(function)
                )
            if locator.from_function(function, inspect.getfile(function)):  # it makes the folder
                break

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        for folder in self._folders:
            try:
                if (found := folder.load_overload(sig, target_context)) is not None:
                    return found
            except Exception:  # a damaged pickle may raise anything
                with contextlib.suppress(OSError):
                    folder.flush()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(Exception):  # saving reads the index, which may be damaged still
            self._folders[-1].save_overload(sig, data)


def _digest(path: Path) -> str:
    """Of a source file, and of all that its relative imports lead to, however indirectly."""
    found = [path] if path.is_file() else []
    for source in found:
        found += [other for other in _imported_by(source) if other not in found]
    return hashlib.sha256(b"".join(map(Path.read_bytes, found))).hexdigest()[:8]


@functools.cache
def _imported_by(path: Path) -> list[Path]:
    modules = []
    for node in ast.parse(path.read_bytes()).body:
        if isinstance(node, ast.ImportFrom) and node.level:
            base = path.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            modules += [base, *(base / alias.name for alias in node.names)]
    files = (file for m in modules for file in (m.with_suffix(".py"), m / "__init__.py"))
    return [file for file in files if file.is_file()]
