"""What computes for an embedding: `reference` in plain torch, `cpu` in Numba, or `cuda` in Triton.

Each offers a `Backend`. `choose` is the one place that picks among them, and that imports them.
"""

import importlib

import torch

from ..._devices import obstacle_to_triton
from ..._kernels import kernels_allowed
from ...distributions.families import Family
from .interface import Backend

ENGINES = {"compiled": "cpu", "torch": "reference", "cuda": "cuda"}
"""The package of each value of ``engine``."""

_AUTOMATIC = "compiled", "cuda", "torch"


def choose(engine: str, device: torch.device, family: Family | None = None) -> Backend:
    """The backend that ``engine`` names, or for ``"auto"`` the fastest that can do the work."""
    for name in _AUTOMATIC if engine == "auto" else [engine]:
        if not (obstacle := _obstacle(name, device, family)):
            return importlib.import_module(f".{ENGINES[name]}", __name__).BACKEND
    raise ValueError(f"The {engine} engine {obstacle}; use engine='auto'.")


def after_fit(engine: str, device: torch.device, family: Family) -> Backend:
    """Once fitted, a model may move to where its engine cannot follow, and queries use the host."""
    keeps = engine in ENGINES and not _obstacle(engine, device, family)
    return choose(engine if keeps else "auto", device, family)


def _obstacle(engine: str, device: torch.device, family: Family | None) -> str:
    if engine != "torch" and family is not None and not family.is_stock:
        return f"has no kernels for the family {family.name!r}"
    if engine == "compiled" and device.type != "cpu":
        return f"runs on the CPU, not on '{device}'"
    if engine == "compiled" and not kernels_allowed():
        return "cannot run while NUMBA_DISABLE_JIT is set"
    return obstacle_to_triton(device) if engine == "cuda" else ""
