"""The k-d trees of `kernels.trees`: their arrays, and their growth on all cores."""

from collections.abc import Callable
from functools import partial

import numpy as np
import torch

from ...._arrays import Indices
from ...._kernels.lanes import LANES, to_tiles
from ...._kernels.singles import new_singles
from ...._kernels.threads import in_parallel
from ...cloud import OUTERMOST, Cloud
from .kernels import boxes, polar_tree, search

_POINTS_PER_THREAD = 2000
_PROXY_LIMIT = OUTERMOST + 0.9  # a proxy may lie beyond all points of its cell


def search_tree(cloud: Cloud) -> search.BoxTree:
    """For points of any dimension. Its ``order`` puts near points next to each other."""
    table, spans = cloud.table.numpy(), _new_spans(len(cloud))
    order, keys = np.arange(len(cloud)), np.empty(len(cloud))
    corners = np.empty((len(spans), 2, table.shape[1]))
    _grow(spans, partial(boxes.split, table, keys, order, corners, spans))
    return search.BoxTree(to_tiles(table[order]), order, corners, spans)


class PlaneTree:
    """For a layout of so many points; each filling uses the same arrays."""

    def __init__(self, n_points: int) -> None:
        spans, n_leaves = _new_spans(n_points), -(-n_points // LANES)
        radii, angles = np.full((2, n_leaves * LANES), np.nan)
        self.cells = polar_tree.CellTree(
            np.empty((n_points, 2)),
            np.empty(n_points, dtype=np.int64),
            radii,
            angles,
            new_singles(n_leaves, polar_tree.POINT),
            spans,
            np.empty((len(spans), polar_tree.N_MOMENTS)),
            np.empty((len(spans), polar_tree.WIDTH), dtype=np.float32),
        )
        self.radii = np.empty(n_points)
        """In the order of the layout."""
        self._layout: Cloud | None = None

    def fill(self, layout: Cloud) -> polar_tree.CellTree:
        tree, (x, y) = self.cells, layout.points.numpy().T
        if layout is not self._layout:
            in_parallel(
                partial(polar_tree.chart, x, y, tree, self.radii), len(x), _POINTS_PER_THREAD
            )
            summarise = partial(polar_tree.summarise, tree, _PROXY_LIMIT)
            _grow(tree.spans, partial(polar_tree.split, tree), summarise)
            self._layout = layout
        return tree


def _new_spans(n_points: int) -> Indices:
    spans = np.zeros((2 * -(-n_points // LANES) - 1, 2), dtype=np.int64)
    spans[0, 1] = n_points
    return spans


Pass = Callable[[int, int], None]


def _grow(spans: Indices, down: Pass, up: Pass = lambda first, last: None) -> None:
    """Run ``down(first, last)`` on all cells, parents first, and ``up`` with the children first."""

    def each(subtrees: list[tuple[int, int]], *passes: Pass) -> None:
        def work(start: int, stop: int) -> None:
            for subtree in subtrees[start:stop]:
                for run in passes:
                    run(*subtree)

        in_parallel(work, len(subtrees), grain=1)

    # Subtrees share nothing, so a thread can take each. They are ranges of cells.
    n_threads = min(torch.get_num_threads(), spans[0, 1] // _POINTS_PER_THREAD)
    subtrees, tops = [(0, len(spans))], []
    while len(subtrees) < n_threads:
        roots = [(first, first + 1) for first, _ in subtrees]
        each(roots, down)
        tops += roots
        seconds = [first + (last - first + 1) // 4 * 2 for first, last in subtrees]
        subtrees = [
            half
            for (first, last), second in zip(subtrees, seconds, strict=True)
            for half in ((first + 1, second), (second, last))
        ]
    each(subtrees, down, up)
    for root in reversed(tops):
        up(*root)
