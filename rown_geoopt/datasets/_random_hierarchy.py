"""Taxonomies of any size, shaped like WordNet's nouns."""

import numpy as np

from .._arguments import require_integer
from .._arrays import Indices, Ragged
from ..hierarchy import Hierarchy

_INNER_SHARE = 0.3
_APPEAL_SPREAD = 1.3  # the deviation of its logarithm
_SECOND_PARENTS = 0.027
_MEAN_DETOUR = 3.2  # levels


def random_hierarchy(n_nodes: int, random_state: int | None = None) -> Hierarchy:
    """A random taxonomy with one root, and with the depth and fan-out of a real one.

    Nodes arrive one by one and choose a parent among the earlier ones, by an appeal that is
    log-normal, and zero for most. Much as in WordNet's nouns, 83% are leaves, a few have
    hundreds of children, and 2.7% have a second parent in another branch. The mean depth grows
    with the logarithm of the size. The names are the numbers from 0, in a random order.

    >>> h = random_hierarchy(1000, random_state=0)
    >>> len(h), len(h.roots)
    (1000, 1)
    """
    require_integer("n_nodes", n_nodes, least=2)
    random = np.random.default_rng(random_state)
    appeal = random.lognormal(0, _APPEAL_SPREAD, n_nodes) * (random.random(n_nodes) < _INNER_SHARE)
    appeal[0] = 0.1  # low, so that the root has few children
    total = np.cumsum(appeal)
    parent = np.append(0, np.searchsorted(total, random.random(n_nodes - 1) * total[:-1]))
    tree = np.column_stack([np.arange(1, n_nodes), parent[1:]])
    edges = np.concatenate([tree, _second_parents(parent, random)])
    return Hierarchy(range(n_nodes), random.permutation(n_nodes)[edges])


def _second_parents(parent: Indices, random: np.random.Generator) -> Indices:
    """Edges to where a detour ends: some levels up from the first parent, and as many down."""
    size, inner = len(parent), np.unique(parent)[1:]
    below = Ragged.from_pairs(parent[inner], inner, size)
    nodes = 1 + random.permutation(size - 1)
    levels, reached = random.geometric(1 / _MEAN_DETOUR, size - 1), parent[nodes]
    for level in range(levels.max()):
        reached = np.where(level < levels, parent[reached], reached)
    for level in range(levels.max()):
        going = np.flatnonzero((level < levels) & (below.lengths[reached] > 0))
        choice = random.integers(below.lengths[reached[going]])
        reached[going] = below.values[below.offsets[reached[going]] + choice]
    usable = (reached < nodes) & (reached != parent[nodes])  # earlier, so there is no cycle
    return np.column_stack([nodes, reached])[usable][: round(_SECOND_PARENTS * size)]
