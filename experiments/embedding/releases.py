"""Update a model to a new release of its hierarchy, beside a fresh fit of that release."""

import argparse
import itertools
from pathlib import Path

import numpy as np

import rown_geoopt as rg

from ..tools.records import Record, print_table, run_all
from ..tools.resources import timed

COLUMNS = ["map", "fresh_map", "time_over_fresh", "shift", "fresh_shift"]


def run(old_file: str, new_file: str, dim: int, seed: int) -> Record:
    """A shift is the median move of the nodes whose parents stay, over the median edge's length."""
    old, new, distance = rg.Hierarchy.read(old_file), rg.Hierarchy.read(new_file), rg.Lorentz().dist
    model, fresh = (rg.HierarchyEmbedding(dim, random_state=seed) for _ in range(2))
    before = model.fit(old).loc_.detach()
    changes, seconds = timed(model.update, new)
    _, fresh_seconds = timed(fresh.fit, rg.Hierarchy.read(new_file))
    edge = distance(before[old.edges[:, 0]], before[old.edges[:, 1]]).median()
    kept = [name for name in old if name in new and name not in changes.moved]
    old_rows, new_rows = (np.array([h.index(name) for name in kept]) for h in (old, new))
    record: Record = {"changes": repr(changes), "time_over_fresh": seconds / fresh_seconds}
    for prefix, one in ("", model), ("fresh_", fresh):
        moves = distance(before[old_rows], one.loc_.detach()[new_rows])
        record[f"{prefix}map"] = one.evaluate().mean_average_precision
        record[f"{prefix}shift"] = (moves.median() / edge).item()
    return record


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old")
    parser.add_argument("new")
    parser.add_argument("--dims", nargs="+", type=int, default=[10])
    parser.add_argument("--seeds", type=int, default=3, help="how many, from 0")
    parser.add_argument("--out", type=Path, default=Path("results/releases.json"))
    args = parser.parse_args()
    files = {"old_file": args.old, "new_file": args.new}
    grid = itertools.product(args.dims, range(args.seeds))
    runs = (files | {"dim": dim, "seed": seed} for dim, seed in grid)
    print_table(run_all(runs, run, args.out), ["dim"], COLUMNS)


if __name__ == "__main__":
    main()
