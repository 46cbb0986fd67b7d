"""Count the targets that outscore a wanted one, by the first three bounds of `backends.bounds`.

A row of ``pairs`` holds a source and a target.
"""

from typing import Any, NamedTuple

import triton.language as tl

from ....._kernels.cuda import maps, normal
from ....._kernels.cuda.launch import inline, kernel
from ....._kernels.cuda.tiles import Number, Pointer, dot, own_rows
from ... import bounds
from .nodes import Table, load_means, load_nodes, load_points

_SLACK = tl.constexpr(bounds.SLACK)


class Sources(NamedTuple):
    terms: Any
    """Shape (dim + 1, n). The `Space.height` of each mean, and then the mean."""
    drift: Any
    """|mean of v|"""
    spread: Any
    """rms|v|"""
    worst: Any
    """The lowest score of a wanted target."""


class Targets(NamedTuple):
    terms: Any
    peak: Any
    narrowest: Any
    widest: Any


@inline
def _height_beyond(distance: Number, c: Number) -> Number:
    """At least `Space.height_at`, in float32. The slack covers that type's error."""
    x = tl.sqrt(c) * distance / 2
    ratio = tl.minimum(tl.exp(x * x / 6), tl.exp(x) / (2 * x))  # both exceed sinh(x)/x
    return distance * distance * ratio * ratio * (0.5 + _SLACK) + 1e-30


@kernel
def screen(
    table: Table,
    targets: Targets,
    sources: Sources,
    near: Pointer,
    n_sources: tl.int64,
    AT_ONCE: tl.constexpr,
    FORM: tl.constexpr,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    """The first bound. ``near`` has a row for each source, and a column for each target."""
    target, exist = own_rows(size, BLOCK)
    c, height = tl.load(table.curvature), tl.load(targets.terms + target)
    peak, widest = tl.load(targets.peak + target), tl.load(targets.widest + target).to(tl.float32)
    for first in range(0, n_sources, AT_ONCE):
        wanted = first + tl.arange(0, AT_ONCE)[:, None]
        source = tl.minimum(wanted, n_sources - 1)
        own = tl.load(sources.terms + source)
        gap = (own + height + c * own * height) * (1 - 1e-12)
        for i in range(1, FORM.dim + 1):
            x = tl.load(sources.terms + i * n_sources + source)
            gap -= x * tl.load(targets.terms + i * size + target)
        room = tl.sqrt(2 * tl.maximum((peak - tl.load(sources.worst + source)).to(tl.float32), 0.0))
        reach = tl.load(sources.drift + source).to(tl.float32) + widest * room
        is_far = gap.to(tl.float32) > _height_beyond(reach, c.to(tl.float32))
        tl.store(near + source * size + target, ~is_far, exist & (wanted < n_sources))


@kernel
def contend(
    table: Table,
    targets: Targets,
    sources: Sources,
    own: Table,
    pairs: Pointer,
    kept: Pointer,
    FORM: tl.constexpr,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    """The second bound."""
    places, exist = own_rows(size, BLOCK)
    source, target = tl.load(pairs + 2 * places), tl.load(pairs + 2 * places + 1)
    q = load_nodes(table, target, FORM)
    found = maps.log(q.mean, load_means(own, source, FORM))
    noise = normal.whiten(q, found.step, FORM)
    leeway = tl.load(sources.spread + source) / tl.load(targets.narrowest + target)
    length = tl.maximum(tl.sqrt(dot(noise, noise)) - leeway, 0.0)
    distance = found.shrink * tl.sqrt(found.boost.square) - tl.load(sources.drift + source)
    distance = tl.maximum(distance, 0.0)
    log_volume = tl.log(maps.sinh_ratio(q.mean.c * distance * distance)) * (FORM.dim - 1)
    bound = normal.log_peak(q, FORM) - (0.5 * length * length + log_volume) * (1 - _SLACK) + _SLACK
    tl.store(kept + places, ~(bound < tl.load(sources.worst + source)), exist)


@kernel
def mean_scores(
    table: Table,
    points: Pointer,
    worst: Pointer,
    pairs: Pointer,
    scores: Pointer,
    n_samples: tl.int32,
    FORM: tl.constexpr,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    """Each pair's score; or, once a whole block must end under their ``worst``, values under it."""
    places, exist = own_rows(size, BLOCK)
    source = tl.load(pairs + 2 * places)
    q = load_nodes(table, tl.load(pairs + 2 * places + 1), FORM)
    peak, least, share = (
        normal.log_peak(q, FORM),
        tl.load(worst + source),
        1 / n_samples.to(tl.float64),
    )
    score, done = peak, 0
    while (done < n_samples) & (tl.sum((~(score < least)).to(tl.int32)) > 0):
        point = load_points(points, source * n_samples + done, FORM)
        score -= (peak - normal.log_prob(q, point, FORM)) * share
        done += 1
    tl.store(scores + places, score, exist)


@kernel
def count(
    pairs: Pointer,
    scores: Pointer,
    offsets: Pointer,
    wanted: Pointer,
    ahead: Pointer,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    """Count each pair for those of its source's ``wanted`` scores that are no higher."""
    places, exist = own_rows(size, BLOCK)
    source, score = tl.load(pairs + 2 * places), tl.load(scores + places)
    first = tl.load(offsets + source)
    n_wanted = tl.where(exist, tl.load(offsets + source + 1) - first, 0)
    for turn in range(tl.max(n_wanted)):
        is_behind = score < tl.load(wanted + first + turn, turn < n_wanted, 0.0)
        tl.atomic_add(ahead + first + turn, 1, (turn < n_wanted) & ~is_behind, sem="relaxed")
