"""Starting values that the graph suggests."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import normalize

from ..geometry import spatial
from ..hierarchy import Hierarchy
from ..hierarchy.arrays import Ragged
from ..nn import DistributionEmbedding

_SHELL_SPACING = 1.4
_STEP = 1.2
_ROOT_SCALE = math.exp(-3.3)
_SIZE_EXPONENT = 0.25


@torch.no_grad()
def start_from_graph(
    table: DistributionEmbedding, hierarchy: Hierarchy, random: np.random.Generator
) -> None:
    """Lay the hierarchy out as nested clusters on concentric shells.

    A node's radius grows with the logarithm of its number of ancestors. Its direction is that of a
    random sideways step from its deepest parent. That step and the node's scale both shrink with
    the share of all nodes that lie below. The roots of a forest get a common parent at the origin.
    """
    size, is_forest = len(hierarchy), len(hierarchy.roots) > 1
    # The spare last row, which the parent -1 selects, is that common parent.
    extent = torch.from_numpy(np.append((1 + hierarchy.n_descendants) / size, 1) ** _SIZE_EXPONENT)
    means = torch.zeros(size + 1, table.dim, dtype=torch.float64)
    radius = _SHELL_SPACING * np.log1p(hierarchy.n_ancestors + is_forest)
    # NumPy's sinh, since the last digit of torch's depends on the number of threads.
    norm = torch.from_numpy(np.sinh(radius) if table.family.hyperbolic else radius)
    directions = torch.from_numpy(random.standard_normal((size, table.dim)))
    parents, depth = torch.from_numpy(hierarchy.deepest_parent), hierarchy.depth
    levels = Ragged.from_pairs(depth, np.arange(size), depth.max() + 1)
    k = torch.ones((), dtype=torch.float64)
    for level in range(len(levels.lengths)):
        nodes = torch.from_numpy(levels.row(level))
        origin, length = means[parents[nodes]], _STEP * extent[parents[nodes], None]
        step = length * _sideways(directions[nodes], origin)
        reached = spatial.exp(origin, step, k) if table.family.hyperbolic else origin + step
        means[nodes] = normalize(reached, dim=-1) * norm[nodes, None]
    table.loc.copy_(spatial.lift(means[:-1], k) if table.family.hyperbolic else means[:-1])
    table.log_scale.copy_((_ROOT_SCALE * extent[:-1, None]).log())


def _sideways(directions: Tensor, points: Tensor) -> Tensor:
    """Unit vectors without a radial part."""
    outwards = normalize(points, dim=-1)
    return normalize(directions - spatial.dot(directions, outwards) * outwards, dim=-1)
