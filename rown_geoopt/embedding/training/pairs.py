"""What a table is trained on."""

from typing import NamedTuple

from ..._arrays import Array, Indices, Ragged
from ...hierarchy import Hierarchy


class WeightedPairs(NamedTuple):
    """For each node its partners, under whose distributions its samples should be likely."""

    partners: Ragged
    parent: Indices
    """A forest over the nodes, with -1 for a root. Hard negatives are sought along it."""
    weights: Array | None = None
    """What multiplies the loss of each of ``partners.values``; None for 1 throughout."""
    favour: int = 1
    """How much likelier an inner node is tried as a hard negative than a leaf."""
    barred: Ragged | None = None
    """For each node, those that are never its negatives; None for its partners."""


def closure_of(hierarchy: Hierarchy, *unused: object, favour: int = 1) -> WeightedPairs:
    return WeightedPairs(hierarchy.closure, hierarchy.deepest_parent, favour=favour)


def edges_of(hierarchy: Hierarchy, *unused: object) -> WeightedPairs:
    child, parent = hierarchy.edges.T
    return WeightedPairs(Ragged.from_pairs(child, parent, len(hierarchy)), hierarchy.deepest_parent)
