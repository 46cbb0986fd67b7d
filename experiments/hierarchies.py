"""Reconstruct other hierarchies: from files, or a random one with many unrelated parents."""

import argparse
import itertools
from pathlib import Path

import numpy as np

import rown_geoopt as rg

from .tools.reconstruction import COLUMNS, measure
from .tools.records import Record, print_table, run_all


def tangled(seed: int) -> rg.Hierarchy:
    """3,000 nodes. Each has a parent among the earlier ones, and every other one has two."""
    random = np.random.default_rng(seed)
    edges = ((i, parent) for i in range(1, 3000) for parent in random.integers(i, size=1 + i % 2))
    return rg.Hierarchy.from_edges(edges)


def run(file: str | None, objective: str, dim: int, seed: int) -> Record:
    hierarchy = rg.Hierarchy.read(file) if file else tangled(seed)
    model = rg.HierarchyEmbedding(dim, objective=objective, random_state=seed)
    return {"shape": repr(hierarchy)} | measure(hierarchy, model)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=[None], help="by default, the random one")
    parser.add_argument("--objectives", nargs="+", default=["ranking"])
    parser.add_argument("--dims", nargs="+", type=int, default=[10])
    parser.add_argument("--seeds", type=int, default=3, help="how many, from 0")
    parser.add_argument("--out", type=Path, default=Path("results/hierarchies.json"))
    args = parser.parse_args()
    keys = "file", "objective", "dim", "seed"
    grid = itertools.product(args.files, args.objectives, args.dims, range(args.seeds))
    runs = (dict(zip(keys, values, strict=True)) for values in grid)
    print_table(run_all(runs, run, args.out), keys[:3], COLUMNS)


if __name__ == "__main__":
    main()
