"""Time RoWN against `torch.distributions.Normal` on the same shapes, and print the ratios."""

import itertools
import time
from collections.abc import Callable

import torch
from torch import Tensor
from torch.distributions import Distribution, Normal

import rown_geoopt as rg

from .tools.resources import timed

SHAPES = (10_000, 10), (1_000, 256)
STAGES = "sample", "density", "backward", "together", "sample's backward", "density's backward"

Setting = tuple[tuple[int, int], torch.dtype, bool]
"""The shape, the dtype, and whether to validate."""


def stage_seconds(build: Callable[[], Distribution], leaves: list[Tensor]) -> list[float]:
    """One round of the `STAGES`. The sample and the density each build their own distribution."""
    started = time.perf_counter()
    z = build().rsample()
    sampled = time.perf_counter()
    log_prob = build().log_prob(z)
    scored = time.perf_counter()
    by_z, by_log_prob = torch.ones_like(z), torch.ones_like(log_prob)
    whole = backward_seconds(log_prob, leaves, by_log_prob)
    density = build().log_prob(z.detach().requires_grad_())
    parts = backward_seconds(z, leaves, by_z), backward_seconds(density, leaves, by_log_prob)
    return [sampled - started, scored - sampled, whole, scored - started + whole, *parts]


def backward_seconds(result: Tensor, leaves: list[Tensor], by_result: Tensor) -> float:
    _, seconds = timed(result.backward, by_result, retain_graph=True)
    for leaf in leaves:
        leaf.grad = None
    return seconds


def compare(setting: Setting, rounds: int) -> dict[str, tuple[float, float]]:
    """RoWN's and Normal's median seconds for each stage, over rounds in which they take turns."""
    (size, dim), dtype, validate = setting
    manifold = rg.Lorentz()
    loc = manifold.random_normal(size, dim + 1, std=2 / dim**0.5, dtype=dtype).detach()
    scale = (0.5 + torch.rand(size, dim, dtype=dtype)) / dim**0.5
    mean = loc[:, 1:].clone()
    leaves = [x.requires_grad_() for x in (loc, mean, scale)]
    builds = (
        lambda: rg.RoWN(loc, scale, manifold, validate),
        lambda: Normal(mean, scale, validate),
    )
    times = [[stage_seconds(build, leaves) for build in builds] for _ in range(rounds + 2)]
    ours, theirs = torch.tensor(times[2:]).median(0).values.tolist()  # the first rounds warm up
    return dict(zip(STAGES, zip(ours, theirs, strict=True), strict=True))


def measure(rounds: int = 40) -> dict[Setting, dict[str, tuple[float, float]]]:
    """`compare` in every setting."""
    settings = itertools.product(SHAPES, (torch.float32, torch.float64), (False, True))
    return {setting: compare(setting, rounds) for setting in settings}


def main() -> None:
    """Print a Markdown table of RoWN's time over Normal's, with RoWN's milliseconds."""
    torch.manual_seed(0)
    print(f"| Shape | Type | Validation | {' | '.join(map(str.capitalize, STAGES))} |")
    print("|---" * (3 + len(STAGES)) + "|")
    for ((size, dim), dtype, validate), stages in measure().items():
        names = f"{size:,} × {dim}", str(dtype).removeprefix("torch."), "on" if validate else "off"
        cells = (f"{ours / theirs:.1f} ({ours * 1e3:.2f})" for ours, theirs in stages.values())
        print(f"| {' | '.join([*names, *cells])} |")


if __name__ == "__main__":
    main()
