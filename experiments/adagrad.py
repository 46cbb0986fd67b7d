"""The RoWN paper's recipe, beside its loss with Riemannian Adam and our default, on a subtree."""

import argparse
import itertools
from pathlib import Path

import rown_geoopt as rg

from .tools.records import Record, print_table, run_all


def run(method: str, root: str, epochs: int, seed: int) -> Record:
    objective = "paper" if method == "adagrad" else method
    model = rg.HierarchyEmbedding(objective=objective, epochs=epochs, random_state=seed)
    model.fit(rg.datasets.wordnet(root))
    report = model.evaluate()
    return {"mean_rank": report.mean_rank, "map": report.mean_average_precision}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", default="animal.n.01")
    parser.add_argument("--epochs", type=int, default=300)
    parser.add_argument("--seeds", type=int, default=1, help="how many, from 0")
    parser.add_argument("--out", type=Path, default=Path("results/adagrad.json"))
    args = parser.parse_args()
    grid = itertools.product(range(args.seeds), ["adagrad", "margin", "ranking"])
    runs = ({"method": m, "root": args.root, "epochs": args.epochs, "seed": s} for s, m in grid)
    print_table(run_all(runs, run, args.out), ["method"], ["mean_rank", "map"])


if __name__ == "__main__":
    main()
