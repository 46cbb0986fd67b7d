"""Add nodes to a fitted table, whose rows stay as they are."""

from collections import Counter

import numpy as np
import torch

from .._arrays import Indices
from ..hierarchy import Hierarchy, Name
from ..hierarchy.names import describe
from ..io.source import warn
from ..nn import DistributionEmbedding
from .training.loop import Plan, Training
from .training.starts import start_beside_parents


def merge(old: Hierarchy, more: Hierarchy) -> Hierarchy:
    """All the nodes and edges of both, with the old nodes first, and under their old labels."""
    rows = _find_old_rows(old, more)
    added = np.flatnonzero(rows < 0)
    if not np.isin(more.edges, added).any():
        raise ValueError("None of these edges has a node that is new, so there is nothing to add.")
    rows[added] = len(old) + np.arange(len(added))
    merged = old._joined(more, added, np.concatenate([old.edges, rows[more.edges]]))
    _warn_of_surprises(old, merged)
    return merged


def _find_old_rows(old: Hierarchy, more: Hierarchy) -> Indices:
    """For each node of ``more``, its row in ``old``, or -1.

    A node that has no id apart from its label or its path may also be found by that label: among
    the children of its parent, or for a root among all nodes.
    """
    by_name: dict[Name, int] = {str(name): i for i, name in enumerate(old)}  # as a file spells it
    by_name |= {name: i for i, name in enumerate(old)}
    places = [(None, i) for i in range(len(old))] + [(p, c) for c, p in old.edges.tolist()]
    keys = [(parent, old.labels[child]) for parent, child in places]
    counts = Counter(keys)
    by_label = {key: row for key, (_, row) in zip(keys, places, strict=True) if counts[key] == 1}
    rows, parents = np.array([by_name.get(name, -1) for name in more]), more.deepest_parent
    for node in np.argsort(more.depth, kind="stable"):
        label, parent = more.labels[node], parents[node]
        if rows[node] < 0 and str(more.names[node]).endswith(label):
            rows[node] = by_label.get((None if parent < 0 else rows[parent], label), -1)
    return rows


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


def train_new_rows(
    table: DistributionEmbedding,
    old: DistributionEmbedding,
    hierarchy: Hierarchy,
    plan: Plan,
    random: np.random.Generator,
) -> Training:
    """Copy ``old`` into the first rows of ``table``, and set up the training of the others."""
    n_old = len(old.loc)
    with torch.no_grad():
        for parameter, values in zip(table.parameters(), old.parameters(), strict=True):
            parameter[:n_old] = values
    start_beside_parents(table, hierarchy, n_old, random)
    training = Training(table, plan.recipe.pairs(hierarchy), plan, random)
    for name, _ in old.named_parameters():
        training.hold(name, np.arange(len(hierarchy)) < n_old)
    training.feed.restrict(_new_nodes_and_relatives(hierarchy, n_old))
    return training


def _new_nodes_and_relatives(hierarchy: Hierarchy, n_old: int) -> Indices:
    """The new nodes, those below them, and the relatives that could mistake them for ancestors."""
    closure, (child, parent) = hierarchy.closure, hierarchy.edges.T
    parents = parent[child >= n_old]
    below, siblings = closure.owners[closure.values >= n_old], child[np.isin(parent, parents)]
    return np.concatenate([np.arange(n_old, len(hierarchy)), below, parents, siblings])
