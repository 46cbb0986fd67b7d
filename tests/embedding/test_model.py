import copy

import geoopt
import numpy as np
import pytest
import torch
from scipy.stats import spearmanr
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.utils.validation import check_is_fitted
from torch.testing import assert_close

import rown_geoopt as rg
from rown_geoopt.embedding.training.recipes import RECIPES, Recipe


def test_every_family_reconstructs_the_mammals(mammals, family):
    model = rg.HierarchyEmbedding(family=family, random_state=0).fit(mammals)
    report = model.evaluate()
    assert report.mean_average_precision > 0.99
    assert report.n_nodes_scored == len(mammals) - 1
    assert isinstance(model.loc_, geoopt.ManifoldParameter)
    assert model.loc_.shape == (len(mammals), 10 if family == "euclidean" else 11)
    assert model.scale_.shape[1:] == {"isotropic": (), "full": (10, 10)}.get(family, (10,))


def test_radius_follows_depth_from_a_root_at_the_origin(mammals):
    model = rg.HierarchyEmbedding(random_state=0).fit(mammals)
    radius = rg.Lorentz().dist0(model.loc_.detach())
    assert radius[mammals.index("mammal.n.01")] == 0
    assert spearmanr(radius, mammals.n_ancestors).statistic > 0.75


SHAPES = {
    "chain": [(i + 1, i) for i in range(150)],
    "binary tree": [(i, i // 2) for i in range(2, 1024)],
    "caterpillar": [(i, (i - 1) // 3 * 3) for i in range(1, 300)],
    "many small trees": [(i, i // 4 * 4) for i in range(1200) if i % 4],
    "closure": [(i, i >> up) for i in range(2, 128) for up in range(1, i.bit_length())],
    "lattice": [(i, i ^ 1 << bit) for i in range(64) for bit in range(6) if i >> bit & 1],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_defaults_suit_any_shape(shape):
    model = rg.HierarchyEmbedding(random_state=0).fit(rg.Hierarchy.from_edges(SHAPES[shape]))
    assert model.evaluate().mean_average_precision >= 0.98


def test_training_alone_finds_the_hub_of_a_star(monkeypatch):
    """The usual start solves a star, so this one has the hub among the leaves."""
    monkeypatch.setitem(RECIPES, "ranking", Recipe(start=lambda *arguments: None))
    star = rg.Hierarchy.from_edges((i, 0) for i in range(1, 1000))
    untrained = rg.HierarchyEmbedding(epochs=1, learning_rate=1e-9, random_state=0).fit(star)
    assert untrained.evaluate().mean_average_precision < 0.5
    assert rg.HierarchyEmbedding(random_state=0).fit(star).evaluate().mean_average_precision >= 0.98


@pytest.mark.parametrize("edge", [(0, 1), (1, 0)])
def test_one_edge_keeps_its_direction(edge):
    """With no third node to rank, any model would have a mAP of 1."""
    model = rg.HierarchyEmbedding(random_state=0).fit(rg.Hierarchy([0, 1], np.array([edge])))
    upwards, downwards = model.is_a([edge, edge[::-1]])
    assert 0 > upwards > 1.2 * upwards > downwards
    assert [model.parent(name) for name in edge] == [edge[1], None]


def test_the_compact_start_suits_unrelated_parents():
    random = np.random.default_rng(1)
    h = rg.Hierarchy.from_edges((i, p) for i in range(1, 300) for p in random.integers(i, size=2))
    default, compact = (
        rg.HierarchyEmbedding(objective=name, epochs=15, random_state=0).fit(h).evaluate()
        for name in ("ranking", "compact")
    )
    assert compact.mean_average_precision > default.mean_average_precision + 0.02


def test_the_papers_objective_learns(dag):
    model = rg.HierarchyEmbedding(objective="paper", epochs=300, random_state=0).fit(dag)
    assert model.evaluate().mean_average_precision > 0.8


@pytest.mark.parametrize(("objective", "rate"), [("ranking", 0.6), ("ranking", 50), ("paper", 6)])
def test_high_rates_give_no_nan(dag, family, objective, rate):
    options = {"objective": objective, "learning_rate": rate, "epochs": 100, "random_state": 0}
    model = rg.HierarchyEmbedding(5, family, **options).fit(dag)
    assert all(parameter.isfinite().all() for parameter in model.table_.parameters())
    assert model.loc_.manifold.check_point_on_manifold(model.loc_)
    assert np.isfinite(model.evaluate().mean_rank)


@pytest.mark.parametrize("objective", ["ranking", "paper", "links"])
def test_a_seed_fixes_the_fit_whatever_the_threads_and_no_global_seed_moves(threads, objective):
    h = rg.Hierarchy.from_edges((i, i // 5) for i in range(1, 70_000))
    before = torch.get_rng_state()

    def fit(n_threads, seed):
        threads(n_threads)
        options = {"objective": objective, "epochs": 1, "batch_size": 20_000, "random_state": seed}
        return rg.HierarchyEmbedding(4, **options).fit(h).table_.state_dict()

    first = fit(1, seed=0)
    assert_close(fit(3, seed=0), first, rtol=0, atol=0)
    assert not torch.equal(fit(1, seed=1)["loc"], first["loc"])
    assert torch.equal(before, torch.get_rng_state())


def test_distributions_come_by_name(dag):
    model = rg.HierarchyEmbedding(3, epochs=1).fit(dag)
    q, row = model.distribution("n7"), model.names_.index("n7")
    assert isinstance(q, rg.RoWN)
    assert_close((q.loc, q.scale), (model.loc_.data[row], model.scale_[row]))
    assert not q.rsample().requires_grad
    assert model.distribution(["n7", "n8"]).batch_shape == (2,)
    with pytest.raises(KeyError, match="Did you mean 'n7'"):
        model.distribution("N7")


def test_an_interrupted_fit_leaves_the_model_as_it_was(dag, mammals):
    model, seen = rg.HierarchyEmbedding(3, epochs=2), []
    before = copy.deepcopy(model.fit(dag, callback=seen.append))
    assert seen == [(1, 2, model.loss_curve_[0]), (2, 2, model.loss_curve_[1])]

    def interrupt(epoch):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        model.fit(mammals, callback=interrupt)
    assert model.evaluate() == before.evaluate()


@pytest.mark.parametrize(
    "options",
    [
        {"dim": 1},
        {"dim": 2.5},
        {"family": "RoWN"},
        {"objective": "margin"},
        {"engine": "gpu"},
        {"epochs": 0},
        {"batch_size": -1},
        {"learning_rate": float("nan")},
        {"random_state": -1},
    ],
)
def test_a_bad_setting_is_named(dag, options):
    with pytest.raises(ValueError, match=f"^{next(iter(options))} must be"):
        rg.HierarchyEmbedding(**options).fit(dag)


def test_it_is_an_estimator_of_scikit_learn(dag):
    model = rg.HierarchyEmbedding(3, epochs=1, random_state=0)
    assert model.set_params(dim=4).get_params() == vars(model) | {"dim": 4}
    make_pipeline(model).fit(dag)
    check_is_fitted(model)
    twin = clone(model)
    for call in lambda: check_is_fitted(twin), twin.evaluate:
        with pytest.raises(NotFittedError):
            call()
    assert torch.equal(twin.fit(dag).loc_, model.loc_)


def test_misuse_is_named(dag, tmp_path):
    model = rg.HierarchyEmbedding(epochs=1)
    with pytest.raises(TypeError, match="from_edges"):
        model.fit([("a", "b")])
    for call in model.evaluate, lambda: model.loc_, lambda: model.save(tmp_path / "model"):
        with pytest.raises(ValueError, match="not fitted"):
            call()
    with pytest.raises(ValueError, match="has an ancestor"):
        model.fit(dag).evaluate(dag.roots)
    model.loc_.data[5] = torch.nan
    with pytest.raises(ValueError, match="NaN"):
        model.evaluate()
    model.table_.float()
    with pytest.raises(ValueError, match="float64"):
        model.ancestors("n7")
