"""Training that goes on where it was stopped."""

import hashlib
import io
import sys
import time
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

import rown_geoopt as rg
from rown_geoopt.io import write_atomically

from ..tools.launch import Group, from_first, worker_number
from ..tools.records import Record

SECONDS_APART = 20


def train_resumably(
    model: nn.Module,
    x: Tensor,
    runs: list[Record],
    folder: Path,
    group: Group = None,
    **options: Any,
) -> None:
    """`rg.nn.train` on the budget of ``runs``, with a checkpoint in ``folder`` until it ends.

    Of a ``group``, only the first worker reads and writes it.
    """
    run, path = runs[0], folder / f"{hashlib.sha256(repr(runs).encode()).hexdigest()[:12]}.pt"
    is_first, cuda_graph = worker_number(group) == 0, x.is_cuda and group is None
    optimizer = torch.optim.Adam(
        model.parameters(), run["learning_rate"], fused=True, capturable=cuda_graph
    )
    content = from_first(lambda: path.read_bytes() if path.exists() else None, group)
    done = 0 if content is None else _load(content, model, optimizer)
    saved_at = time.monotonic()
    if done and is_first:
        print(f"going on after epoch {done}", file=sys.stderr)

    def seed_after(epoch: int) -> None:
        """Seed each epoch and worker, so that a resumed run draws what an unbroken one does."""
        torch.manual_seed((worker_number(group) << 24) ^ (run["seed"] << 16 | epoch + 1))

    def on_epoch(number: int, loss: float) -> None:
        nonlocal saved_at
        epoch = done + number
        if is_first and epoch < run["epochs"] and time.monotonic() - saved_at >= SECONDS_APART:
            _save(path, epoch, model, optimizer)
            print(f"epoch {epoch} of {run['epochs']}: loss {loss:.2f}", file=sys.stderr)
            saved_at = time.monotonic()
        seed_after(epoch)

    seed_after(done)
    rg.nn.train(
        model,
        x,
        epochs=run["epochs"] - done,
        batch_size=run["batch_size"],
        optimizer=optimizer,
        cuda_graph=cuda_graph,
        on_epoch=on_epoch,
        process_group=group,
        **options,
    )
    if is_first:
        path.unlink(missing_ok=True)


def _save(path: Path, epoch: int, model: nn.Module, optimizer: torch.optim.Optimizer) -> None:
    content = io.BytesIO()
    torch.save((epoch, list(model.state_dict().values()), optimizer.state_dict()["state"]), content)
    path.parent.mkdir(exist_ok=True)
    write_atomically(path, content.getvalue())


def _load(content: bytes, model: nn.Module, optimizer: torch.optim.Optimizer) -> int:
    """The number of epochs done. Weights go by their order, since compiling renames them."""
    epoch, weights, state = torch.load(io.BytesIO(content), "cpu", weights_only=True)
    model.load_state_dict(dict(zip(model.state_dict(), weights, strict=True)))
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return epoch
