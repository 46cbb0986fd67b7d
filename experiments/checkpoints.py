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

from .records import Record

SECONDS_APART = 20


def train_resumably(
    model: nn.Module, x: Tensor, runs: list[Record], folder: Path, **options: Any
) -> None:
    """`rg.nn.train` on the budget of ``runs``, with a checkpoint in ``folder`` until it ends."""
    run, path = runs[0], folder / f"{hashlib.sha256(repr(runs).encode()).hexdigest()[:12]}.pt"
    optimizer = torch.optim.Adam(
        model.parameters(), run["learning_rate"], fused=True, capturable=x.is_cuda
    )
    done, saved_at = _load(path, model, optimizer), time.monotonic()

    def seed_after(epoch: int) -> None:
        """Each epoch has its own seed, so that a resumed run draws what an unbroken one does."""
        torch.manual_seed(run["seed"] << 16 | epoch + 1)

    def on_epoch(number: int, loss: float) -> None:
        nonlocal saved_at
        epoch = done + number
        if epoch < run["epochs"] and time.monotonic() - saved_at >= SECONDS_APART:
            _save(path, epoch, model, optimizer)
            print(f"epoch {epoch} of {run['epochs']}: loss {loss:.2f}", file=sys.stderr)
            saved_at = time.monotonic()
        seed_after(epoch)

    seed_after(done)
    budget = {"epochs": run["epochs"] - done, "batch_size": run["batch_size"]}
    rg.nn.train(
        model, x, optimizer=optimizer, cuda_graph=x.is_cuda, on_epoch=on_epoch, **budget, **options
    )
    path.unlink(missing_ok=True)


def _save(path: Path, epoch: int, model: nn.Module, optimizer: torch.optim.Optimizer) -> None:
    content = io.BytesIO()
    torch.save((epoch, list(model.state_dict().values()), optimizer.state_dict()["state"]), content)
    path.parent.mkdir(exist_ok=True)
    write_atomically(path, content.getvalue())


def _load(path: Path, model: nn.Module, optimizer: torch.optim.Optimizer) -> int:
    """The number of epochs done. Weights go by their order, since compiling renames them."""
    if not path.exists():
        return 0
    epoch, weights, state = torch.load(path, "cpu", weights_only=True)
    model.load_state_dict(dict(zip(model.state_dict(), weights, strict=True)))
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    print(f"going on after epoch {epoch}", file=sys.stderr)
    return epoch
