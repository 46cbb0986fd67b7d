import json
import math
import pickle
import sys

import geoopt
import numpy as np
import pytest
import sklearn
import torch
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV

import rown_geoopt as rg
from experiments import mixtures
from rown_geoopt.mixture import em
from tests.points import at_radius, build, lift, random_scale

KINDS = {"rown": "rotated", "diagonal": "diagonal", "isotropic": "isotropic", "full": "full"}
each_family = pytest.mark.parametrize("family", KINDS)


def fit(X, *arguments, **options):
    options = {"input_space": "lorentz", "random_state": 0} | options
    return rg.HyperbolicMixture(*arguments, **options).fit(X)


def clusters(family="isotropic", sizes=(60, 30, 30), k=1.0):
    means = lift(torch.tensor([[9.0, 0, 1], [-1, 9, 0], [0.5, -6, 6]]).double(), k)
    labels = torch.arange(3).repeat_interleave(torch.tensor(sizes))
    scale = random_scale(KINDS[family], 3, 3) / 2
    return build(KINDS[family], means[labels], scale[labels], rg.Lorentz(k)).sample(), labels


@each_family
def test_one_component_is_where_the_likelihoods_gradient_vanishes(family):
    manifold, kind = rg.Lorentz(2.0), KINDS[family]
    X = build(kind, at_radius(3, 3, k=2.0), 2 * random_scale(kind, 3), manifold).sample((200,))
    model = fit(X, 1, family, k=2.0, reg_covar=1e-12)
    loc, scale = (torch.tensor(x[0], requires_grad=True) for x in (model.means_, model.scales_))
    score = build(kind, loc, scale, manifold).log_prob(X).mean()
    assert score.item() == pytest.approx(model.score(X))
    by_loc, by_scale = torch.autograd.grad(score, (loc, scale))
    assert by_loc.abs().max() < 1e-3
    assert (by_scale.tril() if family == "full" else by_scale).abs().max() < 1e-4


@pytest.mark.parametrize(
    "mean",
    [
        *([first, 1.0, -2.0] for first in (0.0, 1e-3, -1e-3, 0.02, -0.02)),
        [1e-3, 2.0],
        [0.0, 0.05, -0.006],
        [1e-3, 2e-3, -1e-3, 1e-3],
        [1e-3, 1e6, 2e6],
    ],
    ids=str,
)
def test_rown_is_as_likely_as_the_truth_where_its_axes_jump_or_turn_fast(mean):
    scale = torch.tensor([0.25, 0.05, 1.0, 0.5])[: len(mean)].double()
    truth = rg.RoWN(lift(torch.tensor(mean).double()), scale)
    X = truth.sample((200,))
    assert 0 < fit(X).score(X) - truth.log_prob(X).mean() < 0.08


@each_family
def test_it_finds_clusters_and_its_distribution_has_its_density(family):
    X, labels = clusters(family, k=2.0)
    X = rg.Lorentz(2.0).to_poincare(X)
    model = fit(X, 3, family, input_space="poincare", k=2.0)
    assert adjusted_rand_score(labels, model.predict(X)) == 1
    assert sorted(model.weights_) == pytest.approx([0.25, 0.25, 0.5], abs=1e-3)
    np.testing.assert_allclose(model.score_samples(X), model.distribution_.log_prob(X))
    points, drawn = model.sample(400)
    assert (model.predict(points) == drawn).mean() > 0.99
    assert np.bincount(drawn) / 400 == pytest.approx(model.weights_, abs=0.07)


@pytest.mark.parametrize(
    ("family", "covariance"), [("diagonal", "diag"), ("isotropic", "spherical"), ("full", "full")]
)
def test_in_nearly_flat_space_it_is_scikit_learns_mixture(family, covariance):
    random = np.random.default_rng(0)
    flat = np.vstack([random.normal(size=(90, 2)) * [1, 0.5], random.normal(3, 0.8, size=(60, 2))])
    X = lift(torch.from_numpy(flat), 1e8)
    ours = fit(X, 2, family, k=1e8, tol=1e-7)
    theirs = GaussianMixture(2, covariance_type=covariance, tol=1e-7, random_state=0).fit(flat)
    expected = theirs.score(flat), theirs.bic(flat), theirs.aic(flat)
    assert (ours.score(X), ours.bic(X), ours.aic(X)) == pytest.approx(expected, rel=1e-5)
    shares = ours.predict_proba(X).max(1), theirs.predict_proba(flat).max(1)
    np.testing.assert_allclose(*shares, atol=5e-3)


def test_far_clusters_in_nearly_one_direction_are_parted():
    means = lift(torch.tensor([[3e3, 0.0], [3e3, 4.0], [-3e3, 0.0], [0.0, 3e3]]).double())
    X = rg.IsotropicWrappedNormal(means, 0.3).sample((25,)).flatten(0, 1)
    assert adjusted_rand_score([0, 1, 2, 3] * 25, fit(X, 4, "isotropic").predict(X)) == 1


def test_the_bound_on_memory_changes_nothing(monkeypatch):
    X, _ = clusters()
    expected = fit(X, 3, "diagonal").score_samples(X)
    monkeypatch.setattr(em, "_NUMBERS_AT_ONCE", 200)
    np.testing.assert_allclose(fit(X, 3, "diagonal").score_samples(X), expected, atol=1e-3)


@each_family
def test_components_of_repeated_points_stay_finite(family):
    X = lift(torch.tensor([[0.0, 0.0, 0.0], [1.0, 0.0, 0.0]]).double()).repeat(3, 1)
    peak = -1.5 * math.log(2 * math.pi * 1e-6)
    assert fit(X, 2, family).score(X) == pytest.approx(peak - math.log(2), abs=1e-3)


def test_it_works_as_an_estimator_of_scikit_learn():
    X = clusters()[0][torch.randperm(120)].numpy()
    state, given = torch.get_rng_state(), X.copy()
    estimator = rg.HyperbolicMixture(family="isotropic", input_space="lorentz", random_state=0)
    with sklearn.config_context(transform_output="pandas"), torch.inference_mode():
        best = GridSearchCV(estimator, {"n_components": [1, 3]}, cv=2).fit(X).best_estimator_
    assert best.n_components == 3
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(best)).sample(3)[0], best.sample(3)[0])
    np.testing.assert_array_equal(fit(X, 3, "isotropic").means_, best.means_)
    assert (given == X).all()
    assert torch.equal(state, torch.get_rng_state())
    with pytest.warns(ConvergenceWarning, match="raise max_iter"):
        fit(X, 3, "isotropic", max_iter=1)
    with pytest.raises(NotFittedError):
        estimator.predict(X)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"family": "euclidean"}, "one of 'rown'"),
        ({"input_space": "euclidean"}, "one of 'poincare', 'lorentz'"),
        ({"input_space": "poincare"}, "input_space='lorentz'"),
        ({"n_components": 6}, "5 distinct samples"),
        ({"reg_covar": 0}, "reg_covar must be a positive"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        fit(at_radius(1, 5, 2).repeat(2, 1), **options)


def test_points_of_another_ball_are_not_misread():
    X = geoopt.ManifoldParameter(torch.rand(9, 2) / 4, geoopt.PoincareBall(4.0))
    with pytest.raises(ValueError, match=r"input_space='poincare' and k=0\.25"):
        rg.HyperbolicMixture().fit(X)


def test_the_experiment_scores_all_methods_by_one_measure(tmp_path, monkeypatch):
    """Near the origin, a diagonal Gaussian of tangent vectors is nearly the wrapped normal."""
    monkeypatch.chdir(tmp_path)
    points = np.random.default_rng(0).normal(size=(60, 2)) * [0.05, 0.02]
    rows = [f"{x},{y},{'ab'[int(x > 0)]}" for x, y in points]
    (tmp_path / "points.csv").write_text("\n".join(["x,y,label", *rows]))
    arguments = "points.csv --budgets 5 --folds 2 --methods diagonal tangent-diagonal k-means"
    monkeypatch.setattr(sys, "argv", ["script", *arguments.split(), "--out", "out.json"])
    mixtures.main()
    ours, _, theirs, _, centres, _ = json.loads((tmp_path / "out.json").read_text())
    assert ours["log_likelihood"] == pytest.approx(theirs["log_likelihood"], abs=0.01)
    assert (centres["components"], centres["ami"]) == (1, 0)
