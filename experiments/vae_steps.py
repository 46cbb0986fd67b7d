"""The traffic and the time of a VAE's step, alone and over the workers that torchrun starts."""

import argparse
import statistics
import time
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

import rown_geoopt as rg

from .tools.launch import Group, from_first, joined, own_device, worker_number
from .tools.records import Record, print_table
from .vae import frames, tree
from .vae.runs import set_up_torch

N_EPOCHS = 7


def cases() -> Iterator[tuple[str, rg.nn.VAE, Tensor, int]]:
    """A name, a model, a batch of random data, and how many steps to time at once."""
    for depth, size, n_steps in ((4, 128, 40), (4, 4096, 10), (7, 128, 5), (7, 1024, 2)):
        vae = tree.build(tree.settings(depth, "rown"))
        yield f"tree, depth {depth}", vae, torch.rand(size, 2**depth - 1), n_steps
    vae = frames.build({"seed": 0, "dim": 10, "family": "rown"})
    yield "Breakout", vae, torch.rand(100, 1, 80, 80), 1


def step_time(vae: rg.nn.VAE, batch: Tensor, n_steps: int, group: Group = None) -> float:
    """In milliseconds: the median over the epochs after the first."""
    ends: list[float] = []
    rg.nn.train(
        vae,
        torch.cat([batch] * n_steps),
        epochs=N_EPOCHS,
        batch_size=len(batch),
        learning_rate=1e-4,
        on_epoch=lambda *_: ends.append(time.perf_counter()),
        process_group=group,
    )
    return 1e3 * statistics.median(np.diff(ends)) / n_steps


def measure(vae: rg.nn.VAE, batch: Tensor, n_steps: int, group: Group) -> Record:
    """The other workers wait while the first times the batch, and then its share of it, alone."""
    share = batch[: len(batch) // (1 if group is None else group.size())]
    alone = from_first(lambda: [step_time(vae, x, n_steps) for x in (batch, share)], group)
    together = step_time(vae, batch, n_steps, group)
    return {
        "batch": len(batch),
        "gradient_bytes": sum(weight.nbytes for weight in vae.parameters() if weight.requires_grad),
        "alone_ms": alone[0],
        "share_ms": alone[1],
        "together_ms": together,
        "speedup": alone[0] / together,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", type=own_device, default="cpu")
    device = parser.parse_args().device
    set_up_torch()
    with joined(device) as group:
        records = [
            {"model": name} | measure(vae.to(device), batch, n_steps, group)
            for name, vae, batch, n_steps in cases()
        ]
        if worker_number(group) == 0:
            columns = ["alone_ms", "share_ms", "together_ms", "speedup"]
            print_table(records, ["model", "batch", "gradient_bytes"], columns)


if __name__ == "__main__":
    main()
