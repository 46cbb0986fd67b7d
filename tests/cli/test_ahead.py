import contextlib
import subprocess

import pytest
from numba.core import event
from numba.core.registry import CPUDispatcher

from rown_geoopt.cli import ahead


@pytest.mark.parametrize(
    ("n_threads", "n_compilations", "n_processes"), [(2, 3, 1), (2, 0, 0), (1, 3, 0)]
)
def test_one_process_rehearses_if_there_is_a_core_and_a_need_and_none_is_left_behind(
    monkeypatch, threads, n_threads, n_compilations, n_processes
):
    started, start = [], subprocess.Popen

    def watched(*args, **options):
        started.append(start(*args, **options))
        return started[-1]

    monkeypatch.setattr(ahead, "REHEARSAL", "import time; time.sleep(600)")
    monkeypatch.setattr(subprocess, "Popen", watched)
    threads(n_threads)
    with contextlib.suppress(KeyboardInterrupt), ahead.compiling_ahead():
        for _ in range(n_compilations):
            with event.trigger_event("numba:compile", {"dispatcher": None, "args": ()}):
                pass
        raise KeyboardInterrupt
    assert [process.poll() is not None for process in started] == [True] * n_processes


def test_the_rehearsal_scores_and_draws_with_the_compiled_kernels(monkeypatch):
    """Nobody would see it fail, since its errors are thrown away."""
    called, call = set(), CPUDispatcher.__call__

    def watched(self, *args):
        called.add(self.py_func.__module__.split(".")[1])
        return call(self, *args)

    monkeypatch.setattr(CPUDispatcher, "__call__", watched)
    exec(ahead.REHEARSAL, {})
    assert {"embedding", "reduction"} <= called
