"""The compiled `Stepper`: the memory and the threads around the kernels of `shares`."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.optim import Optimizer

from ...._arrays import Array
from ...._kernels.threads import in_parallel, on_threads, side_by_side
from ...._team import Team
from ....nn import Batch, DistributionEmbedding, Scores
from ....nn.losses import Loss
from .kernels import packed, shares
from .kernels.losses import Settings, as_settings
from .kernels.nodes import Parameters, Scratch, as_parameters, new_scratch
from .kernels.passes import Pairs
from .kernels.shares import CHUNK, Records, Work

_ROWS_PER_THREAD = 1000
_PAIRS_PER_THREAD = 5000


class CompiledStepper:
    """Gradients are sparse in their rows."""

    def __init__(self, embedding: DistributionEmbedding, team: Team, coasts: bool = True) -> None:
        self._embedding, self._team, self._table = embedding, team, as_parameters(embedding.members)
        self._packed, self._slots = packed.new_rows(self._table), np.arange(len(embedding.loc))
        self._coasts, self._is_packed = coasts, False
        self._memories: dict[int, tuple[int, Pairs, Array, Scratch]] = {}
        self._make_room(0)

    def backward(
        self, batch: Batch, weights: Tensor, noise: Tensor, loss: Loss
    ) -> tuple[Tensor, Scores]:
        if not self._is_packed:  # only now, since a checkpoint may have changed the table
            self._pack(np.arange(len(self._packed)))
            self._is_packed = True
        self._work = work = _as_work(batch, weights, noise)
        self._records = self._record(work, as_settings(loss))
        positive, negative = map(torch.from_numpy, (work.positive, work.negative))
        return torch.tensor(work.losses.sum()), Scores(positive, batch.owners, negative)

    def step(
        self, optimizer: Optimizer, held: dict[str, Tensor], meanwhile: Callable[[], object]
    ) -> None:
        # Side by side, each runs its Python while the other is in a kernel.
        if self._team.size == 1 and len(self._work.nodes) > _ROWS_PER_THREAD:
            side_by_side(meanwhile, lambda: self._move(optimizer, held))
        else:
            self._move(optimizer, held)
            meanwhile()

    def _move(self, optimizer: Optimizer, held: dict[str, Tensor]) -> None:
        touched = self._records.touched
        if self._coasts:
            touched[self._work.nodes] = True
        self._team.add(torch.from_numpy(touched))
        rows = np.flatnonzero(touched)
        gradient = self._sum(self._records, rows)
        for name, parameter in self._embedding.named_parameters():
            free, values = rows, getattr(gradient, name)
            if name in held and (stays := held[name].numpy()[rows]).any():
                free, values = rows[~stays], values.compress(~stays, axis=0)
            if parameter.numel():
                _set_row_gradients(parameter, free, values)
        optimizer.step()
        self._pack(rows)

    def _pack(self, rows: Array) -> None:
        def pack(start: int, stop: int) -> None:
            packed.pack(self._table, rows[start:stop], self._packed, new_scratch(self._table))

        in_parallel(pack, len(rows), _ROWS_PER_THREAD)

    def _record(self, work: Work, loss: Settings) -> Records:
        spans, touched = np.empty((len(work.starts) - 1, 2), int), np.zeros(len(self._slots), bool)
        records = Records(*self._room, spans, np.zeros(2, np.int64), touched)
        size = CHUNK * work.negatives.shape[1] + np.diff(work.starts).max(initial=0)

        def take_share(thread: int) -> None:
            memory = self._memory(thread, size)
            shares.take_share(self._table, self._packed, work, loss, records, *memory)

        on_threads(take_share, (len(work.owners) + work.negatives.size) // _PAIRS_PER_THREAD)
        if records.claimed[1] <= len(records.rows):
            return records
        self._make_room(2 * records.claimed[1])
        return self._record(work, loss)

    def _make_room(self, n_records: int) -> None:
        width = 2 * self._table.dim + self._table.shear.shape[1]
        self._room = np.empty(n_records, np.int64), np.empty((n_records, width))

    def _memory(self, thread: int, size: int) -> tuple[Pairs, Array, Scratch]:
        """A thread's own, for chunks of up to ``size`` pairs."""
        if thread not in self._memories or self._memories[thread][0] < size:
            pairs, owners = shares.new_pairs(2 * size, self._table.dim), np.empty(CHUNK, np.int64)
            self._memories[thread] = 2 * size, pairs, owners, new_scratch(self._table)
        return self._memories[thread][1:]

    def _sum(self, records: Records, rows: Array) -> Parameters:
        """The gradient of ``rows``, in one piece of memory, so that one message carries it."""
        widths = [array.shape[1] for array in self._table[3:]]
        memory = np.empty(len(rows) * sum(widths))
        pieces = zip(np.split(memory, len(rows) * np.cumsum(widths[:-1])), widths, strict=True)
        arrays = [piece.reshape(len(rows), width) for piece, width in pieces]

        def add_up(start: int, stop: int) -> None:
            part = Parameters(*self._table[:3], *(array[start:stop] for array in arrays))
            shares.sum_records(records, rows[start:stop], self._slots, part)

        in_parallel(add_up, len(rows), 2 * _ROWS_PER_THREAD)
        self._team.add(torch.from_numpy(memory))
        return Parameters(*self._table[:3], *arrays)


def _as_work(batch: Batch, weights: Tensor, noise: Tensor) -> Work:
    nodes, ancestors, owners, negatives = (tensor.numpy() for tensor in batch)
    starts = owners.searchsorted(np.arange(0, len(nodes) + CHUNK, CHUNK))
    given = starts, np.ascontiguousarray(weights.numpy()), noise.numpy()
    results = np.empty(len(owners)), np.empty(negatives.shape), np.empty(len(nodes))
    return Work(nodes, ancestors, owners, negatives, *given, *results)


def _set_row_gradients(parameter: Tensor, rows: Array, values: Array) -> None:
    """Give ``parameter`` a gradient in the given rows alone, which ascend."""
    # In torch 2.11 and 2.12, sparse_coo_tensor warns of unchecked rows, whatever it is told.
    parameter.grad = torch.ops.aten._sparse_coo_tensor_with_dims_and_tensors(
        *(1, 1, parameter.shape, torch.from_numpy(rows[None]), torch.from_numpy(values)),
        dtype=parameter.dtype,
        layout=torch.sparse_coo,
        device=parameter.device,
        is_coalesced=True,
    )
