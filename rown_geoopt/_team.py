"""The processes that share a piece of work, on `torch.distributed`."""

import contextlib
from collections.abc import Iterator
from typing import Optional

import torch
import torch.distributed as dist
from torch import Tensor

Group = Optional["dist.ProcessGroup"]  # a name that some builds of torch lack


class Team:
    """The processes of a group. Without one it is this process alone, and nothing is sent."""

    def __init__(self, group: Group = None, device: torch.device | None = None) -> None:
        if group is not None and not isinstance(group, dist.ProcessGroup):
            raise TypeError(
                f"process_group must be a group that this process belongs to, got {group!r}. "
                "After torch.distributed.init_process_group, pass torch.distributed.group.WORLD."
            )
        self._group, self._device = group, device
        self.number, self.size = (0, 1) if group is None else (group.rank(), group.size())

    def share(self, size: int) -> slice:
        """This process's part of so many things."""
        return slice(size * self.number // self.size, size * (self.number + 1) // self.size)

    def add(self, tensor: Tensor) -> Tensor:
        """Replace ``tensor`` by its sum over the processes; of booleans, by their "or"."""
        if self.size > 1:
            is_mask = tensor.dtype == torch.bool
            sent = tensor.view(torch.uint8) if is_mask else tensor
            with self._connection():
                dist.all_reduce(
                    sent, dist.ReduceOp.MAX if is_mask else dist.ReduceOp.SUM, self._group
                )
        return tensor

    def total(self, *numbers: float) -> list[float]:
        """The sum of each number over the processes."""
        if self.size == 1:
            return list(numbers)
        return self.add(torch.tensor(numbers, dtype=torch.float64, device=self._device)).tolist()

    def from_first(self, tensor: Tensor) -> Tensor:
        """What the first process gave. All give a tensor of one shape, which may be overwritten."""
        if self._group is not None:
            tensor = tensor.to(self._device)
            with self._connection():
                dist.broadcast(tensor, dist.get_global_rank(self._group, 0), self._group)
        return tensor

    def bytes_from_first(self, data: bytes) -> bytes:
        """What the first process gave, whatever its length."""
        (size,) = self.total(len(data) * (self.number == 0))
        buffer = bytearray(data if self.number == 0 else int(size))
        return self.from_first(torch.frombuffer(buffer, dtype=torch.uint8)).cpu().numpy().tobytes()

    @contextlib.contextmanager
    def together(self) -> Iterator[None]:
        """If the block fails in one process, fail in all, so that none is left waiting."""
        try:
            yield
        except Exception:
            self.total(1)
            raise
        if self.total(0) != [0]:
            raise ConnectionError(f"Process {self.number} stops, as another failed; see its error.")

    @contextlib.contextmanager
    def _connection(self) -> Iterator[None]:
        try:
            yield
        except RuntimeError as error:
            raise ConnectionError(
                f"Process {self.number} cannot reach the others. If one was stopped, start all "
                f"again: a fit goes on from its checkpoint. ({str(error).splitlines()[0]})"
            ) from error


ALONE = Team()
