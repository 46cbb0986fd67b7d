import numpy as np
import pytest
import torch
from sklearn.decomposition import PCA

import rown_geoopt as rg
from rown_geoopt.reduction.horopca import project
from rown_geoopt.reduction.spaces import as_cloud
from tests.points import ball_distances, branching_points


def busemann(ideals, points):
    return np.log(((points[:, None] - ideals) ** 2).sum(-1) / (1 - (points**2).sum(1))[:, None])


def variance(points):
    return (ball_distances(points) ** 2).sum() / len(points) / (len(points) - 1) / 2


def random_ideals(count, dim, seed=0):
    return np.linalg.qr(np.random.default_rng(seed).normal(size=(dim, count)))[0].T


def projected(points, ideals):
    return project(as_cloud(points, "poincare").points, torch.tensor(ideals)).to_array()


@pytest.mark.parametrize("count", [1, 2, 4])
@pytest.mark.parametrize("radius", [0.01, 3.0, 14.0])
def test_a_projection_keeps_busemann_values_and_stretches_no_distance(count, radius):
    x, ideals = branching_points(50, radius=radius), random_ideals(count, 5)
    y = projected(x, ideals)
    np.testing.assert_allclose(busemann(np.eye(count), y), busemann(ideals, x), atol=1e-7)
    assert (ball_distances(y) <= ball_distances(x) + 1e-6).all()


def test_no_random_pair_of_ideal_points_keeps_more_variance():
    manifold, x = rg.Lorentz(), branching_points(80, dim=3)
    lifted = manifold.from_poincare(torch.tensor(x))
    mean = rg.frechet_mean(lifted)
    steps = manifold.transp0back(mean, manifold.logmap(mean, lifted))
    centred = manifold.to_poincare(manifold.expmap0(steps)).numpy()
    model = rg.HoroPCA(random_state=0).fit(x)
    best = max(variance(projected(centred, random_ideals(2, 3, seed))) for seed in range(500))

    np.testing.assert_allclose(model.embedding_, projected(centred, model.components_), atol=1e-8)
    np.testing.assert_allclose(model.components_ @ model.components_.T, np.eye(2), atol=1e-12)
    assert variance(model.embedding_) > 0.995 * best
    assert model.explained_variance_.sum() == pytest.approx(variance(model.embedding_))
    assert model.explained_variance_ratio_ == pytest.approx(model.explained_variance_ / variance(x))


def test_near_the_origin_it_finds_the_plane_of_pca():
    x = 1e-4 * np.random.default_rng(0).normal(size=(200, 5)) * [1, 5, 1, 3, 1]
    with torch.no_grad():
        ours, flat = rg.HoroPCA(random_state=0).fit(x), PCA(2).fit(x)
    expected = flat.explained_variance_ratio_.sum()
    assert ours.explained_variance_ratio_.sum() == pytest.approx(expected, rel=0.002)
    assert abs(np.linalg.det(ours.components_ @ flat.components_.T)) > 0.998


def test_transform_repeats_the_fit_and_a_seed_repeats_both():
    x = branching_points(3000)
    first, second = (rg.HoroPCA(3, max_iter=10, random_state=1).fit(x) for _ in range(2))
    np.testing.assert_allclose(second.transform(x[:9]), first.embedding_[:9], atol=1e-12)


def test_more_components_than_dimensions_are_refused():
    with pytest.raises(ValueError, match="ask for at most 2"):
        rg.HoroPCA(3, input_space="lorentz").fit([[1.0, 0, 0], [3, 2, 2]])
