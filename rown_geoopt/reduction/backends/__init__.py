"""What computes a layout's loss and searches its points, and the choice among the backends."""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from scipy.sparse import csr_array
from torch import Tensor

from ..._arguments import require_choice
from ..._devices import obstacle_to_triton
from ..._kernels import kernels_allowed
from ..cloud import Cloud
from ..loss import Forces, LayoutLoss
from . import reference

EXACT_UP_TO = 200  # points
GAMMAS = 1e-10, 1e6  # between these, the kernels' products fit float32 a little beyond `OUTERMOST`
_SORT_UP_TO = 250_000  # pairs; so few are not worth compiling for


class LayoutBackend(NamedTuple):
    forces: Callable[[csr_array, torch.device], Callable[[Cloud, Cloud, float, bool], Forces]]
    """Makes `LayoutLoss.forces` for the given affinities."""
    loss: type[LayoutLoss]
    order: Callable[[Cloud], Tensor]
    """All rows, in the order that suits ``forces``."""
    nearest: Callable[[Cloud, Cloud, int, Tensor | None], tuple[Tensor, ...]]
    """The rows and distances of `neighbours.nearest`."""
    ranks: Callable[[Cloud, Tensor, Tensor], Tensor]
    """Where each of ``others[i]`` stands among the neighbours of ``rows[i]``; 1 is the nearest."""
    joint: Callable[[Cloud, int, float], csr_array] | None = None
    """Its own `affinities.joint`, for a cloud on the device."""


def load(engine: str) -> LayoutBackend:
    """The backend that `COSNE` calls ``"exact"``, ``"compiled"`` or ``"cuda"``."""
    searches: tuple[Any, Any, Any]
    if engine == "exact":
        searches = reference.order, reference.nearest, reference.ranks
        return LayoutBackend(reference.ExactForces, LayoutLoss, *searches)
    if engine == "cuda":
        from .cuda.forces import TritonForces  # loads Triton
        from .cuda.neighbours import joint, nearest

        searches = reference.order, nearest, reference.ranks
        return LayoutBackend(TritonForces, LayoutLoss, *searches, joint)
    from .cpu import forces, neighbours  # loads Numba

    searches = neighbours.order, neighbours.nearest, neighbours.ranks
    return LayoutBackend(forces.TreeForces, forces.TreeLoss, *searches)


def choose_engine(wanted: str, device: torch.device, shape: tuple[int, int], gamma: float) -> str:
    """The engine for a layout of the given shape."""
    require_choice("engine", wanted, ["auto", "exact", "compiled", "cuda"])
    fits_float32 = GAMMAS[0] <= gamma <= GAMMAS[1]
    if wanted == "cuda":
        if obstacle := obstacle_to_triton(device) or "needs two components" * (shape[1] != 2):
            raise ValueError(f"The cuda engine {obstacle}; use engine='auto'.")
        return "cuda" if fits_float32 else "exact"
    is_large = shape[0] > EXACT_UP_TO and shape[1] == 2 and fits_float32
    if wanted == "auto" and is_large and device.type != "cpu" and not obstacle_to_triton(device):
        return "cuda"
    can_compile = device.type == "cpu" and shape[1] == 2
    if wanted == "compiled" and not can_compile:
        raise ValueError("The compiled engine needs two components and the CPU; use 'exact'.")
    if wanted == "compiled" and not kernels_allowed():
        raise ValueError(
            "The compiled engine cannot run while NUMBA_DISABLE_JIT is set; use 'auto'."
        )
    prefers = wanted == "compiled" or (wanted == "auto" and is_large and kernels_allowed())
    return "compiled" if prefers and can_compile and fits_float32 else "exact"


def for_search(n_queries: int, n_points: int, count: int = 0) -> LayoutBackend:
    """A tree does not pay for few pairs, or for a ``count`` of neighbours near that of all."""
    sorts = n_queries * n_points <= _SORT_UP_TO or 4 * count > n_points
    return load("exact" if sorts or not kernels_allowed() else "compiled")
