"""Run a script in one process, or as one of the workers that torchrun starts."""

import argparse
import contextlib
import os
from collections.abc import Callable, Iterator
from typing import TypeVar

import torch
import torch.distributed as dist
import torch.distributed.nn  # imported after a group is made, it keeps gloo's threads from ending

import rown_geoopt as rg

Group = dist.ProcessGroup | None
"""None for a process that runs alone."""
T = TypeVar("T")


def own_device(name: str) -> torch.device:
    """The type of ``--device``. Under torchrun, "cuda" is this worker's own GPU."""
    if name == "cuda" and _is_launched():
        name = f"cuda:{os.environ.get('LOCAL_RANK', 0)}"
    try:
        return rg.nn.DistributionHead(1, 1, device=name).linear.weight.device
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


@contextlib.contextmanager
def joined(device: torch.device) -> Iterator[Group]:
    """The group of torchrun's workers, if it started this process."""
    if device.type == "cuda":
        torch.cuda.set_device(device)  # for new streams, and for NCCL
    if not _is_launched():
        yield None
        return
    dist.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield dist.group.WORLD
        dist.barrier()  # torchrun gives the first worker little time once the others have left
    finally:
        dist.destroy_process_group()


def worker_number(group: Group) -> int:
    return 0 if group is None else group.rank()


def from_first(compute: Callable[[], T], group: Group) -> T:
    """Call ``compute`` on the first worker alone, and send its result to all. It needs no disk."""
    results = [compute() if worker_number(group) == 0 else None]
    if group is not None:
        dist.broadcast_object_list(results, 0, group)
    return results[0]


def _is_launched() -> bool:
    return "RANK" in os.environ and "WORLD_SIZE" in os.environ
