"""The default's starts, the wedges, and the paper's optimiser."""

import copy

import numpy as np
import pytest
import torch
from scipy.stats import spearmanr
from torch.nn.functional import softplus
from torch.testing import assert_close

import rown_geoopt as rg
from rown_geoopt.embedding.training.optimizers import TangentAdagrad

UNTRAINED = {"epochs": 1, "learning_rate": 1e-12}


def random_tree(random, size, reach):
    """Each node hangs below one of the ``reach`` before it, so a small reach makes it deep."""
    edges = [(i, int(random.integers(max(0, i - reach), i))) for i in range(1, size)]
    return rg.Hierarchy.from_edges(edges)


def test_the_default_fits_many_parents_and_keeps_depth(dag):
    kinds = [(a, b) for a in range(1, 40) for b in range(1, 40) if (7 * a + 3 * b) % 4 == 0]
    edges = [(f"{axis}{i}", f"{axis}{(i - 1) // 3}") for axis in "ab" for i in range(1, 40)]
    edges += [("a0", "top"), ("b0", "top")]
    edges += [(f"{a} {b}", parent) for a, b in kinds for parent in (f"a{a}", f"b{b}")]
    h = rg.Hierarchy.from_edges(edges)
    model = rg.HierarchyEmbedding(random_state=0).fit(h)
    assert model.evaluate().mean_average_precision > 0.995
    assert model.fit(dag).evaluate().mean_average_precision > 0.995
    assert spearmanr(model.loc_.detach()[:, 0], dag.n_ancestors).statistic > 0.8


@pytest.mark.parametrize(("seed", "reach"), [(0, 1000), (1, 40), (2, 4)])
def test_no_stranger_lies_in_a_nodes_wedge(seed, reach):
    h = random_tree(np.random.default_rng(seed), 300, reach)
    model = rg.HierarchyEmbedding(2, **UNTRAINED).fit(h)
    x, y = model.vectors().T
    around = np.argsort(np.arctan2(y, x))
    around = around[h.depth[around] > 0]
    for node in around:
        is_below = np.isin(around, [node, *h.closure.owners[h.closure.values == node]])
        assert np.count_nonzero(is_below != np.roll(is_below, 1)) <= 2
    assert np.hypot(x, y)[h.depth == 0] == 0


def test_training_improves_on_the_wedges_and_both_engines_agree(mammals, dag):
    start = rg.HierarchyEmbedding(2, **UNTRAINED).fit(mammals)
    model = rg.HierarchyEmbedding(2, random_state=0).fit(mammals)
    assert 0.98 < start.evaluate().mean_average_precision < 0.99
    assert model.evaluate().mean_average_precision > 0.995
    assert not np.allclose(model.vectors(), start.vectors())
    tables = [
        rg.HierarchyEmbedding(2, epochs=2, engine=engine, random_state=0).fit(dag).table_
        for engine in ("compiled", "torch")
    ]
    assert_close(*(table.state_dict() for table in tables), rtol=1e-5, atol=1e-7)


def test_nodes_that_are_added_to_wedges_find_their_gaps(mammals):
    leaves = [mammals.names[i] for i in np.flatnonzero(mammals.n_descendants == 0)[::20]]
    new, graph = {*leaves, *mammals.subtree("bear.n.01")}, mammals.to_networkx()
    graph.remove_nodes_from(new)
    model = rg.HierarchyEmbedding(2, random_state=0).fit(rg.Hierarchy.from_networkx(graph))
    before = model.evaluate().mean_average_precision
    model.extend(mammals)
    assert model.evaluate(new).mean_average_precision > 0.95
    assert model.evaluate(graph).mean_average_precision > before - 0.005


@pytest.mark.parametrize(("family", "power"), [("rown", 0.5), ("diagonal", 1)])
def test_the_papers_optimiser_is_adagrad_on_its_own_coordinates(family, power):
    table = rg.nn.DistributionEmbedding(6, 3, family, dtype=torch.float64)
    tangent, raw = (torch.randn(6, 3).double().requires_grad_() for _ in range(2))

    def parameters():
        norm = tangent.norm(dim=1, keepdim=True)
        loc = torch.cat([norm.cosh(), tangent * norm.sinh() / norm], 1)
        return loc, power * softplus(raw).log()

    table.loc.data, table.log_scale.data = (x.detach() for x in parameters())
    start = copy.deepcopy(table)
    optimizers = TangentAdagrad(table, 0.6), torch.optim.Adagrad([tangent, raw], 0.6)
    for _ in range(5):
        weights = torch.randn(6, 4).double()
        for optimizer, (loc, log_scale) in zip(
            optimizers, [(table.loc, table.log_scale), parameters()], strict=True
        ):
            optimizer.zero_grad()
            ((loc * weights).sum() + (log_scale * weights[:, 1:]).sin().sum()).backward()
            optimizer.step()
    assert_close((table.loc.data, table.log_scale.data), parameters())
    assert not torch.allclose(table.loc, start.loc)


def test_both_engines_follow_the_papers_recipe_alike(dag):
    models = [
        rg.HierarchyEmbedding(3, objective="paper", epochs=2, engine=engine, random_state=0).fit(
            dag
        )
        for engine in ("compiled", "torch")
    ]
    assert_close(*(model.table_.state_dict() for model in models), rtol=1e-5, atol=1e-6)
