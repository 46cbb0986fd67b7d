"""The width of each point's normal kernel, chosen so that it spans a given perplexity."""

import math

import torch
from torch import Tensor

_LOG_PRECISION_RANGE = 40.0
_BISECTIONS = 24


def calibrate(squares: Tensor, perplexity: float) -> Tensor:
    """Each row's probabilities, from its squared distances in ascending order."""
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
