"""Training that starts from a fitted table. ``rows`` has the old row of each node, or -1."""

import math

import numpy as np
import torch

from ..._arrays import Array, Indices
from ...hierarchy import Hierarchy
from ...nn import DistributionEmbedding
from . import wedges
from .loop import Setup, Training
from .recipes import WEDGES

_SHARE = 0.3
"""Of a fit's epochs, which an update takes."""
_CALM = 0.1
"""What multiplies the rate of a mean whose ancestors stay the same."""


def extend(
    table: DistributionEmbedding,
    old: DistributionEmbedding,
    hierarchy: Hierarchy,
    setup: Setup,
    random: np.random.Generator,
) -> Training:
    """The first rows are the old ones, and they stay as they are."""
    rows = np.arange(len(hierarchy))
    is_new = rows >= len(old.loc)
    copy_rows(table, old, np.where(is_new, -1, rows))
    setup.recipe.start_added(table, hierarchy, is_new, random)
    training = Training(table, setup.recipe.pairs(hierarchy, table), setup, random)
    for name, _ in old.named_parameters():
        training.hold(name, ~is_new)
    training.feed.restrict(_with_relatives(hierarchy, is_new))
    return training


def update(
    table: DistributionEmbedding,
    old: DistributionEmbedding,
    hierarchy: Hierarchy,
    setup: Setup,
    random: np.random.Generator,
    rows: Indices,
    is_calm: Array,
) -> Training:
    """All rows are trained, briefly, but the means that ``is_calm`` marks take small steps."""
    recipe = setup.recipe
    if recipe is WEDGES:  # a wedge has no room to spare, so all shift a little
        like = np.where(rows < 0, np.nan, wedges.angles_of(old)[rows])
        wedges.start_in_wedges(table, hierarchy, like=like)
    else:
        copy_rows(table, old, rows)
        recipe.start_added(table, hierarchy, rows < 0, random)
    setup = setup._replace(epochs=math.ceil(_SHARE * setup.epochs))
    training = Training(table, recipe.pairs(hierarchy, table), setup, random)
    training.slow("loc", np.where(is_calm, _CALM, 1.0))
    if recipe.pins_root:
        training.hold("loc", (hierarchy.depth == 0) & is_calm)
    return training


@torch.no_grad()
def copy_rows(table: DistributionEmbedding, old: DistributionEmbedding, rows: Indices) -> None:
    kept = np.flatnonzero(rows >= 0)
    for parameter, values in zip(table.parameters(), old.parameters(), strict=True):
        parameter[kept] = values[rows[kept]]


def _with_relatives(hierarchy: Hierarchy, is_new: Array) -> Indices:
    """The new nodes, those below them, and the relatives that could mistake them for ancestors."""
    closure, (child, parent) = hierarchy.closure, hierarchy.edges.T
    parents = parent[is_new[child]]
    below, siblings = closure.owners[is_new[closure.values]], child[np.isin(parent, parents)]
    return np.concatenate([np.flatnonzero(is_new), below, parents, siblings])
