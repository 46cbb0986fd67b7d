"""The compiled engine against autograd."""

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import rown_geoopt as rg
from rown_geoopt.embedding import NodeBatches, PairBatches, compiled_engine
from rown_geoopt.embedding.batches import EdgeBatches
from rown_geoopt.embedding.objectives import Margin, Ranking, Threshold
from tests.points import scattered_table


def compare(table, batch, objective, tolerance):
    noise = torch.randn(len(batch.nodes), table.dim, dtype=torch.float64)
    parameters = [parameter for parameter in table.parameters() if parameter.numel()]
    scores = table.score(batch, noise)
    loss = objective(scores)
    expected = torch.autograd.grad(loss, parameters)
    compiled_loss, compiled_scores = compiled_engine.backward(
        table, batch, noise.numpy(), objective
    )
    assert compiled_loss == pytest.approx(loss.item(), rel=tolerance)
    assert_close(compiled_scores, scores, rtol=tolerance, atol=tolerance)
    for parameter, gradient in zip(parameters, expected, strict=True):
        error = (parameter.grad.to_dense() - gradient).norm(dim=1)
        assert (error <= tolerance * (gradient.norm(dim=1) + 1e-3)).all()


@pytest.mark.parametrize("dim", [2, 4, 7])
@pytest.mark.parametrize(
    ("batches", "objective"),
    [
        (NodeBatches, Ranking(30.0, 3.0, 0.0)),
        (NodeBatches, Margin(5.0)),
        (PairBatches, Margin(5.0)),
        (EdgeBatches, Threshold(-10.0, 8.0, 0.05, 0.7, 0.0)),
    ],
)
def test_loss_and_gradients_match_autograd(dag, family, dim, batches, objective):
    batch = next(iter(batches(dag, batch_size=77, random_state=0)))
    compare(scattered_table(len(dag), dim, family), batch, objective, 1e-9)


@pytest.mark.parametrize(
    ("radius", "log_scale", "tolerance"),
    [(1e-4, -8, 1e-9), (6, -3, 1e-8), (1, 3, 1e-8), (12, -1, 1e-3)],
)
def test_they_match_near_the_origin_far_out_and_at_wild_scales(
    dag, family, radius, log_scale, tolerance
):
    batch = next(iter(NodeBatches(dag, batch_size=200, random_state=0)))
    table = scattered_table(len(dag), 5, family, radius, log_scale)
    compare(table, batch, Margin(5.0), tolerance)


@pytest.mark.parametrize("batches", [NodeBatches, PairBatches])
def test_they_match_across_threads(threads, batches):
    threads(3)
    h = rg.Hierarchy.from_edges((i, i // 6) for i in range(1, 5000))
    batch = next(iter(batches(h, batch_size=10_000, random_state=0)))
    compare(scattered_table(len(h), 3, "rown"), batch, Ranking(30.0, 3.0, 0.0), 1e-9)


def test_they_match_where_a_node_has_no_negative():
    h = rg.Hierarchy.from_edges([("a", "b"), ("b", "c")])
    batch = next(iter(NodeBatches(h, batch_size=2, random_state=0)))
    compare(scattered_table(3, 3, "rown"), batch, Ranking(30.0, 3.0, 0.0), 1e-9)


@pytest.mark.parametrize("objective", ["ranking", "margin", "links"])
def test_both_engines_take_the_same_steps(dag, family, objective):
    options = {"objective": objective, "epochs": 2, "random_state": 0}
    compiled, reference = (
        rg.HierarchyEmbedding(3, family, engine=engine, **options).fit(dag)
        for engine in ("compiled", "torch")
    )
    np.testing.assert_allclose(compiled.loss_curve_, reference.loss_curve_, rtol=1e-6)
    assert_close(compiled.table_.state_dict(), reference.table_.state_dict(), rtol=0, atol=1e-5)
