"""A batch's samples and scores, and their derivatives.

The pairs of a batch are numbered through: first those with ancestors, then those with negatives.
"""

import triton.language as tl

from ....._kernels.cuda import maps, normal, tiles
from ....._kernels.cuda.launch import inline, kernel
from ....._kernels.cuda.tiles import Number, Pointer, own_rows
from .....nn import Batch
from .nodes import Table, load_nodes, load_points, shortened, store_slopes


@inline
def _ends(batch: Batch, pairs: Number, n_above: Number, n_each: Number) -> tuple[Number, Number]:
    """Each pair's target, or -1, and the place of its sample."""
    is_above, later = pairs < n_above, pairs - n_above
    ancestor = tl.load(batch.ancestors + pairs, is_above, 0)
    target = tl.where(is_above, ancestor, tl.load(batch.negatives + later, ~is_above, 0))
    return target, tl.where(is_above, tl.load(batch.owners + pairs, is_above, 0), later // n_each)


@kernel
def draw(
    table: Table,
    nodes: Pointer,
    noise: Pointer,
    points: Pointer,
    steps: Pointer,
    FORM: tl.constexpr,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    """``steps`` may be None. It gets them before their reflection."""
    places, exist = own_rows(size, BLOCK)
    q = load_nodes(table, tl.load(nodes + places), FORM)
    step = normal.color(q, shortened(q, load_points(noise, places, FORM), FORM), FORM)
    tiles.store(points + places * FORM.dim, maps.exp(q.mean, step).boost.point, exist, FORM.dim)
    if steps is not None:
        tiles.store(steps + places * FORM.dim, step, exist, FORM.dim)


@kernel
def score(
    table: Table,
    batch: Batch,
    points: Pointer,
    scores: Pointer,
    n_above: tl.int64,
    N_EACH: tl.constexpr,
    FORM: tl.constexpr,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    pairs, exist = own_rows(size, BLOCK)
    target, owner = _ends(batch, pairs, n_above, N_EACH)
    q = load_nodes(table, tl.maximum(target, 0), FORM)
    value = normal.log_prob(q, load_points(points, owner, FORM), FORM)
    tl.store(scores + pairs, tl.where(target < 0, -float("inf"), value), exist)


@kernel
def score_backward(
    table: Table,
    batch: Batch,
    points: Pointer,
    slopes: Pointer,
    terms: Pointer,
    targets: Pointer,
    d_points: Pointer,
    owners: Pointer,
    n_above: tl.int64,
    N_EACH: tl.constexpr,
    FORM: tl.constexpr,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    """Give each pair a term for its target and one for its owner; -1 for both, without a slope."""
    pairs, exist = own_rows(size, BLOCK)
    target, owner = _ends(batch, pairs, n_above, N_EACH)
    slope = tl.load(slopes + pairs)
    active = exist & (slope != 0) & (target >= 0)
    tl.store(targets + pairs, tl.where(active, target, -1), exist)
    tl.store(owners + pairs, tl.where(active, owner, -1), exist)
    if tl.sum(active.to(tl.int32)) > 0:
        q = load_nodes(table, tl.where(active, target, 0), FORM)
        found = maps.log(q.mean, load_points(points, owner, FORM))
        d_point, d_target = normal.log_prob_backward(q, found, slope, FORM)
        tiles.store(d_points + pairs * FORM.dim, d_point, active, FORM.dim)
        store_slopes(terms, pairs, d_target, active, FORM)


@kernel
def draw_backward(
    table: Table,
    nodes: Pointer,
    noise: Pointer,
    d_points: Pointer,
    n_active: Pointer,
    terms: Pointer,
    targets: Pointer,
    COASTS: tl.constexpr,
    FORM: tl.constexpr,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    """Give each sample a term for its node; -1 if it has no active pair and does not coast."""
    places, exist = own_rows(size, BLOCK)
    node = tl.load(nodes + places)
    q = load_nodes(table, node, FORM)
    short = shortened(q, load_points(noise, places, FORM), FORM)
    drawn = maps.exp(q.mean, normal.color(q, short, FORM))
    d_point, unscored = load_points(d_points, places, FORM), tl.zeros_like(drawn.square)
    d_node = normal.sample_backward(q, short, drawn, d_point, unscored, FORM)
    store_slopes(terms, places, d_node, exist, FORM)
    if not COASTS:
        node = tl.where(tl.load(n_active + places) > 0, node, -1)
    tl.store(targets + places, node, exist)
