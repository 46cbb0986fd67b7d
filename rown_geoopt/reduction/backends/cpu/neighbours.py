"""The twins of `reference`'s searches, a tile of queries at a time."""

from collections.abc import Callable

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from ...._arrays import Indices
from ...._kernels.lanes import LANES, new_tiles, to_tiles
from ...._kernels.threads import in_parallel
from ...cloud import Cloud
from .kernels import paths, search
from .trees import search_tree

_TERMS_AT_ONCE = 2**35  # of separations: a few seconds at worst, after which Ctrl-C is heard


def nearest(queries: Cloud, cloud: Cloud, count: int, barred: Tensor | None) -> tuple[Tensor, ...]:
    return _nearest(queries, cloud, count, barred)[:2]


def n_read(queries: Cloud, cloud: Cloud, count: int) -> float:
    """How many points `nearest` reads for a query, on average."""
    return _nearest(queries, cloud, count, None)[2] / len(queries)


def _nearest(
    queries: Cloud, cloud: Cloud, count: int, barred: Tensor | None
) -> tuple[Tensor, Tensor, int]:
    tree, reads = search_tree(cloud), []
    tiles, order, *_ = tree if queries is cloud else search_tree(queries)
    places = np.pad(order, (0, -len(order) % LANES), "edge").reshape(-1, LANES)
    passed_over = np.full_like(places, -1) if barred is None else barred.numpy()[places]
    found, rows = np.empty((len(order), count)), np.empty((len(order), count), dtype=np.int64)

    def work(part: slice) -> None:
        shape = LANES, count
        waiting = np.empty(len(tree.leaves)), np.empty(len(tree.leaves), dtype=np.int64)
        heaps = search.Heaps(np.empty(shape), np.zeros(shape, np.int64), new_tiles(1), *waiting)
        asked = tiles[part], places[part], passed_over[part]
        reads.append(search.nearest(*asked, tree, heaps, found, rows))

    _for_tiles(work, len(tiles), cloud)
    distances = torch.from_numpy(found)
    for block in distances.split(2**12):  # in place, since they may fill a gigabyte
        block.copy_(cloud.as_distance(block))
    return torch.from_numpy(rows), distances, sum(reads)


def nearest_by_path(
    links: csr_array, own: Indices | None, graph: csr_array, count: int, barred: Tensor | None
) -> tuple[Tensor, ...]:
    """The twin of `Measured.nearest` for `Paths`. ``own`` gives the nodes that the queries are."""
    size, no_node = links.shape[0], np.full(links.shape[0], -1)
    own, passed_over = (
        no_node if own is None else own,
        no_node if barred is None else barred.numpy(),
    )
    found, rows = np.empty((size, count)), np.empty((size, count), dtype=np.int64)
    first, edges = (
        paths.Rows(one.indptr.astype(np.int64), one.indices.astype(np.int32, copy=False), one.data)
        for one in (links, graph)
    )
    room = 1 + np.diff(first.starts).max() + min((count + 1) ** 2, graph.nnz)

    def work(start: int, stop: int) -> None:
        heap, n_nodes = (np.empty(room), np.empty(room, dtype=np.int64)), graph.shape[0]
        frontier, i = (
            paths.Frontier(*heap, np.empty(n_nodes), np.full(n_nodes, -1)),
            slice(start, stop),
        )
        asked = first._replace(starts=first.starts[start:]), own[i], passed_over[i]
        paths.nearest(*asked, edges, frontier, found[i], rows[i])

    in_parallel(work, size, grain=500)
    return torch.from_numpy(rows), torch.from_numpy(found)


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
