"""The `Ranker` for any device, in blocks, with the first two bounds of `backends.bounds`.

The host learns how many pairs pass each bound, once a block, and gets the counts at the end.
"""

import torch
from torch import Tensor

from ...._arrays import Array, Indices, Ragged
from ...._kernels import without_kernels
from ....distributions.families import from_noise
from ....distributions.members import Members
from ..bounds import log_peaks, scale_range
from . import divergences


class TorchRanker:
    def __init__(self, targets: Members, noise: Array, device: torch.device) -> None:
        self._device, self._targets = device, targets.detached(device)
        self._noise = torch.from_numpy(noise).to(device)[:, None]
        self._narrowest, self._widest = (scales.to(device) for scales in scale_range(targets))

    @without_kernels()
    def count_ahead(self, sources: Members, wanted: Ragged, selves: Indices) -> Indices:
        arrays, sources = (selves, wanted.values, wanted.owners), sources.detached(self._device)
        own, targets, owners = (torch.from_numpy(array).to(self._device) for array in arrays)
        size, counts = max(1, divergences.NUMBERS_AT_ONCE // len(self._targets)), []
        for start in range(0, len(sources), size):
            offsets = wanted.offsets[start : start + size + 1]
            block, pairs = slice(start, start + size), slice(offsets[0], offsets[-1])
            whose = owners[pairs] - start
            counts.append(self._count_block(sources[block], own[block], targets[pairs], whose))
        return torch.cat(counts).cpu().numpy()

    def _count_block(self, sources: Members, own: Tensor, wanted: Tensor, owners: Tensor) -> Tensor:
        points = from_noise(sources.build(), self._noise)
        scores = self._scores(points, owners, wanted)
        rivals = torch.arange(len(self._targets), device=self._device) != own[:, None]
        rivals[owners, wanted] = False
        if sources.family.is_stock:
            worst = scores.new_zeros(len(sources))
            worst.scatter_reduce_(0, owners, scores, "amin", include_self=False)
            whose, targets = self._contenders(sources, points, worst, rivals).unbind(1)
        else:
            whose, targets = rivals.nonzero().unbind(1)
        return _count_at_least(scores, owners, self._scores(points, whose, targets), whose)

    def _scores(self, points: Tensor, owners: Tensor, targets: Tensor) -> Tensor:
        size, scores = divergences.pairs_at_once(self._targets, len(points)), [points.new_empty(0)]
        for part in (slice(start, start + size) for start in range(0, len(targets), size)):
            some = self._targets[targets[part]].build()
            scores.append(some.log_prob(points[:, owners[part]]).mean(0))
        return torch.cat(scores)

    def _contenders(self, sources: Members, points: Tensor, worst: Tensor, among: Tensor) -> Tensor:
        """The (source, target) pairs in the mask ``among`` that the bounds cannot rule out."""
        space, means = sources.space, self._targets.means
        steps = space.log(sources.means, space.spatial(points))
        drift, spread = steps.mean(0).norm(dim=-1), steps.square().sum(-1).mean(0).sqrt()
        room = (2 * (log_peaks(self._targets) - worst[:, None])).relu().sqrt()
        limit = space.height_at(drift[:, None] + self._widest * room)
        leads = space.joint_height(space.height(sources.means)[:, None], space.height(means))
        near = among & (leads * (1 - 1e-12) - sources.means @ means.T <= limit * (1 + 1e-12))
        kept = []
        for pairs in near.nonzero().split(divergences.pairs_at_once(sources, 1)):
            whose, rows = pairs.unbind(1)
            targets = self._targets[rows], self._narrowest[rows]
            bound = divergences.upper_bound(
                *targets, sources.loc[whose], drift[whose], spread[whose]
            )
            kept.append(pairs[~(bound < worst[whose])])
        return torch.cat(kept)


def _count_at_least(scores: Tensor, owners: Tensor, rivals: Tensor, whose: Tensor) -> Tensor:
    """For each score, the number of its owner's rivals that are no lower. ``whose`` ascends."""
    values, groups = torch.cat([rivals, scores]), torch.cat([whose, owners])
    order = values.argsort(descending=True, stable=True)  # of equal ones, the rival comes first
    order = order[groups[order].argsort(stable=True)]
    seen = torch.empty_like(order).scatter_(0, order, (order < len(rivals)).cumsum(0))
    return seen[len(rivals) :] - torch.searchsorted(whose.contiguous(), owners)
