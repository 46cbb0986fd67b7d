"""The work that the benchmark times. Each function first compiles its kernels on a small case."""

import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.distributions import Distribution, Normal

import rown_geoopt as rg

from ..scaling import N_SCORED
from ..tools.resources import timed

N_TO_WARM = 1000  # nodes or points


class Timing(NamedTuple):
    work: str
    is_peer: bool
    seconds: float
    quality: str = ""


def nouns(means: Path, **settings: Any) -> list[Timing]:
    """Fit and score them, and leave their means in a file, unless it has some."""
    model, fit_seconds = _fit(rg.datasets.wordnet(), settings)
    report, score_seconds = timed(model.evaluate)
    if not means.exists():
        np.save(means, model.loc_.detach().numpy())
    quality = f"mAP {report.mean_average_precision:.4f}"
    return [
        Timing("Fit the nouns", _is_peer(settings), fit_seconds, quality),
        Timing("Score them all", _is_peer(settings), score_seconds),
    ]


def random_nodes(size: int, **settings: Any) -> list[Timing]:
    h = rg.datasets.random_hierarchy(size, 0)
    model, seconds = _fit(h, settings)
    chosen = np.random.default_rng(0).permutation(np.flatnonzero(h.n_ancestors))[:N_SCORED]
    quality = f"mAP {model.evaluate(chosen.tolist()).mean_average_precision:.4f}"
    return [Timing(f"Fit {size:,} nodes", _is_peer(settings), seconds, quality)]


def layout(means: Path, **settings: Any) -> list[Timing]:
    X, new = np.load(means), partial(rg.COSNE, input_space="lorentz", random_state=0)
    new(**settings | {"max_iter": 3}).fit(X[:N_TO_WARM])
    drawn, seconds = timed(new(**settings).fit_transform, X)
    scores = rg.reduction.quality(X, drawn, input_space="lorentz")
    quality = f"recall {scores.recall:.3f}, radii {scores.radius_correlation:.3f}"
    return [Timing("CO-SNE of the nouns", _is_peer(settings), seconds, quality)]


def distributions(sizes: list[int], device: str, rounds: int = 50) -> list[Timing]:
    """A sample, its density and their backward pass, in float32. The peer is `Normal`."""
    timings = []
    for size in sizes:
        loc = rg.Lorentz().random_normal(size, 17, std=0.5, dtype=torch.float32).data
        given = loc, loc[:, 1:].clone(), (0.5 + torch.rand(size, 16)) / 4
        loc, mean, scale = (x.to(device).requires_grad_() for x in given)
        with rg.cuda_kernels():  # which fails, if they cannot run
            times = [
                (_round(rg.RoWN, loc, scale), _round(Normal, mean, scale))
                for _ in range(rounds + 1)
            ]
        ours, theirs = map(statistics.median, zip(*times[1:], strict=True))
        work = f"RoWN, {size:,} × 16"
        timings += [Timing(work, False, ours), Timing(work, True, theirs)]
    return timings


def _round(family: Callable[..., Distribution], loc: Tensor, scale: Tensor) -> float:
    def work() -> None:
        q = family(loc, scale, validate_args=False)
        torch.autograd.grad(q.log_prob(q.rsample()).sum(), (loc, scale))
        if loc.is_cuda:
            torch.cuda.synchronize(loc.device)

    return timed(work)[1]


def _fit(h: rg.Hierarchy, settings: dict[str, Any]) -> tuple[rg.HierarchyEmbedding, float]:
    """A fit ends by copying its table to the host, so the time includes all of a GPU's work."""
    small = rg.datasets.random_hierarchy(min(N_TO_WARM, len(h)), 0)
    rg.HierarchyEmbedding(**settings | {"epochs": 1}).fit(small).evaluate()
    return timed(rg.HierarchyEmbedding(random_state=0, **settings).fit, h)


def _is_peer(settings: dict[str, Any]) -> bool:
    return settings.get("engine") != "cuda"
