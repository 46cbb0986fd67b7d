"""The VAEs of the noisy binary tree, and their training."""

import itertools
from pathlib import Path

import torch
from torch import nn

import rown_geoopt as rg

from ..tools.launch import Group
from ..tools.records import Record
from .checkpoints import train_resumably
from .heads import HEADS, start_xavier
from .runs import compiles
from .together import SideBySide, stack

INITIAL_SCALE, LEARNING_RATE = 0.01, 1e-4


def settings(
    depth: int,
    family: str,
    initial_scale: float = INITIAL_SCALE,
    seed: int = 0,
    epochs: int = 1000,
    learning_rate: float = LEARNING_RATE,
    copies: int = 100,
) -> Record:
    return {
        "depth": depth,
        "dim": depth,
        "family": family,
        "initial_scale": initial_scale,
        "seed": seed,
        "epochs": epochs,
        "copies": copies,
        "batch_size": 128,
        "learning_rate": learning_rate,
    }


def build(run: Record) -> rg.nn.VAE:
    """Tables 5 and 6, with the tanh and the variance of 0.01 that the authors' code has."""
    torch.manual_seed(run["seed"])
    n_nodes, width, dim = 2 ** run["depth"] - 1, 2 ** (run["depth"] + 3), run["dim"]

    def hidden(n_inputs: int) -> list[nn.Module]:
        return [nn.Linear(n_inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU()]

    vae = rg.nn.VAE(
        nn.Sequential(*hidden(n_nodes)),
        rg.nn.DistributionHead(
            width, dim, **HEADS[run["family"]], initial_scale=run["initial_scale"]
        ),
        nn.Sequential(*hidden(dim), nn.Linear(width, n_nodes), nn.Tanh()),
        likelihood_scale=0.1,
    )
    return start_xavier(vae)


def tree_of(run: Record) -> rg.datasets.NoisyBinaryTree:
    return rg.datasets.noisy_binary_tree(run["depth"], run["copies"], random_state=run["seed"])


def fit(
    runs: list[Record],
    folder: Path,
    device: torch.device | str = "cpu",
    compiled: bool | None = None,
    group: Group = None,
) -> list[rg.nn.VAE]:
    """Train the runs at once. They must have one depth and one number of epochs."""
    vaes = [build(run).to(device) for run in runs]
    data = torch.stack([torch.from_numpy(tree_of(run).train) for run in runs], 1).to(device)
    widths = [len(list(same)) for _, same in itertools.groupby(run["family"] for run in runs)]
    unstacked = iter(vaes)
    stacks = [stack(list(itertools.islice(unstacked, width))) for width in widths]
    if compiles(compiled, runs[0]["epochs"] * len(data) // runs[0]["batch_size"]):
        stacks = [torch.compile(model, dynamic=False) for model in stacks]
    train_resumably(SideBySide(stacks, widths), data, runs, folder, group)
    return vaes
