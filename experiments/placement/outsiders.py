"""How sure the placer is of nouns that hold a name of a subtree, and lie outside it.

The placer is fitted to the subtree without a fifth of its leaves, which serve as the true terms.
Its impostors leave out every noun that holds one of the subtree's names, so it has seen none.
"""

import argparse
from pathlib import Path

import numpy as np

import rown_geoopt as rg

from ..tools.records import Record, print_table, run_all
from .sets import hold_leaves

TEST = "bird.n.01", "clothing.n.01", "furniture.n.01", "mammal.n.01", "wheeled_vehicle.n.01"
VALIDATION = "dog.n.01", "fish.n.01", "musical_instrument.n.01", "tool.n.01"


def outsiders(nouns: rg.Hierarchy, subtree: rg.Hierarchy) -> list[int]:
    """The rows of the other nouns that have one of the subtree's names among their names' words."""
    names = {tuple(name.lower().replace("_", " ").split()) for s in subtree.synonyms for name in s}

    def holds(name: str) -> bool:
        words = tuple(name.lower().replace("_", " ").split())
        return any(words[i:j] in names for j in range(len(words) + 1) for i in range(j))

    return [
        i for i, name in enumerate(nouns) if name not in subtree and holds(nouns.synonyms[i][0])
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--roots", nargs="+", default=TEST, help=f"for settings: {VALIDATION}")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    parser.add_argument("--most", type=int, default=400, help="outsiders of a subtree")
    parser.add_argument("--cache", type=Path, default=Path("results/vectors"))
    parser.add_argument("--out", type=Path, default=Path("results/outsiders.json"))
    args, nouns = parser.parse_args(), rg.datasets.wordnet()

    def run(root: str, seed: int) -> Record:
        split = hold_leaves(subtree := nouns.subtree(root))
        rows = np.random.default_rng(0).permutation(outsiders(nouns, subtree))[: args.most]
        false = [(nouns.labels[i], nouns.definitions[i], nouns.synonyms[i]) for i in rows]
        model = rg.HierarchyEmbedding(epochs=1).fit(split.known)
        placer, record = rg.TermPlacer(cache=args.cache, random_state=seed).fit(model), {}
        for ending in "", "_without_gate":
            for kind, terms in ("outsiders", false), ("leaves", split.terms):
                sure = np.array([one.parents[0][1] for one in placer.place(terms, top=1)])
                record[kind + ending] = np.mean(sure >= 0.9)
            placer._gate = None
        return record | {"n_outsiders": len(false)}

    runs = ({"root": root, "seed": seed} for root in args.roots for seed in args.seeds)
    columns = ["outsiders", "outsiders_without_gate", "leaves", "leaves_without_gate"]
    print("The share whose first parent has a probability of 0.9:")
    print_table(run_all(runs, run, args.out), ["root", "n_outsiders"], columns)


if __name__ == "__main__":
    main()
