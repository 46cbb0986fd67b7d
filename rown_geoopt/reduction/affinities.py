"""How much each point attracts its neighbours: t-SNE's P, from a hyperbolic normal."""

import math

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from .neighbours import Neighbours

_LOG_PRECISION_RANGE = 40.0
_BISECTIONS = 24
_ENTRIES_AT_ONCE = 2**17  # they stay in the processor's cache


def conditional(neighbours: Neighbours, n_points: int, perplexity: float) -> csr_array:
    """Rows p(j|i) ∝ exp(-d²/2σᵢ²) over the neighbours, each with the given perplexity.

    Ties can put it out of reach: a point with more repeats than that gives each an equal share.
    """
    n_rows, count = neighbours.rows.shape
    blocks = neighbours.distances.split(max(1, _ENTRIES_AT_ONCE // count))
    values = torch.cat([_calibrate(block.square(), perplexity) for block in blocks])
    parts = values.numpy().ravel(), neighbours.rows.numpy().ravel(), np.arange(n_rows + 1) * count
    return csr_array(parts, shape=(n_rows, n_points))


def joint(neighbours: Neighbours, perplexity: float) -> csr_array:
    """pᵢⱼ = (p(j|i) + p(i|j)) / 2n, for a cloud's neighbours among its own points."""
    rows = conditional(neighbours, len(neighbours.rows), perplexity)
    return (rows + rows.T) / (2 * rows.shape[0])


def _calibrate(squares: Tensor, perplexity: float) -> Tensor:
    """Bisect on the logarithm of each row's precision. The squares ascend along a row."""
    excess = squares - squares[:, :1]
    excess = excess / excess[:, -1:].clamp(min=1e-300)
    log_precision, step = torch.zeros_like(excess[:, :1]), _LOG_PRECISION_RANGE / 2
    for _ in range(_BISECTIONS):
        energy = (log_precision.exp() * excess).clamp_(max=300.0)  # subnormal numbers are slow
        weights = (-energy).exp_()
        total = weights.sum(1, keepdim=True)
        entropy = total.log() + (weights * energy).sum(1, keepdim=True) / total
        log_precision += step * (entropy - math.log(perplexity)).sign()
        step /= 2
    return weights / total
