import numpy as np
import pytest
import torch
from torch.nn.functional import logsigmoid

from rown_geoopt.words import kernels, reference


def problem(dim, n_pairs, size=0.5):
    random, tables = np.random.default_rng(0), [kernels.new_rows(40, dim) for _ in range(2)]
    for table in tables:
        table[:, :dim] = random.normal(0, size, (40, dim))
    pairs = random.integers(40, size=(n_pairs, 2), dtype=np.int32)
    negatives = random.integers(40, size=(-(-n_pairs // reference.BATCH), 16), dtype=np.int32)
    return *tables, random.uniform(0.01, 0.05, 40).astype(np.float32), pairs, negatives


@pytest.mark.parametrize(("dim", "size"), [(2, 0.5), (16, 0.5), (50, 0.5), (50, 20.0)])
def test_the_compiled_loop_is_its_twin(dim, size):
    compiled, plain = (problem(dim, 75 if size < 1 else 20, size) for _ in range(2))
    kernels.learn(*compiled, kernels.new_scratch(dim))
    reference.learn(*plain)
    np.testing.assert_allclose(compiled[:2], plain[:2], atol=1e-5 * max(size, 1))


def test_the_twin_follows_the_gradient_of_its_loss():
    words, contexts, rates, pairs, negatives = problem(5, 30)
    x, y = (torch.tensor(table, requires_grad=True) for table in (words, contexts))
    own, context, noise = x[pairs[:, 0]], y[pairs[:, 1]], y[negatives[0]]
    (
        logsigmoid((own * context).sum(1)).sum() + logsigmoid(-own @ noise.T).sum() * 5 / 16
    ).backward()
    reference.learn(words, contexts, rates, pairs, negatives)
    for after, before in (words, x), (contexts, y):
        expected = before.detach() + torch.tensor(rates)[:, None] * before.grad
        np.testing.assert_allclose(after, expected, atol=1e-6)


def test_each_cell_holds_the_pairs_of_its_two_blocks():
    random = np.random.default_rng(0)
    rows, reaches = (random.integers(*span, 300, np.int32) for span in [(-1, 9), (1, 5)])
    pairs, ends = np.empty((2 * reaches.sum(), 2), np.int32), np.zeros((3, 3), np.int64)
    kernels.list_pairs(rows, reaches, rows % 3, ends, pairs)
    expected = [
        [rows[i], rows[j]]
        for i, j in np.ndindex(300, 300)
        if 0 < abs(i - j) <= reaches[i] and rows[min(i, j) : max(i, j) + 1].min() >= 0
    ]
    for (a, b), cell in zip(np.ndindex(3, 3), np.split(pairs, ends.ravel()), strict=False):
        assert cell.tolist() == [p for p in expected if (p[0] % 3, p[1] % 3) == (a, b)]
