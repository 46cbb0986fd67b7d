import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import spearmanr
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import rown_geoopt as rg
from rown_geoopt.reduction import PCA, TSNE, quality, run
from tests.points import ball_distances, ball_radii, branching_points, lift

X = branching_points(60)


def lay_out(points, **settings):
    settings = {"perplexity": 10, "max_iter": 100, "random_state": 0} | settings
    return rg.COSNE(**settings).fit_transform(points)


def assert_inside(layout, size):
    assert type(layout) is np.ndarray
    assert len(layout) == size
    assert (np.linalg.norm(layout, axis=1) < 1).all()


@parametrize_with_checks(
    [
        rg.COSNE(perplexity=3, input_space="euclidean", max_iter=5),
        rg.HoroPCA(input_space="euclidean", max_iter=3, n_init=1),
        PCA(input_space="euclidean"),
    ],
)
def test_scikit_learns_checks(estimator, check):
    if isinstance(estimator, rg.COSNE) and check.func.__name__ in SET_ONE_COMPONENT:
        estimator = Planar(**estimator.get_params())
    check(estimator)


# These checks ask for one component, which a layout does not offer.
SET_ONE_COMPONENT = {
    "check_dont_overwrite_parameters",
    "check_fit2d_1feature",
    "check_fit2d_predict1d",
    "check_methods_sample_order_invariance",
    "check_methods_subset_invariance",
}


class Planar(rg.COSNE):
    n_components = property(lambda self: 2, lambda self, value: None)


def test_the_mammals_keep_their_neighbours_and_their_depth(mammals):
    points = rg.HierarchyEmbedding(random_state=0).fit(mammals).loc_
    ours, peer = (run(points, m, input_space="lorentz", random_state=0) for m in ("cosne", "tsne"))
    assert ours.quality.recall > 0.92 * peer.quality.recall
    assert ours.quality.radius_correlation > 0.98


def test_verbose_reports_the_progress(capsys):
    lay_out(X, verbose=True, max_iter=30)
    assert "iteration 25 of 30" in capsys.readouterr().err
    lay_out(X, max_iter=30)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("n_components", [2, 3])
@pytest.mark.parametrize("radius", [0.01, 3.0, 12.0, 30.0])
def test_clusters_and_depth_are_kept_at_any_size(radius, n_components):
    x = branching_points(150, radius=radius)
    layout = rg.COSNE(n_components, perplexity=10, random_state=0).fit_transform(x)
    assert_inside(layout, 150)
    assert layout.shape[1] == n_components
    assert spearmanr(ball_radii(x), ball_radii(layout)).statistic > 0.98
    assert quality(x, layout).trustworthiness > 0.9


def test_tight_clusters_far_out_stay_whole_at_their_depth():
    x, cluster = rg.datasets.hyperbolic_mixture(random_state=0)
    layout = rg.COSNE(radius_scale=1, random_state=0).fit_transform(x)
    assert ball_distances(layout[cluster == 3]).max() < 0.5
    assert ball_radii(layout[cluster == 4]).mean() == pytest.approx(2 * np.arctanh(0.9), abs=0.05)


def test_every_form_of_the_same_points_gives_the_same_layout():
    spatial = torch.tensor(2 * X / (1 - (X * X).sum(1, keepdims=True)))
    expected, given = lay_out(X, max_iter=10), X.copy()
    for points, settings in (
        (X.tolist(), {}),
        (pd.DataFrame(X, columns=list("abcde")), {}),
        (torch.tensor(X, requires_grad=True), {}),
        (3 * X, {"k": 9}),
        (lift(spatial), {"input_space": "lorentz"}),
        (lift(spatial / 2, 0.25), {"input_space": "lorentz", "k": rg.Lorentz(0.25).k}),
    ):
        np.testing.assert_allclose(lay_out(points, max_iter=10, **settings), expected, atol=1e-5)
    np.testing.assert_array_equal(X, given)


@pytest.mark.parametrize("engine", ["exact", "compiled"])
def test_a_seed_repeats_a_fit_and_no_global_generator_is_used(engine):
    state = torch.get_rng_state()
    with torch.no_grad():
        first, second, other = (lay_out(X, engine=engine, random_state=s) for s in (1, 1, None))
    np.testing.assert_array_equal(first, second)
    assert not np.allclose(first, other)
    assert torch.equal(state, torch.get_rng_state())


@pytest.mark.parametrize(
    ("size", "settings"),
    [
        (17_001, {"root": 5}),
        (17_001, {"input_space": "euclidean"}),
        (501, {"n_components": 3, "hierarchy_term": "norm"}),
    ],
)
def test_a_seed_repeats_a_fit_on_any_number_of_threads(threads, size, settings):
    x, fits = branching_points(size, 3), []
    for count in 1, 3:
        threads(count)
        fits.append(rg.COSNE(perplexity=3, max_iter=7, random_state=0, **settings).fit(x))
        assert torch.get_num_threads() == count
    np.testing.assert_array_equal(fits[0].embedding_, fits[1].embedding_)
    assert fits[0].kl_divergence_ == fits[1].kl_divergence_


def test_renumbering_leaves_each_point_its_row():
    x = branching_points(300)
    exact, compiled = (lay_out(x, engine=e, root=7, max_iter=2) for e in ("exact", "compiled"))
    assert compiled[7].tolist() == [0, 0]
    assert np.median(np.linalg.norm(compiled - exact, axis=1)) < 0.01


def test_points_too_small_for_float32_take_the_exact_engine():
    model = rg.COSNE(perplexity=10, engine="compiled", random_state=0).fit(1e-12 * X)
    assert model.engine_ == "exact"
    assert quality(1e-12 * X, model.embedding_).trustworthiness > 0.9


def test_the_engine_is_chosen_by_size_and_components():
    def engine(size, n_components):
        return rg.COSNE(n_components, max_iter=1).fit(branching_points(size)).engine_

    assert [engine(200, 2), engine(201, 2), engine(201, 3)] == ["exact", "compiled", "exact"]


def test_the_norm_term_is_reported_as_the_paper_writes_it():
    model = rg.COSNE(perplexity=10, hierarchy_term="norm", hierarchy_weight=3, max_iter=30).fit(X)
    gaps = (X**2).sum(1) - (model.embedding_**2).sum(1)
    assert (model.hierarchy_loss_, model.hierarchy_weight_) == pytest.approx(((gaps**2).mean(), 3))


def test_the_weights_trade_neighbours_for_depth():
    free, held = (rg.COSNE(perplexity=10, hierarchy_weight=w).fit(X) for w in (0.01, 100))
    assert free.kl_divergence_ < held.kl_divergence_
    assert free.hierarchy_loss_ > 100 * held.hierarchy_loss_
    np.testing.assert_allclose(
        ball_radii(lay_out(X, kl_weight=0, radius_scale=1)), ball_radii(X), atol=1e-3
    )


def test_htsne_is_a_preset():
    model = clone(rg.HTSNE(perplexity=10, max_iter=20)).fit(X)
    assert (type(model), model.gamma_, model.hierarchy_weight_) == (rg.COSNE, 1.0, 0.0)


@pytest.mark.parametrize("space", ["poincare", "euclidean"])
def test_depth_counts_from_the_root_which_lies_at_the_centre(space):
    layout = lay_out(X, input_space=space, root=7, affinity="gaussian", max_iter=300)
    depths = ball_distances(X)[7] if space == "poincare" else np.linalg.norm(X - X[7], axis=1)
    assert layout[7].tolist() == [0, 0]
    assert spearmanr(depths, ball_radii(layout)).statistic > 0.98


def test_euclidean_features_go_through_a_pipeline():
    x, blob = make_blobs(90, 20, centers=3, random_state=0)
    model = rg.COSNE(perplexity=10, input_space="euclidean", max_iter=100, random_state=0)
    frame = make_pipeline(StandardScaler(), model).set_output(transform="pandas").fit_transform(x)
    assert (list(frame.columns), model.hierarchy_weight_) == (["cosne0", "cosne1"], 0)
    assert (blob[ball_distances(frame.to_numpy()).argsort()[:, 1]] == blob).all()


@pytest.mark.parametrize(("size", "scale"), [(190, "auto"), (600, "auto"), (600, "picture")])
def test_new_points_land_among_their_neighbours_at_their_depth(size, scale):
    x = branching_points(size + 100)
    old, new = x[:size], x[size:]
    model = rg.COSNE(perplexity=10, radius_scale=scale, random_state=0).fit(old)
    before, placed = model.embedding_.copy(), model.transform(new)
    true, drawn = ball_distances(new, old).argsort(), ball_distances(placed, before).argsort()
    recall = (true[:, :10, None] == drawn[:, None, :10]).sum() / 1000
    assert recall > 0.9 * quality(old, before).recall
    assert spearmanr(ball_radii(new), ball_radii(placed)).statistic > 0.97
    np.testing.assert_array_equal(model.embedding_, before)
    np.testing.assert_array_equal(model.transform(old[:5]), before[:5])


def test_a_stalled_fit_stops_early_and_a_callback_can_stop_it():
    seen = []
    model = rg.COSNE(perplexity=10, callback=seen.append, random_state=0).fit(X)
    assert seen[0][:2] == (25, 750)
    assert seen[-1].number == seen[-1].total == model.n_iter_ < 500
    assert rg.COSNE(perplexity=10, tol=0, max_iter=410).fit(X).n_iter_ == 410
    assert rg.COSNE(perplexity=10, callback=lambda i: i.number > 30).fit(X).n_iter_ == 50


AWKWARD = {
    "repeats": np.repeat(X[:4], 15, axis=0),
    "one point, many times": np.full((40, 3), 0.3),
    "all at the origin": np.zeros((40, 3)),
    "one at the origin": np.vstack([np.zeros(5), X]),
    "one radius": 0.9 * X / np.linalg.norm(X, axis=1, keepdims=True),
    "float32 near the rim": branching_points(60, radius=16).astype(np.float32),
    "one dimension": X[:, :1],
    "two points": X[:2],
    "three points": X[:3],
}


@pytest.mark.parametrize("engine", ["exact", "compiled"])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_points_and_the_greatest_perplexity_work(name, engine):
    x = AWKWARD[name]
    model = rg.COSNE(perplexity=len(x) - 1, engine=engine, max_iter=60, random_state=0).fit(x)
    assert_inside(model.embedding_, len(x))
    assert_inside(model.transform(x / 2), len(x))
    assert np.isfinite(model.kl_divergence_)


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("method", ["horopca", "pca"])
def test_awkward_points_work_in_the_other_methods(name, method):
    result = run(AWKWARD[name], method, n_components=1, random_state=0)
    assert np.isfinite(result.layout).all()


def test_wild_settings_stay_inside_the_disk_or_say_so():
    model = rg.HTSNE(perplexity=2, learning_rate=2, tol=0, max_iter=400, random_state=0)
    assert_inside(model.fit_transform(X), 60)
    with pytest.raises(FloatingPointError, match="Leave gamma"):
        lay_out(X, gamma=1e-150, learning_rate=0.1, hierarchy_weight=1e300)


@pytest.mark.parametrize("engine", ["exact", "compiled"])
def test_a_kernel_too_narrow_to_sum_is_named(engine):
    with pytest.raises(FloatingPointError, match="Leave gamma"):
        lay_out(X, gamma=1e-10, engine=engine)


@pytest.mark.parametrize("engine", ["exact", "compiled"])
def test_new_points_stay_inside_the_disk_under_a_very_wide_kernel(engine):
    model = rg.COSNE(perplexity=10, gamma=1e5, max_iter=50, engine=engine, random_state=0)
    assert_inside(model.fit(X[:50]).transform(X[50:]), 10)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"perplexity": 60}, "for 60 points it must lie from 1 to 59; got 60. Try 19"),
        ({"perplexity": 0.5}, "from 1 to 59"),
        ({"n_components": 4}, "2 or 3"),
        ({"n_components": 3, "engine": "compiled"}, "use 'exact'"),
        ({"radius_scale": "big"}, "radius_scale, unless 'auto' or 'picture',"),
        ({"use_rep": "X_pca"}, "entry of AnnData"),
        ({"gamma": 0}, "gamma, unless 'auto', must be a positive number"),
        ({"hierarchy_weight": "high"}, "hierarchy_weight, unless 'auto',"),
        ({"hierarchy_weight": 0, "kl_weight": 0}, "Both terms have weight 0"),
        ({"hierarchy_weight": 1, "input_space": "euclidean"}, "Give the row of a root"),
        ({"hierarchy_term": "norms"}, "one of 'radius', 'norm'"),
        ({"input_space": "ball"}, "one of 'poincare'"),
        ({"learning_rate": 200}, "unlike t-SNE's"),
        ({"k": -1}, "k must be a positive number"),
        ({"root": 60}, "below 60"),
        ({"device": "abacus"}, "on device 'abacus'"),
        ({"random_state": -1}, "random_state must be"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        lay_out(X, **settings)


def test_too_few_points_are_refused():
    with pytest.raises(ValueError, match="at least two points"):
        lay_out(X[:1])
    with pytest.raises(ValueError, match="Try 3"):
        TSNE().fit(X[:10])


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("n_components", [2, 3])
def test_a_gpu_gives_the_cpus_layout(n_components):
    def fit(device, max_iter):
        settings = {"engine": "exact", "device": device, "max_iter": max_iter, "random_state": 0}
        return rg.COSNE(n_components, perplexity=10, root=3, **settings).fit(
            torch.tensor(X).to(device)
        )

    np.testing.assert_allclose(fit("cuda", 10).embedding_, fit("cpu", 10).embedding_, atol=1e-6)
    model = fit("cuda", 300)
    assert model.kl_divergence_ == pytest.approx(fit("cpu", 300).kl_divergence_, rel=0.1)
    assert_inside(model.transform(0.99 * X), 60)
