"""Which nodes of two releases of a hierarchy are the same."""

from collections import Counter
from collections.abc import Hashable, Iterable

import numpy as np

from .._arrays import Indices
from .hierarchy import Hierarchy
from .names import Name


def find_old_rows(old: Hierarchy, new: Hierarchy) -> Indices:
    """For each node of ``new``, its row in ``old``, or -1.

    A node that has no id apart from its label or its path may also be found by a former path, or
    by its label: among the children of its parent, or for a root among all nodes.
    """
    by_name: dict[Name, int] = {int(n): i for i, n in enumerate(old) if _is_number(n)}
    by_name |= {str(name): i for i, name in enumerate(old)}  # as a file spells it
    by_name |= {name: i for i, name in enumerate(old)}
    rows, parents = np.array([by_name.get(name, -1) for name in new]), new.deepest_parent
    unknown = [node for node in np.flatnonzero(rows < 0).tolist() if _lacks_id(new, node)]
    for node in unknown:
        former = (by_name[id] for id in new.former_ids[node] if id in by_name and id not in new)
        rows[node] = next((row for row in former if old.labels[row] == new.labels[node]), -1)
    if unknown := [node for node in unknown if rows[node] < 0]:
        places = [(None, i) for i in range(len(old))] + [(p, c) for c, p in old.edges.tolist()]
        by_label = _unique(((parent, old.labels[child]), child) for parent, child in places)
        for node in sorted(unknown, key=new.depth.tolist().__getitem__):
            parent = None if parents[node] < 0 else rows[parents[node]]
            rows[node] = by_label.get((parent, new.labels[node]), -1)
    return rows


def match_rows(old: Hierarchy, new: Hierarchy) -> Indices:
    """As `find_old_rows`, but no row is given twice.

    Nodes that are left over and have no id are then paired by their label.
    """
    rows = find_old_rows(old, new)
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
