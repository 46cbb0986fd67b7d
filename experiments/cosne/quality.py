"""Score methods at their defaults on models or files of points, over several seeds."""

import argparse
from pathlib import Path

from sklearn.datasets import load_digits

import rown_geoopt as rg

from ..tools.layouts import read_scene
from ..tools.records import Record, print_table, run_all


def measure(input: str, method: str, view: str, seed: int) -> Record:
    if input == "digits":
        scene = rg.plot.Scene(load_digits().data, "euclidean")
    else:
        scene = read_scene(input)
    scale = "readable" if view == "picture" else None
    return rg.plot.lay_out(scene, method, scale=scale, random_state=seed).quality._asdict()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="+", help="models, points of the ball, or digits")
    parser.add_argument("--methods", nargs="+", default=list(rg.reduction.METHODS)[:6])
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--out", type=Path, default=Path("results/layout-quality.json"))
    args = parser.parse_args()
    runs = (
        {"input": path, "method": method, "view": view, "seed": seed}
        for path in args.inputs
        for method in args.methods
        for view in ["picture"] + ["explorer"] * (method == "cosne")
        for seed in range(args.seeds)
    )
    records = run_all(runs, measure, args.out)
    print_table(records, ["input", "method", "view"], rg.reduction.Quality._fields[:4])


if __name__ == "__main__":
    main()
