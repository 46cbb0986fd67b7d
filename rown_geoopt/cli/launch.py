"""Where a command computes: on which device, and under torchrun with which other processes."""

import contextlib
import gc
import importlib
import io
import os
from collections.abc import Callable, Iterator
from typing import Annotated, Any, NamedTuple

from typer import CallbackParam, Option

from .._arguments import require_choice
from .console import plain_errors


def one_of(*choices: str) -> Callable[..., str | None]:
    """A flag's callback, which refuses any other value before the library loads."""

    def check(flag: CallbackParam, value: str | None) -> str | None:
        if value is not None:
            with plain_errors():
                require_choice(flag.opts[0], value, choices)
        return value

    return check


Device = Annotated[str, Option(help="Where to compute: cpu, cuda, cuda:1 and so on.")]
Engine = Annotated[
    str,
    Option(
        help="What computes: compiled on a CPU, cuda on a GPU, torch anywhere, or auto.",
        callback=one_of("auto", "compiled", "cuda", "torch"),
    ),
]


class Worker(NamedTuple):
    """This process, which may be one of several."""

    settings: dict[str, str]
    """A model's ``device`` and ``engine``."""
    has_group: bool

    @property
    def group(self) -> Any:
        """The process group, or None. It is looked up, so that this does not keep it alive."""
        import torch.distributed as dist

        return dist.group.WORLD if self.has_group else None


def is_writer() -> bool:
    """Whether this is the one process that writes files and prints."""
    return not under_torchrun() or os.environ["RANK"] == "0"


def under_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ


@contextlib.contextmanager
def launched(device: str, engine: str) -> Iterator[Worker]:
    """Under torchrun, join the other workers, and silence all but the first. Errors still show."""
    if under_torchrun() and device == "cuda":
        device = f"cuda:{os.environ['LOCAL_RANK']}"
    if (device, engine) != ("cpu", "auto"):  # else a wrong file is refused before torch loads
        from .._devices import as_device
        from ..embedding.backends import choose

        choose(engine, as_device(device))
    with _joined(device) if under_torchrun() else contextlib.nullcontext():
        yield Worker({"device": device, "engine": engine}, under_torchrun())


@contextlib.contextmanager
def _joined(device: str) -> Iterator[None]:
    import torch
    import torch.distributed as dist

    if is_gpu := device.startswith("cuda"):
        torch.cuda.set_device(device)
    # The optimiser loads this module, whose default arguments would then keep the group for good.
    # Gloo's threads end only with their group, and may abort a Python that exits before them.
    importlib.import_module("torch.distributed.nn")
    with contextlib.ExitStack() as stack:
        dist.init_process_group("nccl" if is_gpu else "gloo")
        stack.callback(dist.destroy_process_group)
        stack.callback(gc.collect)  # cycles may keep the group too
        if not is_writer():
            stack.enter_context(contextlib.redirect_stdout(io.StringIO()))
            stack.enter_context(contextlib.redirect_stderr(io.StringIO()))
        yield
