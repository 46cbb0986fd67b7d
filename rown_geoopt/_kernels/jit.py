"""The two decorators of compiled code."""

import contextlib
import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])

# Without Numba's runtime (_nrt) compiled code cannot allocate, and counts no references: those
# are atomic operations, on which threads that share an array would queue.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def inline(function: F) -> F:
    """Compile a piece of a formula into the kernels that call it. Python cannot call it."""
    return cast(F, numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function))


def kernel(function: F) -> F:
    """Compile an entry point that releases the GIL and is cached on disk."""
    # Numba notices changes to a kernel's own file only. Its cache is filed under the function's
    # name, so the name carries a digest of every file that the kernel may inline from.
    folders = Path(inspect.getfile(function)).parent, Path(__file__).parent
    function.__qualname__ += "_" + _digest(folders)
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # no folder is writable: compile on every run
        compiled.enable_caching()
    return cast(F, compiled)


@functools.cache
def _digest(folders: tuple[Path, ...]) -> str:
    sources = (path.read_bytes() for folder in folders for path in sorted(folder.glob("*.py")))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:8]
