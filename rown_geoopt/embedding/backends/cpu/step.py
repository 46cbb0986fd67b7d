"""The compiled `Stepper`: the memory and the threads around the kernels of a step."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.optim import Optimizer

from ...._arrays import Array
from ...._kernels.threads import in_parallel, on_threads
from ...._team import Team
from ....nn import Batch, DistributionEmbedding
from ....nn.losses import Loss
from ....optim import FusedRiemannianAdam
from ....optim.kernels import new_scratch as new_adam_scratch
from ..proposals import N_HARD, N_NEGATIVES, Neighbourhood
from ..sampler import Deal
from .kernels import packed, records, shares
from .kernels.losses import Settings, as_settings
from .kernels.negatives import CHUNK
from .kernels.nodes import Parameters, as_parameters, new_scratch
from .kernels.records import Records
from .kernels.shares import Draw, Work

_ROWS_PER_THREAD = 1000
_PAIRS_PER_THREAD = 5000
_NAMES = Parameters._fields[3:]
_NOWHERE = Neighbourhood(*np.zeros((2, 0), np.int64), *np.zeros((4, 0), np.int32))
_NO_DRAW = Draw(_NOWHERE, np.zeros((0, 0), np.int32), 0, np.zeros((0, 0), np.int32))
"""It has the types of any other, so that one compilation serves drawn batches too."""


class CompiledStepper:
    """A step is two calls on each thread: one finds the gradient, and one moves the rows."""

    def __init__(self, embedding: DistributionEmbedding, team: Team, coasts: bool = True) -> None:
        self._embedding, self._team, self._table = embedding, team, as_parameters(embedding.members)
        self._packed, self._slots = packed.new_rows(self._table), np.arange(len(embedding.loc))
        self._coasts, self._is_packed = coasts, False
        self._rooms: dict[int, shares.Room] = {}
        self._n_pairs = 2 * CHUNK * N_NEGATIVES  # that a room holds
        self._make_records(0)

    def backward(
        self, batch: Batch | Deal, weights: Tensor, noise: Tensor, loss: Loss
    ) -> tuple[Tensor, None]:
        if not self._is_packed:  # only now, since a checkpoint may have changed the table
            self._pack(np.arange(len(self._packed)))
            self._is_packed = True
        self._work, self._draw = _as_work(batch, weights, noise)
        self._records = self._record(self._work, as_settings(loss))
        return torch.tensor(self._work.losses.sum()), None

    def step(
        self, optimizer: Optimizer, held: dict[str, Tensor], meanwhile: Callable[[], object]
    ) -> None:
        if self._coasts:
            self._records.touched[self._work.nodes] = True
        if self._team.size > 1 or not isinstance(optimizer, FusedRiemannianAdam):
            self._step_through_torch(optimizer, held)
            return self._go_on(meanwhile)
        groups = zip(_NAMES, optimizer.param_groups, strict=True)
        loc, scale, shear = (
            optimizer.begin_step(g["params"][0], g, held.get(n)) for n, g in groups
        )
        steps, n_rows = (loc, scale, shear), len(self._slots)
        size = min(n_rows, max(4096, n_rows // 32))  # each part reads all records

        def move(thread: int) -> None:
            if thread == 0:  # its Python runs while the others are in the kernel
                self._go_on(meanwhile)
            part = np.empty(size, np.int64), self._new_gradient(size)[1]
            scratch = self._room(thread).scratch, new_adam_scratch(steps[0])
            records.take_steps(self._table, self._packed, self._records, steps, *part, *scratch)

        on_threads(move, len(self._work.nodes) // _ROWS_PER_THREAD)

    def _go_on(self, meanwhile: Callable[[], object]) -> None:
        """Store the hardest negatives, from which no thread draws any longer."""
        if len(self._draw.hardest):
            whole_row = np.dtype((np.void, self._draw.hard.strides[0]))  # copied in one piece
            self._draw.hard.view(whole_row).put(
                self._work.nodes, self._draw.hardest.view(whole_row)
            )
        meanwhile()

    def _step_through_torch(self, optimizer: Optimizer, held: dict[str, Tensor]) -> None:
        """Give the optimiser the team's gradient, which is sparse in its rows."""
        self._team.add(torch.from_numpy(self._records.touched))
        rows = np.flatnonzero(self._records.touched)
        memory, gradient = self._new_gradient(len(rows))

        def add_up(start: int, stop: int) -> None:
            part = Parameters(*gradient[:3], *(array[start:stop] for array in gradient[3:]))
            records.add_up(self._records, rows[start:stop], part)

        in_parallel(add_up, len(rows), 2 * _ROWS_PER_THREAD)
        self._team.add(torch.from_numpy(memory))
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
        """If the memory proves too small, it is enlarged and the work is done again."""
        spans = np.empty((-(-len(work.nodes) // CHUNK), 2), np.int64)
        counts, touched = np.zeros(4, np.int64), np.zeros(len(self._slots), bool)
        found = Records(*self._memory, spans, counts, touched, self._slots)
        shared = self._table, self._packed, work, self._draw, loss, found
        n_threads = len(work.nodes) * (1 + work.negatives.shape[1]) // _PAIRS_PER_THREAD
        on_threads(lambda thread: shares.take_share(*shared, self._room(thread)), n_threads)
        if counts[2]:
            self._n_pairs, self._rooms = 2 * self._n_pairs, {}
        elif counts[1] > len(found.rows):
            self._make_records(2 * counts[1])
        else:
            return found
        return self._record(work, loss)

    def _room(self, thread: int) -> shares.Room:
        if thread not in self._rooms:
            self._rooms[thread] = shares.new_room(self._table, self._n_pairs)
        return self._rooms[thread]

    def _make_records(self, n_records: int) -> None:
        width = 2 * self._table.dim + self._table.shear.shape[1]
        self._memory = np.empty(n_records, np.int64), np.empty((n_records, width))

    def _new_gradient(self, n_rows: int) -> tuple[Array, Parameters]:
        """It lies in one piece of memory, so that one message carries it."""
        widths = [array.shape[1] for array in self._table[3:]]
        memory, arrays, start = np.empty(n_rows * sum(widths)), [], 0
        for width in widths:
            arrays.append(memory[start : start + n_rows * width].reshape(n_rows, width))
            start += n_rows * width
        return memory, Parameters(*self._table[:3], *arrays)


def _as_work(batch: Batch | Deal, weights: Tensor, noise: Tensor) -> tuple[Work, Draw]:
    nodes, rest = batch.nodes.numpy(), (noise.numpy(), np.empty(len(batch.nodes)))
    if isinstance(batch, Deal):
        undrawn, hardest = np.empty((0, N_NEGATIVES), int), np.empty((len(nodes), N_HARD), np.int32)
        work = Work(nodes, nodes, *batch.partners, weights.numpy(), undrawn, *rest)
        return work, Draw(batch.near, batch.hard.numpy(), batch.seed, hardest)
    offsets = batch.owners.numpy().searchsorted(np.arange(len(nodes) + 1))
    tensors = batch.ancestors, weights, batch.negatives
    partners, factors, negatives = (np.ascontiguousarray(x.numpy()) for x in tensors)
    return Work(
        nodes, np.arange(len(nodes)), offsets, partners, factors, negatives, *rest
    ), _NO_DRAW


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
