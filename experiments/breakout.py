"""Tables 4 and 14 and Figures 5 and 8 of the RoWN paper: VAEs on frames of Breakout.

Collected frames, checkpoints, and each run's generations go into a folder beside the output file.
"""

import argparse
import io
import itertools
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure
from torch import Tensor, nn

import rown_geoopt as rg
from rown_geoopt.datasets import BreakoutFrames
from rown_geoopt.io import write_atomically

from .tools.launch import Group, from_first, worker_number
from .tools.records import Record, print_table
from .vae.checkpoints import train_resumably
from .vae.frames import build, with_compiled_layers
from .vae.heads import norms, pearson
from .vae.runs import (
    add_common_arguments,
    compiles,
    count,
    folder_beside,
    run_in_groups,
    set_up_torch,
)
from .vae.together import SideBySide

PRESETS = {
    "cpu": {
        "frames": 20_000,
        "stride": 32,
        "epochs": 6,
        "batch_size": 32,
        "learning_rate": 1e-3,
        "test_samples": 5,
        "dims": [10],
        "seeds": 1,
    },
    "paper": {
        "frames": 100_000,
        "stride": 8,
        "epochs": 200,
        "batch_size": 100,
        "learning_rate": 1e-4,
        "test_samples": 100,
        "dims": [10, 15, 20],
        "seeds": 5,
    },
}
NORMS = [0.1, 0.3, 0.5, 0.7, 0.9, 0.95]


def collect(n_frames: int, stride: int, folder: Path) -> BreakoutFrames:
    path = folder / f"frames-{n_frames}-{stride}.npz"
    if not path.exists():
        content = io.BytesIO()
        np.savez_compressed(content, **vars(rg.datasets.breakout(n_frames, stride, random_state=0)))
        write_atomically(path, content.getvalue())
    with np.load(path) as arrays:
        return BreakoutFrames(**arrays)


def frames_of(args: argparse.Namespace) -> BreakoutFrames:
    folder = folder_beside(args.out)
    folder.mkdir(exist_ok=True)
    if args.data:
        return rg.datasets.read_breakout(args.data)
    return collect(args.frames, args.stride, folder)


def pixels(data: BreakoutFrames, device: torch.device | str) -> Tensor:
    return torch.from_numpy(data.frames).to(device).unsqueeze(1).float().div_(255)


@torch.no_grad()
def correlation(vae: rg.nn.VAE, x: Tensor, scores: np.ndarray) -> float:
    return pearson(norms(vae, torch.cat([vae.encode(part).mean for part in x.split(250)])), scores)


@torch.no_grad()
def elbo(vae: rg.nn.VAE, x: Tensor, run: Record) -> float:
    torch.manual_seed(run["seed"])
    batches = x.split(max(1, (5000 if x.is_cuda else 250) // run["test_samples"]))
    return torch.cat([vae.elbo(batch, run["test_samples"]) for batch in batches]).mean().item()


@torch.no_grad()
def draw_generations(vae: rg.nn.VAE, path: Path, n_directions: int = 5) -> None:
    """One row for each random direction, and one column for each Poincaré norm along it."""
    directions = nn.functional.normalize(torch.randn(n_directions, 1, vae.head.dim), dim=-1)
    points = (directions * torch.tensor(NORMS)[:, None]).to(vae.head.linear.weight.device)
    frames = vae.decode(vae.head.manifold.from_poincare(points)).squeeze(2).cpu().numpy()
    figure = Figure(figsize=(len(NORMS) * 1.1, n_directions * 1.1 + 0.2), layout="constrained")
    for (row, column), ax in np.ndenumerate(figure.subplots(n_directions, len(NORMS))):
        ax.imshow(frames[row, column], cmap="gray", vmin=0, vmax=0.7, interpolation="nearest")
        ax.set_axis_off()
        if row == 0:
            ax.set_title(f"norm {NORMS[column]}", fontsize=9)
    rg.plot.save(figure, path, dpi=100)


def measure(runs: list[Record], args: argparse.Namespace, group: Group = None) -> list[Record]:
    folder = folder_beside(args.out)
    train, test = from_first(lambda: frames_of(args), group).split()
    vaes = [build(run).to(args.device) for run in runs]
    models = vaes
    if compiles(args.compile, args.epochs * len(train) // args.batch_size):
        models = [with_compiled_layers(vae) for vae in vaes]
    x = pixels(train, args.device)
    train_resumably(SideBySide(models), x, runs, folder, group, bfloat16=not args.float32)
    if worker_number(group) > 0:
        return []
    x, results = pixels(test, args.device), []
    for vae, run in zip(vaes, runs, strict=True):
        results.append(
            {
                "corr_score": correlation(vae, x, test.score),
                "corr_untrained": correlation(build(run).to(args.device), x, test.score),
                "elbo": elbo(vae, x, run),
                "n_train": len(train),
                "n_test": len(test),
            }
        )
        if isinstance(vae.head.manifold, rg.Lorentz):
            draw_generations(vae, folder / "{family}-dim{dim}-seed{seed}.png".format(**run))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", choices=PRESETS, default="cpu")
    parser.add_argument("--data", type=Path, help="the published HDF5 file, in place of our player")
    parser.add_argument("--float32", action="store_true", help="for hardware without bfloat16")
    overrides = parser.add_argument_group("in place of the preset's")
    for name in ("frames", "stride", "epochs", "batch-size", "test-samples", "seeds"):
        overrides.add_argument(f"--{name}", type=count)
    overrides.add_argument("--dims", nargs="+", type=count)
    overrides.add_argument("--learning-rate", type=float)
    add_common_arguments(parser, "results/breakout.json")
    parser.set_defaults(**PRESETS[parser.parse_known_args()[0].preset])
    args = parser.parse_args()
    set_up_torch()
    budget = {
        key: getattr(args, key) for key in ("epochs", "batch_size", "learning_rate", "test_samples")
    }
    data = args.data.name if args.data else f"{args.frames} frames, stride {args.stride}"
    settings = budget | {"data": data, "bfloat16": not args.float32}
    grid = itertools.product(args.dims, args.families, range(args.seeds))
    runs = [{"dim": dim, "family": family, "seed": seed} | settings for dim, family, seed in grid]
    if records := run_in_groups(runs, measure, args, shared="dim"):
        print_table(records, ["dim", "family"], ["corr_score", "corr_untrained", "elbo"])


if __name__ == "__main__":
    main()
