"""Small networks that turn the evidence into a score for each candidate, and for none of them."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import Parameter
from torch.nn.functional import silu

from .._arrays import Indices

SHORTLIST = 24
N_RELATIONS = 5
"""Bits that say of two candidates: parent, child, ancestor, descendant, sibling."""
UNLIKELY = -1e4
_WIDTH, _RATE, _DECAY = 64, 5e-3, 0.5


class Cases(NamedTuple):
    """Terms with their candidates, as tensors."""

    features: Tensor
    valid: Tensor
    relations: Tensor
    """Shape ``(n, candidates, candidates)``, of bits."""

    def take(self, rows: Tensor | Indices | slice) -> "Cases":
        return Cases(*(tensor[rows] for tensor in self))


class _Layer(torch.nn.Module):
    """A linear map for each member of an ensemble."""

    def __init__(self, members: int, n_in: int, n_out: int, generator: torch.Generator) -> None:
        super().__init__()
        weight = torch.randn(members, n_in, n_out, generator=generator, dtype=torch.float32)
        self.weight = Parameter(weight * (0.5 / math.sqrt(n_in)))
        self.bias = Parameter(weight.new_zeros(members, 1, n_out))

    def forward(self, x: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, x.flatten(1, -2), self.weight).unflatten(1, x.shape[1:-1])


class _Scorer(torch.nn.Module):
    centre: Tensor
    gain: Tensor

    def __init__(self, members: int, n_features: int) -> None:
        super().__init__()
        self.members = members
        self.register_buffer("centre", torch.zeros(n_features, dtype=torch.float32))
        self.register_buffer("gain", torch.zeros(n_features, dtype=torch.float32))

    def adapt(self, cases: Cases) -> None:
        """Standardise the features. One that never varies in the examples is ignored."""
        some = slice(None, None, 1 + len(cases.valid) // 4000)
        sample = cases.features[some][cases.valid[some]].float()
        spread = sample.std(0, correction=0)
        self.centre, self.gain = sample.mean(0), (spread > 1e-4) / spread.clamp(min=0.05)

    def standard(self, features: Tensor) -> Tensor:
        return (features - self.centre).mul_(self.gain).clamp_(-8, 8)


class Sieve(_Scorer):
    """Scores each candidate by itself, to choose the shortlist."""

    def __init__(self, n_features: int, generator: torch.Generator) -> None:
        super().__init__(1, n_features)
        self.hidden, self.out = _Layer(1, n_features, 32, generator), _Layer(1, 32, 1, generator)

    def forward(self, cases: Cases) -> Tensor:
        """Cases and scores have the members along their first axis. The last score is for none."""
        scores = self.out(silu(self.hidden(self.standard(cases.features)))).squeeze(-1)
        return torch.nn.functional.pad(scores.masked_fill(~cases.valid, UNLIKELY), (0, 1))


class Reranker(_Scorer):
    """Scores the shortlist twice: each by itself, then knowing how its relatives have fared."""

    def __init__(self, members: int, n_features: int, generator: torch.Generator) -> None:
        super().__init__(members, n_features)
        width = _WIDTH

        def layer(n_in: int, n_out: int) -> _Layer:
            return _Layer(members, n_in, n_out, generator)

        self.hidden, self.first = layer(n_features, width), layer(width, 1)
        self.again, self.relatives = layer(width, width), layer(N_RELATIONS + 1, width)
        self.rivals, self.second, self.none = layer(width, width), layer(width, 1), layer(width, 1)

    def forward(self, cases: Cases) -> Tensor:
        """As `Sieve.forward`."""
        hidden = silu(self.hidden(self.standard(cases.features)))
        first = self.first(hidden).masked_fill(~cases.valid.unsqueeze(-1), UNLIKELY)
        shares = first.softmax(-2)
        bits = (cases.relations.unsqueeze(-2) & _BITS).bool().flatten(-3, -2).float()
        around = (bits @ shares).view(*shares.shape[:-1], N_RELATIONS)
        context = self.relatives(4 * (torch.cat([shares, around], -1) + 0.01).sqrt())
        rivals = self.rivals((shares * hidden).sum(-2, keepdim=True))
        hidden = silu(self.again(hidden) + context + rivals)
        none = self.none((shares * hidden).sum(-2, keepdim=True))
        return torch.cat([first + self.second(hidden), none], -2).squeeze(-1)


_BITS = (2 ** torch.arange(N_RELATIONS, dtype=torch.uint8)).unsqueeze(1)


@torch.no_grad()
def scores_of(network: Sieve | Reranker, cases: Cases) -> Tensor:
    """Shape ``(members, n, candidates + 1)``."""
    parts = (cases.take(slice(i, i + 256)) for i in range(0, len(cases.valid), 256))
    shared = (Cases(*(t.expand(network.members, *t.shape) for t in part)) for part in parts)
    return torch.cat([network(part) for part in shared], 1)


def surprise(scores: Tensor, truth: Tensor) -> Tensor:
    """Minus the log-probability of the true parents together; of none, if none is a candidate."""
    right = torch.cat([truth, ~truth.any(-1, keepdim=True)], -1)
    return scores.logsumexp(-1) - scores.masked_fill(~right, UNLIKELY).logsumexp(-1)


def train(
    network: Sieve | Reranker,
    cases: Cases,
    truth: Tensor,
    lessons: list[Indices],
    epochs: float,
    random: np.random.Generator,
    progress: Callable[[int, int], object],
) -> None:
    """Fit each member to its own rows of the cases, by AdamW with a rate that falls to 0."""
    network.adapt(cases)
    network.train()
    size = int(np.clip(len(lessons[0]) // 100, 32, 128))
    steps = max(60, round(epochs * len(lessons[0]) / size))
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=_DECAY, fused=True)
    draws = [_endless(rows, size, random) for rows in lessons]
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = _RATE * min((step + 1) / 10, 1 - step / steps)
        rows = torch.from_numpy(np.stack([next(draw) for draw in draws]))
        optimizer.zero_grad()
        with torch.enable_grad():
            surprise(network(cases.take(rows)), truth[rows]).mean(1).sum().backward()
        optimizer.step()
        progress(step + 1, steps)
    network.eval()


def _endless(rows: Indices, size: int, random: np.random.Generator) -> Iterator[Indices]:
    waiting = rows[:0]
    while True:
        while len(waiting) < size:
            waiting = np.concatenate([waiting, random.permutation(rows)])
        yield waiting[:size]
        waiting = waiting[size:]
