"""Divergences of pairs, by the family's own distributions."""

import numpy as np
import torch
from torch import Tensor

from ...._arrays import Array
from ...._kernels import without_kernels
from ....distributions.families import from_noise
from ....distributions.members import Members
from ....geometry.spatial import log_sinh_ratio
from ..bounds import SLACK, log_peaks

NUMBERS_AT_ONCE = 2**24


def pairs_at_once(members: Members, n_samples: int) -> int:
    return max(1, NUMBERS_AT_ONCE // (members.dim * n_samples + 4 * members.shear.shape[1]))


@without_kernels()
def estimate(sources: Members, targets: Members, noise: Array) -> Array:
    out = np.empty(np.broadcast_shapes(len(sources), len(targets)))
    size = pairs_at_once(targets, len(noise))
    for part in (slice(start, start + size) for start in range(0, len(out), size)):
        source, target = sources.paired(part).build(), targets.paired(part).build()
        points = from_noise(source, torch.from_numpy(noise)[:, None])
        out[part] = (target.log_prob(points) - source.log_prob(points)).mean(0).numpy()
    return out


def upper_bound(
    targets: Members, narrowest: Tensor, loc: Tensor, drift: Tensor, spread: Tensor
) -> Tensor:
    """The second bound of `backends.bounds`, for sources with the means ``loc``."""
    space, peak = targets.space, log_peaks(targets)

    def log_volume(distance: Tensor) -> Tensor:
        return (targets.dim - 1) * log_sinh_ratio(space.curvature * distance.square())

    distance = space.log(targets.means, space.spatial(loc)).norm(dim=-1)
    length = (2 * (peak - targets.build().log_prob(loc) - log_volume(distance))).relu().sqrt()
    cost = (length - spread / narrowest).relu().square() / 2 + log_volume((distance - drift).relu())
    return peak - cost * (1 - SLACK) + SLACK
