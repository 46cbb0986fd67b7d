"""Where a command computes: on which device, and under torchrun with which other processes."""

import contextlib
import io
import os
from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

from typer import Option

Device = Annotated[str, Option(help="Where to compute: cpu, cuda, cuda:1 and so on.")]


class Place(NamedTuple):
    device: str
    group: Any
    """The process group, or None."""
    writes: bool
    """Whether this is the one process that writes files and prints."""


@contextlib.contextmanager
def launched(device: str) -> Iterator[Place]:
    """Under torchrun, join the other ranks, and silence all but the first. Errors still show."""
    import torch
    import torch.distributed as dist

    from .._devices import as_device

    if not (dist.is_available() and dist.is_torchelastic_launched()):
        as_device(device)
        yield Place(device, None, True)
        return
    if device == "cuda":
        device = f"cuda:{os.environ['LOCAL_RANK']}"
    if (resolved := as_device(device)).type == "cuda":
        torch.cuda.set_device(resolved)
    with contextlib.ExitStack() as stack:
        dist.init_process_group("nccl" if resolved.type == "cuda" else "gloo")
        stack.callback(dist.destroy_process_group)
        if dist.get_rank() > 0:
            stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
            stack.enter_context(contextlib.redirect_stderr(io.StringIO()))
        yield Place(device, dist.group.WORLD, dist.get_rank() == 0)
