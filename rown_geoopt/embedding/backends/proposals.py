"""The rules by which every backend proposes negatives, so that all draw the same ones."""

from typing import NamedTuple

import numpy as np

from ..._arrays import Array, Indices, Ragged

N_NEGATIVES = 32
N_HARD = 16
ATTEMPTS = 48  # proposals for one node, after which its remaining places stay empty

# The kinds of proposal. A rival is a hard negative; a relative is a child of a partner.
UNIFORM, GENERAL, RELATIVE, SIBLINGS_RIVAL = range(4)
RIVALS_CHILD, RIVALS_PARENT, RIVALS_RIVAL = range(4, 7)

# They are tried in this order, round and round. Most are local, since those prove hardest.
MIX = (
    SIBLINGS_RIVAL, RIVALS_CHILD, SIBLINGS_RIVAL, RIVALS_PARENT,
    RELATIVE, RIVALS_CHILD, SIBLINGS_RIVAL, RIVALS_RIVAL,
    SIBLINGS_RIVAL, RIVALS_CHILD, SIBLINGS_RIVAL, RIVALS_PARENT,
    RELATIVE, SIBLINGS_RIVAL, UNIFORM, GENERAL,
)  # fmt: skip

# SplitMix64: the step of its counter, then the shift and the factor of each round.
GOLDEN = 0x9E3779B97F4A7C15
ROUNDS = (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)


class Neighbourhood(NamedTuple):
    """What proposals walk along. Parents and children are those of a spanning forest."""

    partner_offsets: Array
    partners: Array
    parent: Array
    """Roots have the parent ``n_nodes``, whose children they are."""
    child_offsets: Array
    children: Array
    general: Array
    """Nodes, each repeated in proportion to the root of the number that have it as a partner."""


def as_neighbourhood(partners: Ragged, parent: Indices, favour: int = 1) -> Neighbourhood:
    """A child that is some node's partner is proposed ``favour`` times as often as another."""
    size, nodes = len(parent), np.arange(len(parent))
    parent = np.where(parent < 0, size, parent)
    repeats = np.rint(np.sqrt(np.bincount(partners.values, minlength=size))).astype(np.int64)
    listed = nodes.repeat(np.where(repeats > 0, favour, 1))
    children = Ragged.from_pairs(parent[listed], listed, size + 1)
    small = (array.astype(np.int32) for array in (parent, *children, nodes.repeat(repeats)))
    return Neighbourhood(*partners, *small)  # the cache holds more of 32 bits
