"""The default settings on other hierarchies, each given as a file of child<TAB>parent lines."""

import argparse
from pathlib import Path

import rown_geoopt as rg

from .records import Record, print_table, run_all
from .wordnet import COLUMNS, measure


def run(file: str, seed: int) -> Record:
    lines = Path(file).read_text(encoding="utf-8").splitlines()
    hierarchy = rg.Hierarchy.from_edges(line.split("\t") for line in lines)
    return {"shape": repr(hierarchy)} | measure(hierarchy, rg.HierarchyEmbedding(random_state=seed))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--seeds", type=int, default=3, help="how many, from 0")
    parser.add_argument("--out", type=Path, default=Path("results/hierarchies.json"))
    args = parser.parse_args()
    runs = ({"file": file, "seed": seed} for file in args.files for seed in range(args.seeds))
    print_table(run_all(runs, run, args.out), ["file", "shape"], COLUMNS)


if __name__ == "__main__":
    main()
