"""The main branches of a hierarchy or a graph, by which its picture is coloured."""

import numpy as np

from .._arrays import Indices
from ..hierarchy import Graph, Hierarchy
from ..hierarchy.arrays import levels
from .colors import PALETTE

_LEAST_FOLLOWING = 3  # nodes, of a hub


def top_branches(hierarchy: Hierarchy) -> Indices:
    """The top node of each node's branch, or -1, following each node's deepest parent.

    The root's children are often too few, or one of them holds nearly everything. So a branch
    gives way to its children if it is too large, by the tightest of a few limits under which a
    palette's worth of branches still covers most nodes. Up to twice that many are kept if they
    are a top level: roots, or their children.
    """
    parent, size = hierarchy.deepest_parent, len(hierarchy)
    by_depth, weight = levels(hierarchy.depth).rows(), np.ones(size + 1, dtype=np.int64)
    for level in reversed(by_depth):
        np.add.at(weight, parent[level], weight[level])  # roots add to the spare last entry
    best, most = np.zeros(0, dtype=np.int64), 0
    for limit in size / 5, size / 3, size / 2, size - 1:
        tops = np.flatnonzero((weight[:-1] <= limit) & (weight[parent] > limit) & (weight[:-1] > 1))
        tops = tops[np.argsort(-weight[tops], kind="stable")]
        if (covered := weight[tops[: len(PALETTE)]].sum()) > most:
            best, most = tops, covered
        if most >= 0.7 * size:
            break
    if len(best) > 2 * len(PALETTE) or hierarchy.depth[best].max(initial=0) > 1:
        best = best[: len(PALETTE)]
    branch = np.full(size + 1, -1)
    branch[best] = best
    for level in by_depth:
        branch[level] = np.where(branch[level] < 0, branch[parent[level]], branch[level])
    return branch[:-1]


def top_hubs(graph: Graph) -> Indices:
    """As `top_branches`, in the graph's spanning forest.

    The root of a tree that was split into branches is the greatest hub, and keeps the rest of it.
    """
    parent, size = graph.forest, len(graph)
    children = np.flatnonzero(parent >= 0)
    hubs = top_branches(Hierarchy(range(size), np.column_stack([children, parent[children]])))
    hubs[np.bincount(hubs + 1, minlength=size + 1)[hubs + 1] < _LEAST_FOLLOWING] = -1
    root = np.where(parent < 0, np.arange(size), parent)
    while (root[root] != root).any():
        root = root[root]
    is_large = np.bincount(root, minlength=size)[root] >= max(_LEAST_FOLLOWING, size / 5)
    return np.where((hubs < 0) & is_large, root, hubs)
