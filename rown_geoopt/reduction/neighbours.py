"""Exact nearest neighbours, and ranks among all neighbours."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .._kernels.lanes import LANES, new_tiles, to_tiles
from .._kernels.threads import in_parallel
from .cloud import Cloud
from .kernels import search
from .trees import search_tree

_SORT_UP_TO = 250_000  # pairs; so few are not worth compiling for
_TERMS_AT_ONCE = 2**35  # of separations: a few seconds at worst, after which Ctrl-C is heard


class Neighbours(NamedTuple):
    """One row a query, the nearest first."""

    rows: Tensor
    distances: Tensor


def nearest(queries: Cloud, cloud: Cloud, count: int, barred: Tensor | None = None) -> Neighbours:
    """The ``count`` points of ``cloud`` that are nearest to each query, but for its barred row."""
    if len(queries) * len(cloud) <= _SORT_UP_TO or 4 * count > len(cloud):
        separations, rows = _separations(queries, cloud, barred).sort(stable=True)
        return Neighbours(rows[:, :count], cloud.as_distance(separations[:, :count]))
    found = _search(queries, cloud, count, barred)
    for block in found.distances.split(2**12):  # in place, since they may fill a gigabyte
        block.copy_(cloud.as_distance(block))
    return found


def nearest_others(cloud: Cloud, count: int, rows: Tensor | None = None) -> Neighbours:
    """`nearest` for the cloud's own points, all or the given ones, each without itself."""
    if rows is None:
        return nearest(cloud, cloud, count, torch.arange(len(cloud)))
    return nearest(cloud[rows], cloud, count, rows)


def local_order(cloud: Cloud) -> Tensor:
    """All rows, in an order that keeps most neighbours near each other."""
    return torch.from_numpy(search_tree(cloud).order)


def ranks(cloud: Cloud, rows: Tensor, others: Tensor) -> Tensor:
    """Where each of ``others[i]`` stands among the neighbours of ``rows[i]``; 1 is the nearest.

    Points at equal distances share the best of their ranks.
    """
    if len(rows) * len(cloud) <= _SORT_UP_TO:
        separations = _separations(cloud[rows], cloud, rows)
        return 1 + torch.searchsorted(separations.sort().values, separations.gather(1, others))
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


def _separations(queries: Cloud, cloud: Cloud, barred: Tensor | None) -> Tensor:
    separations = queries.separations(cloud)
    return separations if barred is None else separations.scatter_(1, barred[:, None], math.inf)


def _search(queries: Cloud, cloud: Cloud, count: int, barred: Tensor | None) -> Neighbours:
    """With separations in place of distances."""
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
    return Neighbours(torch.from_numpy(rows), torch.from_numpy(found))


def _for_tiles(work: Callable[[slice], None], n_tiles: int, cloud: Cloud) -> None:
    """Share out tiles of queries, each of which may meet the whole cloud."""
    step = max(torch.get_num_threads(), _TERMS_AT_ONCE // (LANES * cloud.table.numel()))

    def shifted(start: int, stop: int) -> None:
        work(slice(first + start, first + stop))

    for first in range(0, n_tiles, step):
        in_parallel(shifted, min(step, n_tiles - first), grain=1)
