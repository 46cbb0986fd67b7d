"""Starts in the plane, where each node gets a wedge of the disk inside its deepest parent's.

A RoWN's first axis is radial, so it can be a needle that covers its own wedge and no other. The
node itself sits in a gap between its children's wedges, lest it be taken for their descendant.
"""

import math

import numpy as np
import torch

from ..._arrays import Array, Indices, Ragged
from ...hierarchy import Hierarchy, arrays
from ...nn import DistributionEmbedding
from .pairs import WeightedPairs, closure_of

LOG_SCALE_BOUNDS = (-30.0, 2.0)
_SPACING = 0.5
_SIGMA = 0.06
"""A node's standard deviations over the half axes of the ellipse that holds its descendants."""
_LEAST_LENGTH, _LEAST_WIDTH = 0.7, 0.25
"""Of that ellipse: the first is a distance, and the second a share of the node's wedge."""
_MARGIN, _GROWTH = 0.15, 0.5
_THINNEST = 1e-9
"""The least angle of a leaf's wedge, in radians."""
_REACH = 1.5


def start_in_wedges(
    table: DistributionEmbedding, hierarchy: Hierarchy, *unused: object, like: Array | None = None
) -> None:
    """``like`` has angles, or NaN, whose order the siblings keep. Nothing here is random."""
    order = _balanced(hierarchy) if like is None else _as_before(hierarchy, like)
    for room in 0.7 ** np.arange(40):  # wedges widen with each level, so a deep tree gets less
        angles, widths = _lay_out(hierarchy, order, room)
        if widths.min() >= _THINNEST:
            break
    if like is not None:
        angles += np.angle(np.nansum(np.exp(1j * (like - angles))))
    _set_rows(table, hierarchy, angles, widths, np.ones(len(angles), dtype=bool))


def start_in_gaps(
    table: DistributionEmbedding, hierarchy: Hierarchy, is_new: Array, random: np.random.Generator
) -> None:
    """Start the new rows, each in the gap where its deepest parent sits."""
    size, parent = len(hierarchy), hierarchy.deepest_parent
    angles, shifts = np.append(angles_of(table), 0), random.uniform(-0.5, 0.5, size)
    norms = np.maximum(table.members.means.detach().norm(dim=1).numpy(), _SIGMA)
    widths = np.append(2 * _half_axes(table)[:, 1] / norms, 1)
    np.minimum.at(widths, parent[~is_new], _MARGIN * widths[:-1][~is_new])
    for nodes in _levels(hierarchy):
        nodes = nodes[is_new[nodes]]
        angles[nodes] = angles[parent[nodes]] + shifts[nodes] * widths[parent[nodes]]
        widths[nodes] = widths[parent[nodes]] / np.where(hierarchy.n_descendants[nodes], 8, 200)
    _set_rows(table, hierarchy, angles[:-1], widths[:-1], is_new)


def pairs_in_reach(hierarchy: Hierarchy, table: DistributionEmbedding) -> WeightedPairs:
    """An ancestor in a far wedge has no weight: to reach the node, it would cover all between."""
    closure = hierarchy.closure
    steps = _steps(table, closure.values, closure.owners) / _half_axes(table)[closure.values]
    return closure_of(hierarchy)._replace(weights=np.hypot(*steps.T) < _REACH)


def pace(table: DistributionEmbedding) -> dict[str, Array]:
    """A mean's steps are in proportion to its wedge."""
    across = _half_axes(table)[:, 1]
    return {"loc": 0.005 * across, "log_scale": np.full_like(across, 0.1)}


def angles_of(table: DistributionEmbedding) -> Array:
    x, y = table.members.means.detach().numpy().T
    return np.arctan2(y, x)


def _half_axes(table: DistributionEmbedding) -> Array:
    return np.exp(table.log_scale.detach().cpu().numpy()) / _SIGMA


def _balanced(hierarchy: Hierarchy) -> Array:
    """Keys that deal siblings out to both sides, from the largest, which ends up outermost."""
    parent, sizes = hierarchy.deepest_parent, 1 + hierarchy.n_descendants
    order = np.lexsort([-sizes, parent])
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(parent[order], parent[order])
    return np.where((ranks + 1) // 2 % 2 == hierarchy.depth % 2, 1, -1) / (1 + ranks)


def _as_before(hierarchy: Hierarchy, angles: Array) -> Array:
    """Keys by the old angle from the parent. A new node stands where those below it did."""
    closure, old = hierarchy.closure, np.nan_to_num(np.exp(1j * angles))
    below = np.zeros_like(old)
    np.add.at(below, closure.values, old[closure.owners])
    ways = np.append(np.where(old == 0, below, old), 1)
    ways[:-1][(hierarchy.depth == 0) & (len(hierarchy.roots) == 1)] = 1
    return np.angle(ways[:-1] * ways[hierarchy.deepest_parent].conj())


def _lay_out(hierarchy: Hierarchy, keys: Array, room: float) -> tuple[Array, Array]:
    """The angle of each node and the width of its wedge, with siblings in the order of ``keys``.

    A wedge would best lie evenly about its node, but that could double it at each level. So it is
    at most ``1 + room·_GROWTH`` times as wide as its children's, before a margin is added.
    Large branches get less room, which would leave the disk empty; training parts them instead.
    """
    size, parent = len(hierarchy), hierarchy.deepest_parent
    rooms = room * np.minimum(1, np.sqrt(40 / (1 + hierarchy.n_descendants)))
    levels = [nodes[np.lexsort([keys[nodes], parent[nodes]])] for nodes in _levels(hierarchy)]
    # The spare last row, which the parent -1 selects, stands for the origin.
    totals, lefts, widths, offsets = np.zeros((4, size + 1))
    for nodes in reversed(levels):
        above, left, right = parent[nodes], lefts[nodes], totals[nodes] - lefts[nodes]
        inner = np.minimum(
            2 * np.maximum(left, right), (1 + rooms[nodes] * _GROWTH) * totals[nodes]
        )
        widths[nodes] = own = np.maximum((1 + rooms[nodes] * _MARGIN) * inner, 1)
        starts = np.cumsum(own) - own
        middles = starts - starts[np.searchsorted(above, above)] + own / 2
        np.add.at(totals, above, own)
        np.add.at(lefts, above, own * (middles + keys[nodes] * 1e-3 < totals[above] / 2))
        offsets[nodes] = middles - lefts[above] + np.clip(0, left - inner / 2, inner / 2 - right)
    for nodes in levels:
        offsets[nodes] += offsets[parent[nodes]]
    whole = totals[levels[0][0] if len(levels[0]) == 1 else -1]
    return offsets[:-1] * (2 * math.pi / whole), widths[:-1] * (2 * math.pi / whole)


def _levels(hierarchy: Hierarchy) -> list[Indices]:
    return arrays.levels(hierarchy.depth).rows()


@torch.no_grad()
def _set_rows(
    table: DistributionEmbedding, hierarchy: Hierarchy, angles: Array, widths: Array, is_new: Array
) -> None:
    """Place the new rows, and give each the ellipse that holds its descendants."""
    space, parent = table.members.space, hierarchy.deepest_parent
    norms = space.norm_at(_SPACING * np.log1p(hierarchy.n_ancestors + (len(hierarchy.roots) > 1)))
    means = np.column_stack([np.cos(angles), np.sin(angles)]) * norms[:, None]
    table.loc[is_new] = space.lift(torch.from_numpy(means[is_new]))
    children = np.flatnonzero(parent >= 0)
    tree = arrays.closure(
        Ragged.from_pairs(children, parent[children], len(parent)), hierarchy.depth
    )
    steps = np.abs(_steps(table, tree.values, tree.owners))
    least = np.where(norms > 0, _LEAST_WIDTH * norms * widths / 2, _LEAST_LENGTH)
    axes, excess = np.column_stack([np.full_like(least, _LEAST_LENGTH), least]), np.ones_like(least)
    for axis, lengths in zip(axes.T, steps.T, strict=True):
        np.maximum.at(axis, tree.values, lengths)
    np.maximum.at(excess, tree.values, np.hypot(*(steps / axes[tree.values]).T))
    log_scale = np.log(_SIGMA * axes * excess[:, None]).clip(*LOG_SCALE_BOUNDS)
    table.log_scale[is_new] = torch.from_numpy(log_scale[is_new])


@torch.no_grad()
def _steps(table: DistributionEmbedding, starts: Indices, ends: Indices) -> Array:
    """From one mean to another: outwards, and sideways."""
    means, space = table.members.means, table.members.space
    parts = zip(*(torch.from_numpy(rows).split(2**16) for rows in (starts, ends)), strict=True)
    steps = torch.cat([space.log(means[start], means[end]) for start, end in parts])
    turned = torch.view_as_complex(steps).numpy() * np.exp(-1j * angles_of(table))[starts]
    return np.column_stack([turned.real, turned.imag])
