"""Where half precision is allowed, and where it ends."""

import contextlib

import torch
from torch import Tensor

from ..geometry import spatial


def autocast(like: Tensor, enabled: bool) -> contextlib.AbstractContextManager[object]:
    """Turn bfloat16 on or off for the device of ``like``. A CUDA graph cannot hold cached casts."""
    if like.is_meta:  # which has no autocast
        return contextlib.nullcontext()
    return torch.autocast(like.device.type, torch.bfloat16, enabled, cache_enabled=False)


def at_least_float32(x: Tensor) -> Tensor:
    return x.to(spatial.widened(x.dtype))
