import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr
from sklearn.manifold import trustworthiness

from rown_geoopt.reduction import quality
from tests.points import ball_distances, ball_radii, branching_points

X = branching_points(300)
Y = X[:, :2]


@pytest.mark.parametrize("space", ["poincare", "euclidean"])
def test_scores_are_those_of_brute_force(space):
    given, drawn = ball_distances(X), ball_distances(Y) if space == "poincare" else cdist(Y, Y)
    radii = ball_radii(Y) if space == "poincare" else np.linalg.norm(Y - Y.mean(0), axis=1)
    shared = given.argsort()[:, 1:8, None] == drawn.argsort()[:, None, 1:8]
    upper = np.triu_indices(300, 1)
    scores = quality(X, Y, output_space=space, n_neighbors=7)
    assert scores.recall == pytest.approx(shared.sum() / 2100)
    assert scores.radius_correlation == pytest.approx(spearmanr(ball_radii(X), radii).statistic)
    assert scores.distance_correlation == pytest.approx(
        spearmanr(given[upper], drawn[upper]).statistic
    )
    rooted = quality(X, Y, output_space=space, root=5).radius_correlation
    assert rooted == pytest.approx(spearmanr(given[5], drawn[5]).statistic)


def test_trustworthiness_is_scikit_learns():
    expected = trustworthiness(ball_distances(X), Y, n_neighbors=10, metric="precomputed")
    assert quality(X, Y, output_space="euclidean").trustworthiness == pytest.approx(expected)


def test_a_sample_estimates_the_whole():
    x = branching_points(2000)
    whole, part = (quality(x, x[:, :2], max_points=most) for most in (2000, 400))
    assert (whole.n_points_scored, part.n_points_scored) == (2000, 400)
    assert part[:4] == pytest.approx(whole[:4], abs=0.02)


def test_repeated_points_share_their_rank():
    scores = quality(np.zeros((30, 3)), Y[:30])
    assert (scores.recall, math.isnan(scores.radius_correlation)) == (1.0, True)


def test_a_layout_that_does_not_fit_is_refused():
    with pytest.raises(ValueError, match="300 rows but the layout has 299"):
        quality(X, Y[1:])
    with pytest.raises(ValueError, match="less than half of the 20 points"):
        quality(X[:20], Y[:20])
    with pytest.raises(ValueError, match="output_space='euclidean'"):
        quality(X, 10 * Y)
