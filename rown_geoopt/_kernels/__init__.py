"""What all kernels share: vector types, threads and the compiled formulas.

This file alone loads no Numba, so that a caller can first ask whether kernels may run.
"""

import contextlib
import contextvars
import os
from collections.abc import Iterator

_allowed = contextvars.ContextVar("kernels", default=True)


def kernels_allowed() -> bool:
    return _allowed.get() and os.environ.get("NUMBA_DISABLE_JIT", "0") == "0"


@contextlib.contextmanager
def without_kernels() -> Iterator[None]:
    """In this thread, keep the distributions and the optimiser to their torch formulas."""
    token = _allowed.set(False)
    try:
        yield
    finally:
        _allowed.reset(token)
