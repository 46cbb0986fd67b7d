"""Exact nearest neighbours."""

from typing import NamedTuple

import torch
from torch import Tensor

from . import backends
from .cloud import Cloud


class Neighbours(NamedTuple):
    """One row a query, the nearest first."""

    rows: Tensor
    distances: Tensor


def nearest(queries: Cloud, cloud: Cloud, count: int, barred: Tensor | None = None) -> Neighbours:
    """The ``count`` points of ``cloud`` that are nearest to each query, but for its barred row."""
    backend = backends.for_search(len(queries), len(cloud), count)
    return Neighbours(*backend.nearest(queries, cloud, count, barred))


def nearest_others(cloud: Cloud, count: int, rows: Tensor | None = None) -> Neighbours:
    """`nearest` for the cloud's own points, all or the given ones, each without itself."""
    if rows is None:
        return nearest(cloud, cloud, count, torch.arange(len(cloud)))
    return nearest(cloud[rows], cloud, count, rows)
