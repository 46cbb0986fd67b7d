"""Where a layout starts, and the width of kernel that suits it."""

import math
from typing import Any

import numpy as np
import torch
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import pdist
from torch import Tensor
from torch.nn.functional import normalize, pad

from .cloud import Cloud
from .neighbours import nearest_others
from .spaces import as_cloud
from .viewpoint import Viewpoint

_N_LANDMARKS = 400  # ordering them takes cubic time
# Of the circle, this goes to the gaps between landmarks and the rest to their points. A tight
# cluster that starts spread out would break into pieces.
_GAP_SHARE = 0.6
# More points end up far closer together than they start, and need a narrower kernel. Without one,
# 300,000 nodes keep .39 of their neighbours, not .47.
_WIDEST_UP_TO = 3000
_FLAT_SPREAD = 0.1  # the deviation of the first component


def first_directions(cloud: Cloud, n_components: int, random: np.random.Generator) -> Tensor:
    """A unit vector for each point. Points in like directions from the origin get like ones."""
    directions = cloud.directions
    if n_components == 2:
        angles = _tour(directions, random)
        return torch.column_stack([angles.cos(), angles.sin()])
    noise = torch.from_numpy(random.normal(0, 0.01, (len(cloud), n_components)))
    return normalize(noise + _principal_components(directions, n_components))


def flat_start(seen: Cloud, n_components: int, random: np.random.Generator) -> Cloud:
    """For points without depth: their principal components, as t-SNE starts, near the origin."""
    components = _principal_components(seen.tangents(), n_components)
    components /= float(components[:, 0].std()) or 1.0
    noise = torch.from_numpy(random.normal(0, 0.01, components.shape))
    return Cloud(_FLAT_SPREAD * (components.clamp(-5, 5) + noise))


def _principal_components(x: Tensor, count: int) -> Tensor:
    """The greatest first. If there are fewer than ``count``, the rest are zero."""
    centred = x - x.mean(0)
    if len(centred) < centred.shape[1]:  # the same products, in fewer coordinates
        centred = torch.linalg.qr(centred.T, mode="r").R.T
    axes = torch.linalg.eigh(centred.T @ centred).eigenvectors.flip(1)[:, :count]
    return pad(centred @ axes, (0, count - axes.shape[1]))


def given_start(init: Any, shape: tuple[int, int], root: int | None) -> Cloud:
    """A user's layout, seen from the root. One that leaves the ball is taken for a flat one."""
    if isinstance(init, str):
        raise ValueError(f"init must be None or a layout of shape {shape}, got {init!r}.")
    start = as_cloud(init, "euclidean", name="init")
    if tuple(start.points.shape) != shape:
        raise ValueError(
            f"init must have the layout's shape, {shape}, got {tuple(start.points.shape)}."
        )
    if start.radii.max() < 1:
        start = as_cloud(init, "poincare", name="init")
    if (start.points == start.points[0]).all():
        raise ValueError("All points of init are equal, so no force could part them. Leave it out.")
    return Viewpoint.of(start, start.centre(root))(start)


def fitting_gamma(spread: Cloud, perplexity: float) -> float:
    """Near half the distance to the tenth neighbour, among points spread over all directions.

    A perplexity above a third of the points makes P nearly even. The kernel must then be nearly
    flat across the whole layout, or the points settle at even distances and lose their neighbours.
    """
    rows = torch.arange(0, len(spread), max(1, len(spread) // 1000))
    reach = nearest_others(spread, min(10, len(spread) - 1), rows).distances[:, -1]
    reach = reach[reach > 0]
    widest = 0.4 * min(1.0, (_WIDEST_UP_TO / len(spread)) ** (1 / 3))
    gamma = min(0.45 * float(reach.median()), widest) if len(reach) else 0.1
    if (excess := 1.5 * perplexity / (len(spread) - 1) - 0.5) <= 0:
        return gamma
    return max(gamma, 1.5 * excess**1.5 * float(np.median(spread[rows].all_distances())))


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
