"""The forces in the plane, compiled: attraction from neighbours, repulsion from a tree."""

import numpy as np
import torch
from scipy.sparse import csr_array

from .._compiled.lanes import LANES, new_tiles, to_tiles
from .._compiled.threads import in_parallel
from .cloud import Cloud
from .exact import Forces
from .kernels import cells, forces
from .kernels.search import Array, Indices

OPENING = 1.0
"""How large a cell may be beside its distance from a target; Barnes and Hut's θ."""

_POINTS_PER_THREAD = 400


class CompiledEngine:
    """The twin of `ExactEngine` for two components, in time n·log n on all cores."""

    def __init__(self, affinities: csr_array, device: torch.device) -> None:
        lengths = np.diff(affinities.indptr)
        self._starts = np.concatenate([[0], np.cumsum(-(-lengths // LANES), dtype=np.int64)])
        self._weights = new_tiles(int(self._starts[-1]))
        self._neighbours = np.zeros(self._weights.shape, dtype=np.int64)
        places = np.repeat(self._starts[:-1] * LANES - affinities.indptr[:-1], lengths)
        places += np.arange(len(places))
        self._weights.flat[places], self._neighbours.flat[places] = (
            affinities.data,
            affinities.indices,
        )
        self._tree = _Tree(affinities.shape[1])

    def __call__(self, targets: Cloud, sources: Cloud, gamma: float, energy: bool) -> Forces:
        table = targets.table.numpy()
        self._tree.fill(sources)
        order = self._tree.order if targets is sources else _Tree(len(targets)).fill(targets).order
        sums = self._attraction(table, sources, gamma, energy), self._repulsion(table, order, gamma)
        return Forces(*map(torch.from_numpy, sums))

    def _attraction(self, targets: Array, sources: Cloud, gamma: float, energy: bool) -> Array:
        padded, out = np.pad(sources.table.numpy(), ((0, 0), (0, 1))), np.empty_like(targets)

        def work(start: int, stop: int) -> None:
            rows = self._starts[start : stop + 1], self._neighbours, self._weights
            forces.attract(targets[start:stop], padded, *rows, gamma, energy, out[start:stop])

        in_parallel(work, len(targets), _POINTS_PER_THREAD)
        return out

    def _repulsion(self, targets: Array, order: Indices, gamma: float) -> Array:
        tree, tiles = self._tree, to_tiles(targets.take(order, 0))
        sums = new_tiles(len(tiles), 3)

        def work(start: int, stop: int) -> None:
            part = slice(start, stop)
            forces.repel(tiles[part], tree.table, tree.spans, tree.summary, gamma, sums[part])

        in_parallel(work, len(tiles), _POINTS_PER_THREAD // LANES)
        out = np.empty_like(targets)
        out[order] = sums.swapaxes(1, 2).reshape(-1, 3)[: len(order)]
        return out


class _Tree:
    """The arrays of `kernels.cells`. Each filling starts from the last one's order."""

    def __init__(self, n_points: int) -> None:
        self.order = np.arange(n_points)
        self.spans = np.zeros((2 * -(-n_points // LANES) - 1, 2), dtype=np.int64)
        self.spans[0, 1] = n_points
        self.summary = np.empty((len(self.spans), cells.WIDTH))
        self._cloud: Cloud | None = None

    def fill(self, cloud: Cloud) -> "_Tree":
        if cloud is self._cloud:
            return self
        x, y = cloud.points.numpy().T
        polar = np.column_stack([cloud.radii.numpy(), np.arctan2(y, x)]).take(self.order, 0)

        def split(first: int, last: int) -> None:
            cells.split(polar, self.order, self.spans, self.summary, OPENING, first, last)

        # The root's two subtrees share nothing, so two threads can build them.
        split(0, 1)
        edges = 1, max(1, (len(self.spans) + 1) // 4 * 2), len(self.spans)
        threads_pay = len(cloud) > 10 * _POINTS_PER_THREAD
        in_parallel(lambda a, b: split(edges[a], edges[b]), 2, grain=1 if threads_pay else 2)
        self._cloud, self.table = cloud, cloud.table.numpy().take(self.order, 0)
        return self
