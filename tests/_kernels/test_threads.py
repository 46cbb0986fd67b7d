import threading
import time

import pytest
import torch

from rown_geoopt._kernels.threads import in_parallel, side_by_side


def test_threads_cover_the_range_once_and_in_order(threads):
    threads(3)
    assert in_parallel(lambda *part: part, 10, grain=2) == [(0, 3), (3, 6), (6, 10)]
    assert in_parallel(lambda *part: part, 10, grain=6) == [(0, 10)]


def test_an_error_in_a_thread_reaches_the_caller(threads):
    threads(2)
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda start, stop: 1 / (10 - stop), 10, grain=1)


@pytest.mark.parametrize("n_threads", [3, 2, 1])
def test_tasks_within_tasks_all_run_and_keep_to_the_limit(threads, n_threads):
    def part(start, stop):
        time.sleep(0.01)
        return stop - start, threading.get_ident()

    threads(n_threads)
    found = side_by_side(*[lambda: in_parallel(part, 12, grain=1)] * 3)
    assert [[size for size, _ in parts] for parts in found] == [[12 // n_threads] * n_threads] * 3
    assert len({thread for parts in found for _, thread in parts}) <= n_threads


def test_tasks_meet_and_share_the_callers_inference_mode(threads):
    def task():
        both.wait(timeout=60)
        return torch.is_inference_mode_enabled()

    threads(2)
    both = threading.Barrier(2)
    with torch.inference_mode():
        assert side_by_side(task, task) == [True, True]
    assert side_by_side(task, task) == [False, False]
