"""The hierarchy that `extend` makes of an old one and more edges."""

import numpy as np

from .._arrays import Indices
from ..hierarchy import Hierarchy
from ..hierarchy.names import describe
from ..io.source import warn
from .releases import compare, find_old_rows


def merge(old: Hierarchy, more: Hierarchy) -> Hierarchy:
    """All the nodes and edges of both, with the old nodes first, and under their old labels."""
    rows = find_old_rows(old, more)
    added, advice = np.flatnonzero(rows < 0), _what_a_release_dropped(old, more, rows)
    if not np.isin(more.edges, added).any():
        message = "None of these edges has a node that is new, so there is nothing to add."
        raise ValueError(f"{message} {advice}".strip())
    if advice:
        warn(advice)
    rows[added] = len(old) + np.arange(len(added))
    merged = old._joined(more, added, np.concatenate([old.edges, rows[more.edges]]))
    _warn_of_surprises(old, merged)
    return merged


def _what_a_release_dropped(old: Hierarchy, more: Hierarchy, rows: Indices) -> str:
    """A whole release repeats half of the old edges or more, and not just paths to new nodes."""
    edges, keys = rows[more.edges], [len(old), 1]
    n_kept = np.isin(old.edges @ keys, edges[(edges >= 0).all(1)] @ keys).sum()
    added = np.flatnonzero(rows < 0)
    on_paths = np.union1d(more.closure.take(added).values, added)
    if 2 * n_kept < len(old.edges) or len(on_paths) == len(more):
        return ""
    changes, _ = compare(old, more)
    counts = {
        "nodes": len(changes.removed) + len(changes.merged),
        "links": len(old.edges) - n_kept,
        "labels": sum(label != str(name) for name, (_, label) in changes.renamed.items()),
    }
    lacks = ", ".join(f"{count:,} of the old {kind}" for kind, count in counts.items() if count)
    return lacks and (
        f"This looks like a whole release, which lacks {lacks}. extend keeps them; to follow the "
        "release, use update."
    )


def _warn_of_surprises(old: Hierarchy, merged: Hierarchy) -> None:
    def mention(nodes: Indices, message: str) -> None:
        if len(nodes):
            more = f" and {len(nodes) - 1:,} more" if len(nodes) > 1 else ""
            first = describe(merged.names[nodes[0]], merged.labels[nodes[0]])
            warn(message.format(first + more))

    size, closure = len(old), merged.closure
    old_below = np.bincount(closure.values[closure.owners < size], minlength=len(merged))
    mention(
        size + np.flatnonzero((merged.depth == 0)[size:] & (old_below[size:] == 0)),
        "A new root has no old node below it: {}. If an old node was meant, give its exact name.",
    )
    old_above = np.bincount(closure.owners[closure.values < size], minlength=len(merged))
    mention(
        np.flatnonzero(old_above[:size] > old.n_ancestors),
        "The edges put {} below further old nodes. Old nodes do not move, so the embedding will "
        "not show that until it is fitted anew.",
    )
