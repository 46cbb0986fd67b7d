"""A term's distribution in the model's space, from the probabilities of its parents."""

import numpy as np
import torch
from torch.distributions import Distribution

from .._arrays import Array, Indices
from ..embedding import HierarchyEmbedding


@torch.no_grad()
def distributions(model: HierarchyEmbedding, nodes: Indices, shares: Array) -> list[Distribution]:
    """Match the mean and the spread of the candidates, and add the spread of a usual leaf.

    The probability that no candidate takes lies around the origin, as widely as all the nodes do.
    """
    table, family = model.table_, model.table_.family
    loc, dim = table.loc.detach(), table.dim
    origin = family.from_origin(loc.new_zeros(len(nodes), 1, dim), table.manifold).detach()
    points = torch.cat([loc[torch.from_numpy(nodes)], origin], 1)
    weights = torch.from_numpy(np.column_stack([shares, np.maximum(1 - shares.sum(1), 0)])).to(loc)
    some = slice(None, None, 1 + len(loc) // 2000)
    space = table.members.space
    mean = space.mean(points, weights)
    steps = space.log(space.spatial(mean).unsqueeze(1), space.spatial(points))
    extent = space.log(space.spatial(origin[0]), space.spatial(loc[some])).square().mean()
    variance = (weights.unsqueeze(2) * steps.square()).sum(1)
    if family.rotated:  # its first axis is radial, and the others share the rest
        outward = torch.nn.functional.normalize(mean[:, 1:], dim=1, eps=1e-300).unsqueeze(2)
        radial = (weights.unsqueeze(2) * (steps @ outward).square()).sum(1)
        across = (variance.sum(1, keepdim=True) - radial).clamp(min=0) / (dim - 1)
        variance = torch.cat([radial, across.expand(-1, dim - 1)], 1)
    elif family.covariance == "isotropic":
        variance = variance.mean(1, keepdim=True)
    hierarchy = model.hierarchy_
    leaves = np.flatnonzero(np.bincount(hierarchy.edges[:, 1], minlength=len(hierarchy)) == 0)
    usual = table.log_scale[leaves[:: 1 + len(leaves) // 2000]].median(0).values
    variance = variance + weights[:, -1:] * extent + (2 * usual).exp()
    scale = family.scale(variance.log() / 2, loc.new_zeros(len(nodes), family.n_shears(dim)))
    return [family.build(*row, table.manifold, False) for row in zip(mean, scale, strict=True)]
