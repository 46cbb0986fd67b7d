"""The hierarchy that `extend` makes of an old one and more edges."""

import re

import numpy as np

from .._arrays import Indices
from ..hierarchy import Hierarchy
from ..hierarchy.matching import find_old_rows
from ..hierarchy.names import describe, spelling_key
from ..io.messages import option, warn

_ONLY_ADDS = "extend only adds nodes. To change old ones, give update the whole new hierarchy."


def merge(old: Hierarchy, more: Hierarchy, force: bool) -> Hierarchy:
    """All the nodes and edges of both, with the old nodes first, and with their old words.

    ``force`` passes over another definition of an old node, and accepts a new parent whose name
    resembles an old node's.
    """
    rows = find_old_rows(old, more)
    for node, row in enumerate(rows.tolist()):
        label = more.labels[node]
        if row >= 0 and label not in (old.labels[row], str(more.names[node])):
            raise ValueError(
                f"This labels {_title(old, row)} as {label!r}. If that is another node, give it "
                f"an id of its own. {_ONLY_ADDS}"
            )
        if row >= 0 and not force and more.definitions[node] not in ("", old.definitions[row]):
            raise ValueError(
                f"This gives {_title(old, row)} a new definition. {_ONLY_ADDS} To keep the old "
                f"definitions, set {option('force')}."
            )
    added = np.flatnonzero(rows < 0)
    rows[added] = len(old) + np.arange(len(added))
    merged = old._joined(more, added, np.concatenate([old.edges, rows[more.edges]]))
    if not force:
        _require_no_misspelling(old, merged)
    _require_no_move(old, merged, rows[more.edges])
    if not np.isin(more.edges, added).any():
        raise ValueError(f"No edge has a new node, so there is nothing to add. {_ONLY_ADDS}")
    return merged


def _require_no_move(old: Hierarchy, merged: Hierarchy, given: Indices) -> None:
    """An old node gains no old ancestor, and the parents ``given`` for it lead to a present one."""
    size, closure = len(old), merged.closure
    n_old_above = np.bincount(closure.owners[closure.values < size], minlength=len(merged))
    has_moved = n_old_above[:size] > old.n_ancestors
    child, parent = given[given[:, 0] < size].T
    above = closure.take(parent)
    reached = np.r_[child, child[above.owners]] * len(merged) + np.r_[parent, above.values]
    staying = old.edges[np.isin(old.edges @ [len(merged), 1], reached), 0]
    has_moved[np.setdiff1d(child[old.depth[child] > 0], staying)] = True
    for node in child[has_moved[child]][:1]:  # the others only follow these
        before = ", ".join(_title(old, old.index(name)) for name in old.parents(old.names[node]))
        after = ", ".join(_title(merged, row) for row in parent[child == node])
        raise ValueError(
            f"This would move {_title(old, node)} from {before or 'the top'} to {after}. "
            + _ONLY_ADDS
        )


def _require_no_misspelling(old: Hierarchy, merged: Hierarchy) -> None:
    """A parent that nothing introduces is a new root, or a step in a path."""
    size, (child, parent), depth = len(old), merged.edges.T, merged.depth
    closure = merged.closure
    above_old = closure.values[closure.owners < size]
    for node in np.setdiff1d(parent[parent >= size], above_old).tolist():
        name, label = str(merged.names[node]), merged.labels[node]
        if depth[node] == 0:
            rivals = np.arange(size)
        elif name != label and name.endswith(label) and len(label) > 3:
            rivals = child[np.isin(parent, parent[child == node]) & (child < size)]
        else:
            continue
        texts = [(old.labels[row], row) for row in rivals.tolist()]
        if name == label:  # it may be meant as an id or a synonym
            texts += [
                (str(t), row) for _, row in texts for t in (old.names[row], *old.synonyms[row])
            ]
        if (row := _resembling(label, texts, digits_count=name != label)) is not None:
            raise ValueError(
                f"The parent {_title(merged, node)} is no node of the model. Did you mean "
                f"{_title(old, row)}? If it is a new node, set {option('force')}."
            )
        if depth[node] == 0:
            warn(f"{_title(merged, node)} is added as a new root, apart from all old nodes.")


def _resembling(text: str, others: list[tuple[str, int]], digits_count: bool) -> int | None:
    """The row of the text that is a slip or two away. Numbers tell Grade 1 from Grade 2."""
    from rapidfuzz import distance, process

    if digits_count:
        numbers = re.findall(r"\d+", text)
        others = [pair for pair in others if re.findall(r"\d+", pair[0]) == numbers]
    for spelling, slips in (str.casefold, 1 + len(text) // 10), (spelling_key, 0):
        choices = [spelling(other) for other, _ in others]
        scorer = distance.OSA.distance
        if match := process.extractOne(spelling(text), choices, scorer=scorer, score_cutoff=slips):
            return others[match[2]][1]
    return None


def _title(hierarchy: Hierarchy, row: int) -> str:
    return describe(hierarchy.names[row], hierarchy.labels[row])
