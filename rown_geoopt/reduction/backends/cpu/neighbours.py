"""The twins of `reference`'s searches, a tile of queries at a time."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from ...._kernels.lanes import LANES, new_tiles, to_tiles
from ...._kernels.threads import in_parallel
from ...cloud import Cloud
from .kernels import search
from .trees import search_tree

_TERMS_AT_ONCE = 2**35  # of separations: a few seconds at worst, after which Ctrl-C is heard


def nearest(queries: Cloud, cloud: Cloud, count: int, barred: Tensor | None) -> tuple[Tensor, ...]:
    tree = search_tree(cloud)
    tiles, order, *_ = tree if queries is cloud else search_tree(queries)
    places = np.pad(order, (0, -len(order) % LANES), "edge").reshape(-1, LANES)
    passed_over = np.full_like(places, -1) if barred is None else barred.numpy()[places]
    found, rows = np.empty((len(order), count)), np.empty((len(order), count), dtype=np.int64)

    def work(part: slice) -> None:
        shape = LANES, count
        waiting = np.empty(len(tree.leaves)), np.empty(len(tree.leaves), dtype=np.int64)
        heaps = search.Heaps(np.empty(shape), np.zeros(shape, np.int64), new_tiles(1), *waiting)
        search.nearest(tiles[part], places[part], passed_over[part], tree, heaps, found, rows)

    _for_tiles(work, len(tiles), cloud)
    distances = torch.from_numpy(found)
    for block in distances.split(2**12):  # in place, since they may fill a gigabyte
        block.copy_(cloud.as_distance(block))
    return torch.from_numpy(rows), distances


def ranks(cloud: Cloud, rows: Tensor, others: Tensor) -> Tensor:
    table = cloud.table.numpy()
    tiles, asked = to_tiles(table[rows]), to_tiles(others.numpy()).astype(np.int64)
    counts = new_tiles(*asked.shape[:2])

    def work(part: slice) -> None:
        search.count_nearer(
            tiles[part], asked[part], table, new_tiles(asked.shape[1]), counts[part]
        )

    _for_tiles(work, len(tiles), cloud)
    nearer = counts.swapaxes(1, 2).reshape(-1, others.shape[1])[: len(rows)]
    return torch.from_numpy(nearer).long().clamp(min=1)  # a point is nearer to itself than any


def order(cloud: Cloud) -> Tensor:
    """A point then finds most of its neighbours in the processor's cache."""
    return torch.from_numpy(search_tree(cloud).order)


def _for_tiles(work: Callable[[slice], None], n_tiles: int, cloud: Cloud) -> None:
    """Share out tiles of queries, each of which may meet the whole cloud."""
    step = max(torch.get_num_threads(), _TERMS_AT_ONCE // (LANES * cloud.table.numel()))

    def shifted(start: int, stop: int) -> None:
        work(slice(first + start, first + stop))

    for first in range(0, n_tiles, step):
        in_parallel(shifted, min(step, n_tiles - first), grain=1)
