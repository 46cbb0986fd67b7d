"""What the two VAE experiments share."""

import argparse
import json
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

import rown_geoopt as rg

from .records import Record, run_all

FAMILIES = list(rg.distributions.FAMILIES)
HEADS = {name: {"family": name} for name in [*FAMILIES, "riemannian"]} | {
    "rotation1": {"rotation": "features"},
    "rotation2": {"rotation": "mean"},
}
"""The head's arguments, for each name that ``--families`` takes."""


def add_common_arguments(parser: argparse.ArgumentParser, out: str) -> None:
    parser.add_argument("--families", nargs="+", choices=HEADS, default=FAMILIES)
    parser.add_argument("--device", default="cpu")
    parser.add_argument(
        "--together", action="store_true", help="train all families and seeds at once; for a GPU"
    )
    parser.add_argument(
        "--compile",
        action=argparse.BooleanOptionalAction,
        help="use torch.compile; by default, for runs of 10,000 steps or more",
    )
    parser.add_argument("--out", type=Path, default=Path(out))


def set_up_torch() -> None:
    torch.set_flush_denormal(True)  # Adam's moments for dead units would slow a CPU down
    torch.set_float32_matmul_precision("high" if torch.cuda.is_available() else "highest")
    torch.backends.cudnn.benchmark = True
    torch._dynamo.config.cache_size_limit = 256  # one entry for each kind and size of model
    torch._dynamo.config.suppress_errors = True  # without a compiler, warn and run as it is


def compiles(choice: bool | None, n_steps: int) -> bool:
    return n_steps >= 10_000 if choice is None else choice


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be 1 or more, got {text}")
    return int(text)


def folder_beside(out: Path) -> Path:
    return out.with_name(f"{out.stem}_files")


def run_in_groups(
    runs: Sequence[Record],
    measure: Callable[[list[Record]], list[Record]],
    path: Path,
    shared: str | None,
) -> list[Record]:
    """`run_all`, with the missing runs that agree on the key ``shared`` measured in one call.

    If that is None, each run has a call of its own.
    """
    stored = json.loads(path.read_text()) if path.exists() else []
    missing: list[Record] = []
    for run in runs:
        if not any(run.items() <= old.items() for old in stored + missing):
            missing.append(run)
    groups = (list(same) for _, same in groupby(missing, itemgetter(shared) if shared else None))
    results = (result for group in groups for result in measure(group))
    return run_all(runs, lambda **_: next(results), path)


def start_xavier(vae: rg.nn.VAE) -> rg.nn.VAE:
    """Xavier-normal weights, but for those that the head starts at zero."""
    for layer in vae.modules():
        if isinstance(layer, nn.Linear | nn.Conv2d | nn.ConvTranspose2d):
            is_zero = layer.weight == 0
            nn.init.xavier_normal_(layer.weight).data[is_zero] = 0
    return vae


def norms(vae: rg.nn.VAE, points: Tensor) -> Tensor:
    """The paper's norm of an embedding: that of the Poincaré ball, or the Euclidean one."""
    points = points.double()
    hyperbolic = vae.head.family.hyperbolic
    return (vae.head.manifold.to_poincare(points) if hyperbolic else points).norm(dim=-1)


def pearson(a: Tensor | np.ndarray, b: Tensor | np.ndarray) -> float:
    pair = torch.stack([torch.as_tensor(values).cpu().double() for values in (a, b)])
    return pair.corrcoef()[0, 1].item()
