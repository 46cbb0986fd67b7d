"""The compiled step against autograd."""

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import rown_geoopt as rg
from rown_geoopt._kernels import without_kernels
from rown_geoopt._team import ALONE
from rown_geoopt.embedding.backends.cpu import BACKEND
from rown_geoopt.embedding.training.feeds import LinkFeed, NodeFeed, PairFeed
from rown_geoopt.embedding.training.pairs import closure_of
from rown_geoopt.nn.losses import MarginLoss, RankingLoss, ThresholdLoss
from tests.points import scattered_table


def first_share(feed, hierarchy, batch_size):
    random, pairs = np.random.default_rng(0), closure_of(hierarchy)
    pairs = pairs._replace(weights=random.uniform(0.1, 3, len(pairs.partners.values)))
    return next(iter(feed(pairs, batch_size, random, BACKEND, torch.device("cpu"))))


@without_kernels()
def compare(table, share, loss, tolerance):
    noise = torch.randn(len(share.batch.nodes), table.dim, dtype=torch.float64)
    parameters = [parameter for parameter in table.parameters() if parameter.numel()]
    total = loss(table.score(share.batch, noise), share.weights)
    expected = torch.autograd.grad(total, parameters)
    stepper = BACKEND.stepper(table, ALONE)
    compiled, _ = stepper.backward(share.batch, share.weights, noise, loss)
    stepper.step(torch.optim.SGD(parameters, lr=0), {}, lambda: None)
    assert_close(compiled, total, rtol=tolerance, atol=tolerance)
    for parameter, gradient in zip(parameters, expected, strict=True):
        error = (parameter.grad.to_dense() - gradient).norm(dim=1)
        assert (error <= tolerance * (gradient.norm(dim=1) + 1e-3)).all()


@pytest.mark.parametrize("dim", [2, 4, 7])
@pytest.mark.parametrize(
    ("feed", "loss"),
    [
        (NodeFeed, RankingLoss(30.0, 3.0, 0.0)),
        (NodeFeed, MarginLoss(5.0)),
        (PairFeed, MarginLoss(5.0)),
        (LinkFeed, ThresholdLoss(-10.0, 8.0, 0.05, 0.7, 0.0)),
    ],
)
def test_loss_and_gradients_match_autograd(dag, family, dim, feed, loss):
    share = first_share(feed, dag, 77)
    compare(scattered_table(len(dag), dim, family), share, loss, 1e-9)


@pytest.mark.parametrize(
    ("radius", "log_scale"),
    [(1e-4, -8), (6, -3), (1, 3), (12, -1)],
)
def test_they_match_near_the_origin_far_out_and_at_wild_scales(dag, family, radius, log_scale):
    share = first_share(NodeFeed, dag, 200)
    table = scattered_table(len(dag), 5, family, radius, log_scale)
    compare(table, share, MarginLoss(5.0), 1e-9)


@pytest.mark.parametrize("feed", [NodeFeed, PairFeed])
def test_they_match_across_threads(threads, feed):
    threads(3)
    h = rg.Hierarchy.from_edges((i, i // 6) for i in range(1, 5000))
    share = first_share(feed, h, 10_000)
    compare(scattered_table(len(h), 3, "rown"), share, RankingLoss(30.0, 3.0, 0.0), 1e-9)


def test_they_match_where_a_node_has_no_negative():
    h = rg.Hierarchy.from_edges([("a", "b"), ("b", "c")])
    share = first_share(NodeFeed, h, 2)
    compare(scattered_table(3, 3, "rown"), share, RankingLoss(30.0, 3.0, 0.0), 1e-9)


@pytest.mark.parametrize("objective", ["ranking", "paper", "links"])
def test_both_engines_take_the_same_steps(dag, family, objective):
    options = {"objective": objective, "epochs": 2, "random_state": 0}
    compiled, reference = (
        rg.HierarchyEmbedding(3, family, engine=engine, **options).fit(dag)
        for engine in ("compiled", "torch")
    )
    np.testing.assert_allclose(compiled.loss_curve_, reference.loss_curve_, rtol=1e-6)
    assert_close(compiled.table_.state_dict(), reference.table_.state_dict(), rtol=0, atol=1e-5)


def test_a_fit_is_the_same_on_any_number_of_threads_and_where_its_memory_must_grow(threads):
    """Its 9,000 rows are three parts, and the nodes at the end of the chain outgrow a room."""
    edges = [(i, i - 1 if i < 300 else (i - 300) // 4) for i in range(1, 9000)]
    h, tables = rg.Hierarchy.from_edges(edges), []
    for n_threads in 1, 3:
        threads(n_threads)
        model = rg.HierarchyEmbedding(3, epochs=1, batch_size=4500, random_state=0)
        tables.append(model.fit(h).table_.state_dict())
    assert_close(*tables, rtol=0, atol=0)
