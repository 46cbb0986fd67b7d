"""Count the targets that outscore a wanted one, by the bounds of `backends.bounds`."""

import math
from typing import NamedTuple

import numpy as np

from ....._arrays import Array
from ....._kernels import normal
from ....._kernels.elementary import dot, log, maximum, sinh_ratio
from ....._kernels.jit import inline, kernel
from ....._kernels.lanes import LANES, Lanes, Tile, as_tile, bits, fill, sqrt, total, trailing_zeros
from ....._kernels.memory import gather
from ....._kernels.normal import Normal, Tiles
from ...bounds import SLACK
from .nodes import Parameters, Scratch, as_tiles, from_noise, load_nodes, load_vectors, take_lanes

GROUP = 4 * LANES
"""Targets that share a ball, and the distance limit of the first bound."""


class Targets(NamedTuple):
    """All targets, in groups; the last group is padded."""

    table: Parameters
    rows: Array
    """The target in each place."""
    terms: Array
    """Shape (n_tiles, dim + 1, LANES). The `Space.height` of the mean, and then the mean."""
    centers: Array
    """Such terms for the centre of each group."""
    extents: Array
    """Shape (len(centers), 3, LANES). A group's radius, widest scale and highest log-density."""
    narrowest: Array
    """Shape (n_nodes, 1): each node's least standard deviation."""
    axes: Array
    """For each group, if the fourth bound serves: its widest sideways scale, how far its means lie
    from the origin and their directions from one unit vector, at most, and then that vector."""


class Sources(NamedTuple):
    """The arguments of `Ranker.count_ahead`, and room for a score and a count for each wanted."""

    table: Parameters
    selves: Array
    offsets: Array
    wanted: Array
    scores: Array
    ahead: Array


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
    table: Parameters, source: int, samples: Samples, rows: Array, tiles: Tiles
) -> tuple[float, float]:
    """Fill ``samples.points``; return |mean of v| and rms|v|."""
    rows[:] = source
    node, shares = load_nodes(table, rows, rows[:0], tiles), as_tile(samples.shares)
    mean, square = tiles.d_mean, fill(0.0)
    for i in range(len(mean)):
        mean[i] = 0.0
    for part in range(len(shares)):
        noise, points = as_tile(samples.noise[part]), as_tile(samples.points[part])
        for i in range(len(mean)):
            tiles.aligned[i] = noise[i]
        v = from_noise(node, tiles).step
        square += shares[part] * dot(v, v)
        for i in range(len(mean)):
            mean[i] += shares[part] * v[i]
            points[i] = tiles.point[i]
    drift = 0.0
    for i in range(len(mean)):
        drift += total(mean[i]) ** 2
    return math.sqrt(drift), math.sqrt(total(square))


@inline
def _score(
    table: Parameters, target: int, least: float, samples: Samples, rows: Array, tiles: Tiles
) -> float:
    """The target's score; or, as soon as it must end under ``least``, some value under that."""
    rows[:] = target
    node, shares = load_nodes(table, rows, rows[:0], tiles), as_tile(samples.shares)
    result = node.log_peak[0]
    for part in range(len(shares)):
        value = normal.log_prob(node, as_tile(samples.points[part]), tiles)
        result -= total(shares[part] * (node.log_peak - value))
        if result < least:
            break
    return result


@inline
def _distance_limit(c: float, square: float, reach: Lanes) -> Lanes:
    """With |s|² = ``square``, d < reach means ``time(s)·height(t) - s·t < limit``."""
    half = reach * sinh_ratio(c / 4 * reach * reach)
    height = square / (1 + math.sqrt(1 + c * square))
    return half * half * (0.5 + 1e-12) + 1e-12 * (square + 1) - height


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
def _find_center(c: float, samples: Samples, center: Tile) -> float:
    """Put the samples' mean in all lanes of ``center``; return the farthest one's radius."""
    shares, square, most = as_tile(samples.shares), fill(0.0), 0.0
    for i in range(len(center)):
        center[i] = 0.0
    for part in range(len(shares)):
        points = as_tile(samples.points[part])
        square = maximum(square, dot(points, points))
        for i in range(len(center)):
            center[i] += total(shares[part] * points[i])
    for j in range(LANES):
        most = max(most, square[j])
    return math.asinh(math.sqrt(c * most)) / math.sqrt(c)


@inline
def _sideways(c: float, axes: Array, center: Tile, radius: float) -> Lanes:
    """The fourth bound: the least Mahalanobis length of the samples, under any of each group."""
    group, axis = as_tile(axes), as_tile(axes[3:])
    along, square, distance = dot(axis, center), fill(0.0), group[1] + radius
    for i in range(len(axis)):
        across = center[i] - along * axis[i]
        square += across * across
    least = sqrt(square) - sqrt(dot(center, center)) * (group[2] + 1e-14)
    return least * (1 - SLACK) / (group[0] * sinh_ratio(c * distance * distance))


@inline
def _screen(
    mean: Array, drift: float, worst: float, targets: Targets, samples: Samples, out: Array, x: Tile
) -> int:
    """List the targets that the first and fourth bounds leave, and return their number."""
    c, square, count = targets.table.curvature, 0.0, 0
    for value in mean:
        square += value * value
    lead = math.sqrt(1 + c * square)
    radius = _find_center(c, samples, x) if len(targets.axes) else 0.0
    for part in range(len(targets.centers)):
        center, extent = as_tile(targets.centers[part]), as_tile(targets.extents[part])
        room = sqrt(2.0 * maximum(extent[2] - worst, 0.0))
        gap, reach = center[0] * lead, drift + extent[1] * room
        for i, value in enumerate(mean, 1):
            gap -= center[i] * value
        groups = bits(gap < _distance_limit(c, square, reach + extent[0]))
        if len(targets.axes):
            groups &= bits(_sideways(c, targets.axes[part], x, radius) < room + SLACK)
        if not groups:
            continue
        limit = _distance_limit(c, square, reach)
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
    node: Normal, narrowest: Lanes, mean: Tile, drift: Lanes, spread: Lanes, tiles: Tiles
) -> Lanes:
    """The second bound, for the targets in ``node`` and sources with the given ``mean``."""
    found = normal.measure(node, mean, tiles)
    length = maximum(sqrt(found.mahalanobis) - spread / narrowest, 0.0)
    distance = maximum(found.shrink * sqrt(found.boost.square) - drift, 0.0)
    log_volume = (len(mean) - 1) * log(sinh_ratio(node.mean.c * distance * distance))
    return node.log_peak - (0.5 * length * length + log_volume) * (1 - SLACK) + SLACK


@kernel
def count_ahead(
    sources: Sources,
    targets: Targets,
    samples: Samples,
    near: Array,
    related: Array,
    scratch: Scratch,
) -> None:
    """``near`` is scratch with a place for each target; ``related`` has one more, and holds -1."""
    tiles, rows, contenders = as_tiles(scratch), scratch.rows[0], scratch.rows[1]
    table, mean = targets.table, tiles.d_point
    for source, own in enumerate(sources.selves):
        drift, spread = _draw(sources.table, source, samples, rows, tiles)
        load_vectors(sources.table.loc, rows, mean)
        first, last = sources.offsets[source], sources.offsets[source + 1]
        related[own], worst = source, math.inf
        for p in range(first, last):
            related[sources.wanted[p]] = source
            sources.scores[p] = _score(table, sources.wanted[p], -math.inf, samples, rows, tiles)
            worst = min(worst, sources.scores[p])
        spatial = sources.table.loc[source, -table.dim :]
        count = _screen(spatial, drift, worst, targets, samples, near, tiles.d_mean)
        for start in range(0, count, LANES):
            used = take_lanes(near[:count], start, contenders)
            node = load_nodes(table, contenders, contenders[:0], tiles)
            narrowest = gather(targets.narrowest, contenders, 0)
            bound = upper_bound(node, narrowest, mean, fill(drift), fill(spread), tiles)
            for j in range(used):
                if not bound[j] < worst and related[contenders[j]] != source:
                    value = _score(table, contenders[j], worst, samples, rows, tiles)
                    for p in range(first, last):
                        sources.ahead[p] += not value < sources.scores[p]
