"""Training on weighted pairs that come from no hierarchy."""

import numpy as np
import pytest
import torch

import rown_geoopt as rg
from rown_geoopt._arrays import Ragged
from rown_geoopt._team import ALONE
from rown_geoopt.embedding import backends
from rown_geoopt.embedding.training.feeds import LinkFeed, NodeFeed, PairFeed
from rown_geoopt.embedding.training.loop import Setup, Training
from rown_geoopt.embedding.training.pairs import WeightedPairs
from rown_geoopt.embedding.training.recipes import RECIPES

CPU, SIZE = torch.device("cpu"), 30
NODES = np.arange(SIZE).repeat(2)
RING = Ragged.from_pairs(NODES, (NODES + np.tile([1, -1], SIZE)) % SIZE, SIZE)
NO_FOREST = np.full(SIZE, -1)


@pytest.mark.parametrize("engine", ["compiled", "torch"])
@pytest.mark.parametrize("feed", [NodeFeed, PairFeed, LinkFeed])
def test_each_pair_is_dealt_once_with_its_weight(feed, engine):
    pairs = WeightedPairs(RING, NO_FOREST, 100.0 * RING.owners + RING.values)
    dealt = []
    for share in feed(pairs, 7, np.random.default_rng(0), backends.choose(engine, CPU), CPU):
        nodes, partners, owners, _ = share.batch
        assert share.weights.tolist() == (100 * nodes[owners] + partners).tolist()
        dealt += share.weights.tolist()
    assert sorted(dealt) == sorted(pairs.weights)


@pytest.mark.parametrize("weights", [(1.0, 0.0), (0.0, 1.0)])
def test_on_a_ring_only_the_pairs_that_have_weight_are_learnt(weights):
    table = rg.nn.DistributionEmbedding(SIZE, 5, dtype=torch.float64)
    plan = Setup(RECIPES["compact"], backends.choose("auto", CPU), 80, 0.06, None, CPU, ALONE)
    pairs = WeightedPairs(RING, NO_FOREST, np.tile(weights, SIZE))
    list(Training(table, pairs, plan, np.random.default_rng(0)))
    scores = table(torch.from_numpy(RING.values)).log_prob(table.loc[NODES]).view(SIZE, 2)
    assert (scores.argmax(1) == np.argmax(weights)).double().mean() > 0.8
