"""The five clusters of the CO-SNE paper."""

import numpy as np
import torch

from .._arguments import require_integer, require_positive
from ..geometry import spatial

_MEANS = [
    [0.0, 0.0, 0.0, 0.0, 0.0],
    [0.1, 0.0, 0.0, 0.0, 0.0],
    [0.0, -0.2, 0.0, 0.0, 0.0],
    [0.0, 0.0, 0.9, 0.0, 0.0],
    [0.0, 0.0, 0.0, -0.9, 0.0],
]


def hyperbolic_mixture(
    n_per_cluster: int = 100, scale: float = 0.04, random_state: int | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Points of the 5-d unit ball from five wrapped normals, and the number of each one's cluster.

    The means are those of Guo, Guo and Yu (2022): the origin, two near it and two near the rim.
    ``scale`` is the standard deviation, in hyperbolic distance.

    >>> X, cluster = hyperbolic_mixture(n_per_cluster=2, random_state=0)
    >>> X.shape, cluster.tolist()
    ((10, 5), [0, 0, 1, 1, 2, 2, 3, 3, 4, 4])
    """
    require_integer("n_per_cluster", n_per_cluster)
    require_positive("scale", scale)
    cluster, k = np.arange(len(_MEANS)).repeat(n_per_cluster), spatial.UNIT
    means = spatial.from_ball(torch.from_numpy(np.array(_MEANS)[cluster]), k)
    steps = torch.from_numpy(np.random.default_rng(random_state).normal(0, scale, means.shape))
    return spatial.to_ball(spatial.exp(means, steps, k), k).numpy(), cluster
