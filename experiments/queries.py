"""How well generality and added nodes agree with a hierarchy, and how long answers take."""

import argparse
from pathlib import Path

import numpy as np
from sklearn.base import clone

import rown_geoopt as rg

from .tools.records import Record, print_table, run_all
from .tools.resources import timed

QUESTIONS = ["ancestors", "descendants", "parent", "neighbors", "generality", "spread"]


def generality(model: rg.HierarchyEmbedding) -> Record:
    """How often an edge's parent is its more general end."""
    ends = model.generality(model.names_)[model.hierarchy_.edges]
    return {"generality": float(np.mean(ends[:, 0] < ends[:, 1]))}


def added_leaves(
    h: rg.Hierarchy, model: rg.HierarchyEmbedding, random: np.random.Generator
) -> Record:
    """Fit without one leaf in twenty, and add those."""
    leaves = [h.names[i] for i in random.permutation(np.flatnonzero(h.n_descendants == 0))[::20]]
    graph = h.to_networkx()
    graph.remove_nodes_from(leaves)
    before = model.fit(rg.Hierarchy.from_networkx(graph)).evaluate().mean_average_precision
    model.extend(h)
    return {
        "added_map": model.evaluate(leaves).mean_average_precision,
        "old_map_before": before,
        "old_map_after": model.evaluate(graph).mean_average_precision,
    }


def run(file: str | None, root: str | None, family: str, dim: int, seed: int) -> Record:
    h = rg.Hierarchy.read(file) if file else rg.datasets.wordnet(root)
    model = rg.HierarchyEmbedding(dim, family, random_state=seed).fit(h)
    random = np.random.default_rng(seed)
    return generality(model) | added_leaves(h, clone(model), random)


def print_times(model: rg.HierarchyEmbedding, n_nodes: int) -> None:
    random, names = np.random.default_rng(0), model.names_
    chosen = [names[i] for i in random.integers(len(names), size=n_nodes)]
    pairs = [(names[i], names[j]) for i, j in random.integers(len(names), size=(1000, 2))]
    calls = [(question, chosen) for question in QUESTIONS] + [("is_a", [pairs] * 20)]
    for question, arguments in calls:
        ask, times = getattr(model, question), []
        for argument in [arguments[0], *arguments]:  # the first call loads the kernels
            times.append(1000 * timed(ask, argument)[1])
        median, worst = np.median(times[1:]), max(times[1:])
        print(f"{question}: median {median:.1f} ms, at most {worst:.1f}, first {times[0]:.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=[None], help="by default, WordNet's nouns")
    parser.add_argument("--root", help="use only this subtree of the nouns")
    parser.add_argument("--family", default="rown")
    parser.add_argument("--dim", type=int, default=10)
    parser.add_argument("--nodes", type=int, default=500, help="how many to time")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--time", metavar="MODEL", help="only time the answers of this model file")
    parser.add_argument("--out", type=Path, default=Path("results/queries.json"))
    args = parser.parse_args()
    if args.time:
        print_times(rg.HierarchyEmbedding.load(args.time), args.nodes)
        return
    shared = {key: getattr(args, key) for key in ("root", "family", "dim", "seed")}
    records = run_all(({"file": file, **shared} for file in args.files), run, args.out)
    columns = ["generality", "added_map", "old_map_before", "old_map_after"]
    print_table(records, ["file"], columns)


if __name__ == "__main__":
    main()
