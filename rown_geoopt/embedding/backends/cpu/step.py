"""The compiled `Stepper`: the backward pass, over the pairs whose scores have a slope."""

import numpy as np
import torch
from torch import Tensor

from ...._arrays import Array
from ...._kernels.lanes import new_tiles
from ...._kernels.threads import in_parallel
from ...._team import Team
from ....nn import Batch, DistributionEmbedding, Scores
from ....nn.losses import Loss
from .forward import Forward
from .kernels import packed, passes
from .kernels.nodes import Parameters, as_parameters, new_scratch
from .kernels.pairs import Active, Grouped, group_by_target

_GRAIN = 1500  # nodes or pairs that are worth a thread


class CompiledStepper:
    """Gradients are sparse in their rows."""

    def __init__(self, embedding: DistributionEmbedding, team: Team, coasts: bool = True) -> None:
        self._embedding, self._team, self._table = embedding, team, as_parameters(embedding.members)
        self._packed, self._stale = packed.new_rows(self._table), np.arange(len(embedding.loc))
        self._coasts = coasts

    def backward(
        self, batch: Batch, weights: Tensor, noise: Tensor, loss: Loss
    ) -> tuple[Tensor, Scores]:
        table = self._table
        self._pack(self._stale)
        forward = Forward(table, self._packed, batch, weights.numpy(), noise.numpy(), loss)
        places, active = _active_owners(forward.active, len(noise))
        nodes, draws = batch.nodes.numpy()[places], noise.numpy().take(places, axis=0)
        touched = np.zeros(len(table.loc), dtype=bool)
        touched[batch.nodes.numpy() if self._coasts else nodes] = touched[active.targets] = True
        self._team.add(torch.from_numpy(touched))
        rows = self._stale = np.flatnonzero(touched)

        pairs, slots = group_by_target(active, rows, len(touched))
        memory, gradient = _new_gradient(table, len(rows))
        d_pairs = _score_backward(table, pairs, forward.points.take(places, axis=0), gradient)

        def draw_backward(start: int, stop: int) -> None:
            part = _whole_runs(nodes, start, stop)  # they ascend, so no two threads share a slot
            own = slots[nodes[part]].astype(np.int64)
            d_points, scratch = np.zeros_like(draws[part]), new_scratch(table)
            passes.sum_by_owner(pairs.owners, d_pairs, part.start, d_points)
            passes.draw_backward(table, nodes[part], own, draws[part], d_points, gradient, scratch)

        in_parallel(draw_backward, len(nodes), _GRAIN)
        self._team.add(torch.from_numpy(memory))

        for name, parameter in self._embedding.named_parameters():
            if parameter.numel():
                _set_row_gradients(parameter, rows, getattr(gradient, name))
        positive, negative = map(torch.from_numpy, (forward.positive, forward.negative))
        return torch.tensor(forward.losses.sum()), Scores(positive, batch.owners, negative)

    def step(self, optimizer: torch.optim.Optimizer, held: dict[str, Tensor]) -> None:
        for name, mask in held.items():
            parameter = self._embedding.get_parameter(name)
            if parameter.grad is not None:
                kept = np.flatnonzero(~mask.numpy()[self._stale])
                values = parameter.grad.values().numpy().take(kept, axis=0)
                _set_row_gradients(parameter, self._stale[kept], values)
        optimizer.step()

    def _pack(self, rows: Array) -> None:
        def work(start: int, stop: int) -> None:
            scratch = new_tiles(self._packed.shape[1]), new_scratch(self._table)
            packed.pack(self._table, rows[start:stop], self._packed, *scratch)

        in_parallel(work, len(rows), _GRAIN)


def _active_owners(active: Active, n_owners: int) -> tuple[Array, Active]:
    """The places of the samples that need a backward pass, and the pairs, which now count those."""
    is_active, numbers = np.zeros(n_owners, dtype=bool), np.empty(n_owners, dtype=np.int64)
    is_active[active.owners] = True
    places = np.flatnonzero(is_active)
    numbers[places] = np.arange(len(places))
    return places, active._replace(owners=numbers.take(active.owners))


def _new_gradient(table: Parameters, n_rows: int) -> tuple[Array, Parameters]:
    """Zeros in one piece of memory, so that one message carries them."""
    widths = [array.shape[1] for array in table[3:]]
    memory = np.zeros(n_rows * sum(widths))
    pieces = zip(np.split(memory, n_rows * np.cumsum(widths[:-1])), widths, strict=True)
    return memory, Parameters(
        *table[:3], *(piece.reshape(n_rows, width) for piece, width in pieces)
    )


def _set_row_gradients(parameter: Tensor, rows: Array, values: Array) -> None:
    """Give ``parameter`` a gradient in the given rows alone, which ascend."""
    parameter.grad = torch.sparse_coo_tensor(
        torch.from_numpy(rows[None]),
        torch.from_numpy(values),
        parameter.shape,
        is_coalesced=True,
        check_invariants=False,
    )


def _whole_runs(values: Array, start: int, stop: int) -> slice:
    """Shift a part of an ascending array so that equal values stay in one part."""
    ends = (np.searchsorted(values, values[i]) if i < len(values) else i for i in (start, stop))
    return slice(*ends)


def _score_backward(
    table: Parameters, pairs: Grouped, points: Array, gradient: Parameters
) -> Array:
    d_pairs = np.empty((len(pairs.targets), points.shape[1]))

    def work(start: int, stop: int) -> None:
        part = _whole_runs(pairs.slots, start, stop)
        d_pairs[part] = 0
        some = Grouped(*(array[part] for array in pairs))
        passes.score_backward(table, some, points, gradient, d_pairs[part], new_scratch(table))

    in_parallel(work, len(d_pairs), _GRAIN)
    return d_pairs
