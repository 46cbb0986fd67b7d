"""The loss and its gradient by Numba kernels, on all cores."""

import numpy as np
import torch

from .._compiled.threads import in_parallel
from ..hierarchy.arrays import offsets_of
from ..nn import Batch, DistributionEmbedding, Scores
from .kernels import passes
from .kernels.nodes import Array, Table, as_arrays, new_scratch
from .kernels.pairs import Pairs, group_by_target
from .objectives import Objective
from .torch_engine import set_row_gradients

_GRAIN = 1500  # nodes or pairs that are worth a thread


def backward(
    embedding: DistributionEmbedding, batch: Batch, noise: Array, objective: Objective
) -> tuple[float, Scores]:
    """Set the table's gradients, which are sparse in their rows; return the loss and the scores."""
    table = as_arrays(embedding)
    nodes, ancestors, ancestor_owners, negatives = (tensor.numpy() for tensor in batch)
    targets = np.concatenate([ancestors, negatives.ravel()])
    owners = np.concatenate([ancestor_owners, np.arange(len(nodes)).repeat(negatives.shape[1])])

    def split(values: Array) -> list[Array]:
        return [values[: len(ancestors)], values[len(ancestors) :].reshape(negatives.shape)]

    points = _draw(table, nodes, noise)
    scores, weights = _score(table, targets, owners, points), np.zeros(len(targets))
    loss = _weigh(objective, ancestor_owners, *split(scores), *split(weights))

    pairs, rows, slots = group_by_target(targets, owners, weights, nodes, len(table.loc))
    gradient = Table(*table[:2], *(np.zeros((len(rows), array.shape[1])) for array in table[2:]))
    d_pairs = _score_backward(table, pairs, points, gradient)
    _draw_backward(table, nodes, slots, noise, pairs.owners, d_pairs, gradient)

    for name, parameter in embedding.named_parameters():
        if parameter.numel():
            set_row_gradients(parameter, *map(torch.from_numpy, (rows, getattr(gradient, name))))
    positive, negative = map(torch.from_numpy, split(scores))
    return loss, Scores(positive, batch.owners, negative)


def _draw(table: Table, nodes: Array, noise: Array) -> Array:
    points = np.empty_like(noise)

    def work(start: int, stop: int) -> None:
        part = slice(start, stop)
        passes.draw(table, nodes[part], noise[part], points[part], new_scratch(table))

    in_parallel(work, len(nodes), _GRAIN)
    return points


def _score(table: Table, targets: Array, owners: Array, points: Array) -> Array:
    scores = np.empty(len(targets))

    def work(start: int, stop: int) -> None:
        part = slice(start, stop)
        passes.score(table, targets[part], owners[part], points, scores[part], new_scratch(table))

    in_parallel(work, len(targets), 3 * _GRAIN)
    return scores


def _weigh(
    objective: Objective,
    owners: Array,
    positive: Array,
    negative: Array,
    d_positive: Array,
    d_negative: Array,
) -> float:
    offsets = offsets_of(np.bincount(owners, minlength=len(negative)))
    losses = np.zeros(len(negative))

    def work(start: int, stop: int) -> None:
        part, limits = slice(start, stop), offsets[start : stop + 1]
        objective.compiled(
            limits, positive, negative[part], d_positive, d_negative[part], losses[part]
        )

    in_parallel(work, len(negative), _GRAIN)
    return float(losses.sum())


def _whole_runs(values: Array, start: int, stop: int) -> slice:
    """Shift a part of an ascending array so that equal values stay in one part."""
    ends = (np.searchsorted(values, values[i]) if i < len(values) else i for i in (start, stop))
    return slice(*ends)


def _score_backward(table: Table, pairs: Pairs, points: Array, gradient: Table) -> Array:
    d_pairs = np.empty((len(pairs.targets), points.shape[1]))

    def work(start: int, stop: int) -> None:
        part = _whole_runs(pairs.slots, start, stop)
        d_pairs[part] = 0
        some = Pairs(*(array[part] for array in pairs))
        passes.score_backward(table, some, points, gradient, d_pairs[part], new_scratch(table))

    in_parallel(work, len(d_pairs), _GRAIN)
    return d_pairs


def _draw_backward(
    table: Table,
    nodes: Array,
    slots: Array,
    noise: Array,
    owners: Array,
    d_pairs: Array,
    gradient: Table,
) -> None:
    """``nodes`` ascend, as in all our batches, so that no two threads share a slot."""

    def work(start: int, stop: int) -> None:
        part = _whole_runs(nodes, start, stop)
        d_points = np.zeros_like(noise[part])
        passes.sum_by_owner(owners, d_pairs, part.start, d_points)
        passes.draw_backward(
            table, nodes[part], slots[part], noise[part], d_points, gradient, new_scratch(table)
        )

    in_parallel(work, len(nodes), _GRAIN)
