"""Turn skip-gram vectors and is-a evidence into one distribution for each word.

A word starts in the direction of its vector: the more general, the nearer the origin and the
wider. The broader words then move and change their scales, so as to cover their narrower ones.
"""

import math

import numpy as np
import torch
from torch import Tensor

from .._arrays import Array, Indices
from .._geoopt import geoopt
from .._kernels.threads import one_thread
from ..nn import DistributionEmbedding
from ..optim import FusedRiemannianAdam
from .evidence import Evidence
from .scores import TEMPER, Kinds, unit
from .sources import Report

_BATCH = 384


def fill(
    table: DistributionEmbedding,
    directions: Array,
    evidence: Evidence | None,
    seed: int,
    report: Report,
) -> tuple[Kinds, list[float]]:
    """Set every row of the table. Return the rest of the is-a score, and the loss of each step."""
    if evidence is None:
        place(table, directions, np.zeros(len(directions)))
        return Kinds(*[np.zeros(0, np.int64)] * len(Kinds._fields)), []
    generality = generalities(directions, evidence)
    place(table, directions, generality)
    normalisers, losses = train(table, evidence, seed, report)
    return Kinds(evidence.singulars, generality, normalisers, *evidence.odds()), losses


def directions_of(vectors: Array, counts: Array, singulars: Indices) -> Array:
    """Unit vectors about the words' centre. A singular also learns from its plural."""
    own = unit(vectors - vectors.mean(0, dtype=np.float64))
    pooled = np.zeros_like(own)
    np.add.at(pooled, singulars, own * np.sqrt(counts)[:, None])
    return unit(np.where(pooled.any(1, keepdims=True), pooled, own))


def generalities(directions: Array, evidence: Evidence) -> Array:
    """High for a word that is often the broader one, seldom the narrower, and like others such."""
    as_broader, as_narrower = evidence.support.sum(0), evidence.support.sum(1)
    typical = np.einsum("i,ij->j", np.sqrt(as_broader), directions)
    likeness = np.einsum("ij,j->i", directions, typical)
    counted = 0.6 * np.log1p(as_broader / 0.3) - 0.5 * np.log1p(as_narrower / 0.3)
    return (counted + 0.7 * likeness / max(likeness.std(), 1e-300))[evidence.singulars]


def log_densities(points: Tensor, means: Tensor, log_scales: Tensor, curvature: float) -> Tensor:
    """Of each point (a row) under each RoWN (a column), but for a constant, in spatial coordinates.

    With one radial and one sideways scale, the density needs only inner products. A curvature
    of 0 gives the same normal in flat space.
    """
    dim, length = points.shape[1], means.norm(dim=1)
    square, along = points.square().sum(1, keepdim=True), points @ (means / length[:, None]).T
    times = (1 + curvature * length.square()).sqrt(), (1 + curvature * square).sqrt()
    radial, across = (along * times[0] - length * times[1]).square(), square - along.square()
    precisions = torch.exp(-2 * log_scales)
    cost = (radial * precisions[:, 0] + across * precisions[:, 1]) / 2
    if curvature:
        sinh_square = (curvature * (radial + across)).clamp(min=1e-4)
        sinh = sinh_square.sqrt()
        shrink = torch.log(sinh + (1 + sinh_square).sqrt()) / sinh  # asinh is far slower
        cost = cost * shrink.square() - (dim - 1) * shrink.log()
    return -cost - log_scales[:, 0] - (dim - 1) * log_scales[:, 1]


def place(table: DistributionEmbedding, directions: Array, generality: Array) -> None:
    """Give every row its start."""
    level = torch.from_numpy(np.tanh(generality / 3))[:, None]
    steps = torch.from_numpy(directions) * (0.8 - 0.3 * level)
    table.loc.data = table.members.space.from_origin(steps)
    table.log_scale.data[:] = 0.1 * level - math.log(table.dim) / 2
    if table.family.rotated:
        table.log_scale.data[:, 0] += math.log(0.7)


@one_thread()
def train(
    table: DistributionEmbedding, evidence: Evidence, seed: int, report: Report
) -> tuple[Array, list[float]]:
    """Return each word's normaliser, and the loss of each step.

    The loss is a softmax of the tempered density at a narrower word's mean, among the broader
    words of the batch. A penalty holds each word near its start, so that similarity survives,
    and the radius still tells the generality.
    """
    space, weights = table.members.space, evidence.support.sum(0, dtype=np.float64)
    rows = np.flatnonzero(weights >= min(0.5, np.median(weights[weights > 0])))
    pairs, weights = evidence.support[:, rows].tocoo(), weights[rows]
    points, scales = space.spatial(table.loc.data).float(), table.log_scale.data[rows, :2].float()
    lengths = points[rows].norm(dim=1, keepdim=True)
    starts, holds = points[rows] / lengths, torch.from_numpy((weights + 2) / weights.sum()).float()
    loc = geoopt.ManifoldParameter(table.loc.data[rows], manifold=table.manifold)
    shifts = torch.nn.Parameter(torch.zeros_like(scales))
    groups = {"params": [loc], "lr": 0.03 / space.adam_stride(table.dim)}, {"params": [shifts]}
    optimizer, losses = FusedRiemannianAdam(groups, lr=0.02), []
    size = min(_BATCH, 2 * pairs.nnz)
    n_steps = int(np.clip(1.5 * weights.sum() / size, 50, 1000))
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, n_steps)
    shares = pairs.data.astype(np.float64) / pairs.data.sum(dtype=np.float64)
    axes = [0] + [int(table.family.rotated)] * (table.dim - 1)  # a flat normal stays round

    def logits(x: Tensor, y: Indices) -> Tensor:
        means, log_scales = space.spatial(loc[y]).float(), scales[y] + shifts[y][:, axes[:2]]
        return TEMPER / table.dim * log_densities(x, means, log_scales, space.curvature)

    for batch in np.random.default_rng(seed).choice(pairs.nnz, (n_steps, size), p=shares):
        loss = -logits(points[pairs.row[batch]], pairs.col[batch]).log_softmax(1).diagonal().mean()
        means = space.spatial(loc).float() / lengths
        turns, climbs = (means - starts).square().sum(1), (means.norm(dim=1) - 1).square()
        optimizer.zero_grad()
        (loss + (holds * (turns / 2 + 20 * (climbs + shifts.square().sum(1)))).sum()).backward()
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        report(len(losses), n_steps)
    with torch.no_grad():
        table.loc.data[rows] = loc.data
        table.log_scale.data[rows] += shifts.double()[:, axes]
        common = np.argsort(-weights, kind="stable")[:256]
        priors = torch.from_numpy(np.log(weights[common] / weights[common].sum())).float()
        parts = space.spatial(table.loc.data).float().split(1024)
        return torch.cat([(logits(x, common) + priors).logsumexp(1) for x in parts]).numpy(), losses
