"""Measure time and memory."""

import multiprocessing
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")


def peak_gigabytes() -> float:
    """The most memory that this process has held so far."""
    import resource  # Windows lacks it, and can still run the scripts that only time

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def timed(function: Callable[..., T], *arguments: Any, **options: Any) -> tuple[T, float]:
    """The call's result, and its seconds."""
    started = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - started


def in_new_process(function: Callable[..., T], *arguments: Any) -> T:
    """Make the call in a process that inherits no imports, kernels or memory."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()
