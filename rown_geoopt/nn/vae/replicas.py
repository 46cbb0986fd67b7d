"""What the processes that train one model do together."""

import torch
import torch.distributed as dist
from torch import Tensor
from torch.nn.parallel import DistributedDataParallel

from ..._team import Team
from ..precision import at_least_float32


class Replicas(Team):
    """A team in which each process has a replica of the model."""

    def replicate(self, model: torch.nn.Module) -> torch.nn.Module:
        """The model with the first process's weights, and gradients that are averaged over all."""
        if self._group is None or isinstance(model, DistributedDataParallel):
            return model
        return DistributedDataParallel(model, process_group=self._group)

    def share(self, size: int) -> slice:
        """This process's part of a batch."""
        if size < self.size:
            raise ValueError(
                f"A batch of {size} cannot be split over {self.size} processes. Raise batch_size, "
                "which counts the examples of all of them, or start fewer."
            )
        return super().share(size)

    def require_same(self, name: str, value: int) -> None:
        """Raise on every process if they differ, where a later exchange would wait for ever."""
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

    def mean(self, value: Tensor) -> Tensor:
        """The mean over the processes, which is the same on each."""
        return value if self._group is None else self.add(at_least_float32(value) / self.size)
