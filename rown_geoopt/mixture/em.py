"""Expectation-maximisation, on spatial coordinates at curvature -1."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor

from ..distributions.families import Family
from ..geometry import Lorentz, spatial
from ..geometry.spatial import UNIT
from .likelihood import Sets

_LEAST_WEIGHT = 1e-5  # of a component's mass; it is left to the points that count least
_NUMBERS_AT_ONCE = 2**19


class Fit(NamedTuple):
    log_weights: Tensor
    means: Tensor
    scales: Tensor
    score: float = -math.inf
    """The mean log-density by hyperbolic volume."""
    n_iter: int = 0
    converged: bool = False


def log_joint(family: Family, fit: Fit, x: Tensor) -> Tensor:
    """For each point and component, the log of the weight times the density."""
    q = family.build(spatial.lift(fit.means, UNIT), fit.scales, Lorentz(), False)
    parts = x.split(max(1, _NUMBERS_AT_ONCE // fit.means.numel()))
    return torch.cat([q.log_prob(spatial.lift(p, UNIT)[:, None]) for p in parts]) + fit.log_weights


def run(
    family: Family, x: Tensor, labels: Tensor, means: Tensor, floor: float, tol: float, limit: int
) -> Fit:
    """Iterate from a clustering. Means take one step at a time, until the likelihood stalls."""
    log_shares = x.new_full((len(x), len(means)), -100.0).scatter(1, labels[:, None], 0.0)
    score, stalled = -math.inf, len(means) == 1
    for n_iter in range(1, limit + 1):  # noqa: B007
        fit = _maximise(family, x, log_shares, means, floor, thorough=stalled)
        joint = log_joint(family, fit, x)
        densities = joint.logsumexp(1, keepdim=True)
        means, log_shares, before = fit.means, joint - densities, score
        score = densities.mean().item()
        if converged := stalled and score - before < tol:
            break
        stalled = score - before < tol or len(means) == 1
    return fit._replace(score=score, n_iter=n_iter, converged=converged)


def _maximise(
    family: Family, x: Tensor, log_shares: Tensor, means: Tensor, floor: float, thorough: bool
) -> Fit:
    weights, rows = log_shares.T.softmax(1).sort(descending=True, stable=True)
    sizes = (weights.cumsum(1) < 1 - _LEAST_WEIGHT).sum(1) + 1
    groups, found = list(_groups(sizes, x.shape[1])), []
    for group in groups:
        size = int(sizes[group[0]])
        kept = weights[group, :size]
        sets = Sets(family, x[rows[group, :size]], kept / kept.sum(1, keepdim=True), floor)
        found.append((best := sets.fit(means[group], thorough), sets.scales(best)))
    order = torch.cat(groups).argsort()
    means, scales = (torch.cat(parts)[order] for parts in zip(*found, strict=True))
    return Fit(log_shares.logsumexp(0).log_softmax(0), means, scales)


def _groups(sizes: Tensor, dim: int) -> Iterator[Tensor]:
    """Components to fit at once, within a bound on memory; each group's largest is its first."""
    order = sizes.argsort(descending=True, stable=True)
    while len(order):
        count = max(1, _NUMBERS_AT_ONCE // (dim * int(sizes[order[0]])))
        yield order[:count]
        order = order[count:]
