import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist
from sklearn.neighbors import kneighbors_graph

import rown_geoopt as rg
from rown_geoopt.reduction import guess_space
from rown_geoopt.reduction.spaces import as_input
from tests.points import at_radius, ball_distances, branching_points

BALL = branching_points(20)
HYPERBOLOID = rg.Lorentz().from_poincare(torch.tensor(BALL)).numpy()


def spoiled(points, rows, value):
    points = points.copy()
    points[rows] = value
    return points


@pytest.mark.parametrize(
    ("points", "space", "message"),
    [
        (spoiled(BALL, [3, 7], np.nan), "poincare", "rows 3, 7 .*NaN"),
        (spoiled(BALL, [0], np.inf), "euclidean", "row 0 .*infinity"),
        (spoiled(BALL, [4], [1, 0, 0, 0, 0]), "poincare", "row 4 .*rim.*float32"),
        (spoiled(BALL, [4], 2.0), "poincare", "row 4 .*norm is 4.47.*k=1/c.*'euclidean'"),
        (HYPERBOLOID, "poincare", "rows 0, 1, 2, 3, 4 and 15 more.*'lorentz' with k=1"),
        (BALL, "lorentz", "off the hyperboloid.*input_space='poincare'"),
        (2 * HYPERBOLOID, "lorentz", "'lorentz' with k=4"),
        (np.roll(HYPERBOLOID, -1, axis=1), "lorentz", "move the last column to the front"),
        (spoiled(HYPERBOLOID, [5], -HYPERBOLOID[5]), "lorentz", "row 5 .*must be the time"),
    ],
)
@pytest.mark.parametrize("estimator", [rg.COSNE, rg.HoroPCA, rg.reduction.UMAP])
def test_an_error_names_the_rows_and_the_likely_cause(estimator, points, space, message):
    with pytest.raises(ValueError, match=message):
        estimator(input_space=space).fit(points)


def test_a_space_is_guessed_only_where_one_reading_is_possible():
    random, far = np.random.default_rng(0), at_radius(14, 20, 3, dtype=torch.float32)
    assert {guess_space(x) for x in (HYPERBOLOID.round(4), far, 2 * HYPERBOLOID)} == {"lorentz"}
    assert guess_space(10 * BALL, k=100) == "poincare"
    scaled, normalised = random.random((50, 2)), BALL / np.linalg.norm(BALL, axis=1)[:, None]
    for features in 10 * BALL, scaled, normalised, np.column_stack([np.full(20, 2020), BALL]):
        assert guess_space(features) == "euclidean"
    rounded = spoiled(BALL, [1], [1, 0, 0, 0, 0])
    for doubtful in BALL, rounded, random.dirichlet(np.ones(4), 30):
        with pytest.raises(ValueError, match="--input-space"):
            guess_space(doubtful)


def similarities(points):
    return np.exp(-(cdist(points, points) ** 2))


def test_similarities_are_not_taken_for_features():
    with pytest.raises(ValueError, match="looks like similarities"):
        guess_space(similarities(BALL))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("dim", [2, 30])
def test_similarities_are_refused_as_distances_even_without_their_diagonal(seed, dim):
    points = branching_points(200, dim, seed=seed)
    graph = kneighbors_graph(points, 10, mode="distance")
    strengths = graph.copy()
    strengths.data = np.exp(-graph.data / graph.data.mean())
    for lengths in cdist(points, points), ball_distances(points) ** 2, graph:
        assert len(as_input(lengths, "precomputed", 1, "euclidean")) == 200
    for alike in similarities(points) - np.eye(200), strengths:
        with pytest.raises(ValueError, match="holds similarities"):
            as_input(alike, "precomputed", 1, "euclidean")
