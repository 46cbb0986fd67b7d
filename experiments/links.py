"""Link prediction on WordNet's nouns, with more or less of the closure given."""

import argparse
import itertools
from dataclasses import asdict
from pathlib import Path

import rown_geoopt as rg

from .tools.reconstruction import UNTRAINED
from .tools.records import Record, print_table, run_all


def run(root: str | None, family: str, dim: int, given: float, trained: bool, seed: int) -> Record:
    split = rg.embedding.LinkSplit(rg.datasets.wordnet(root), given, random_state=seed)
    settings = {} if trained else UNTRAINED
    model = rg.HierarchyEmbedding(dim, family, objective="links", random_state=seed, **settings)
    return asdict(split.evaluate(model.fit(split.train)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--families", nargs="+", default=["rown", "euclidean"])
    parser.add_argument("--given", nargs="+", type=float, default=[0.0, 0.1, 0.25, 0.5])
    parser.add_argument("--dim", type=int, default=10)
    parser.add_argument("--seeds", type=int, default=3, help="how many, from 0")
    parser.add_argument("--untrained", action="store_true", help="score the start alone")
    parser.add_argument("--root", help="use only this subtree")
    parser.add_argument("--out", type=Path, default=Path("results/links.json"))
    args = parser.parse_args()
    shared = {"root": args.root, "dim": args.dim, "trained": not args.untrained}
    grid = itertools.product(range(args.seeds), args.families, args.given)
    runs = ({"family": name, "given": given, "seed": seed, **shared} for seed, name, given in grid)
    columns = ["f1", "precision", "recall", "validation_f1", "threshold"]
    print_table(run_all(runs, run, args.out), ["family", "given"], columns)


if __name__ == "__main__":
    main()
