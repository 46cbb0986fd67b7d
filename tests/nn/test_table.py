import copy
import math

import geoopt
import pytest
import torch
from torch.testing import assert_close

import rown_geoopt as rg
from rown_geoopt.nn import DistributionEmbedding, Scores, margin_loss, ranking_loss
from tests.points import ball, scattered_table


def test_the_losses_match_their_formulas_and_ignore_padding():
    positive = torch.tensor([-10.0, -80.0, -5.0], requires_grad=True)
    negative = torch.tensor([[-40, -100, -math.inf], [-math.inf] * 3], requires_grad=True)
    scores = Scores(positive, torch.tensor([0, 0, 1]), negative)
    rivals = math.exp(-40 / 20) + math.exp(-100 / 20)
    expected = sum(math.log(1 + math.exp(2 - p / 20) * rivals) for p in (-10, -80))
    assert ranking_loss(scores, temperature=20, margin=2).item() == pytest.approx(expected)
    assert margin_loss(scores).item() == (37 - 30) + (37 + 40) + (37 - 20)
    (ranking_loss(scores) + margin_loss(scores)).backward()
    assert positive.grad[2] == 0
    assert (negative.grad != 0).tolist() == [[True, True, False], [False] * 3]


def test_rows_of_any_shape_become_the_batch_shape(family):
    q = DistributionEmbedding(9, 4, family)(torch.arange(6).reshape(2, 3))
    assert q.batch_shape == q.log_prob(q.rsample()).shape == (2, 3)


def test_the_shear_whitens():
    table = scattered_table(1, 3, "full")
    a, b, c = table.shear[0].tolist()
    upper = torch.tensor([[1, 0, 0], [a, 1, 0], [b, c, 1]], dtype=torch.float64)
    assert_close(upper @ table.scale[0], table.log_scale[0].exp().diag())


@pytest.mark.parametrize("loss", [ranking_loss, margin_loss])
def test_stock_adam_trains_it_in_float32(dag, family, loss):
    table = DistributionEmbedding(len(dag), 5, family)
    optimizer = geoopt.optim.RiemannianAdam(table.parameters(), lr=0.02)
    batches, curve = rg.embedding.NodeBatches(dag, batch_size=200, random_state=0), []
    for _ in range(80):
        for batch in batches:
            scores = table.score(batch)
            batches.remember(batch, scores)
            optimizer.zero_grad()
            curve.append(loss(scores))
            curve[-1].backward()
            optimizer.step()
    assert curve[-1] < curve[0] / 4
    assert table.manifold.check_point_on_manifold(table.loc)


def test_a_table_in_the_ball_scores_as_on_the_hyperboloid_and_trains(dag):
    table = scattered_table(len(dag), 3, "rown", radius=3.0)
    twin = DistributionEmbedding(len(dag), 3, manifold=ball(), dtype=torch.float64)
    twin.loc.data, twin.log_scale = table.manifold.to_poincare(table.loc.data), table.log_scale
    [batch] = rg.embedding.NodeBatches(dag, batch_size=200, random_state=0)
    noise = torch.randn(len(batch.nodes), 3).double()
    before = ranking_loss(twin.score(batch, noise))
    assert_close(before, ranking_loss(table.score(batch, noise)))
    before.backward()
    geoopt.optim.RiemannianAdam([twin.loc], lr=0.01).step()
    assert ranking_loss(twin.score(batch, noise)) < before
    assert twin(batch.nodes).event_shape == (3,)


def test_rows_are_looked_up_as_by_indexing_but_with_no_index_backward():
    table, rows = scattered_table(5, 2, "full"), torch.tensor([[4, 0], [-1, 0]])
    found = table.members[rows]
    assert_close((found.loc, found.shear), (table.loc[rows], table.shear[rows]))
    assert found.loc.grad_fn.next_functions[0][0].name() == "IndexSelectBackward0"
    for row in 5, -6:
        with pytest.raises(IndexError):
            table(torch.tensor([row]))


def test_the_means_keep_their_manifold():
    table = copy.deepcopy(DistributionEmbedding(5, 2)).double()
    table.load_state_dict(table.state_dict(), assign=True)
    assert isinstance(table.loc, geoopt.ManifoldParameter)
    assert table.loc.manifold is table.manifold


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"family": "gaussian"}, "one of 'rown'"),
        ({"initial_scale": 0}, "positive"),
        ({"family": "euclidean", "manifold": rg.Lorentz()}, "no manifold"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        DistributionEmbedding(5, 2, **options)
