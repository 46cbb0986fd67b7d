"""Adam's state for one parameter, as `geoopt.optim.RiemannianAdam` keeps it."""

from typing import Any

import torch
from torch import Tensor

MOMENTS = "exp_avg", "exp_avg_sq"


def count_step(point: Tensor, state: dict[str, Any]) -> int:
    """Add one to the number of steps, and return it. The first step starts the moments at zero."""
    if not state:
        state.update({name: torch.zeros_like(point.data) for name in MOMENTS}, step=0)
    state["step"] += 1
    return int(state["step"])
