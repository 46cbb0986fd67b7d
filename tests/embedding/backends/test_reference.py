"""The reference: against the kernels, without Numba, and on a device that has no data."""

import copy
import subprocess
import sys

import geoopt
import numpy as np
import pytest
import torch
from scipy.stats import chisquare, kstest
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import rown_geoopt as rg
from rown_geoopt._team import ALONE
from rown_geoopt.distributions.families import FAMILIES, Family
from rown_geoopt.embedding import backends
from rown_geoopt.embedding.backends import sampler
from rown_geoopt.embedding.backends.reference import divergences
from rown_geoopt.embedding.training import fitting, recipes
from rown_geoopt.embedding.training.feeds import NodeFeed, PairFeed
from rown_geoopt.embedding.training.loop import Setup, Training
from rown_geoopt.embedding.training.optimizers import riemannian_adam
from rown_geoopt.embedding.training.pairs import closure_of
from rown_geoopt.embedding.training.recipes import Recipe
from tests.embedding.scoring.test_reconstruction import assert_exact
from tests.embedding.test_queries import minus_kl
from tests.embedding.training.test_checkpoints import interrupt, resume
from tests.points import scattered_table

CPU = torch.device("cpu")


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr(divergences, "NUMBERS_AT_ONCE", 50_000)


@pytest.mark.parametrize("kind", [NodeFeed, PairFeed])
@pytest.mark.parametrize("size", [2, 5, 40, 700])
def test_both_engines_draw_and_keep_the_same_negatives(dag, kind, size):
    h = dag if size == 40 else rg.datasets.random_hierarchy(size, 0)
    table, found = scattered_table(len(h), 3, "rown"), []
    for engine in "compiled", "torch":
        recipe = Recipe(feed=kind, optimizer=lambda table, rate: riemannian_adam(table, 0.0))
        setup = Setup(recipe, backends.choose(engine, CPU), 4, 0.0, 300, CPU, ALONE)
        training = Training(table, closure_of(h), setup, np.random.default_rng(0))
        found.append(([epoch.loss for epoch in training], training.feed.hard))
    assert_close(*found, rtol=1e-9, atol=1e-9)


def test_the_counters_numbers_are_normal_and_uniform():
    bits = sampler.Sampler(None, None, np.random.default_rng(0), CPU)._bits
    noise = torch.cat([sampler._normal(bits(torch.arange(60_000).view(-1, 3))) for _ in "ab"], 1)
    assert kstest(noise.flatten(), "norm").pvalue > 0.01
    assert_close(noise.T.cov(), torch.eye(6).double(), atol=0.03, rtol=0)
    assert (
        chisquare(sampler._below(bits(torch.arange(7000)), 7).bincount(minlength=7)).pvalue > 0.01
    )


@pytest.mark.parametrize(("radius", "log_scale"), [(0.1, -0.5), (2, -2), (9, -4), (None, None)])
def test_both_engines_give_the_same_ranking(dag, family, radius, log_scale):
    model = rg.HierarchyEmbedding(4, family, epochs=4, random_state=0).fit(dag)
    if radius is not None:
        model.table_ = scattered_table(len(dag), 4, family, radius, log_scale)
    expected = model.evaluate(n_samples=3)
    assert model.set_params(engine="torch").evaluate(n_samples=3) == expected


def test_ties_count_against_a_collapsed_model_there_too():
    star = rg.Hierarchy.from_edges((leaf, "hub") for leaf in range(10))
    model = rg.HierarchyEmbedding(3, "euclidean", epochs=1).fit(star)
    model.loc_.data[:], model.table_.log_scale.data[:] = 0, 0
    assert model.set_params(engine="torch").evaluate().mean_rank == 10


def test_a_fit_in_torch_alone_is_as_good(dag):
    options = {"dim": 5, "epochs": 20, "batch_size": 50, "random_state": 0}
    expected = rg.HierarchyEmbedding(**options).fit(dag).evaluate().mean_average_precision
    model = rg.HierarchyEmbedding(engine="torch", **options).fit(dag)
    assert model.evaluate().mean_average_precision == pytest.approx(expected, abs=0.015)


def test_the_reference_stands_alone():
    code = """
import sys
sys.modules["numba"] = sys.modules["llvmlite"] = None
import rown_geoopt as rg
h = rg.Hierarchy.from_edges((i, i // 3) for i in range(1, 200))
model = rg.HierarchyEmbedding(epochs=1, batch_size=200, engine="torch").fit(h).extend([("new", 5)])
model.evaluate([7]), model.parent(7), model.descendants(2), model.is_a([(i, 0) for i in h])
"""
    subprocess.run([sys.executable, "-c", code], check=True)


class Chained(rg.DiagonalWrappedNormal):
    def _color(self, noise):
        return super()._color(noise).cumsum(-1).flip(-1) * 3

    def _whiten(self, v):
        return super()._whiten(v.flip(-1).diff(prepend=torch.zeros_like(v[..., :1])) / 3)

    def _log_scale(self):
        return super()._log_scale() + self._dim * np.log(3)


def laplace(loc, scale, manifold, validate):
    return torch.distributions.Independent(torch.distributions.Laplace(loc, scale), 1)


@pytest.mark.parametrize("own", [Family("own", Chained), Family("own", laplace, hyperbolic=False)])
def test_a_family_without_kernels_is_trained_and_scored_by_its_own_class(
    own, monkeypatch, tmp_path
):
    monkeypatch.setitem(FAMILIES, "own", own)
    h, options = rg.datasets.random_hierarchy(40, 0), {"epochs": 2, "random_state": 0}
    with pytest.raises(ValueError, match="no kernels for the family 'own'"):
        rg.HierarchyEmbedding(3, "own", engine="compiled").fit(h)
    rg.HierarchyEmbedding(3, "own", **options).fit(h).save(tmp_path / "model")
    model = rg.HierarchyEmbedding.load(tmp_path / "model")
    reference = rg.HierarchyEmbedding(3, "own", engine="torch", **options).fit(h)
    assert model.loss_curve_ == reference.loss_curve_
    assert_exact(model)
    name = h.names[h.depth.argmax()]
    others = h.ancestors(name)
    best = minus_kl(model, [name], others).topk(3)
    expected = [(others[i], pytest.approx(value.item())) for value, i in zip(*best, strict=True)]
    assert model.ancestors(name, 3) == expected
    q = model.distribution(name)
    distances = model.table_.manifold.dist(q.mean, q.sample((4000,)))
    assert model.spread(name) == pytest.approx(distances.square().mean().sqrt().item(), 0.06)


class Crossings(TorchDispatchMode):
    """Notes each operation on the device that takes more from the host than a number."""

    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **kwargs or {})
        inputs, outputs = (
            [x for x in tree_leaves(some) if isinstance(x, torch.Tensor)]
            for some in ((args, kwargs), result)
        )
        is_copy = "copy" in str(operation)
        if any(x.is_meta for x in outputs) and any(
            x.is_cpu and (x.ndim or is_copy) for x in inputs
        ):
            self.seen.append(operation)
        return result


@pytest.mark.parametrize(
    ("objective", "family"),
    [("ranking", "rown"), ("paper", "full"), ("links", "euclidean")],
)
def test_no_step_goes_to_the_host(dag, objective, family):
    """A meta tensor has no values, so whatever would read one on the host fails."""
    model = rg.HierarchyEmbedding(3, family, objective=objective, batch_size=100, device="meta")
    table, random = model._begin(len(dag))
    setup = fitting.set_up(recipes.RECIPES[objective], model.get_params(), "meta", None)
    pairs = setup.recipe.pairs(dag)
    pairs = pairs._replace(weights=np.ones(len(pairs.partners.values)))
    training = Training(table, pairs, setup, random)
    training.feed.restrict(np.arange(len(dag) if objective != "paper" else 50))
    training.run_epoch(0)
    with Crossings() as crossings:
        loss, _ = training.run_epoch(1)
    assert loss.is_meta
    assert isinstance(table.loc, geoopt.ManifoldParameter)
    assert len(training.feed) > 1
    assert len(crossings.seen) == 1  # the epoch's order


def test_a_checkpoint_goes_on_with_the_other_engine(dag, tmp_path):
    options = {"dim": 3, "epochs": 3, "batch_size": 80, "random_state": 0}
    first, second = (rg.HierarchyEmbedding(engine=name, **options) for name in ("auto", "torch"))
    interrupt(first, dag, tmp_path / "state", after=1)
    interrupt(second, dag, tmp_path / "state", after=2)
    assert resume(first, dag, tmp_path / "state") == [3]
    unbroken = copy.copy(first).fit(dag)
    assert_close(first.table_.state_dict(), unbroken.table_.state_dict(), rtol=0, atol=1e-6)


def test_the_device_is_checked_and_is_not_stored(dag, tmp_path):
    with pytest.raises(ValueError, match=r"'cuda:99'.*can use 'cpu'"):
        rg.HierarchyEmbedding(device="cuda:99").fit(dag)
    with pytest.raises(ValueError, match="engine='auto'"):
        rg.HierarchyEmbedding(engine="compiled", device="meta").fit(dag)
    model = rg.HierarchyEmbedding(epochs=1).fit(dag)
    model.save(tmp_path / "first")
    moved = rg.HierarchyEmbedding.load(tmp_path / "first", device="meta")
    assert repr(moved).endswith("epochs=1, device='meta')")
    assert moved.ancestors("n9") == model.ancestors("n9")
    moved.save(tmp_path / "second")
    assert (tmp_path / "second").read_bytes() == (tmp_path / "first").read_bytes()


def test_a_table_is_made_on_a_device_with_its_manifold(family):
    table = rg.nn.DistributionEmbedding(5, 3, family, device="meta", generator=torch.Generator())
    assert all(parameter.is_meta for parameter in table.parameters())
    assert table.loc.manifold is table.manifold
