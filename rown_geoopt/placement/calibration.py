"""Scores to probabilities that hold on examples which the ranker has not seen."""

from collections.abc import Callable

import torch
from torch import Tensor

from .._arrays import Array
from .ranker import surprise


def fit(scores: Tensor, truth: Tensor, defined: Array) -> Tensor:
    """Shape ``(2, 3)``: the settings for terms without a definition, and for those with one."""
    kinds = (defined == kind for kind in (False, True))
    groups = (torch.from_numpy(alike | ~alike.any()) for alike in kinds)
    return torch.stack([_fit(scores[alike], truth[alike]) for alike in groups])


def apply(settings: Tensor, scores: Tensor, defined: Array) -> Array:
    """The probability of each candidate."""
    return _probabilities(scores.double(), settings[defined.astype(int)].double()).numpy()


def _probabilities(scores: Tensor, settings: Tensor) -> Tensor:
    """Of each candidate; what is left is the probability that the parent is none of them.

    The three ``settings`` are the logarithm of an inverse temperature, a bias on the score for
    "none", and s, which caps every probability at sigmoid(4 - s). The fit shrinks them toward 0.
    """
    return _tempered(scores, settings).softmax(-1)[..., :-1] * torch.sigmoid(4 - settings[..., 2:])


def _tempered(scores: Tensor, settings: Tensor) -> Tensor:
    sharp = scores * settings[..., :1].exp()
    return torch.cat([sharp[..., :-1], sharp[..., -1:] + settings[..., 1:2]], -1)


def _fit(scores: Tensor, truth: Tensor) -> Tensor:
    """The likeliest settings, given the true parents and whether each first answer was right."""
    first = scores[:, :-1].argmax(1, keepdim=True)
    right, spread = truth.gather(1, first), scores.new_tensor([0.3, 1.0, 1.0])

    def loss(settings: Tensor) -> Tensor:
        sure = _probabilities(scores, settings).gather(1, first).clamp(1e-6, 1 - 1e-6)
        firsts = -torch.where(right, sure, 1 - sure).log().sum()
        others = 0.25 * surprise(_tempered(scores, settings), truth).sum()
        return (firsts + others + (settings / spread).square().sum() / 2) / len(scores)

    return minimise(loss, 3)


def minimise(loss: Callable[[Tensor], Tensor], size: int) -> Tensor:
    """By L-BFGS, from zeros."""
    values = torch.zeros(size, dtype=torch.float32, requires_grad=True)
    optimizer = torch.optim.LBFGS([values], max_iter=40, line_search_fn="strong_wolfe")

    def evaluate() -> Tensor:
        optimizer.zero_grad()
        (value := loss(values)).backward()
        return value.detach()

    optimizer.step(evaluate)
    return values.detach()
