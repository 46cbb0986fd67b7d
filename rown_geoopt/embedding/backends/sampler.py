"""Draw batches in plain torch, on any device. The other backends override parts of it.

No shape here depends on a tensor's values, so nothing waits for the device. The host gives one
number a call, from which a counter makes the others. The negatives of `mixed` and `uniform` are
exactly the compiled ones.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..._arrays import Indices, Ragged
from . import proposals as rules
from .proposals import ATTEMPTS, MIX, N_HARD, N_NEGATIVES, Neighbourhood


class Deal(NamedTuple):
    """A batch that is not drawn yet: nodes, each with its row of ``partners``.

    A stepper that gets one also does the work of `Sampler.mixed` and `Sampler.keep_hardest`, a few
    nodes at a time, so that their pairs never leave the processor's cache.
    """

    nodes: Tensor
    partners: Ragged
    hard: Tensor
    near: Neighbourhood
    seed: int


class Sampler:
    """The lookups and the random choices of a batch. On the CPU all backends draw alike.

    A node's ``partners`` are never its negatives. ``parent`` is a forest over the nodes, with -1
    for a root, along which hard negatives are sought. A row of ``hard`` holds a node's hardest
    negatives, or -1. ``favour`` is as in `proposals.as_neighbourhood`.
    """

    def __init__(
        self,
        partners: Ragged,
        parent: Indices,
        random: np.random.Generator,
        device: torch.device,
        favour: int = 1,
    ) -> None:
        self._partners, self._parent, self._random, self._device = partners, parent, random, device
        self._favour = favour

    @cached_property
    def _near(self) -> Neighbourhood:
        near = rules.as_neighbourhood(self._partners, self._parent, self._favour)
        arrays = map(torch.from_numpy, near)
        return Neighbourhood(*(array.to(self._device, torch.int64) for array in arrays))  # type: ignore[arg-type]

    @cached_property
    def _related(self) -> Tensor:
        """``node·n_nodes + other`` for the node itself and each of its partners, ascending."""
        pairs, size = self._partners, len(self._parent)
        keys = np.append(pairs.owners * size + pairs.values, np.arange(size) * (size + 1))
        return torch.from_numpy(np.sort(keys)).to(self._device)

    def _count(self, *shape: int) -> Tensor:
        return torch.arange(math.prod(shape), device=self._device).view(shape)

    def _bits(self, counter: Tensor) -> Tensor:
        """SplitMix64 under a new seed, in signed integers that wrap around."""
        x = counter * _signed(rules.GOLDEN) + int(self._random.integers(2**63))
        for shift, factor in rules.ROUNDS:
            x = (x ^ _high(x, shift)) * _signed(factor)
        return x

    def normal(self, *shape: int) -> Tensor:
        if self._device.type == "cpu":
            return torch.from_numpy(self._random.standard_normal(shape))
        return _normal(self._bits(self._count(*shape)))

    def below(self, bound: int, *shape: int) -> Tensor:
        if self._device.type == "cpu":
            return torch.from_numpy(self._random.integers(bound, size=shape))
        return _below(self._bits(self._count(*shape)), bound)

    def defer(self, nodes: Tensor, partners: Ragged, hard: Tensor) -> Deal | None:
        """What stands for `take` and `mixed`, if this backend's stepper takes a `Deal`."""
        return None

    def take(self, offsets: Tensor, values: Tensor, rows: Tensor, size: int) -> tuple[Tensor, ...]:
        """The ``size`` values in some rows of a `Ragged`, and for each the place of its row."""
        stops = offsets[rows + 1]
        ends, places = (stops - offsets[rows]).cumsum(0), self._count(size)
        owners = torch.searchsorted(ends, places, right=True)
        return values[places + (stops - ends)[owners]], owners

    def mixed(self, nodes: Tensor, hard: Tensor) -> Tensor:
        """For each node, its hard negatives and fresh ones."""
        node = nodes[:, None]
        bits = self._bits(node[..., None] * ATTEMPTS + self._count(ATTEMPTS // len(MIX), len(MIX)))
        fresh = [_propose(self._near, hard, node, kind, bits[..., j]) for j, kind in enumerate(MIX)]
        candidates = torch.cat([hard[nodes].long(), torch.stack(fresh, -1).flatten(1)], 1)
        usable = self._is_negative(nodes, candidates) & _is_first(candidates)
        return _leading(candidates, usable, N_NEGATIVES)

    def uniform(self, nodes: Tensor, first: int) -> Tensor:
        """One uniform negative for each node. ``first`` is their place in the whole batch."""
        bits = self._bits(first * ATTEMPTS + self._count(len(nodes), ATTEMPTS))
        candidates = _below(bits, len(self._parent))
        return _leading(candidates, self._is_negative(nodes, candidates), 1)

    def keep_hardest(self, hard: Tensor, nodes: Tensor, negatives: Tensor, scores: Tensor) -> None:
        """Store each node's best-scoring negatives, the best first."""
        hard[nodes] = negatives.gather(1, scores.topk(N_HARD).indices).to(hard.dtype)

    def _is_negative(self, nodes: Tensor, candidates: Tensor) -> Tensor:
        keys = nodes[:, None] * len(self._parent) + candidates
        # The greatest key of all is the last node's own, so every search ends inside.
        return (self._related[torch.searchsorted(self._related, keys)] != keys) & (candidates >= 0)


def _signed(number: int) -> int:
    return number - 2**64 if number >= 2**63 else number


def _high(bits: Tensor, shift: int) -> Tensor:
    """An unsigned shift to the right."""
    return bits >> shift & (1 << 64 - shift) - 1


def _below(bits: Tensor, bound: Tensor | int) -> Tensor:
    return (bits & 0xFFFFFFFF) * bound >> 32


def _normal(bits: Tensor) -> Tensor:
    return math.sqrt(2) * torch.erfinv((_high(bits, 12).double() + 0.5) * 2.0**-51 - 1)


def _child(near: Neighbourhood, node: Tensor, bits: Tensor) -> Tensor:
    start, stop = (near.child_offsets[node.clamp(min=0) + end] for end in (0, 1))
    child = near.children[start + _below(bits, stop - start)]
    return child.masked_fill((node < 0) | (stop == start), -1)


def _propose(near: Neighbourhood, hard: Tensor, node: Tensor, kind: int, bits: Tensor) -> Tensor:
    more = bits >> 32
    if kind == rules.UNIFORM:
        return _below(bits, len(hard))
    if kind == rules.GENERAL:
        return near.general[_below(bits, len(near.general))]
    if kind == rules.RELATIVE:
        start, stop = near.partner_offsets[node], near.partner_offsets[node + 1]
        return _child(near, near.partners[start + _below(bits, stop - start)], more)
    if kind == rules.SIBLINGS_RIVAL:
        return hard[_child(near, near.parent[node], more), _below(bits, N_HARD)].long()
    rival = hard[node, _below(bits, N_HARD)].long()
    if kind == rules.RIVALS_CHILD:
        return _child(near, rival, more)
    if kind == rules.RIVALS_PARENT:
        parent = near.parent[rival]
        return parent.masked_fill((rival < 0) | (parent == len(hard)), -1)
    return hard[rival, _below(more, N_HARD)].long().masked_fill(rival < 0, -1)


def _is_first(values: Tensor) -> Tensor:
    """Whether no earlier entry of the row is equal."""
    ordered, order = values.sort(dim=1, stable=True)
    is_new = ordered.diff(dim=1, prepend=ordered[:, :1] - 1) != 0
    return torch.empty_like(is_new).scatter_(1, order, is_new)


def _leading(values: Tensor, usable: Tensor, count: int) -> Tensor:
    """The first ``count`` usable values of each row, filled up with -1."""
    places = (usable.cumsum(1) - 1).masked_fill(~usable, count).clamp(max=count)
    return values.new_full((len(values), count + 1), -1).scatter_(1, places, values)[:, :count]
