"""What the processes that train one model do together."""

from __future__ import annotations

import torch
import torch.distributed as dist
from torch import Tensor
from torch.nn.parallel import DistributedDataParallel

from .precision import at_least_float32


class Ranks:
    """The processes of ``group``; for None, this process alone, whatever groups it is in."""

    def __init__(self, group: dist.ProcessGroup | None, device: torch.device) -> None:
        if group is not None and not isinstance(group, dist.ProcessGroup):
            raise TypeError(
                "process_group must be a group that this process is in, such as "
                f"torch.distributed.group.WORLD; got {group!r}."
            )
        self._group, self._device = group, device
        self.rank, self.size = (0, 1) if group is None else (group.rank(), group.size())

    def replicate(self, model: torch.nn.Module) -> torch.nn.Module:
        """The model with the first rank's weights, and gradients that are averaged over all."""
        if self._group is None or isinstance(model, DistributedDataParallel):
            return model
        return DistributedDataParallel(model, process_group=self._group)

    def share(self, size: int) -> slice:
        """This rank's part of a batch."""
        if size < self.size:
            raise ValueError(
                f"A batch of {size} cannot be split over {self.size} processes. Raise batch_size, "
                "which counts the examples of all of them, or start fewer."
            )
        return slice(size * self.rank // self.size, size * (self.rank + 1) // self.size)

    def require_same(self, name: str, value: int) -> None:
        """Raise on every rank if they differ, where a later exchange would wait for ever."""
        if self._group is None:
            return
        bounds = torch.tensor([-value, value], device=self._device)
        dist.all_reduce(bounds, dist.ReduceOp.MAX, self._group)
        least, most = bounds.abs().tolist()
        if least != most:
            raise ValueError(
                f"The processes differ in {name}, from {least:,} to {most:,}. Give each the whole "
                "data and the same arguments; train splits the batches."
            )

    def from_first(self, values: Tensor) -> Tensor:
        """The first rank's ``values``."""
        if self._group is not None:
            values = values.to(self._device)
            dist.broadcast(values, dist.get_global_rank(self._group, 0), self._group)
        return values

    def mean(self, value: Tensor) -> Tensor:
        """The mean over the ranks, which is the same on each."""
        if self._group is not None:
            value = at_least_float32(value) / self.size
            dist.all_reduce(value, group=self._group)
        return value
