"""The backend in plain torch, for any device. It looks at all pairs of points.

With the kernel w = γ²/(d² + γ²) and q = w/Z, KL(P‖Q) = Σ p·log p - Σ p·log w + log Z. A backend
gives each target's share of the last two sums, with its gradient in the target's frame (see
`rown_geoopt.geometry.spatial`). For rows (x, a) and (y, b) of `Cloud.table`, whose separation is
s = sinh²(d/2), these follow from

    ∇s = b·(x - y) + s·x        and        ∇(-log w) = 2d / ((d² + γ²)·√(s + s²)) · ∇s.
"""

import math

import torch
from scipy.sparse import csr_array
from torch import Tensor

from ..cloud import Cloud, PointSet
from ..loss import Forces

_PAIRS_AT_ONCE = {"cpu": 2**17}  # they stay in the processor's cache; a GPU wants more


class ExactForces:
    """For any number of components, in blocks of targets. ``affinities`` has a row for each."""

    def __init__(self, affinities: csr_array, device: torch.device) -> None:
        n_targets, n_sources = affinities.shape
        step = max(1, _PAIRS_AT_ONCE.get(device.type, 2**25) // n_sources)
        self._blocks = []
        for start in range(0, n_targets, step):
            block = affinities[start : start + step].tocoo()
            places = torch.from_numpy(block.row.astype("int64") * n_sources + block.col)
            values = torch.from_numpy(block.data).double()
            self._blocks.append((slice(start, start + step), places.to(device), values.to(device)))

    def __call__(self, targets: Cloud, sources: Cloud, gamma: float, energy: bool) -> Forces:
        parts = [_block(targets[rows], sources, at, p, gamma) for rows, at, p in self._blocks]
        return Forces(*(torch.cat(sums) for sums in zip(*parts, strict=True)))


def _block(targets: Cloud, sources: Cloud, places: Tensor, values: Tensor, gamma: float) -> Forces:
    x, y, b = targets.table[:, :-1], sources.table[:, :-1], sources.table[:, -1]
    gaps = x.T[:, :, None] - y.T[:, None, :]  # the coordinates first, which torch sums fastest
    s = (gaps * gaps).sum(0).mul_(targets.table[:, -1:]).mul_(b).add_(1e-200)
    half_sinh = (s * s).add_(s).sqrt_()
    distance = (s + half_sinh).mul_(2).log1p_()
    w = (distance * distance).div_(gamma**2).add_(1).reciprocal_()
    slope = (w * distance).div_(half_sinh).mul_(2 / gamma**2)

    def sums(total: Tensor, weights: Tensor) -> Tensor:
        gradient = (gaps * (weights * b)).sum(2).T + (weights * s).sum(1, keepdim=True) * x
        return torch.column_stack([total, gradient])

    p = torch.zeros_like(s).put_(places, values)
    return Forces(sums(-(p * w.log()).sum(1), p * slope), sums(w.sum(1), -w * slope))


def nearest(queries: Cloud, cloud: Cloud, count: int, barred: Tensor | None) -> tuple[Tensor, ...]:
    separations, rows = _separations(queries, cloud, barred).sort(stable=True)
    return rows[:, :count], cloud.as_distance(separations[:, :count])


def ranks(cloud: PointSet, rows: Tensor, others: Tensor) -> Tensor:
    separations = _separations(cloud[rows], cloud, rows)
    return 1 + torch.searchsorted(separations.sort().values, separations.gather(1, others))


def order(cloud: Cloud) -> Tensor:
    return torch.arange(len(cloud))


def _separations(queries: PointSet, cloud: PointSet, barred: Tensor | None) -> Tensor:
    separations = queries.separations(cloud)
    return separations if barred is None else separations.scatter_(1, barred[:, None], math.inf)
