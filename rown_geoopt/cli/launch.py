"""Where a command computes: on which device, and under torchrun with which other processes."""

import contextlib
import gc
import importlib
import io
import os
from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

from typer import Option

Device = Annotated[str, Option(help="Where to compute: cpu, cuda, cuda:1 and so on.")]
Engine = Annotated[
    str, Option(help="What computes: compiled on a CPU, cuda on a GPU, torch anywhere, or auto.")
]


class Worker(NamedTuple):
    """This process, which may be one of several."""

    device: str
    has_group: bool
    writes: bool
    """Whether this is the one process that writes files and prints."""

    @property
    def group(self) -> Any:
        """The process group, or None. It is looked up, so that this does not keep it alive."""
        import torch.distributed as dist

        return dist.group.WORLD if self.has_group else None


@contextlib.contextmanager
def launched(device: str) -> Iterator[Worker]:
    """Under torchrun, join the other workers, and silence all but the first. Errors still show."""
    import torch
    import torch.distributed as dist

    from .._devices import as_device

    if not (dist.is_available() and dist.is_torchelastic_launched()):
        as_device(device)
        yield Worker(device, has_group=False, writes=True)
        return
    if device == "cuda":
        device = f"cuda:{os.environ['LOCAL_RANK']}"
    if (resolved := as_device(device)).type == "cuda":
        torch.cuda.set_device(resolved)
    # The optimiser loads this module, whose default arguments would then keep the group for good.
    # Gloo's threads end only with their group, and may abort a Python that exits before them.
    importlib.import_module("torch.distributed.nn")
    with contextlib.ExitStack() as stack:
        dist.init_process_group("nccl" if resolved.type == "cuda" else "gloo")
        stack.callback(dist.destroy_process_group)
        stack.callback(gc.collect)  # cycles may keep the group too
        if dist.get_rank() > 0:
            stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
            stack.enter_context(contextlib.redirect_stderr(io.StringIO()))
        yield Worker(device, has_group=True, writes=dist.get_rank() == 0)
