"""The `Ranker` in Triton. The host learns how many pairs pass each bound, once a block."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...._arrays import Array, Indices, Ragged
from ...._kernels.cuda.launch import block_of, launch
from ....distributions.members import Members
from ..bounds import log_peaks, scale_range
from .kernels import passes
from .kernels import ranking as kernels
from .kernels.nodes import Table, as_table

PAIRS_AT_ONCE = 2**28  # a byte each, and 16 more for each that passes the first bound
_SOURCES_AT_ONCE = 32


class TritonRanker:
    def __init__(self, targets: Members, noise: Array, device: torch.device) -> None:
        self._device, self._space = device, targets.space
        self._table, self._form = as_table(targets, device)
        self._noise = self._put(noise).double()
        numbers = (x.to(self._noise) for x in (log_peaks(targets), *scale_range(targets)))
        self._targets = kernels.Targets(self._terms(self._table), *numbers)

    def count_ahead(self, sources: Members, wanted: Ragged, selves: Indices) -> Indices:
        size, rows = max(1, PAIRS_AT_ONCE // len(self._table.loc)), np.arange(len(sources))
        counts = [np.empty(0, dtype=np.int64)]
        for block in (slice(start, start + size) for start in range(0, len(rows), size)):
            table, _ = as_table(sources[block], self._device)
            counts.append(self._count_block(table, wanted.take(rows[block]), selves[block]))
        return np.concatenate(counts)

    def _count_block(self, table: Table, wanted: Ragged, selves: Indices) -> Indices:
        known = np.column_stack([wanted.owners, wanted.values])
        own = np.column_stack([np.arange(len(selves)), selves])[selves >= 0]
        barred, offsets = self._put(np.concatenate([known, own])), self._put(wanted.offsets)
        points, steps = self._draw(table)
        worst = points.new_full((len(selves),), -torch.inf)
        scores = self._scores(points, worst, barred[: len(known)])
        worst.fill_(torch.inf).scatter_reduce_(0, barred[: len(known), 0], scores, "amin")
        drift, spread = steps.mean(1).norm(dim=1), steps.square().sum(2).mean(1).sqrt()
        sources = kernels.Sources(self._terms(table), drift, spread, worst)
        pairs = self._contenders(table, sources, barred)
        ahead, rivals = offsets.new_zeros(len(known)), self._scores(points, worst, pairs)
        launch(kernels.count, len(pairs), block_of(1), pairs, rivals, offsets, scores, ahead)
        return ahead.cpu().numpy()

    def _draw(self, table: Table) -> tuple[Tensor, Tensor]:
        """The samples and their steps, each of shape (n_sources, n_samples, dim)."""
        size, n_samples = len(table.loc), len(self._noise)
        nodes = torch.arange(size * n_samples, device=self._device) // n_samples
        noise = self._noise.repeat(size, 1, 1)
        points, steps = torch.empty_like(noise), torch.empty_like(noise)
        self._launch(passes.draw, len(nodes), table, nodes, noise, points, steps)
        return points, steps

    def _scores(self, points: Tensor, worst: Tensor, pairs: Tensor) -> Tensor:
        scores = points.new_empty(len(pairs))
        arguments = self._table, points, worst, pairs, scores, len(self._noise)
        self._launch(kernels.mean_scores, len(pairs), *arguments)
        return scores

    def _contenders(self, table: Table, sources: kernels.Sources, barred: Tensor) -> Tensor:
        """The pairs that the bounds cannot rule out."""
        shape, common = (
            (len(table.loc), len(self._table.loc)),
            (self._table, self._targets, sources),
        )
        near = barred.new_empty(shape, dtype=torch.bool)
        arguments = *common, near, shape[0], _SOURCES_AT_ONCE, self._form
        launch(kernels.screen, shape[1], block_of(1), *arguments, warps=4)
        near.view(-1).index_fill_(0, barred[:, 0] * shape[1] + barred[:, 1], False)
        pairs = near.nonzero().contiguous()  # a GPU's come column by column
        kept = near.new_empty(len(pairs))
        self._launch(kernels.contend, len(pairs), *common, table, pairs, kept)
        return pairs[kept].contiguous()

    def _terms(self, table: Table) -> Tensor:
        means = self._space.spatial(table.loc)
        return torch.cat([self._space.height(means)[None], means.T]).contiguous()

    def _put(self, array: Array) -> Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self._device)

    def _launch(self, kernel: Any, size: int, *arguments: Any) -> None:
        launch(kernel, size, block_of(self._form.dim), *arguments, self._form)
