"""Scores to probabilities that hold on examples which the ranker has not seen."""

import torch
from torch import Tensor

from .ranker import surprise


def probabilities(scores: Tensor, settings: Tensor) -> Tensor:
    """Of each candidate; what is left is the probability that the parent is none of them.

    The three ``settings`` are a sharpness, a lift for none, and a doubt that even the surest
    answer keeps. All are 0 for the scores as they are.
    """
    return _tempered(scores, settings).softmax(-1)[..., :-1] * torch.sigmoid(4 - settings[..., 2:])


def _tempered(scores: Tensor, settings: Tensor) -> Tensor:
    sharp = scores * settings[..., :1].exp()
    return torch.cat([sharp[..., :-1], sharp[..., -1:] + settings[..., 1:2]], -1)


def calibrate(scores: Tensor, truth: Tensor) -> Tensor:
    """The likeliest settings, given the true parents and whether each first answer was right."""
    settings = scores.new_zeros(3, requires_grad=True)
    first = scores[:, :-1].argmax(1, keepdim=True)
    right = truth.gather(1, first)
    spread = scores.new_tensor([0.3, 1.0, 1.0])
    optimizer = torch.optim.LBFGS([settings], max_iter=25, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        sure = probabilities(scores, settings).gather(1, first).clamp(1e-6, 1 - 1e-6)
        total = -torch.where(right, sure, 1 - sure).log().sum()
        total += 0.25 * surprise(_tempered(scores, settings), truth).sum()
        total = (total + (settings / spread).square().sum() / 2) / max(1, len(scores))
        total.backward()
        return total

    optimizer.step(loss)
    return settings.detach()
