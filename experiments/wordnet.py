"""Table 2 of the RoWN paper: reconstruct WordNet's nouns with each family and dimension."""

import argparse
import itertools
from pathlib import Path

import rown_geoopt as rg

from .tools.reconstruction import COLUMNS, measure
from .tools.records import Record, print_table, run_all


def run(root: str | None, every: int, seed: int, **settings: object) -> Record:
    model = rg.HierarchyEmbedding(random_state=seed, **settings)
    return measure(rg.datasets.wordnet(root), model, every)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--families", nargs="+", default=list(rg.distributions.FAMILIES))
    parser.add_argument("--dims", nargs="+", type=int, default=[2, 5, 10, 20])
    parser.add_argument("--seeds", type=int, default=1, help="how many, from 0")
    parser.add_argument("--objective", default="ranking", help="paper is the paper's own recipe")
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--learning-rate", type=float)
    parser.add_argument("--root", help="embed only this subtree")
    parser.add_argument("--every", type=int, default=1, help="score one node in this many")
    parser.add_argument("--out", type=Path, default=Path("results/wordnet.json"))
    args = parser.parse_args()
    shared = {
        k: getattr(args, k) for k in ("objective", "epochs", "learning_rate", "root", "every")
    }
    grid = itertools.product(range(args.seeds), args.dims, args.families)
    runs = ({"family": family, "dim": dim, "seed": seed, **shared} for seed, dim, family in grid)
    print_table(run_all(runs, run, args.out), ["dim", "family"], COLUMNS)


if __name__ == "__main__":
    main()
