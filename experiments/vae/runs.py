"""The arguments of the two VAE experiments, and the loop over their runs."""

import argparse
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import torch

from ..tools.launch import Group, from_first, joined, own_device, worker_number
from ..tools.records import Record, missing_runs, run_all
from .heads import FAMILIES, HEADS

Measure = Callable[[list[Record], argparse.Namespace, Group], list[Record]]
"""Trains some runs at once on every worker, and gives their results on the first."""


def add_common_arguments(parser: argparse.ArgumentParser, out: str) -> None:
    parser.add_argument("--families", nargs="+", choices=HEADS, default=FAMILIES)
    parser.add_argument("--device", type=own_device, default="cpu", help="cpu, cuda or cuda:N")
    parser.add_argument(
        "--together", action="store_true", help="train all families and seeds at once; for a GPU"
    )
    parser.add_argument(
        "--compile",
        action=argparse.BooleanOptionalAction,
        help="use torch.compile; by default, for runs of 10,000 steps or more",
    )
    parser.add_argument("--out", type=Path, default=Path(out))


def set_up_torch() -> None:
    torch.set_flush_denormal(True)  # Adam's moments for dead units would slow a CPU down
    torch.set_float32_matmul_precision("high" if torch.cuda.is_available() else "highest")
    torch.backends.cudnn.benchmark = True
    torch._dynamo.config.cache_size_limit = 256  # one entry for each kind and size of model
    torch._dynamo.config.suppress_errors = True  # without a compiler, warn and run as it is


def compiles(choice: bool | None, n_steps: int) -> bool:
    return n_steps >= 10_000 if choice is None else choice


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be 1 or more, got {text}")
    return int(text)


def folder_beside(out: Path) -> Path:
    return out.with_name(f"{out.stem}_files")


def run_in_groups(
    runs: Sequence[Record], measure: Measure, args: argparse.Namespace, shared: str
) -> list[Record]:
    """`run_all` on the first worker. The others only help to train, and get no records.

    With ``--together``, the missing runs that agree on the key ``shared`` are measured in one call.
    """
    with joined(args.device) as group:
        missing = from_first(lambda: missing_runs(runs, args.out), group)
        calls = groupby(missing, itemgetter(shared) if args.together else None)
        results = (result for _, same in calls for result in measure(list(same), args, group))
        if worker_number(group) == 0:
            return run_all(runs, lambda **_: next(results), args.out)
        return list(results)
