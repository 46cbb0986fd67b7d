"""`CompiledRanks` for any device, in blocks, with the first two bounds of `kernels.ranks`.

The host learns how many pairs pass each bound, once a block, and gets the counts at the end.
"""

import copy
import math

import torch
from torch import Tensor

from .._arrays import Array, Indices, Ragged
from ..distributions.families import from_noise
from ..geometry import spatial
from ..nn import DistributionEmbedding
from .kernels.ranks import SLACK

_NUMBERS_AT_ONCE = 2**24


def scale_range(table: DistributionEmbedding) -> tuple[Tensor, Tensor]:
    """Each node's least and greatest standard deviation, over all directions."""
    log_scale, shear = table.log_scale.data, table.shear.data
    if table.family.covariance == "full":
        parts = zip(log_scale.split(4096), shear.split(4096), strict=True)
        scales = torch.cat([torch.linalg.svdvals(table.family.scale(*part)) for part in parts])
    else:
        scales = log_scale.exp()
    return scales.amin(-1), scales.amax(-1)


def log_peaks(table: DistributionEmbedding) -> Tensor:
    """Each node's log-density at its mean."""
    return -table.dim * (table.log_scale.data.mean(1) + math.log(2 * math.pi) / 2)


class TorchRanks:
    """The ranks in one table, from the samples that ``noise`` gives each node."""

    def __init__(
        self, embedding: DistributionEmbedding, noise: Array, device: torch.device
    ) -> None:
        self._device, self._hyperbolic = device, embedding.family.hyperbolic
        self._table = copy.deepcopy(embedding).to(device)
        self._noise = torch.from_numpy(noise).to(device)
        self._narrowest, self._widest = (scales.to(device) for scales in scale_range(embedding))
        self._peak, self._means = log_peaks(self._table), self._spatial(self._table.loc.data)
        self._squares = self._means.square().sum(1)

    @torch.no_grad()
    def count_ahead(self, nodes: Indices, ancestors: Ragged) -> Indices:
        """For each node's ancestors, the number of non-ancestors that score at least as well."""
        arrays = nodes, ancestors.values, ancestors.owners
        sources, above, owners = (torch.from_numpy(array).to(self._device) for array in arrays)
        size, counts = max(1, _NUMBERS_AT_ONCE // len(self._means)), []
        for start in range(0, len(nodes), size):
            offsets = ancestors.offsets[start : start + size + 1]
            block, pairs = sources[start : start + size], slice(offsets[0], offsets[-1])
            counts.append(self._count_block(block, above[pairs], owners[pairs] - start))
        return torch.cat(counts).cpu().numpy()

    def _count_block(self, nodes: Tensor, ancestors: Tensor, owners: Tensor) -> Tensor:
        points = from_noise(self._table(nodes), self._noise[:, None])
        steps = self._step(self._means[nodes], self._spatial(points))
        drift, spread = steps.mean(0).norm(dim=-1), steps.square().sum(-1).mean(0).sqrt()
        scores = self._scores(points, owners, ancestors)
        worst = torch.zeros_like(drift).scatter_reduce(
            0, owners, scores, "amin", include_self=False
        )

        near = self._within_reach(nodes, drift, worst)
        near[owners, ancestors] = near[torch.arange(len(nodes), device=self._device), nodes] = False
        kept = []
        for pairs in near.nonzero().split(self._pairs_at_once(1)):
            whose, targets = pairs.unbind(1)
            bound = self._upper_bound(nodes[whose], targets, drift[whose], spread[whose])
            kept.append(pairs[~(bound < worst[whose])])
        whose, targets = torch.cat(kept).unbind(1)
        return _count_at_least(scores, owners, self._scores(points, whose, targets), whose)

    def _spatial(self, points: Tensor) -> Tensor:
        return points[..., int(self._hyperbolic) :]

    def _step(self, start: Tensor, end: Tensor) -> Tensor:
        return spatial.log(start, end, self._table.manifold.k) if self._hyperbolic else end - start

    def _pairs_at_once(self, n_samples: int) -> int:
        width = self._table.dim * n_samples + 4 * self._table.shear.shape[1]
        return max(1, _NUMBERS_AT_ONCE // width)

    def _scores(self, points: Tensor, owners: Tensor, targets: Tensor) -> Tensor:
        size, scores = self._pairs_at_once(len(points)), [points.new_empty(0)]
        for start in range(0, len(targets), size):
            part = slice(start, start + size)
            scores.append(self._table(targets[part]).log_prob(points[:, owners[part]]).mean(0))
        return torch.cat(scores)

    def _within_reach(self, nodes: Tensor, drift: Tensor, worst: Tensor) -> Tensor:
        """The first bound: a mask of shape (len(nodes), n_nodes)."""
        reach = drift[:, None] + self._widest * (2 * (self._peak - worst[:, None])).relu().sqrt()
        own, products = self._squares[nodes, None], self._means[nodes] @ self._means.T
        if self._hyperbolic:
            leads, limit = (1 + own).sqrt() * (1 + self._squares).sqrt(), reach.cosh()
        else:
            leads, limit = (own + self._squares) / 2, reach.square() / 2
        return leads * (1 - 1e-12) - products <= limit * (1 + 1e-12)

    def _upper_bound(self, nodes: Tensor, targets: Tensor, drift: Tensor, spread: Tensor) -> Tensor:
        """The second bound, for each pair."""
        if not len(targets):
            return drift
        distance = self._step(self._means[targets], self._means[nodes]).norm(dim=-1)
        drop = self._peak[targets] - self._table(targets).log_prob(self._table.loc[nodes])
        length = (2 * (drop - self._log_volume(distance))).relu().sqrt()
        cost = (length - spread / self._narrowest[targets]).relu().square() / 2
        cost += self._log_volume((distance - drift).relu())
        return self._peak[targets] - cost * (1 - SLACK) + SLACK

    def _log_volume(self, distance: Tensor) -> Tensor:
        return self._hyperbolic * (self._table.dim - 1) * spatial.log_sinh_ratio(distance.square())


def _count_at_least(scores: Tensor, owners: Tensor, rivals: Tensor, whose: Tensor) -> Tensor:
    """For each score, the number of its owner's rivals that are no lower. ``whose`` ascends."""
    values, groups = torch.cat([rivals, scores]), torch.cat([whose, owners])
    order = values.argsort(descending=True, stable=True)  # of equal ones, the rival comes first
    order = order[groups[order].argsort(stable=True)]
    seen = torch.empty_like(order).scatter_(0, order, (order < len(rivals)).cumsum(0))
    return seen[len(rivals) :] - torch.searchsorted(whose.contiguous(), owners)
