"""Starting values that the graph suggests."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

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


def start_at_origin(table: DistributionEmbedding, *unused: object) -> None:
    """The paper's start. A new table has its means already, and its scales are softplus(0)."""
    table.log_scale.data.fill_(math.log(math.log(2)))


def start_as_published(
    table: DistributionEmbedding, hierarchy: Hierarchy, random: np.random.Generator
) -> None:
    """Likewise, with the noise that the paper puts under the softplus."""
    noise = torch.from_numpy(random.normal(0, 0.01, table.log_scale.shape))
    table.log_scale.data.copy_(log_scale_of(table.family, noise))


@torch.no_grad()
def start_from_graph(
    table: DistributionEmbedding,
    hierarchy: Hierarchy,
    random: np.random.Generator,
    shell_spacing: float = 1.4,
    step: float = _STEP,
) -> None:
    """Lay the hierarchy out as nested clusters on concentric shells.

    A node's radius grows with the logarithm of its number of ancestors. Its direction is that of a
    random sideways step from its deepest parent. That step and the node's scale both shrink with
    the share of all nodes that lie below. The roots of a forest get a common parent at the origin.
    """
    size, is_forest, space = len(hierarchy), len(hierarchy.roots) > 1, table.members.space
    # The spare last row, which the parent -1 selects, is that common parent.
    extent = torch.from_numpy(np.append((1 + hierarchy.n_descendants) / size, 1) ** _SIZE_EXPONENT)
    means = torch.zeros(size + 1, table.dim, dtype=torch.float64)
    radius = shell_spacing * np.log1p(hierarchy.n_ancestors + is_forest)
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
    table: DistributionEmbedding, hierarchy: Hierarchy, n_old: int, random: np.random.Generator
) -> None:
    """Start the rows after the first ``n_old``, each from a sample of its deepest parent.

    There it has that parent's ancestors already. It is narrower than the parent, and a leaf much
    so, lest it be taken for an ancestor of its siblings. A new root stays near the origin.
    """
    shrink = torch.from_numpy(np.where(hierarchy.n_descendants > 0, 1.0, 2.5))[:, None]
    # Noise for every row, so that a later addition with the same seed starts elsewhere.
    noise = torch.from_numpy(random.standard_normal((len(hierarchy), table.dim)))
    for nodes, parents in _levels(hierarchy):
        chosen = (nodes >= n_old) & (parents >= 0)
        nodes, parents = nodes[chosen], parents[chosen]
        if len(nodes):
            table.loc[nodes] = from_noise(table(parents), _ADDED_STEP * noise[nodes])
            table.log_scale[nodes] = table.log_scale[parents].mean(1, keepdim=True) - shrink[nodes]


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
