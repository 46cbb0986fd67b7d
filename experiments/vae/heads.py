"""The heads that the two VAE experiments compare, how they start, and how they are scored."""

import geoopt
import numpy as np
import torch
from torch import Tensor, nn

import rown_geoopt as rg
from rown_geoopt.nn.heads import START_GAIN

FAMILIES = list(rg.distributions.FAMILIES)
HEADS = {name: {"family": name} for name in [*FAMILIES, "riemannian"]} | {
    "rotation1": {"rotation": "features"},
    "rotation2": {"rotation": "mean"},
}
"""The head's arguments, for each name that ``--families`` takes."""


def start_xavier(vae: rg.nn.VAE) -> rg.nn.VAE:
    """Xavier-normal weights, but for those that the head starts at zero, and torch's biases."""
    vae.head.linear.bias.data[: vae.head.dim] /= START_GAIN
    for layer in vae.modules():
        if isinstance(layer, nn.Linear | nn.Conv2d | nn.ConvTranspose2d):
            is_zero = layer.weight == 0
            nn.init.xavier_normal_(layer.weight).data[is_zero] = 0
    return vae


def norms(vae: rg.nn.VAE, points: Tensor) -> Tensor:
    """The paper's norm of an embedding: that of the Poincaré ball, or the Euclidean one."""
    points = points.double()
    hyperbolic = isinstance(vae.head.manifold, geoopt.Lorentz)
    return (vae.head.manifold.to_poincare(points) if hyperbolic else points).norm(dim=-1)


def pearson(a: Tensor | np.ndarray, b: Tensor | np.ndarray) -> float:
    pair = torch.stack([torch.as_tensor(values).cpu().double() for values in (a, b)])
    return pair.corrcoef()[0, 1].item()
