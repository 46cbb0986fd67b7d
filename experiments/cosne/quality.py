"""Score methods at their defaults on models or files of points, over several seeds."""

import argparse
from pathlib import Path

import rown_geoopt as rg

from ..tools.records import Record, print_table, run_all


def measure(input: str, method: str, seed: int) -> Record:
    return rg.plot.Scene.read(input).lay_out(method, root=None, random_state=seed).quality._asdict()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+")
    parser.add_argument("--methods", nargs="+", default=list(rg.reduction.METHODS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--out", type=Path, default=Path("results/layout-quality.json"))
    args = parser.parse_args()
    runs = (
        {"input": path, "method": method, "seed": seed}
        for path in args.inputs
        for method in args.methods
        for seed in range(args.seeds)
    )
    records = run_all(runs, measure, args.out)
    print_table(records, ["input", "method"], rg.reduction.Quality._fields[:4])


if __name__ == "__main__":
    main()
