"""Run the GPU's tests, and time the cuda engine beside the CPU, in under eight minutes.

Each stage has a process and a time limit of its own, so one that fails or hangs spoils no other.
"""

import argparse
import contextlib
import importlib.metadata
import importlib.util
import multiprocessing
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

from . import timings
from .timings import Timing

IN_ALL, FOR_TESTS, FOR_A_STAGE = 450, 180, 75  # seconds
MILLION = 1_000_000
TESTS = "tests/cuda", "tests/test_cuda.py"
TARGETS = {
    "Fit the nouns": "2 s",
    "Score them all": "0.5 s",
    "Fit 1,000,000 nodes": "20 s",
    "CO-SNE of the nouns": "3 s",
    "RoWN, 256 × 16": "ratio 3",
    "RoWN, 10,000 × 16": "ratio 3",
    "RoWN, 1,000,000 × 16": "ratio 3",
}

Stage = Callable[[], list[Timing]]


def run_tests(paths: list[str], seconds: float) -> bool:
    """Compiling takes most of their time, so they share the cores."""
    workers = ["-n", "auto", "--maxprocesses", "12"] if importlib.util.find_spec("xdist") else []
    command = [sys.executable, "-m", "pytest", "-q", "--tb=short", *workers, *paths]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2]) as tests:
        with contextlib.suppress(subprocess.TimeoutExpired):
            return tests.wait(seconds) == 0
        tests.send_signal(signal.SIGINT)  # pytest then stops its workers, and reports failures
        with contextlib.suppress(subprocess.TimeoutExpired):
            tests.wait(15)
        tests.kill()
    print(f"The tests did not end within {seconds:g} s.")
    return False


def run_stage(stage: Stage, seconds: float) -> list[Timing]:
    """Its timings, or none if it fails or takes longer."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        try:
            return pool.apply_async(stage).get(seconds)
        except multiprocessing.TimeoutError:
            print(f"It did not end within {seconds:.0f} s.")
        except Exception:
            traceback.print_exc()
    return []


def run_stages(work: dict[str, Stage], deadline: float) -> list[Timing]:
    """The last one gets all the time that is left."""
    found = []
    for number, (name, stage) in enumerate(work.items(), 1):
        left = max(0.0, deadline - time.monotonic())
        print(f"{name}, with {left:.0f} s left", flush=True)
        found += run_stage(stage, left if number == len(work) else min(left, FOR_A_STAGE))
    return found


def stages(means: Path) -> dict[str, Stage]:
    """The CPU's fit comes first, since both layouts draw it, and its longest work comes last."""
    cuda = {"engine": "cuda", "device": "cuda"}
    return {
        "The nouns on the CPU": partial(timings.nouns, means),
        "The nouns": partial(timings.nouns, means, **cuda),
        "Their layout": partial(timings.layout, means, **cuda),
        "RoWN": partial(timings.distributions, [256, 10_000, MILLION], "cuda"),
        "A million nodes": partial(timings.random_nodes, MILLION, **cuda),
        "The layout on the CPU": partial(timings.layout, means),
        "A million nodes on the CPU": partial(timings.random_nodes, MILLION),
    }


def table(found: list[Timing]) -> str:
    """In Markdown. What was not measured is a dash."""
    by_key = {(timing.work, timing.is_peer): timing for timing in found}
    rows = [["Work", "Target", "cuda", "The CPU, or `Normal`", "Ratio"], ["---"] * 5]
    for work, target in TARGETS.items():
        ours, peer = by_key.get((work, False)), by_key.get((work, True))
        ratio = f"{ours.seconds / peer.seconds:.3g}" if ours and peer else "-"
        rows.append([work, target, _cell(ours), _cell(peer), ratio])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(timing: Timing | None) -> str:
    return f"{timing.seconds:.3g} s, {timing.quality}".rstrip(", ") if timing else "-"


def main() -> None:
    parser = argparse.ArgumentParser("python -m experiments.cuda", description=__doc__)
    parser.add_argument("--only", choices=["tests", "benchmark"], help="give it all the time")
    only, deadline = parser.parse_args().only, time.monotonic() + IN_ALL
    if not (torch.cuda.is_available() and importlib.util.find_spec("triton")):
        parser.error("this needs a GPU and Triton; without a GPU, run pytest tests/cuda")
    print(
        f"{torch.cuda.get_device_name()}, {torch.get_num_threads()} CPU threads, "
        f"torch {torch.__version__}, Triton {importlib.metadata.version('triton')}",
        flush=True,
    )
    passed = only == "benchmark" or run_tests([*TESTS], IN_ALL if only else FOR_TESTS)
    if only != "tests":
        with tempfile.TemporaryDirectory() as folder:
            found = run_stages(stages(Path(folder, "means.npy")), deadline)
        print(table(found))
        passed &= {timing.work for timing in found if not timing.is_peer} == set(TARGETS)
    sys.exit(0 if passed else "Not everything passed or was measured; see above.")


if __name__ == "__main__":
    main()
