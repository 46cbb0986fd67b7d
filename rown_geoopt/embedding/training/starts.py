"""Starting values that the graph suggests."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn.functional import normalize

from ..._arrays import Array, Indices
from ...distributions.families import from_noise
from ...geometry import spatial
from ...hierarchy import Hierarchy
from ...hierarchy.arrays import levels
from ...nn import DistributionEmbedding
from .optimizers import log_scale_of

_STEP = 1.2
_ROOT_SCALE = math.exp(-3.3)
_SIZE_EXPONENT = 0.25
_EDGE_EXPONENT = 0.35
_ADDED_STEP = 5.0


def start_as_published(
    table: DistributionEmbedding, hierarchy: Hierarchy, random: np.random.Generator
) -> None:
    """The paper's start: a new table's means, and scales that are a softplus of small noise."""
    noise = torch.from_numpy(random.normal(0, 0.01, table.log_scale.shape))
    table.log_scale.data.copy_(log_scale_of(table.family, noise))


@torch.no_grad()
def start_from_all_parents(
    table: DistributionEmbedding, hierarchy: Hierarchy, random: np.random.Generator
) -> None:
    """Lay the hierarchy out on concentric shells, with each node among all its parents.

    A node's radius grows with the logarithm of its number of ancestors. Its direction is that of a
    random step from its parents' mean, which is then smoothed along the edges. That step and the
    node's scale both shrink with the share of all nodes that lie below.
    """
    size, (child, parent), below = len(hierarchy), hierarchy.edges.T, hierarchy.n_descendants
    # Branches lie farther apart the more of the closure one tree holds, but less if that is deep.
    spread = (hierarchy.depth.sum() / hierarchy.n_ancestors.sum()) ** 12
    step = np.clip(7 / hierarchy.depth.mean(), 0.4, 0.4 + 0.9 * spread)
    least = np.clip(0.53 * (20_000 / size) ** 0.25, 0.53, 1.3)  # a small graph has room to spare
    spacing = np.clip(17 / hierarchy.depth.mean(), 0.53, least + (1.3 - least) * spread)
    extent = ((1 + below) / size) ** _SIZE_EXPONENT
    radii = spacing * np.log1p(hierarchy.n_ancestors + (len(hierarchy.roots) > 1))
    of_parents = _averages(child, parent, np.ones(len(child)), size)
    lengths = step * np.where(hierarchy.depth > 0, of_parents @ extent, 1)
    points = lengths[:, None] * _unit(random.standard_normal((size, table.dim)))
    for nodes in levels(hierarchy.depth).rows():
        points[nodes] = radii[nodes, None] * _unit(of_parents[nodes] @ points + points[nodes])
    ties = np.tile((1 + below[parent]) ** -0.5, 2)
    of_neighbours = _averages(np.r_[child, parent], np.r_[parent, child], ties, size)
    means = smoothed(points, of_neighbours, random) * table.members.space.norm_at(radii)[:, None]
    narrowing = np.where(below > 0, 0.55, 0.12)  # a leaf is no node's ancestor
    _set_rows(table, torch.from_numpy(means), torch.from_numpy(narrowing * extent))


@torch.no_grad()
def start_from_one_parent(
    table: DistributionEmbedding,
    hierarchy: Hierarchy,
    random: np.random.Generator,
    spacing: float = 1.4,
    step: float = _STEP,
) -> None:
    """Lay the hierarchy out as nested clusters on concentric shells.

    A node's direction is that of a random sideways step from its deepest parent. The roots of a
    forest get a common parent at the origin.
    """
    size, is_forest, space = len(hierarchy), len(hierarchy.roots) > 1, table.members.space
    # The spare last row, which the parent -1 selects, is that common parent.
    extent = torch.from_numpy(np.append((1 + hierarchy.n_descendants) / size, 1) ** _SIZE_EXPONENT)
    means = torch.zeros(size + 1, table.dim, dtype=torch.float64)
    radius = spacing * np.log1p(hierarchy.n_ancestors + is_forest)
    norm = torch.from_numpy(space.norm_at(radius))
    directions = torch.from_numpy(random.standard_normal((size, table.dim)))
    for nodes, parents in _levels(hierarchy):
        origin, length = means[parents], step * extent[parents, None]
        reached = space.exp(origin, length * _sideways(directions[nodes], origin))
        means[nodes] = normalize(reached, dim=-1) * norm[nodes, None]
    _set_rows(table, means[:-1], extent[:-1])


@torch.no_grad()
def start_from_edges(
    table: DistributionEmbedding, hierarchy: Hierarchy, random: np.random.Generator
) -> None:
    """Put each node a random step from its deepest parent, and count nothing but edges.

    That step and the node's scale both shrink with the number of edges that come from below.
    """
    size, space = len(hierarchy), table.members.space
    below = 1 + np.bincount(hierarchy.edges[:, 1], minlength=size)
    extent = torch.from_numpy(np.append(below / below.max(), 1) ** _EDGE_EXPONENT)
    means = torch.zeros(size + 1, table.dim, dtype=torch.float64)
    directions = normalize(torch.from_numpy(random.standard_normal((size, table.dim))), dim=-1)
    for nodes, parents in _levels(hierarchy):
        step = _STEP * extent[parents, None] * directions[nodes]
        means[nodes] = space.exp(means[parents], step)
    _set_rows(table, means[:-1], extent[:-1])


@torch.no_grad()
def start_beside_parents(
    table: DistributionEmbedding, hierarchy: Hierarchy, is_new: Array, random: np.random.Generator
) -> None:
    """Start the new rows, each from a sample of its deepest parent.

    There it has that parent's ancestors already. It is narrower than the parent, and a leaf much
    so, lest it be taken for an ancestor of its siblings. A new root stays near the origin.
    """
    shrink = torch.from_numpy(np.where(hierarchy.n_descendants > 0, 1.0, 2.5))[:, None]
    # Noise for every row, so that a later addition with the same seed starts elsewhere.
    noise = torch.from_numpy(random.standard_normal((len(hierarchy), table.dim)))
    for nodes, parents in _levels(hierarchy):
        chosen = torch.from_numpy(is_new)[nodes] & (parents >= 0)
        nodes, parents = nodes[chosen], parents[chosen]
        if len(nodes):
            table.loc[nodes] = from_noise(table(parents), _ADDED_STEP * noise[nodes])
            table.log_scale[nodes] = table.log_scale[parents].mean(1, keepdim=True) - shrink[nodes]


def smoothed(
    points: Array, averages: sparse.csr_array, random: np.random.Generator, anchor: float = 0.05
) -> Array:
    """The points' directions, drawn toward those of their neighbours, with a little noise.

    In each round, ``anchor`` is the share of a point's first direction.
    """
    first = ways = _unit(points)
    for _ in range(30):
        ways = _unit((1 - anchor) * (averages @ ways) + anchor * first)
    return _unit(ways + 0.07 * _unit(random.standard_normal(ways.shape)))


def _averages(rows: Indices, columns: Indices, weights: Array, size: int) -> sparse.csr_array:
    """The matrix that takes each row's weighted mean over its columns."""
    shares = weights / np.bincount(rows, weights)[rows]
    return sparse.csr_array((shares, (rows, columns)), shape=(size, size))


def _unit(vectors: Array) -> Array:
    """A zero stays zero."""
    return vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-300)[:, None]


def _levels(hierarchy: Hierarchy) -> Iterator[tuple[Tensor, Tensor]]:
    """The nodes of each depth and their deepest parents, from the roots down."""
    parents = torch.from_numpy(hierarchy.deepest_parent)
    for nodes in map(torch.from_numpy, levels(hierarchy.depth).rows()):
        yield nodes, parents[nodes]


def _set_rows(table: DistributionEmbedding, means: Tensor, extent: Tensor) -> None:
    table.loc.copy_(table.members.space.lift(means))
    table.log_scale.copy_((_ROOT_SCALE * extent[:, None]).log())


def _sideways(directions: Tensor, points: Tensor) -> Tensor:
    """Unit vectors without a radial part."""
    outwards = normalize(points, dim=-1)
    return normalize(directions - spatial.dot(directions, outwards) * outwards, dim=-1)
