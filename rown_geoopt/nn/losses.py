"""The losses of a hierarchy embedding, and the batches and scores that they take."""

from typing import NamedTuple

import torch
from torch import Tensor


class Batch(NamedTuple):
    """Node numbers for one training step."""

    nodes: Tensor
    """Shape (B,): the nodes to draw a sample from."""
    ancestors: Tensor
    """Shape (P,): the nodes under which those samples should be likely."""
    owners: Tensor
    """Shape (P,), ascending: for each ancestor, the position of its descendant in `nodes`."""
    negatives: Tensor
    """Shape (B, K): the nodes under which they should be unlikely, with -1 for none."""


class Scores(NamedTuple):
    """The log-densities of each node's sample, laid out like its `Batch`.

    Up to the node's own entropy, which both losses cancel, each estimates -KL(node ‖ other).
    """

    ancestors: Tensor
    """Shape (P,)."""
    owners: Tensor
    """Shape (P,), as in the batch."""
    negatives: Tensor
    """Shape (B, K), with -inf for none."""


def ranking_loss(scores: Scores, temperature: float = 50.0, margin: float = 3.0) -> Tensor:
    """Ask every ancestor to outscore all the negatives.

    The sum over ancestors p of ``softplus(margin + logsumexp(negatives/T) - score(p)/T)``.

    >>> scores = Scores(torch.tensor([-50.0]), torch.tensor([0]), torch.tensor([[-200.0]]))
    >>> ranking_loss(scores)  # exactly at the margin: log 2
    tensor(0.6931)
    """
    # A finite stand-in for -inf, since a row of nothing else would have a NaN gradient.
    negatives = (scores.negatives / temperature).clamp(min=torch.finfo(scores.negatives.dtype).min)
    excess = margin + negatives.logsumexp(-1)[scores.owners] - scores.ancestors / temperature
    return torch.nn.functional.softplus(excess, threshold=40).sum()


def margin_loss(scores: Scores, margin: float = 37.0) -> Tensor:
    """Equation 5 of Cho et al. (2022), summed over each ancestor and each negative of a node.

    ``max(0, margin + KL(node ‖ ancestor) - KL(node ‖ negative))``.

    >>> scores = Scores(torch.tensor([-50.0]), torch.tensor([0]), torch.tensor([[-80.0]]))
    >>> margin_loss(scores)
    tensor(7.)
    """
    return (margin + scores.negatives[scores.owners] - scores.ancestors[:, None]).relu().sum()
