"""Tables 1, 7, 8 and 9 of the RoWN paper: VAEs on the noisy binary tree."""

import argparse
import itertools
import math

import torch
from torch import Tensor

import rown_geoopt as rg

from .tools.launch import Group, worker_number
from .tools.records import Record, print_table
from .vae.heads import norms, pearson
from .vae.runs import (
    add_common_arguments,
    count,
    folder_beside,
    run_in_groups,
    set_up_torch,
)
from .vae.tree import INITIAL_SCALE, LEARNING_RATE, fit, settings, tree_of

TEST_SAMPLES = 500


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
    if worker_number(group) > 0:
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
