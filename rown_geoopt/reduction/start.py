"""Where a layout starts, and the width of kernel that suits it."""

import math

import numpy as np
import torch
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import pdist
from torch import Tensor
from torch.nn.functional import normalize

from .cloud import Cloud
from .neighbours import nearest_others

_N_LANDMARKS = 400  # ordering them takes cubic time
# Of the circle, this goes to the gaps between landmarks and the rest to their points. A tight
# cluster that starts spread out would break into pieces.
_GAP_SHARE = 0.6


def first_directions(cloud: Cloud, n_components: int, random: np.random.Generator) -> Tensor:
    """A unit vector for each point. Points in like directions from the origin get like ones."""
    directions = cloud.directions
    if n_components == 2:
        angles = _tour(directions, random)
        return torch.column_stack([angles.cos(), angles.sin()])
    centred = directions - directions.mean(0)
    axes = torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -n_components:]
    noise = torch.from_numpy(random.normal(0, 0.01, (len(cloud), n_components)))
    noise[:, : axes.shape[1]] += centred @ axes
    return normalize(noise)


def fitting_gamma(spread: Cloud) -> float:
    """Near half the distance to the tenth neighbour, among points spread over all directions."""
    rows = torch.arange(0, len(spread), max(1, len(spread) // 1000))
    reach = nearest_others(spread, min(10, len(spread) - 1), rows).distances[:, -1]
    reach = reach[reach > 0]
    return min(0.45 * float(reach.median()), 0.6) if len(reach) else 0.1


def _tour(directions: Tensor, random: np.random.Generator) -> Tensor:
    """Angles all round the circle, in the order of a dendrogram of the directions.

    Held to their radii, points form a ring in which branches cannot pass each other. A projection
    would start unrelated branches on top of one another, and they would stay interleaved.
    """
    landmarks = directions[random.permutation(len(directions))[:_N_LANDMARKS]]
    tree = linkage(pdist(landmarks.numpy()), "average", optimal_ordering=True)
    landmarks = landmarks[leaves_list(tree)]
    products = (block @ landmarks.T for block in directions.split(256))
    sectors = torch.from_numpy(np.concatenate([block.numpy().argmax(1) for block in products]))
    widths = (1 - _GAP_SHARE) * sectors.bincount(minlength=len(landmarks)).double() / len(sectors)
    gaps = (landmarks - landmarks.roll(1, 0)).norm(dim=1)
    ends = (_GAP_SHARE * normalize(gaps, p=1, dim=0) + widths).cumsum(0)
    within = torch.from_numpy(random.random(len(sectors)))
    return 2 * math.pi * (ends[sectors] - within * widths[sectors])
