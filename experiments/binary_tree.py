"""Tables 1, 7, 8 and 9 of the RoWN paper: VAEs on the noisy binary tree."""

import argparse
import itertools
import math
from pathlib import Path

import torch
from torch import Tensor, nn

import rown_geoopt as rg

from .checkpoints import train_resumably
from .launch import Group, rank
from .records import Record, print_table
from .together import SideBySide, stack
from .vae_models import HEADS, norms, pearson, start_xavier
from .vae_runs import (
    add_common_arguments,
    compiles,
    count,
    folder_beside,
    run_in_groups,
    set_up_torch,
)

TEST_SAMPLES = 500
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


def spherical_angles(vectors: Tensor) -> Tensor:
    """The n - 1 angles of spherical coordinates; the last goes the whole way round."""
    rest = vectors.square().flip(-1).cumsum(-1).flip(-1).sqrt()[:, 1:]
    rest[:, -1] = vectors[:, -1]
    return torch.atan2(rest, vectors[:, :-1]) % (2 * math.pi)


@torch.no_grad()
def score(
    vae: rg.nn.VAE, tree: rg.datasets.NoisyBinaryTree, device: torch.device | str = "cpu"
) -> Record:
    x = torch.from_numpy(tree.test).to(device)
    means = vae.encode(x).mean
    i, j = torch.triu_indices(len(x), len(x), 1, device=device)
    norm, angles = norms(vae, means), spherical_angles(rg.nn.LogMap(vae.head.manifold)(means))
    constant = x.shape[1] * math.log(2 * math.pi) / 2  # which the paper's ELBO leaves out
    return {
        "corr_distance": pearson(vae.head.manifold.dist(means[i], means[j]), (x[i] != x[j]).sum(1)),
        "corr_depth": pearson(norm, tree.depth),
        "elbo": vae.elbo(x, TEST_SAMPLES).mean().item() + constant,
        **{f"corr_angle_{n}": pearson(norm, angle) for n, angle in enumerate(angles.T, 1)},
    }


def measure(runs: list[Record], args: argparse.Namespace, group: Group = None) -> list[Record]:
    vaes = fit(runs, folder_beside(args.out), args.device, args.compile, group)
    if rank(group) > 0:
        return []
    return [score(vae, tree_of(run), args.device) for vae, run in zip(vaes, runs, strict=True)]


def print_tables(records: list[Record], depths: list[int]) -> None:
    keys = ["depth", "family", "initial_scale"]
    print_table(records, keys, ["corr_distance", "corr_depth", "elbo"])
    for depth in depths:
        print()
        angles = [f"corr_angle_{n}" for n in range(1, depth)]
        print_table([record for record in records if record["depth"] == depth], keys, angles)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--depths", nargs="+", type=int, choices=range(2, 11), default=[4, 5])
    parser.add_argument("--seeds", type=count, default=3, help="how many, from 0")
    parser.add_argument("--epochs", type=count, default=1000)
    parser.add_argument("--copies", type=count, default=100, help="of each node, to train on")
    parser.add_argument("--learning-rate", type=float, default=LEARNING_RATE)
    parser.add_argument("--initial-scales", nargs="+", type=float, default=[INITIAL_SCALE])
    add_common_arguments(parser, "results/binary_tree.json")
    args = parser.parse_args()
    set_up_torch()
    grid = itertools.product(args.depths, args.families, args.initial_scales, range(args.seeds))
    runs = [settings(*cell, args.epochs, args.learning_rate, args.copies) for cell in grid]
    if records := run_in_groups(runs, measure, args, shared="depth"):
        print_tables(records, args.depths)


if __name__ == "__main__":
    main()
