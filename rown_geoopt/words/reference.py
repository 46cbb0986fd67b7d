"""Skip-gram's step in plain torch, to which the tests hold the compiled one."""

import torch

from .._arrays import Array

BATCH = 32
"""The pairs that share their negatives."""
N_NEGATIVES = 16
NEGATIVE_WEIGHT = 5 / N_NEGATIVES
"""Together they count as word2vec's five."""


def learn(words: Array, contexts: Array, rates: Array, pairs: Array, negatives: Array) -> None:
    """Take a step on each batch of (word, context) pairs, at each row's own rate, in place.

    A pair's loss is -log σ(x·y) - `NEGATIVE_WEIGHT`·Σ log σ(-x·z), for the word x, its context y,
    and the contexts z in the batch's row of ``negatives``.
    """
    xs, ys, rate = map(torch.from_numpy, (words, contexts, rates[:, None]))
    for batch, k in zip(torch.tensor(pairs).split(BATCH), torch.tensor(negatives), strict=False):
        i, j = batch.T
        x, y, z = xs[i], ys[j], ys[k]
        pulls = torch.sigmoid(-(x * y).sum(1, keepdim=True))
        pushes = -NEGATIVE_WEIGHT * torch.sigmoid(x @ z.T)
        xs.index_add_(0, i, rate[i] * (pulls * y + pushes @ z))
        ys.index_add_(0, j, rate[j] * pulls * x)
        ys.index_add_(0, k, rate[k] * (pushes.T @ x))
