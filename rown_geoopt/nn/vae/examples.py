"""Shuffled batches of one shape, drawn on the model's device."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from .replicas import Replicas

_SHARE_OF_FREE_MEMORY = 0.25  # the rest is for gradients, moments and activations
_ROOM_IF_UNKNOWN = 2**30


class Examples:
    """This process's batches in turn, in the one tensor ``current`` that a CUDA graph needs.

    ``like`` gives the device, and the dtype for floating-point data.
    """

    def __init__(self, data: Any, size: int, like: Tensor, replicas: Replicas) -> None:
        examples = _as_examples(data)
        replicas.require_same("the number of examples", len(examples))
        replicas.require_same("batch_size", size)
        self._size, self._replicas = min(size, len(examples)), replicas
        self._share = replicas.share(self._size)
        fits = examples.numel() * examples.element_size() <= _room(like.device)
        self._examples = examples.to(like.device) if fits else examples
        dtype = like.dtype if examples.is_floating_point() else examples.dtype
        self.current = self._examples[self._share].to(like.device, dtype, copy=True)
        self.weight = len(self.current) * replicas.size / self._size
        """What this process's loss counts for, where the shares cannot be equal."""

    def shuffle(self) -> tuple[Tensor, ...]:
        """The rows of each batch of an epoch. The last batch is filled up from the first."""
        order = self._replicas.from_first(torch.randperm(len(self._examples)))
        order = torch.cat([order, order[: -len(order) % self._size]])
        return order.to(self._examples.device).split(self._size)

    def load(self, rows: Tensor) -> None:
        self.current.copy_(self._examples[rows[self._share]], non_blocking=self.current.is_cuda)

    def whole(self, rows: Tensor) -> Tensor:
        """The batch with every process's share."""
        return self._examples[rows].to(self.current.dtype)


def _as_examples(data: Any) -> Tensor:
    if not isinstance(data, Tensor | np.ndarray):
        raise TypeError(
            f"data must be a tensor or an array, got {type(data).__name__}. For a DataLoader, "
            "write the loop yourself, with a DivergenceGuard."
        )
    if isinstance(data, np.ndarray):
        data = torch.from_numpy(np.require(data, requirements=["C", "W"]))
    if data.ndim == 0 or len(data) == 0:
        raise ValueError(f"data has shape {tuple(data.shape)}; give one example or more, as rows.")
    return data.detach()


def _room(device: torch.device) -> float:
    """How many bytes of data may be moved to the device."""
    if device.type != "cuda":
        return _ROOM_IF_UNKNOWN
    return _SHARE_OF_FREE_MEMORY * torch.cuda.mem_get_info(device)[0]
