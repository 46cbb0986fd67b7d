"""Exact nearest neighbours."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .._compiled.lanes import LANES, new_tiles, to_tiles
from .._compiled.threads import in_parallel
from .cloud import Cloud
from .kernels import search

_SORT_UP_TO = 250_000  # pairs; so few are not worth compiling for
_PAIRS_AT_ONCE = 2**29  # about half a second, after which Ctrl-C is heard


class Neighbours(NamedTuple):
    """One row a query, the nearest first."""

    rows: Tensor
    distances: Tensor


def nearest(queries: Cloud, cloud: Cloud, count: int) -> Neighbours:
    """The ``count`` points of ``cloud`` that are nearest to each query."""
    if len(queries) * len(cloud) <= _SORT_UP_TO or 4 * count > len(cloud):
        separations, rows = queries.separations(cloud).sort(stable=True)
    else:
        separations, rows = _search(queries, cloud, count)
    return Neighbours(rows[:, :count], cloud.as_distance(separations[:, :count]))


def nearest_others(cloud: Cloud, count: int, rows: Tensor | None = None) -> Neighbours:
    """`nearest` for the cloud's own points, all or the given ones, each without itself."""
    rows = torch.arange(len(cloud)) if rows is None else rows
    found = nearest(cloud[rows], cloud, count + 1)
    others = found.rows != rows[:, None]
    others[others.all(1), -1] = False  # its repeats have crowded the point itself out
    return Neighbours(*(column[others].view(len(rows), count) for column in found))


def _search(queries: Cloud, cloud: Cloud, count: int) -> tuple[Tensor, Tensor]:
    # In a sorted file each point could displace the last one, which is slow.
    order = np.random.default_rng(0).permutation(len(cloud))
    tiles, table = to_tiles(queries.table.numpy()), cloud.table.numpy()[order]
    found = np.full((len(tiles) * LANES, count), np.inf)
    rows = np.zeros(found.shape, dtype=np.int64)
    step = max(1, _PAIRS_AT_ONCE // (LANES * len(cloud)))

    def work(start: int, stop: int) -> None:
        part = slice((first + start) * LANES, (first + stop) * LANES)
        chosen = tiles[first + start : first + stop]
        search.nearest(chosen, table, new_tiles(1), found[part], rows[part])

    for first in range(0, len(tiles), step):
        in_parallel(work, min(step, len(tiles) - first), grain=4)
    separations, places = torch.from_numpy(found[: len(queries)]).sort(stable=True)
    return separations, torch.from_numpy(order[rows[: len(queries)]]).gather(1, places)
