"""Run kernels on all cores.

Plain Python threads do it, since kernels release the GIL. Numba's own threading layers would put
a second OpenMP runtime beside torch's, and some of them abort after a fork.
"""

import functools
import itertools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import torch

T = TypeVar("T")


def in_parallel(work: Callable[[int, int], T], size: int, grain: int) -> list[T]:
    """Call ``work(start, stop)`` on consecutive parts of ``range(size)``, one part a thread.

    ``grain`` is the least size for which another thread pays. ``torch.set_num_threads`` limits
    the number of threads. Results come in the order of the parts.
    """
    n_parts = max(1, min(torch.get_num_threads(), size // grain))
    first, *others = itertools.pairwise(size * part // n_parts for part in range(n_parts + 1))
    futures = [_pool(os.getpid()).submit(work, *part) for part in others]
    try:
        result = work(*first)
    finally:
        wait(futures)
    return [result, *(future.result() for future in futures)]


def on_threads(work: Callable[[int], object], most: int) -> None:
    """Call ``work(thread)`` on up to ``most`` threads, for work that they divide themselves."""
    in_parallel(lambda thread, _: work(thread), max(1, min(most, torch.get_num_threads())), 1)


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool a process, because a forked child inherits no threads."""
    return ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="rown")
