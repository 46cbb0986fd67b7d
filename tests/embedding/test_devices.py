"""The code for GPUs: on the CPU against the compiled code, and on a device that has no data."""

import copy

import geoopt
import numpy as np
import pytest
import torch
from scipy.stats import chisquare, kstest
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import rown_geoopt as rg
from rown_geoopt.embedding import NodeBatches, PairBatches, batches, evaluation, torch_ranks
from rown_geoopt.embedding.torch_sampler import TorchSampler
from rown_geoopt.embedding.training import Training
from tests.embedding.test_checkpoints import interrupt, resume
from tests.points import scattered_table

CPU = torch.device("cpu")


@pytest.fixture
def as_on_a_gpu(monkeypatch):
    """Call it to have the CPU sample and rank in torch from then on."""

    def switch():
        monkeypatch.setattr(batches, "_sampler_for", lambda device: TorchSampler)
        monkeypatch.setattr(evaluation, "_ranks_for", lambda device: torch_ranks.TorchRanks)
        monkeypatch.setattr(torch_ranks, "_NUMBERS_AT_ONCE", 5000)

    return switch


@pytest.mark.parametrize("kind", [NodeBatches, PairBatches])
@pytest.mark.parametrize("size", [2, 5, 40, 700])
def test_both_samplers_draw_the_same_batches(as_on_a_gpu, dag, kind, size):
    h = dag if size == 40 else rg.datasets.random_hierarchy(size, 0)

    def epochs():
        source, generator = kind(h, 300, random_state=0), torch.Generator().manual_seed(0)
        for _ in range(4):
            for batch in source:
                scores = torch.randn(batch.negatives.shape, generator=generator)
                scores = scores.masked_fill(batch.negatives < 0, -torch.inf)
                source.remember(batch, rg.nn.Scores(None, None, scores))
                yield batch

    expected = list(epochs())
    as_on_a_gpu()
    assert_close(list(epochs()), expected)


def test_the_counters_numbers_are_normal_and_uniform(dag):
    sampler = TorchSampler(dag, np.random.default_rng(0), CPU)
    noise = torch.cat([sampler.normal(20_000, 3), sampler.normal(20_000, 3)], 1)
    assert kstest(noise.flatten(), "norm").pvalue > 0.01
    assert_close(noise.T.cov(), torch.eye(6).double(), atol=0.03, rtol=0)
    assert chisquare(sampler.below(7, 7000).bincount(minlength=7)).pvalue > 0.01


@pytest.mark.parametrize(("radius", "log_scale"), [(0.1, -0.5), (2, -2), (9, -4), (None, None)])
def test_both_engines_give_the_same_ranks(as_on_a_gpu, dag, family, radius, log_scale):
    model = rg.HierarchyEmbedding(4, family, epochs=4, random_state=0).fit(dag)
    if radius is not None:
        model.table_ = scattered_table(len(dag), 4, family, radius, log_scale)
    expected = model.evaluate(n_samples=3)
    as_on_a_gpu()
    assert model.evaluate(n_samples=3) == expected


def test_ties_count_against_a_collapsed_model_there_too(as_on_a_gpu):
    star = rg.Hierarchy.from_edges((leaf, "hub") for leaf in range(10))
    model = rg.HierarchyEmbedding(3, "euclidean", epochs=1).fit(star)
    model.loc_.data[:], model.table_.log_scale.data[:] = 0, 0
    as_on_a_gpu()
    assert model.evaluate().mean_rank == 10


def test_a_fit_in_torch_alone_is_as_good(as_on_a_gpu, dag):
    options = {"dim": 5, "epochs": 20, "batch_size": 50, "random_state": 0}
    expected = rg.HierarchyEmbedding(**options).fit(dag).evaluate().mean_average_precision
    as_on_a_gpu()
    model = rg.HierarchyEmbedding(engine="torch", **options).fit(dag)
    assert model.evaluate().mean_average_precision == pytest.approx(expected, abs=0.015)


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
    [("ranking", "rown"), ("margin", "full"), ("links", "euclidean")],
)
def test_no_step_goes_to_the_host(dag, objective, family):
    """A meta tensor has no values, so whatever would read one on the host fails."""
    model = rg.HierarchyEmbedding(3, family, objective=objective, batch_size=100, device="meta")
    table, plan, random = model._begin(len(dag), None)
    training = Training(table, dag, plan, random)
    training.feed.restrict(np.arange(len(dag) if objective != "margin" else 50))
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
