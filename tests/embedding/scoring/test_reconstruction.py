"""The screened evaluation against brute force in torch."""

import numpy as np
import pytest
import torch

import rown_geoopt as rg
from rown_geoopt._arrays import Ragged
from rown_geoopt.distributions.families import from_noise
from rown_geoopt.embedding import backends
from tests.points import scattered_table


@torch.no_grad()
def all_scores(model, name, n_samples):
    noise = torch.from_numpy(np.random.default_rng(0).standard_normal((n_samples, 1, model.dim)))
    samples = from_noise(model.distribution(name), noise)
    return model.distribution(model.names_).log_prob(samples).mean(0).tolist()


def brute_force(model, names, n_samples):
    ranks, precisions = [], []
    for name in names:
        truth = set(model.hierarchy_.ancestors(name))
        scores = dict(zip(model.names_, all_scores(model, name, n_samples), strict=True))
        ranking = sorted(set(scores) - {name}, key=lambda other: (-scores[other], other in truth))
        places = [place for place, other in enumerate(ranking, 1) if other in truth]
        ranks += [place - found for found, place in enumerate(places)]
        precisions += (
            [np.mean([(i + 1) / place for i, place in enumerate(places)])] if truth else []
        )
    return np.mean(ranks), np.mean(precisions), len(precisions), len(ranks)


def assert_exact(model, names=None, n_samples=20):
    report = model.evaluate(names, n_samples=n_samples)
    counts = report.n_nodes_scored, report.n_pairs_scored
    expected = brute_force(model, names or model.names_, n_samples)
    assert (report.mean_rank, report.mean_average_precision, *counts) == pytest.approx(
        expected, 1e-12
    )


@pytest.mark.parametrize("epochs", [1, 10])
def test_fitted_models_score_as_by_brute_force(mammals, family, epochs):
    model = rg.HierarchyEmbedding(3, family, epochs=epochs, random_state=0).fit(mammals)
    assert_exact(model, model.names_[::25])


@pytest.mark.parametrize("epochs", [1, 30])
def test_wedges_score_as_by_brute_force(dag, mammals, epochs):
    for h, every in (dag, 1), (mammals, 15):
        model = rg.HierarchyEmbedding(2, epochs=epochs, random_state=0).fit(h)
        assert_exact(model, model.names_[::every])


@pytest.mark.parametrize("radius", [0.3, 4])
def test_random_needles_score_as_by_brute_force(mammals, radius):
    model = rg.HierarchyEmbedding(3, epochs=1).fit(mammals)
    model.table_.log_scale.data[:] = torch.tensor([0.0, -4.0, -5.0]) + torch.randn(len(mammals), 3)
    model.table_.loc.data[1:] = rg.Lorentz().projx(model.loc_.data[1:] * radius)
    assert_exact(model, model.names_[::30])


@pytest.mark.parametrize(("radius", "log_scale"), [(0.1, -0.5), (2, -2), (9, -4)])
@pytest.mark.parametrize("n_samples", [1, 33])
def test_random_tables_score_as_by_brute_force(dag, family, radius, log_scale, n_samples):
    model = rg.HierarchyEmbedding(4, family, epochs=1).fit(dag)
    model.table_ = scattered_table(len(dag), 4, family, radius, log_scale)
    assert_exact(model, model.names_[::3], n_samples)


@pytest.mark.parametrize("engine", ["compiled", "torch"])
@torch.no_grad()
def test_distributions_from_outside_the_table_are_ranked(family, engine):
    sources, targets = (
        scattered_table(n, 4, family, 1.0, -1.0).members.detached() for n in (9, 70)
    )
    noise, wanted = torch.randn(5, 4).double(), Ragged(np.arange(10), np.arange(9) * 7)
    samples = from_noise(sources.build(), noise[:, None])
    scores = targets.build().log_prob(samples[:, :, None]).mean(0)
    expected = (scores > scores[range(9), wanted.values, None]).sum(1)
    ranker = backends.choose(engine, noise.device).ranker(targets, noise.numpy(), noise.device)
    assert ranker.count_ahead(sources, wanted, np.full(9, -1)).tolist() == expected.tolist()


def test_all_nodes_are_scored_by_default(dag):
    assert_exact(rg.HierarchyEmbedding(2, epochs=3, random_state=0).fit(dag), n_samples=100)


def test_ties_count_against_a_collapsed_model(family):
    star = rg.Hierarchy.from_edges((leaf, "hub") for leaf in range(10))
    model = rg.HierarchyEmbedding(3, family, epochs=1).fit(star)
    for parameter in model.table_.parameters():
        parameter.data[:] = parameter.data[0].clone()
    report = model.evaluate()
    assert (report.mean_rank, report.mean_average_precision) == pytest.approx((10, 0.1))


def test_ancestors_are_ranked_by_kl_divergence(dag, family):
    model = rg.HierarchyEmbedding(4, family, epochs=5, engine="torch", random_state=0).fit(dag)
    scores = dict(zip(model.names_, all_scores(model, "n99", 100), strict=True))
    own = scores.pop("n99")
    expected = sorted(dag.ancestors("n99"), key=scores.get, reverse=True)[:6]
    names, values = zip(*model.ancestors("n99", top=6), strict=True)
    assert list(names) == expected
    assert values == pytest.approx([scores[name] - own for name in expected])
