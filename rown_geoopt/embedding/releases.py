"""Which nodes of two releases of a hierarchy are the same, and what changed between them."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np

from .._arrays import Array, Indices
from ..hierarchy import Hierarchy, Name
from ..io.messages import warn


@dataclass(frozen=True, repr=False)
class Changes:
    """What `HierarchyEmbedding.update` found. It is false if all its entries are empty.

    Attributes
    ----------
    added : list[Name]
        The nodes that are new.
    removed : list[Name]
        The old nodes that are gone, and that no node stands for.
    merged : dict[Name, Name]
        The other old nodes that are gone, each with the node that has it among its former ids.
    moved : dict[Name, tuple[list[Name], list[Name]]]
        The nodes whose parents changed, with the old parents and the new.
    renamed : dict[Name, tuple[str, str]]
        The nodes whose label changed, with the old label and the new.
    new_names : dict[Name, Name]
        The old names of nodes that remain under another: a path that changed, say.
    """

    added: list[Name]
    removed: list[Name]
    merged: dict[Name, Name]
    moved: dict[Name, tuple[list[Name], list[Name]]]
    renamed: dict[Name, tuple[str, str]]
    new_names: dict[Name, Name]

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def __repr__(self) -> str:
        counts = ((kind, len(found)) for kind, found in vars(self).items())
        shown = (f"{n:,} {kind}" for kind, n in counts if n or kind != "new_names")
        return f"<Changes: {', '.join(shown)}>"


def find_old_rows(old: Hierarchy, new: Hierarchy) -> Indices:
    """For each node of ``new``, its row in ``old``, or -1.

    A node that has no id apart from its label or its path may also be found by that label: among
    the children of its parent, or for a root among all nodes.
    """
    by_name: dict[Name, int] = {int(n): i for i, n in enumerate(old) if _is_number(n)}
    by_name |= {str(name): i for i, name in enumerate(old)}  # as a file spells it
    by_name |= {name: i for i, name in enumerate(old)}
    rows, parents = np.array([by_name.get(name, -1) for name in new]), new.deepest_parent
    unknown = [node for node in np.flatnonzero(rows < 0).tolist() if _lacks_id(new, node)]
    if unknown:
        places = [(None, i) for i in range(len(old))] + [(p, c) for c, p in old.edges.tolist()]
        by_label = _unique(((parent, old.labels[child]), child) for parent, child in places)
        for node in sorted(unknown, key=new.depth.tolist().__getitem__):
            parent = None if parents[node] < 0 else rows[parents[node]]
            rows[node] = by_label.get((parent, new.labels[node]), -1)
    return rows


def compare(old: Hierarchy, new: Hierarchy) -> tuple[Changes, Indices]:
    """The changes, and for each node of ``new`` the old row that it starts from, or -1."""
    rows = _one_to_one(old, new, find_old_rows(old, new))
    same = {int(rows[node]): int(node) for node in np.flatnonzero(rows >= 0)}
    heirs = {former: node for node, ids in enumerate(new.former_ids) for former in ids}
    gone = {row: heirs.get(str(name)) for row, name in enumerate(old) if row not in same}
    before, after = _parents(old), _parents(new)
    changes = Changes(
        added=[new.names[node] for node in np.flatnonzero(rows < 0)],
        removed=[old.names[row] for row, heir in gone.items() if heir is None],
        merged={old.names[row]: new.names[heir] for row, heir in gone.items() if heir is not None},
        moved={
            new.names[node]: (_named(old, before[row]), _named(new, after[node]))
            for row, node in same.items()
            if {same.get(parent) for parent in before[row]} != set(after[node])
        },
        renamed={
            new.names[node]: (old.labels[row], new.labels[node])
            for row, node in same.items()
            if old.labels[row] != new.labels[node]
        },
        new_names={
            old.names[row]: new.names[node]
            for row, node in same.items()
            if old.names[row] != new.names[node]
        },
    )
    for row, heir in gone.items():
        if heir is not None and rows[heir] < 0:
            rows[heir] = row
    return changes, rows


def require_overlap(old: Hierarchy, new: Hierarchy, rows: Indices) -> None:
    """Speak up if ``new`` seems to be no whole release of ``old``."""
    if not (n_kept := np.count_nonzero(rows >= 0)):
        raise ValueError(
            f"The release has none of the model's nodes: its names are like {new.names[0]!r}, and "
            f"the model's like {old.names[0]!r}. For another hierarchy, fit anew."
        )
    if 2 * n_kept < len(old):
        warn(
            f"The release has only {n_kept:,} of the model's {len(old):,} nodes, and update drops "
            "the others. To add nodes and keep all, use extend."
        )


def same_ancestors(old: Hierarchy, new: Hierarchy, rows: Indices) -> Array:
    """For each node of ``new``, whether it has an old row, and just the ancestors that it had."""
    before, after = old.closure, new.closure
    pairs = rows[after.owners] * len(old) + rows[after.values]
    is_kept = np.isin(pairs, before.owners * len(old) + before.values) & (rows[after.values] >= 0)
    n_kept = np.bincount(after.owners, is_kept, len(new))
    return (rows >= 0) & (n_kept == after.lengths) & (n_kept == before.lengths[rows])


def _one_to_one(old: Hierarchy, new: Hierarchy, rows: Indices) -> Indices:
    """Give a row to one node only; then pair those left over whose label is all that they have."""
    is_exact = [row >= 0 and old.names[row] == name for row, name in zip(rows, new, strict=True)]
    is_shared = np.bincount(rows + 1)[rows + 1] > 1
    rows = np.where(is_shared & ~np.array(is_exact), -1, rows)
    left, unknown = np.setdiff1d(np.arange(len(old)), rows), np.flatnonzero(rows < 0).tolist()
    lost = _unique((old.labels[row], row) for row in left if _lacks_id(old, row))
    found = _unique((new.labels[i], i) for i in unknown if _lacks_id(new, i))
    for label in lost.keys() & found.keys():
        rows[found[label]] = lost[label]
    return rows


def _is_number(name: Name) -> bool:
    return isinstance(name, str) and name.isdecimal() and len(name) < 20 and str(int(name)) == name


def _lacks_id(hierarchy: Hierarchy, node: int) -> bool:
    return str(hierarchy.names[node]).endswith(hierarchy.labels[node])


def _unique(pairs: Iterable[tuple[Hashable, int]]) -> dict[Hashable, int]:
    pairs = list(pairs)
    counts = Counter(key for key, _ in pairs)
    return {key: row for key, row in pairs if counts[key] == 1}


def _parents(hierarchy: Hierarchy) -> list[list[int]]:
    parents: list[list[int]] = [[] for _ in hierarchy]
    for child, parent in hierarchy.edges.tolist():
        parents[child].append(parent)
    return parents


def _named(hierarchy: Hierarchy, rows: list[int]) -> list[Name]:
    return [hierarchy.names[row] for row in rows]
