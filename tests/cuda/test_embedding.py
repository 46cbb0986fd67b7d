"""The embeddings' backend against the reference, on the same device."""

import copy

import numpy as np
import pytest
import torch
from torch.testing import assert_close

import rown_geoopt as rg
from rown_geoopt._team import ALONE
from rown_geoopt.distributions.families import FAMILIES, Family
from rown_geoopt.embedding import backends
from rown_geoopt.embedding.training.feeds import LinkFeed, NodeFeed, PairFeed
from rown_geoopt.embedding.training.pairs import closure_of
from rown_geoopt.nn.losses import MarginLoss, RankingLoss, ThresholdLoss
from tests.points import scattered_table

ENGINES = "torch", "cuda"


@pytest.fixture(scope="module")
def small():
    return rg.datasets.random_hierarchy(60, 0)


def new_feed(kind, hierarchy, batch_size, engine, device):
    random, pairs = np.random.default_rng(0), closure_of(hierarchy, favour=3)
    pairs = pairs._replace(weights=random.uniform(0.1, 3, len(pairs.partners.values)))
    return kind(pairs, batch_size, random, backends.choose(engine, device), device)


@pytest.mark.parametrize("kind", [NodeFeed, PairFeed, LinkFeed])
@pytest.mark.parametrize("size", [2, 5, 150])
def test_it_draws_the_references_batches(device, dag, kind, size):
    h = dag if size == 150 else rg.datasets.random_hierarchy(size, 0)

    def epochs(engine):
        feed, generator = new_feed(kind, h, 500, engine, device), torch.Generator().manual_seed(0)
        for share in (share for _ in range(3) for share in feed):
            nodes, *_, negatives = share.batch
            scores = torch.randn(negatives.shape, generator=generator).double().to(device)
            feed.remember(nodes, negatives, scores.masked_fill(negatives < 0, -torch.inf))
            bits = feed._sampler._bits(torch.arange(300, device=device).view(3, -1).T)
            yield share.batch, feed.noise(share, 3), feed.hard.clone(), bits

    assert_close(list(epochs("cuda")), list(epochs("torch")), rtol=0, atol=0)


def assert_same_gradients(device, table, hierarchy, kind, loss):
    batch, weights, *_ = next(iter(new_feed(kind, hierarchy, 40, "torch", device)))
    noise = torch.randn(len(batch.nodes), table.dim, dtype=torch.float64).to(device)
    tables, results = [copy.deepcopy(table).to(device) for _ in ENGINES], []
    for engine, own in zip(ENGINES, tables, strict=True):
        stepper = backends.choose(engine, device).stepper(own, ALONE, True)
        results.append(stepper.backward(batch, weights, noise, loss))
    assert_close(results[1], results[0], rtol=1e-9, atol=1e-9)
    for expected, actual in zip(*(own.parameters() for own in tables), strict=True):
        if expected.numel():
            wanted = expected.grad.to_dense()
            assert wanted.any()
            assert ((actual.grad - wanted).norm(dim=1) <= 1e-9 * (wanted.norm(dim=1) + 1e-3)).all()


@pytest.mark.parametrize(
    ("kind", "loss", "dim"),
    [
        (NodeFeed, RankingLoss(30.0, 3.0, 1e-4), 3),
        (PairFeed, MarginLoss(5.0), 2),
        (LinkFeed, ThresholdLoss(-10.0, 8.0, 0.05, 0.7, 1e-3), 3),
    ],
)
def test_loss_and_gradients_match_autograd(device, small, family, kind, loss, dim):
    assert_same_gradients(device, scattered_table(len(small), dim, family), small, kind, loss)


@pytest.mark.parametrize(("radius", "log_scale"), [(1e-4, -8), (6, -3), (1, 3), (12, -1)])
@pytest.mark.parametrize("family", ["rown", "full"])
def test_they_match_near_the_origin_far_out_and_at_wild_scales(
    device, small, family, radius, log_scale
):
    table = scattered_table(len(small), 3, family, radius, log_scale)
    assert_same_gradients(device, table, small, NodeFeed, MarginLoss(5.0))


def test_they_match_where_a_node_has_no_negative(device):
    h = rg.Hierarchy.from_edges([("a", "b"), ("b", "c")])
    table = scattered_table(3, 10, "rown")
    assert_same_gradients(device, table, h, NodeFeed, RankingLoss(30.0, 3.0, 0.0))


def fitted(engine, device, hierarchy, dim=3, family="rown", **options):
    options = {"epochs": 2, "batch_size": 200, "random_state": 0} | options
    return rg.HierarchyEmbedding(dim, family, engine=engine, device=device, **options).fit(
        hierarchy
    )


def assert_alike(actual, expected):
    np.testing.assert_allclose(actual.loss_curve_, expected.loss_curve_, rtol=1e-6)
    assert_close(actual.table_.state_dict(), expected.table_.state_dict(), rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize(
    ("objective", "family", "dim"),
    [
        ("ranking", "rown", 2),  # with a rate for each row
        ("ranking", "full", 3),
        ("paper", "isotropic", 3),
        ("paper", "rown", 3),
        ("links", "euclidean", 3),
    ],
)
def test_it_takes_the_references_steps(device, small, objective, family, dim):
    expected, actual = (fitted(e, device, small, dim, family, objective=objective) for e in ENGINES)
    assert_alike(actual, expected)


def test_it_extends_a_model_and_holds_the_old_rows(device, small):
    expected, actual = (fitted(engine, device, small) for engine in ENGINES)
    before = actual.loc_.data.clone()
    assert_alike(*(model.extend([("new", small.names[9])]) for model in (actual, expected)))
    assert torch.equal(actual.loc_.data[:-1], before)


@pytest.mark.parametrize(("radius", "log_scale"), [(0.1, -0.5), (2, -2), (9, -4)])
def test_it_gives_the_references_ranking(device, small, family, radius, log_scale):
    model = fitted("torch", "cpu", small, family=family, epochs=1).set_params(device=device)
    model.table_ = scattered_table(len(small), 3, family, radius, log_scale)
    expected = model.evaluate(n_samples=3)
    assert model.set_params(engine="cuda").evaluate(n_samples=3) == expected


def test_a_fitted_model_is_ranked_in_blocks_and_ties_count_against_it(device, small, monkeypatch):
    monkeypatch.setattr("rown_geoopt.embedding.backends.cuda.ranking.PAIRS_AT_ONCE", 2000)
    model = fitted("torch", "cpu", small, 10).set_params(device=device)
    expected = model.evaluate(n_samples=3)
    assert model.set_params(engine="cuda").evaluate(n_samples=3) == expected
    star = fitted("torch", "cpu", rg.Hierarchy.from_edges((leaf, "hub") for leaf in range(10)))
    star.loc_.data[:], star.table_.log_scale.data[:] = torch.eye(4)[0], 0
    assert star.set_params(engine="cuda", device=device).evaluate(n_samples=3).mean_rank == 10


def test_auto_takes_it_on_a_gpu(device):
    cuda, rown = backends.choose("cuda", device), FAMILIES["rown"]
    assert (backends.choose("auto", device, rown) is cuda) == (device.type == "cuda")
    assert backends.after_fit("cuda", device, rown) is cuda
    with pytest.raises(ValueError, match="no kernels for the family 'own'"):
        backends.choose("cuda", device, Family("own", type("Own", (rg.RoWN,), {})))


@pytest.mark.parametrize(
    ("target", "value", "message"),
    [
        ("importlib.util.find_spec", lambda name: None, "Triton, which comes with torch"),
        ("triton.__version__", "3.3.1", r"Triton 3\.4.*not 3\.3\.1"),
        ("shutil.which", lambda name: None, "a C compiler"),
    ],
)
def test_what_it_lacks_is_named_and_auto_does_without(device, monkeypatch, target, value, message):
    monkeypatch.setattr(target, value)
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    with pytest.raises(ValueError, match=f"cuda engine needs {message}"):
        backends.choose("cuda", device)
    assert backends.choose("auto", device) is backends.choose("torch", device)


def test_it_needs_a_gpu_but_its_models_open_anywhere(small, tmp_path):
    with pytest.raises(ValueError, match="cuda engine runs on a GPU, with device='cuda', not on"):
        fitted("cuda", "cpu", small)
    model = fitted("torch", "cpu", small, epochs=1)
    model._fitted_with["engine"] = "cuda"
    model.save(tmp_path / "model")
    opened = rg.HierarchyEmbedding.load(tmp_path / "model")
    assert opened.engine == "cuda"
    assert opened.evaluate() == model.evaluate()
