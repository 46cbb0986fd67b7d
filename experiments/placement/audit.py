"""The audit against what HPO's curators did next, and against errors planted in other hierarchies.

    python -m experiments.placement.audit --data FOLDER

The folder has the files that docs/placement.md names. ``hpo`` audits the release of 2023, and asks
about the links that were added or removed by 2025 below terms with an odd id; ``--validation``
takes the even ones, on which the settings were chosen. The other cases spoil a hierarchy first.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import roc_auc_score

import rown_geoopt as rg

from ..tools import records

Pair = tuple[int, int]
_FILES = {"so": "so-simple.obo", "google": "taxonomy-with-ids.en-US.txt"}
CASES = "hpo", "so-tree", "so-moved", "google-moved"
METHODS = "audit", "hops", "TF-IDF", "distance"


class Case(NamedTuple):
    """A hierarchy, and pairs of its rows."""

    hierarchy: rg.Hierarchy
    missing: list[Pair]
    wrong: list[Pair]
    right: list[Pair]


def releases(data: Path, validation: bool) -> Case:
    old, new = (rg.Hierarchy.read(data / f"hp-{year}.obo") for year in (2023, 2025))
    kept = set(old.names) & set(new.names)

    def links(source: rg.Hierarchy, other: rg.Hierarchy, held: bool) -> list[Pair]:
        """Those of ``source`` whose parent is an ancestor in ``other``, or is none."""
        named = ((source.names[a], source.names[b]) for a, b in source.edges.tolist())
        return [
            (old.index(child), old.index(parent))
            for child, parent in named
            if {child, parent} <= kept and int(str(child)[3:]) % 2 != validation
            if (parent in other.ancestors(child)) == held
        ]

    return Case(old, links(new, old, False), links(old, new, False), links(old, new, True))


def as_tree(whole: rg.Hierarchy, random: np.random.Generator) -> Case:
    """Each node keeps one parent at random, so that no second parent is left to learn from."""
    edges = random.permutation(whole.edges)
    tree = _with_edges(whole, edges[np.unique(edges[:, 0], return_index=True)[1]])
    return Case(tree, [(a, b) for a, b in edges.tolist() if b not in tree.closure.row(a)], [], [])


def with_moves(whole: rg.Hierarchy, random: np.random.Generator) -> Case:
    """One leaf in ten goes from a parent to an inner node that is at most four links from it."""
    edges, hops = whole.edges.copy(), _hops(whole)
    places = np.flatnonzero(whole.n_descendants[edges[:, 0]] == 0)
    places = places[np.unique(edges[places, 0], return_index=True)[1]]
    moved, is_inner = [], whole.n_descendants > 0
    for place in random.permutation(places)[: len(places) // 10]:
        leaf, parent = edges[place]
        near = np.flatnonzero((hops(parent) <= 4) & is_inner)
        if len(near := np.setdiff1d(near, whole.closure.row(leaf))):
            edges[place, 1] = random.choice(near)
            moved.append(place)
    spoiled = _with_edges(whole, edges)
    missing = [(a, b) for a, b in whole.edges[moved].tolist() if b not in spoiled.closure.row(a)]
    right = edges[np.setdiff1d(places, moved)]  # of leaves too, or depth alone would tell
    return Case(spoiled, missing, *(list(map(tuple, e.tolist())) for e in (edges[moved], right)))


def _with_edges(whole: rg.Hierarchy, edges: np.ndarray) -> rg.Hierarchy:
    words = {"definitions": whole.definitions, "synonyms": whole.synonyms}
    return rg.Hierarchy(whole.names, edges, labels=whole.labels, relations=whole.relations, **words)


def _hops(hierarchy: rg.Hierarchy) -> Callable[[int], np.ndarray]:
    edges, size = hierarchy.edges.astype(np.int32), len(hierarchy)
    graph = sparse.csr_array((np.ones(len(edges)), tuple(edges.T)), (size, size))
    return lambda node: sparse.csgraph.dijkstra(graph, False, node, unweighted=True, limit=12)


def _hops_without(hierarchy: rg.Hierarchy, pairs: list[Pair]) -> list[float]:
    """The shortest way round each link, up to 6; in a tree there is none."""
    around: list[set[int]] = [set() for _ in hierarchy]
    for a, b in hierarchy.edges.tolist():
        around[a].add(b)
        around[b].add(a)
    lengths = []
    for child, parent in pairs:
        seen, front, length = {child}, around[child] - {parent}, 1
        while front and parent not in front and length < 6:
            seen |= front
            front, length = set().union(*(around[node] for node in front)) - seen, length + 1
        lengths.append(length if parent in front else 7.0)
    return lengths


def measure(data: Path, cache: Path, case: str, validation: bool, seed: int) -> records.Record:
    """For each method, the share of missing links in a node's top ten, and the AUC of the wrong."""
    name, _, spoiling = case.partition("-")
    if name == "hpo":
        hierarchy, missing, wrong, right = releases(data, validation)
    else:
        spoil = as_tree if spoiling == "tree" else with_moves
        whole = rg.Hierarchy.read(data / _FILES[name])
        hierarchy, missing, wrong, right = spoil(whole, np.random.default_rng([validation, seed]))
    model = rg.HierarchyEmbedding(random_state=seed).fit(hierarchy)
    placer = rg.TermPlacer(cache=cache, random_state=seed).fit(model)
    names, closure, hops = hierarchy.names, hierarchy.closure, _hops(hierarchy)
    texts = zip(hierarchy.labels, hierarchy.definitions, strict=True)
    words = TfidfVectorizer(sublinear_tf=True).fit_transform(
        f"{label} {definition}".replace("_", " ") for label, definition in texts
    )
    ties = np.random.default_rng(seed).random(len(names)) / 4

    def distances(first: object, second: object) -> np.ndarray:
        with torch.no_grad():
            return model.table_.manifold.dist(model.loc_[first], model.loc_[second]).numpy()

    def rows(ranked: list) -> np.ndarray:
        return np.array([hierarchy.index(name) for name, _ in ranked])

    def rankings(node: int) -> list[np.ndarray]:
        below = closure.owners[closure.values == node]
        related = np.concatenate([[node], closure.row(node), below])
        orders = [
            rows(placer.missing_parents(names[node])),
            np.argsort(hops(node) + 100 * (hierarchy.n_descendants == 0) + ties),
            np.argsort(-(words @ words[node].T).toarray()[:, 0], kind="stable"),
            np.argsort(distances([node], slice(None))),
        ]
        return [order[~np.isin(order, related)][:10] for order in orders]

    tops = {node: rankings(node) for node, _ in missing}
    hits = np.mean([[parent in top for top in tops[node]] for node, parent in missing], 0)
    record = {"missing": len(missing), "wrong": len(wrong), "right": len(right)}
    record |= {f"{method} top 10": float(hit) for method, hit in zip(METHODS, hits, strict=True)}
    if wrong:
        pairs = wrong + right
        named, (child, parent) = [(names[a], names[b]) for a, b in pairs], np.array(pairs).T
        scores = (
            placer.plausibility(named),
            -np.array(_hops_without(hierarchy, pairs)),
            np.asarray(words[child].multiply(words[parent]).sum(1))[:, 0],
            -distances(child, parent),
        )
        is_right = np.arange(len(pairs)) >= len(wrong)
        for method, score in zip(METHODS, scores, strict=True):
            record[f"{method} AUC"] = float(roc_auc_score(is_right, score))
    return record


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--validation", action="store_true")
    parser.add_argument("--cache", type=Path, default=Path("results/vectors"))
    parser.add_argument("--out", type=Path, default=Path("results/audit.json"))
    args = parser.parse_args()
    runs = [
        {"case": case, "validation": args.validation, "seed": seed}
        for seed in range(args.seeds)
        for case in args.cases
    ]
    done = records.run_all(runs, partial(measure, args.data, args.cache), args.out)
    records.print_table(done, ["case"], ["missing", *(f"{m} top 10" for m in METHODS)])
    judged = [record for record in done if record["wrong"]]
    records.print_table(judged, ["case"], ["wrong", "right", *(f"{m} AUC" for m in METHODS)])


if __name__ == "__main__":
    main()
