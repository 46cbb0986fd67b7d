"""Count, for each ancestor of a node, the other nodes that score at least as well.

A score is the mean of log q_t over the samples of q_s. Most targets t never get one, because an
upper bound already puts them behind the worst ancestor. The bounds are theorems, so the counts are
those of brute force. With d the distance of the means, and v the samples' tangent vectors:

1. By convexity, a sample's mean distance from t's mean is at least d - |mean of v|. Taking t's
   widest scale, this rules out all t beyond a distance, at the cost of one inner product. The
   same product with the centre of a ball rules out a whole group of targets in it.
2. The logarithmic map shrinks distances. So in t's frame the samples lie within rms|v| of s's
   mean, and their Mahalanobis length is at least that of the mean, less rms|v|/(t's least scale).
3. No sample scores above t's peak density, so a sum that has fallen behind cannot catch up.
"""

import math
from typing import NamedTuple

import numpy as np

from ..._arrays import Array
from ..._kernels.elementary import dot, exp, log, maximum, sinh_ratio
from ..._kernels.jit import inline, kernel
from ..._kernels.lanes import LANES, Lanes, Tile, as_tile, bits, fill, sqrt, total, trailing_zeros
from ..._kernels.memory import gather
from . import density
from .nodes import Node, Scratch, Table, Work, as_work, load_nodes, load_vectors, take_lanes

GROUP = 4 * LANES
"""Targets that share a ball, and the distance limit of the first bound."""
SLACK = 1e-4  # loosens the second bound by more than its rounding error


class Targets(NamedTuple):
    """All nodes, in groups; the last group is padded."""

    rows: Array
    """The node in each place."""
    terms: Array
    """Shape (n_tiles, dim + 1, LANES). Time, or |t|²/2 if Euclidean, and then the mean t."""
    centers: Array
    """Such terms for the centre of each group."""
    extents: Array
    """Shape (len(centers), 3, LANES). A group's radius, widest scale and highest log-density."""
    narrowest: Array
    """Shape (n_nodes, 1): each node's least standard deviation."""


class Sources(NamedTuple):
    """The nodes to score, with their ancestors, and room for the results."""

    nodes: Array
    offsets: Array
    ancestors: Array
    scores: Array
    ahead: Array
    """For each ancestor, the number of non-ancestors that score at least as well."""


class Samples(NamedTuple):
    """The samples of a node, padded to whole tiles."""

    noise: Array
    """Shape (n_tiles, dim, LANES)."""
    shares: Array
    """Shape (n_tiles, LANES): 1/n_samples, and 0 in the padding."""
    points: Array
    """Scratch, shaped like ``noise``."""


@inline
def _draw(
    table: Table, source: int, samples: Samples, rows: Array, work: Work
) -> tuple[float, float]:
    """Fill ``samples.points``; return |mean of v| and rms|v|."""
    rows[:] = source
    node, shares = load_nodes(table, rows, rows[:0], work), as_tile(samples.shares)
    mean, square = work.d_mean, fill(0.0)
    for i in range(len(mean)):
        mean[i] = 0.0
    for part in range(len(shares)):
        noise, points = as_tile(samples.noise[part]), as_tile(samples.points[part])
        for i in range(len(mean)):
            work.aligned[i] = noise[i]
        v = density.sample(node, work)
        square += shares[part] * dot(v, v)
        for i in range(len(mean)):
            mean[i] += shares[part] * v[i]
            points[i] = work.point[i]
    drift = 0.0
    for i in range(len(mean)):
        drift += total(mean[i]) ** 2
    return math.sqrt(drift), math.sqrt(total(square))


@inline
def _score(
    table: Table, target: int, least: float, samples: Samples, rows: Array, work: Work
) -> float:
    """The target's score; or, as soon as it must end under ``least``, some value under that."""
    rows[:] = target
    node, shares = load_nodes(table, rows, rows[:0], work), as_tile(samples.shares)
    peak = density.log_peak(node)
    result = peak[0]
    for part in range(len(shares)):
        value = density.log_density(node, as_tile(samples.points[part]), work)
        result -= total(shares[part] * (peak - value))
        if result < least:
            break
    return result


@inline
def _distance_limit(hyperbolic: bool, square: float, reach: Lanes) -> Lanes:
    """For a source with |s|² = ``square``, d < reach means ``lead·terms[0] - s·t < limit``.

    If hyperbolic, cosh d = s₀·t₀ - s·t, and the lead is s₀. Else (d² - |s|²)/2 = |t|²/2 - s·t.
    """
    limit = (exp(reach) + exp(-reach)) / 2 if hyperbolic else reach * reach / 2
    return limit * (1 + 1e-12) + 1e-12 * (square + 1) - (0.0 if hyperbolic else square / 2)


@inline
def _within(terms: Array, mean: Array, lead: float, limit: float) -> np.uint64:
    """One bit for each target of four tiles; four sums at once keep the processor busy."""
    a, b, c, d = as_tile(terms[0]), as_tile(terms[1]), as_tile(terms[2]), as_tile(terms[3])
    p, q, r, s = a[0] * lead, b[0] * lead, c[0] * lead, d[0] * lead
    for i, value in enumerate(mean, 1):
        p, q, r, s = p - a[i] * value, q - b[i] * value, r - c[i] * value, s - d[i] * value
    low, high = (
        bits(p < limit) | bits(q < limit) << LANES,
        bits(r < limit) | bits(s < limit) << LANES,
    )
    return low | high << 2 * LANES


@inline
def _screen(
    table: Table, source: int, drift: float, worst: float, targets: Targets, out: Array
) -> int:
    """The first bound: list the targets that it cannot rule out, and return their number."""
    mean, square, count = table.loc[source, int(table.hyperbolic) :], 0.0, 0
    for value in mean:
        square += value * value
    lead = math.sqrt(1 + square) if table.hyperbolic else 1.0
    for part in range(len(targets.centers)):
        center, extent = as_tile(targets.centers[part]), as_tile(targets.extents[part])
        reach = drift + extent[1] * sqrt(2.0 * maximum(extent[2] - worst, 0.0))
        gap = center[0] * lead
        for i, value in enumerate(mean, 1):
            gap -= center[i] * value
        groups = bits(gap < _distance_limit(table.hyperbolic, square, reach + extent[0]))
        if not groups:
            continue
        limit = _distance_limit(table.hyperbolic, square, reach)
        while groups:
            lane = trailing_zeros(groups)
            groups &= groups - np.uint64(1)
            first = (part * LANES + lane) * GROUP
            near = _within(targets.terms[first // LANES :], mean, lead, limit[lane])
            while near:
                out[count] = targets.rows[first + trailing_zeros(near)]
                count += 1
                near &= near - np.uint64(1)
    return count


@inline
def upper_bound(
    node: Node, narrowest: Lanes, mean: Tile, drift: Lanes, spread: Lanes, work: Work
) -> Lanes:
    """The second bound, for the targets in ``node`` and sources with the given ``mean``."""
    _, square, f, mahalanobis = density.measure(node, mean, work)
    length = maximum(f * sqrt(mahalanobis) - spread / narrowest, 0.0)
    cost = 0.5 * length * length
    if node.hyperbolic:
        distance = maximum(f * sqrt(square) - drift, 0.0)
        cost += (len(mean) - 1) * log(sinh_ratio(distance * distance))
    return density.log_peak(node) - cost * (1 - SLACK) + SLACK


@kernel
def count_ahead(
    table: Table,
    targets: Targets,
    sources: Sources,
    samples: Samples,
    near: Array,
    related: Array,
    scratch: Scratch,
) -> None:
    """``near`` is scratch with a place for each target; ``related`` likewise, filled with -1."""
    work, rows, contenders = as_work(scratch), scratch.rows[0], scratch.rows[1]
    mean = work.d_point
    for b, source in enumerate(sources.nodes):
        drift, spread = _draw(table, source, samples, rows, work)
        load_vectors(table.loc, rows, mean)
        first, last = sources.offsets[b], sources.offsets[b + 1]
        related[source], worst = source, math.inf
        for p in range(first, last):
            related[sources.ancestors[p]] = source
            sources.scores[p] = _score(table, sources.ancestors[p], -math.inf, samples, rows, work)
            worst = min(worst, sources.scores[p])
        count = _screen(table, source, drift, worst, targets, near)
        for start in range(0, count, LANES):
            used = take_lanes(near[:count], start, contenders)
            node = load_nodes(table, contenders, contenders[:0], work)
            narrowest = gather(targets.narrowest, contenders, 0)
            bound = upper_bound(node, narrowest, mean, fill(drift), fill(spread), work)
            for j in range(used):
                if not bound[j] < worst and related[contenders[j]] != source:
                    value = _score(table, contenders[j], worst, samples, rows, work)
                    for p in range(first, last):
                        sources.ahead[p] += not value < sources.scores[p]
