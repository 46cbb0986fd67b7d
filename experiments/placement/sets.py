"""The six hierarchies, each with terms that were taken out of it or came later."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

import rown_geoopt as rg
from rown_geoopt.hierarchy import Name

SETS = "nouns", "hpo", "so", "google", "science", "food"
_LATEST_IDS = "HP:0033", "HP:0034", "HP:4000", "HP:5000"


class Split(NamedTuple):
    known: rg.Hierarchy
    terms: list[tuple[str, str, tuple[str, ...]]]
    """The name, the definition and the synonyms of each term that ``known`` lacks."""
    parents: list[set[Name]]


def load(name: str, data: Path, validation: bool = False) -> Split:
    """The test terms; or for choosing settings, terms of what is left without those."""
    split = _test(name, data)
    if not validation:
        return split
    return _hold_latest(split.known) if name == "hpo" else hold_leaves(split.known, seed=1)


def _test(name: str, data: Path) -> Split:
    if name == "nouns":
        return hold_leaves(rg.datasets.wordnet())
    if name == "hpo":
        old, new = (rg.Hierarchy.read(data / f"hp-{year}.obo") for year in (2023, 2025))
        return _against(old, new, [i for i, node in enumerate(new) if node not in old])
    if name in ("science", "food"):
        return _semeval(data / f"semeval-{name}.tsv")
    file = {"so": "so-simple.obo", "google": "taxonomy-with-ids.en-US.txt"}[name]
    return hold_leaves(rg.Hierarchy.read(data / file))


def _semeval(path: Path) -> Split:
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    ids = [row["id"] for row in rows]
    whole = rg.Hierarchy.from_edges(
        [(row["id"], up) for row in rows for up in row["parents"].split("|") if up],
        nodes=ids,
        labels={row["id"]: row["name"] for row in rows},
        definitions={row["id"]: row["definition"] for row in rows},
    )
    return _without(whole, [i for i, row in enumerate(rows) if row["split"] == "test"])


def hold_leaves(whole: rg.Hierarchy, seed: int = 0) -> Split:
    """A fifth of the leaves, and at most 2,000."""
    leaves = np.flatnonzero((whole.n_descendants == 0) & (whole.depth > 0))
    held = np.random.default_rng(seed).permutation(leaves)[: min(2000, len(leaves) // 5)]
    return _without(whole, held.tolist())


def _hold_latest(hpo: rg.Hierarchy) -> Split:
    """The ids that HPO gave out last before 2023, unless an older term lies below."""
    latest = np.char.startswith(np.array(hpo.names)[:, None], _LATEST_IDS).any(axis=1)
    latest[hpo.closure.values[~latest[hpo.closure.owners]]] = False
    return _without(hpo, np.flatnonzero(latest).tolist())


def _without(whole: rg.Hierarchy, held: list[int]) -> Split:
    kept = ~np.isin(np.arange(len(whole)), held)
    rows, edges = np.flatnonzero(kept), whole.edges
    known = rg.Hierarchy(
        [whole.names[i] for i in rows],
        (np.cumsum(kept) - 1)[edges[kept[edges].all(axis=1)]],
        labels=[whole.labels[i] for i in rows],
        definitions=[whole.definitions[i] for i in rows],
        synonyms=[whole.synonyms[i] for i in rows],
    )
    return _against(known, whole, held)


def _against(known: rg.Hierarchy, whole: rg.Hierarchy, rows: Iterable[int]) -> Split:
    """Those of the rows that have a parent which is known."""
    parents: dict[int, set[Name]] = {row: set() for row in rows}
    for child, parent in whole.edges.tolist():
        if child in parents and whole.names[parent] in known:
            parents[child].add(whole.names[parent])
    asked = [row for row in parents if parents[row]]
    terms = [(whole.labels[i], whole.definitions[i], whole.synonyms[i]) for i in asked]
    return Split(known, terms, [parents[row] for row in asked])
