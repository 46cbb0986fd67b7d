"""Whether a layout follows its input along the paths between neighbours, and without tears."""

import math

import numpy as np
import torch

from .._arrays import Array
from .cloud import Cloud, PointSet, blocks
from .measured import Matrix
from .neighbours import nearest_others
from .paths import neighbour_graph, spanning_tree
from .viewpoint import Viewpoint

_N_NEIGHBOURS = 20
_TEAR, _STRETCH = 1.0, 2.0


def co_ranking(given: Array, drawn: Cloud) -> tuple[float, float]:
    """Qlocal and Qglobal (Lee and Verleysen), from the input's distances and the layout.

    Q(K) is the share of the K nearest points that are kept, where the input's distances are path
    lengths on its 20-neighbour graph. They are its means up to and from the K at which it most
    exceeds chance.
    """
    size, cloud = len(given), Matrix(given)
    graph = neighbour_graph(cloud, nearest_others(cloud, min(_N_NEIGHBOURS, size - 1)))
    counts = torch.zeros(size, dtype=torch.int64)
    for block in blocks(size, size, 2**17):
        first = _ranks(graph[block].separations(graph), block)
        second = _ranks(drawn[block].separations(drawn), block)
        counts += first.maximum(second).ravel().bincount(minlength=size)
    k = np.arange(1, size)
    curve = counts[1:].numpy().cumsum() / (k * size)
    peak = (curve - k / (size - 1)).argmax()
    return float(curve[: peak + 1].mean()), float(curve[peak:].mean())


def count_tears(given: Array, drawn: Cloud, units: tuple[float, float]) -> int:
    """The edges of the input's spanning tree that are drawn longer than 1, and over twice as long.

    ``units`` multiply the input's and the layout's distances. A true gap is thus no tear.
    """
    first, second, lengths = spanning_tree(given)
    shown = drawn.distances(torch.from_numpy(first), torch.from_numpy(second)).numpy()
    return int((units[1] * shown > np.maximum(_TEAR, _STRETCH * units[0] * lengths)).sum())


def unit_of(cloud: PointSet, root: int | None) -> float:
    """What a layout in the disk would multiply these points' distances by."""
    return Viewpoint.of(cloud, cloud.centre(root)).factor


def _ranks(separations: torch.Tensor, own: slice) -> torch.Tensor:
    """0 for a point itself. Equals stand in the order of their rows."""
    separations[:, own].fill_diagonal_(-math.inf)
    order = separations.argsort(stable=True)
    return torch.empty_like(order).scatter_(1, order, torch.arange(order.shape[1]).expand_as(order))
