"""The held-out ELBO of a RoWN VAE on four kinds of data, by the head's initial scale."""

import argparse
import itertools
import math

import torch
from sklearn.datasets import load_breast_cancer, load_digits
from torch import Tensor, nn

import rown_geoopt as rg

from .vae.together import stack

SCALES = 0.01, 0.1, 0.5, 1.0
STEPS = 200, 1000
DIM, WIDTH, BATCH = 5, 64, 64


def data_sets() -> dict[str, tuple[Tensor, str, float]]:
    """Examples, with the likelihood and its scale."""
    digits = torch.tensor(load_digits().data).float()
    tumours = torch.tensor(load_breast_cancer().data).float()
    tree = torch.from_numpy(rg.datasets.noisy_binary_tree(4, 100, random_state=0).train)
    return {
        "digits": (digits / 16, "bernoulli", 1.0),
        "unscaled digits": (digits, "gaussian", 1.0),
        "tumours": ((tumours - tumours.mean(0)) / tumours.std(0), "gaussian", 0.5),
        "binary tree": (tree, "gaussian", 0.1),
    }


def build(n_inputs: int, likelihood: str, noise: float, scale: float, seed: int) -> rg.nn.VAE:
    torch.manual_seed(seed)
    encoder = nn.Sequential(nn.Linear(n_inputs, WIDTH), nn.ReLU())
    decoder = nn.Sequential(nn.Linear(DIM, WIDTH), nn.ReLU(), nn.Linear(WIDTH, n_inputs))
    head = rg.nn.DistributionHead(WIDTH, DIM)  # the default start of the means, with another scale
    head.linear.bias.data[DIM:] = math.log(math.expm1(scale))
    return rg.nn.VAE(encoder, head, decoder, likelihood, likelihood_scale=noise)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    print("| Data | Steps |", " | ".join(map(str, SCALES)), "|")
    for name, (x, *likelihood) in data_sets().items():
        runs = [(scale, seed) for scale in SCALES for seed in range(args.seeds)]
        vaes = stack([build(x.shape[1], *likelihood, *run) for run in runs])
        x = x[torch.randperm(len(x)), None].expand(-1, len(runs), -1)
        held_out, seen = x.tensor_split([len(x) // 5])
        optimizer = torch.optim.Adam(vaes.parameters(), 3e-3, fused=True)
        for done, steps in itertools.pairwise((0, *STEPS)):
            epochs = round((steps - done) * BATCH / len(seen))
            rg.nn.train(vaes, seen, epochs=epochs, batch_size=BATCH, optimizer=optimizer)
            with torch.no_grad():
                elbo = vaes.elbo(held_out, 20).mean(0).view(len(SCALES), -1)
            cells = (f"{row.mean():.1f}±{row.std():.1f}" for row in elbo)
            print(f"| {name} | {steps:,} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
