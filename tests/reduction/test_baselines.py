import warnings
from functools import partial

import numba
import numpy as np
import pytest
from sklearn import config_context, decomposition, manifold

import rown_geoopt as rg
from rown_geoopt.reduction import PCA, TSNE, UMAP, make_reducer, quality
from tests.points import ball_distances, ball_radii, branching_points

X = branching_points(60, radius=7.0)


@pytest.fixture(autouse=True)
def _interpreted_umap(monkeypatch):
    """umap-learn would compile for over a minute. As plain Python, fifty epochs take seconds."""
    njit = numba.njit

    def unless_umaps(*args, **options):
        if not (args and callable(args[0])):
            return lambda function: unless_umaps(function, *args, **options)
        is_umaps = args[0].__module__.startswith(("umap", "pynndescent"))
        return args[0] if is_umaps else njit(*args[1:], **options)(args[0])

    monkeypatch.setattr(numba, "njit", unless_umaps)
    import umap

    monkeypatch.setattr(umap, "UMAP", partial(umap.UMAP, n_epochs=50))


@pytest.mark.parametrize("hyperbolic", [True, False])
def test_tsne_is_scikit_learns_on_the_right_distances(hyperbolic):
    ours = TSNE(perplexity=8, hyperbolic=hyperbolic, random_state=0).fit(X).estimator_
    distances = ball_distances(X) if hyperbolic else np.linalg.norm(X[:, None] - X, axis=-1)
    # With a step too small to matter, the loss at our layout tells whether the affinities agree.
    theirs = manifold.TSNE(perplexity=8, metric="precomputed", init=ours.embedding_)
    theirs.set_params(learning_rate=1e-12, max_iter=300).fit(distances)
    assert theirs.kl_divergence_ == pytest.approx(ours.kl_divergence_, rel=0.02)


def test_pca_is_scikit_learns_on_tangent_vectors_or_coordinates():
    tangent = X * (ball_radii(X) / np.linalg.norm(X, axis=1))[:, None]
    for hyperbolic, features in (True, tangent), (False, X):
        expected = decomposition.PCA(2).fit_transform(features)
        np.testing.assert_allclose(PCA(hyperbolic=hyperbolic).fit_transform(X), expected, atol=1e-9)


def test_umap_gets_hyperbolic_neighbours_and_lays_out_in_the_plane():
    model = UMAP(n_neighbors=8, random_state=0).fit(X)
    distances, linked = ball_distances(X), np.eye(60, dtype=bool)
    np.put_along_axis(linked, distances.argsort()[:, :8], True, axis=1)
    theirs = model.estimator_.graph_.toarray()
    assert not (theirs > 0)[~(linked | linked.T)].any()
    # Some edges are missing, since UMAP drops the weakest. Its own graph must lack the same ones.
    import umap

    usual = umap.UMAP(8, metric="precomputed", random_state=0, n_jobs=1)
    with warnings.catch_warnings(action="ignore"):
        expected = usual.fit(distances * ~np.eye(60, dtype=bool)).graph_.toarray()
    np.testing.assert_allclose(theirs, expected, atol=1e-3)
    assert (model.output_space, model.estimator_.output_metric) == ("euclidean", "euclidean")
    assert quality(X, model.embedding_, output_space="euclidean").trustworthiness > 0.8


@pytest.mark.parametrize(
    "model",
    [
        PCA(),
        TSNE(perplexity=3),
        UMAP(n_neighbors=8),
        rg.HoroPCA(),
        rg.COSNE(perplexity=3, max_iter=5),
    ],
    ids=lambda model: type(model).__name__,
)
def test_scikit_learns_global_setting_gives_data_frames(model):
    with config_context(transform_output="pandas"):
        frame = model.set_params(random_state=0).fit_transform(X[:20])
        if hasattr(model, "transform"):
            assert list(model.transform(X[20:23]).columns) == list(frame.columns)
    np.testing.assert_array_equal(frame.to_numpy(), model.embedding_)


def test_settings_reach_the_methods_that_have_them():
    assert make_reducer("tsne-naive", perplexity=5, root=2).get_params()["perplexity"] == 5
    with pytest.raises(ValueError, match="Invalid parameter 'perplexty'"):
        make_reducer("cosne", perplexty=5)
    with pytest.raises(ValueError, match="one of 'cosne'"):
        make_reducer("sne")
    with pytest.raises(ValueError, match="more than 15 points"):
        UMAP().fit(X[:15])
