"""Fit the weights of `HierarchyEmbedding.parent`; `experiments.queries` scores them on others.

They are a softmax regression over each node's candidates, in default models of parts of WordNet's
nouns and of random binary trees, which stand for phylogenies and for toy examples.
"""

import argparse

import numpy as np
from scipy.optimize import minimize

import rown_geoopt as rg

ROOTS = ["animal.n.01", "instrumentality.n.03", "person.n.01", "attribute.n.02"]


def binary_tree(n_leaves: int, random: np.random.Generator) -> rg.Hierarchy:
    """Grown by splitting a random leaf, again and again."""
    leaves, edges = [0], []
    for child in range(1, 2 * n_leaves - 1, 2):
        parent = leaves.pop(random.integers(len(leaves)))
        leaves += [child, child + 1]
        edges += [(child, parent), (child + 1, parent)]
    return rg.Hierarchy.from_edges(edges)


def examples(h: rg.Hierarchy, dim: int, n_nodes: int, random: np.random.Generator) -> list[tuple]:
    """For nodes with a parent among their candidates: the clues, and which are parents."""
    model, edges, found = rg.HierarchyEmbedding(dim, random_state=0).fit(h), h.edges, []
    for node in random.permutation(np.flatnonzero(h.depth))[:n_nodes]:
        rows, _, clues = model._parent_candidates(node)
        if (is_parent := np.isin(rows, edges[edges[:, 0] == node, 1])).any():
            found.append((clues, is_parent))
    return found


def fit_weights(found: list[tuple]) -> np.ndarray:
    clues, is_parent = map(np.concatenate, zip(*found, strict=True))
    owners = np.repeat(np.arange(len(found)), [len(flags) for _, flags in found])

    def loss(weights: np.ndarray) -> float:
        odds = np.exp(clues @ weights)
        shares = np.bincount(owners, odds * is_parent) / np.bincount(owners, odds)
        return 1e-4 * weights @ weights - np.log(shares).mean()

    return minimize(loss, np.zeros(clues.shape[-1])).x


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--roots", nargs="+", default=ROOTS, help="the parts of the nouns")
    parser.add_argument("--dim", type=int, default=10, help="2 fits those for wedges")
    parser.add_argument("--nodes", type=int, default=1000, help="how many of each hierarchy")
    args, random = parser.parse_args(), np.random.default_rng(0)
    hierarchies = [*map(rg.datasets.wordnet, args.roots), binary_tree(2 * args.nodes, random)]
    hierarchies += [binary_tree(n_leaves, random) for n_leaves in [3, 5, 8, 12, 20] * 3]
    found = [one for h in hierarchies for one in examples(h, args.dim, args.nodes, random)]
    weights = fit_weights(found).round(2)
    right = np.mean([is_parent[(clues @ weights).argmax()] for clues, is_parent in found])
    print(f"Weights {tuple(weights.tolist())} are right for {right:.3f} of these {len(found):,}.")


if __name__ == "__main__":
    main()
