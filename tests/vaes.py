"""Small VAEs, and data that they can learn."""

import pytest
import torch
from torch import nn

import rown_geoopt as rg

HYPERBOLIC = {name: {"family": name} for name in ("rown", "diagonal", "isotropic", "full")} | {
    "riemannian": {"family": "riemannian"},
    "rotation1": {"rotation": "features"},
    "rotation2": {"rotation": "mean"},
}
HEADS = HYPERBOLIC | {"euclidean": {"family": "euclidean"}}
each_head = pytest.mark.parametrize("head", HEADS.values(), ids=HEADS)
each_hyperbolic_head = pytest.mark.parametrize("head", HYPERBOLIC.values(), ids=HYPERBOLIC)


def small_vae(likelihood="gaussian", **head):
    encoder = nn.Sequential(nn.Linear(7, 16), nn.ReLU())
    decoder = nn.Sequential(nn.Linear(3, 16), nn.ReLU(), nn.Linear(16, 7))
    head = rg.nn.DistributionHead(16, 3, **head)
    return rg.nn.VAE(encoder, head, decoder, likelihood, likelihood_scale=0.3)


def tree_data():
    return torch.from_numpy(rg.datasets.noisy_binary_tree(3, 4, random_state=0).train)


def learns(model, x, steps=15, **options):
    """Whether some steps cut the loss by a fifth, and move every parameter."""
    before = [parameter.detach().clone() for parameter in model.parameters()]
    losses = rg.nn.train(model, x, epochs=steps, learning_rate=0.02, **options)
    moved = all((old != new).any() for old, new in zip(before, model.parameters(), strict=True))
    return moved and losses[-1] < 0.8 * losses[0]
