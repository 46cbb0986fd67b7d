"""Run kernels on all cores.

Plain Python threads do it, since kernels release the GIL. Numba's own threading layers would put
a second OpenMP runtime beside torch's, and some of them abort after a fork.
"""

import contextlib
import functools
import itertools
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

import torch

T = TypeVar("T")


class _Worker(threading.local):
    n_threads = 0
    """Those of its pool and their caller; 0 in a thread of no pool."""


_worker = _Worker()


def side_by_side(*tasks: Callable[[], T]) -> list[T]:
    """Run the first task here, and the others on any threads that are free, or else here too.

    So tasks may start tasks of their own. ``torch.set_num_threads`` limits the threads in all.
    """
    if len(tasks) == 1 or _n_threads() == 1:
        return [task() for task in tasks]
    pool, mode = _pool(os.getpid(), _n_threads()), torch.is_inference_mode_enabled()
    futures = [pool.submit(torch.inference_mode()(task) if mode else task) for task in tasks[1:]]
    try:
        results = [tasks[0]()]
        for task, future in zip(tasks[1:], futures, strict=True):
            results.append(task() if future.cancel() else future.result())
    except BaseException:
        wait([future for future in futures if not future.cancel()])
        raise
    return results


def in_parallel(work: Callable[[int, int], T], size: int, grain: int) -> list[T]:
    """Call ``work(start, stop)`` on consecutive parts of ``range(size)``, one part a thread.

    ``grain`` is the least size for which another thread pays. Results come in the parts' order.
    """
    n_parts = max(1, min(_n_threads(), size // grain))
    parts = itertools.pairwise(size * part // n_parts for part in range(n_parts + 1))
    return side_by_side(*(functools.partial(work, *part) for part in parts))


def on_threads(work: Callable[[int], object], most: int) -> None:
    """Call ``work(thread)`` on up to ``most`` threads, for work that they divide themselves."""
    side_by_side(*(functools.partial(work, i) for i in range(max(1, min(_n_threads(), most)))))


def _n_threads() -> int:
    return _worker.n_threads or torch.get_num_threads()


@functools.lru_cache(maxsize=1)
def _pool(process: int, n_threads: int) -> ThreadPoolExecutor:
    """A forked child needs its own, because it inherits no threads."""
    return ThreadPoolExecutor(n_threads - 1, "rown", setattr, (_worker, "n_threads", n_threads))


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """Hold torch to one: the last digits of its sums and functions depend on their number."""
    n_threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(n_threads)
