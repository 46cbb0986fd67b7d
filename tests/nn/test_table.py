import copy
import math

import geoopt
import pytest
import torch
from torch.testing import assert_close

import rown_geoopt as rg
from rown_geoopt.nn import DistributionEmbedding, Scores, margin_loss, ranking_loss
from tests.points import scattered_table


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
