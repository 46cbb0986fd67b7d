"""The compiled forward pass, in chunks that stay in the processor's cache."""

import functools

import numpy as np

from ...._arrays import Array, offsets_of
from ...._kernels.lanes import new_tiles
from ...._kernels.threads import in_parallel
from ....nn import Batch
from ....nn.losses import Loss
from .kernels import passes
from .kernels.losses import TWINS, Terms
from .kernels.nodes import Parameters, Scratch, new_scratch
from .kernels.pairs import Active

_PAIRS_AT_ONCE = 2**16
_PAIRS_PER_THREAD = 5000


class Forward:
    """The samples, scores and losses of a batch, and the pairs that need a backward pass."""

    def __init__(
        self,
        table: Parameters,
        packed: Array,
        batch: Batch,
        weights: Array,
        noise: Array,
        loss: Loss,
    ) -> None:
        self._table, self._packed, self._noise = table, packed, noise
        self._weights, self._loss = np.ascontiguousarray(weights), loss
        self._nodes, self._ancestors, self._owners, self._negatives = (t.numpy() for t in batch)
        self._width = self._negatives.shape[1]
        self.points, self.losses = np.empty_like(noise), np.zeros(len(noise))
        self.positive, self.negative = np.empty(len(self._owners)), np.empty(self._negatives.shape)
        parts = in_parallel(self._run, len(noise), _PAIRS_PER_THREAD // (1 + self._width))
        ancestors, negatives = zip(*(chunk for part in parts for chunk in part), strict=True)
        # All ancestors come first, so that the order of the sums does not depend on the chunks.
        self.active = Active(*map(np.concatenate, zip(*ancestors, *negatives, strict=True)))

    def _run(self, start: int, stop: int) -> list[list[Active]]:
        scratch = new_tiles(self._packed.shape[1]), new_scratch(self._table)
        size = _PAIRS_AT_ONCE // self._width
        firsts = range(start, stop, size) or [start]  # a process's share may be empty
        return [self._run_chunk(slice(i, min(i + size, stop)), *scratch) for i in firsts]

    def _run_chunk(self, part: slice, tile: Array, scratch: Scratch) -> list[Active]:
        """The active pairs among the ancestors, and those among the negatives."""
        table, points = self._table, self.points[part]
        passes.draw(table, self._nodes[part], self._noise[part], points, scratch)
        above = slice(*self._owners.searchsorted([part.start, part.stop]))
        targets = self._ancestors[above], self._negatives[part].ravel()
        owners = self._owners[above] - part.start, _owners(self._width)[: len(targets[1])]
        scores = self.positive[above], self.negative[part]
        for some, whose, out in zip(targets, owners, scores, strict=True):
            passes.score(table, self._packed, some, whose, points, out.ravel(), tile, scratch)
        slopes = [np.zeros(some.shape) for some in scores]
        offsets = offsets_of(np.bincount(owners[0], minlength=len(points)))
        terms = offsets, self._weights[above], *scores, *slopes, self.losses[part], new_tiles(1)
        TWINS[type(self._loss)](Terms(*terms), *vars(self._loss).values())
        return [
            Active.among(*pairs, part.start) for pairs in zip(targets, owners, slopes, strict=True)
        ]


@functools.cache
def _owners(width: int) -> Array:
    """The row of each entry of a chunk's negatives."""
    return np.arange(_PAIRS_AT_ONCE) // width
