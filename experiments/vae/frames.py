"""The convolutional VAE of Breakout's frames."""

from functools import partial

import torch
from torch import nn

import rown_geoopt as rg

from ..tools.records import Record
from .heads import HEADS, start_xavier

INITIAL_SCALE = 0.7  # the paper's softplus(0)


def build(run: Record) -> rg.nn.VAE:
    """Tables 12 and 13. The decoder's sigmoid is in the likelihood."""
    torch.manual_seed(run["seed"])
    same = partial(nn.Conv2d, kernel_size=3, padding=1)
    halve = partial(nn.Conv2d, kernel_size=4, stride=2, padding=1)
    double = partial(nn.ConvTranspose2d, kernel_size=4, stride=2, padding=1)

    def rectified(*layers: nn.Module) -> list[nn.Module]:
        return [module for layer in layers for module in (layer, nn.ReLU(inplace=True))]

    down = same(1, 16), halve(16, 32), same(32, 32), halve(32, 64), same(64, 64), halve(64, 64)
    up = double(64, 32), same(32, 32), double(32, 16), same(16, 16)
    encoder = nn.Sequential(*rectified(*down), nn.Flatten())
    start = *rectified(nn.Linear(run["dim"], 6400)), nn.Unflatten(1, (64, 10, 10))
    decoder = nn.Sequential(*start, *rectified(*up), double(16, 1))
    head = rg.nn.DistributionHead(
        6400, run["dim"], **HEADS[run["family"]], initial_scale=INITIAL_SCALE
    )
    vae = start_xavier(rg.nn.VAE(encoder, head, decoder, "bernoulli"))
    return vae.to(memory_format=torch.channels_last)


def with_compiled_layers(vae: rg.nn.VAE) -> rg.nn.VAE:
    """A VAE with the same weights. The convolutions take the time, and all families share them."""
    encoder, decoder = (torch.compile(part, dynamic=False) for part in (vae.encoder, vae.decoder))
    return rg.nn.VAE(encoder, vae.head, decoder, vae.likelihood)
