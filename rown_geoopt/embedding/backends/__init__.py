"""What computes for an embedding: `reference` in plain torch, or `cpu` in Numba.

Each offers a `Backend`. `choose` is the one place that picks among them, and that imports them.
"""

import importlib

import torch

from ..._kernels import kernels_allowed
from ...distributions.families import Family
from .interface import Backend

ENGINES = {"compiled": "cpu", "torch": "reference"}
"""The package of each value of ``engine``, the fastest first."""


def choose(engine: str, device: torch.device, family: Family | None = None) -> Backend:
    """The backend that ``engine`` names, or for ``"auto"`` the fastest that can do the work."""
    for name in ENGINES if engine == "auto" else [engine]:
        if not (obstacle := _obstacle(name, device, family)):
            return importlib.import_module(f".{ENGINES[name]}", __name__).BACKEND
    raise ValueError(f"The {engine} engine {obstacle}; use engine='auto'.")


def _obstacle(engine: str, device: torch.device, family: Family | None) -> str:
    if family is not None and engine not in family.backends:
        return f"has no kernels for the family {family.name!r}"
    if engine == "compiled" and device.type != "cpu":
        return f"runs on the CPU, not on '{device}'"
    if engine == "compiled" and not kernels_allowed():
        return "cannot run while NUMBA_DISABLE_JIT is set"
    return ""
