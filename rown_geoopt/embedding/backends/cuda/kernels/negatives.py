"""Draw nodes that are not partners, and keep the hardest of them, by the rules of `proposals`.

A tile has a row for each node, and a column for each of its candidates.
"""

from typing import TypeAlias

import triton.language as tl

from ....._kernels.cuda.launch import inline, kernel, padded
from ....._kernels.cuda.tiles import Mask, Number, Pointer, own_rows
from ... import proposals as rules
from ...proposals import Neighbourhood

Tile: TypeAlias = tl.tensor


WIDTH = padded(rules.N_HARD + rules.ATTEMPTS)
KINDS = [rules.MIX[turn % len(rules.MIX)] for turn in range(rules.ATTEMPTS)]

_WIDTH, _ATTEMPTS = tl.constexpr(WIDTH), tl.constexpr(rules.ATTEMPTS)
_N_HARD, _N_NEGATIVES = tl.constexpr(rules.N_HARD), tl.constexpr(rules.N_NEGATIVES)
_UNIFORM, _GENERAL, _RELATIVE = map(tl.constexpr, (rules.UNIFORM, rules.GENERAL, rules.RELATIVE))
_SIBLINGS_RIVAL, _RIVALS_CHILD = map(tl.constexpr, (rules.SIBLINGS_RIVAL, rules.RIVALS_CHILD))
_RIVALS_PARENT, _RIVALS_RIVAL = map(tl.constexpr, (rules.RIVALS_PARENT, rules.RIVALS_RIVAL))
_GOLDEN = tl.constexpr(rules.GOLDEN)
_SHIFT_1, _FACTOR_1, _SHIFT_2, _FACTOR_2, _SHIFT_3, _ = (
    tl.constexpr(number) for pair in rules.ROUNDS for number in pair
)


@inline
def _random(seed: Number, counter: Tile) -> Tile:
    """SplitMix64: 64 random bits for each ``counter``."""
    x = seed.to(tl.uint64) + counter.to(tl.uint64) * _GOLDEN
    x = (x ^ (x >> _SHIFT_1)) * _FACTOR_1
    x = (x ^ (x >> _SHIFT_2)) * _FACTOR_2
    return x ^ (x >> _SHIFT_3)


@inline
def _below(bits: Tile, bound: Tile) -> Tile:
    """A number in ``range(bound)``, from the low 32 bits."""
    return (bits & 0xFFFFFFFF).to(tl.int64) * bound >> 32


@inline
def _one_of(offsets: Pointer, values: Pointer, x: Tile, bits: Tile, where: Mask) -> Tile:
    """In ``where``, go from x to a member of its list; to -1 if there is none."""
    hops = where & (x >= 0)
    start = tl.load(offsets + x, hops, 0)
    count = tl.load(offsets + x + 1, hops, 0) - start
    return tl.where(where, tl.load(values + start + _below(bits, count), count > 0, -1), x)


@inline
def _rival(hard: Pointer, x: Tile, bits: Tile, where: Mask) -> Tile:
    """In ``where``, go from x to one of its hard negatives."""
    rival = tl.load(hard + x * _N_HARD + _below(bits, _N_HARD), where & (x >= 0), -1)
    return tl.where(where, rival, x)


@inline
def _parent(near: Neighbourhood, x: Tile, where: Mask) -> Tile:
    return tl.where(where, tl.load(near.parent + x, where & (x >= 0), -1), x)


@inline
def _propose(
    near: Neighbourhood, hard: Pointer, x: Tile, kind: Tile, bits: Tile, n_nodes: Number
) -> Tile:
    """Walk from the node x to a candidate of each local kind, or to -1."""
    by_sibling, by_partner, more = kind == _SIBLINGS_RIVAL, kind == _RELATIVE, bits >> 32
    to_child, to_parent = kind == _RIVALS_CHILD, kind == _RIVALS_PARENT
    to_rival = kind == _RIVALS_RIVAL
    x = _one_of(near.partner_offsets, near.partners, x, bits, by_partner)
    x = _rival(hard, x, bits, to_child | to_parent | to_rival)
    x = _parent(near, x, by_sibling | to_parent)
    x = _one_of(near.child_offsets, near.children, x, more, by_partner | by_sibling | to_child)
    x = _rival(hard, x, tl.where(by_sibling, bits, more), by_sibling | to_rival)
    return tl.where(x == n_nodes, -1, x)


@inline
def _is_negative(near: Neighbourhood, node: Number, candidates: Tile) -> Mask:
    start = tl.load(near.partner_offsets + node)
    count = tl.load(near.partner_offsets + node + 1) - start
    usable = (candidates >= 0) & (candidates != node[:, None])
    for turn in range(tl.max(count)):
        usable &= candidates != tl.load(near.partners + start + turn, turn < count, -1)[:, None]
    return usable


@inline
def _count(holds: Mask) -> Tile:
    """For each entry of a tile, the others in its row for which something holds."""
    return tl.sum(holds.to(tl.int32), 2)


@inline
def _is_first(values: Tile) -> Mask:
    """Whether no earlier entry of the row is equal."""
    place, small = tl.arange(0, _WIDTH), values.to(tl.int32)
    return _count((small[:, :, None] == small[:, None, :]) & (place < place[:, None])) == 0


@inline
def _store_leading(
    out: Pointer, values: Tile, usable: Mask, exist: Mask, COUNT: tl.constexpr
) -> None:
    """The first ``COUNT`` usable values of each row, filled up with -1."""
    ones, place = usable.to(tl.int32), tl.arange(0, _WIDTH)[None, :]
    ranks, is_spare = tl.cumsum(ones, 1) - 1, place >= tl.sum(ones, 1)[:, None]
    tl.store(out[:, None] + ranks, values, exist[:, None] & usable & (ranks < COUNT))
    tl.store(out[:, None] + place, -1, exist[:, None] & is_spare & (place < COUNT))


@kernel
def random_bits(
    counters: Pointer, out: Pointer, seed: tl.int64, size: tl.int64, BLOCK: tl.constexpr
) -> None:
    places, exist = own_rows(size, BLOCK)
    tl.store(out + places, _random(seed, tl.load(counters + places)).to(tl.int64), exist)


@kernel
def draw_mixed(
    near: Neighbourhood,
    hard: Pointer,
    nodes: Pointer,
    kinds: Pointer,
    out: Pointer,
    seed: tl.int64,
    n_nodes: tl.int64,
    n_general: tl.int64,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    """Fill each node's row with distinct negatives: its hard ones, then fresh ones of each kind."""
    rows, exist = own_rows(size, BLOCK)
    node, place = tl.load(nodes + rows), tl.arange(0, _WIDTH)[None, :]
    x, turn = tl.broadcast(node[:, None], place - _N_HARD)
    is_fresh = (turn >= 0) & (turn < _ATTEMPTS)
    kind, bits = tl.load(kinds + turn, is_fresh, -1), _random(seed, x * _ATTEMPTS + turn)
    fresh = _propose(near, hard, x, kind, bits, n_nodes)
    fresh = tl.where(kind == _UNIFORM, _below(bits, n_nodes), fresh)
    general = tl.load(near.general + _below(bits, n_general), kind == _GENERAL, -1)
    fresh = tl.where(kind == _GENERAL, general, fresh)
    candidates = tl.where(is_fresh, fresh, tl.load(hard + x * _N_HARD + place, turn < 0, -1))
    usable = _is_negative(near, node, candidates) & _is_first(candidates)
    _store_leading(out + rows * _N_NEGATIVES, candidates, usable, exist, _N_NEGATIVES)


@kernel
def draw_uniform(
    near: Neighbourhood,
    nodes: Pointer,
    out: Pointer,
    seed: tl.int64,
    n_nodes: tl.int64,
    first: tl.int64,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    """One uniform negative for each node, if one is met. ``first`` is their place in the batch."""
    rows, exist = own_rows(size, BLOCK)
    turn = tl.arange(0, _WIDTH)[None, :]
    candidates = _below(_random(seed, (first + rows[:, None]) * _ATTEMPTS + turn), n_nodes)
    usable = _is_negative(near, tl.load(nodes + rows), candidates) & (turn < _ATTEMPTS)
    _store_leading(out + rows, candidates, usable, exist, 1)


@kernel
def keep_hardest(
    hard: Pointer,
    nodes: Pointer,
    negatives: Pointer,
    scores: Pointer,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    """Store each node's best-scoring negatives, the best first."""
    rows, exist = own_rows(size, BLOCK)
    place = tl.arange(0, _N_NEGATIVES)
    at = rows[:, None] * _N_NEGATIVES + place
    score = tl.load(scores + at)
    own, other = score[:, :, None], score[:, None, :]
    ranks = _count((other > own) | ((other == own) & (place < place[:, None])))
    out = hard + tl.load(nodes + rows)[:, None] * _N_HARD
    tl.store(out + ranks, tl.load(negatives + at), exist[:, None] & (ranks < _N_HARD))
