import mpmath
import numpy as np
import pytest
import torch
from scipy.spatial.distance import cdist
from scipy.special import entr

from rown_geoopt.reduction import affinities, backends
from rown_geoopt.reduction.neighbours import nearest, nearest_others
from rown_geoopt.reduction.spaces import as_cloud
from tests.points import ball_distances, branching_points


@pytest.mark.parametrize("size", [30, 777])
@pytest.mark.parametrize("space", ["poincare", "euclidean"])
def test_neighbours_are_those_of_brute_force(size, space):
    x = branching_points(size)
    distances = (ball_distances(x) if space == "poincare" else cdist(x, x)) + 99 * np.eye(size)
    found = nearest_others(as_cloud(x, space), 12)
    np.testing.assert_array_equal(found.rows, distances.argsort()[:, :12])
    np.testing.assert_allclose(found.distances, np.sort(distances)[:, :12], rtol=1e-9)


HARD = {
    "far out": branching_points(1200, 2, radius=22),
    "many dimensions": branching_points(1200, 40),
    "a grid, full of ties": np.indices((11, 11, 10)).reshape(3, -1).T / 20,
    "sorted on a line": np.linspace(-0.99, 0.99, 1201)[:, None],
}


@pytest.mark.parametrize("name", HARD)
def test_the_tree_misses_no_neighbour_of_a_new_point(name):
    cloud = as_cloud(HARD[name], "poincare")
    queries, others = cloud[::3], cloud[torch.arange(len(cloud)) % 3 > 0]
    distances = cloud.as_distance(queries.separations(others))
    found = nearest(queries, others, 50)
    torch.testing.assert_close(found.distances, distances.sort().values[:, :50], rtol=1e-12, atol=0)
    torch.testing.assert_close(found.distances, distances.gather(1, found.rows), rtol=1e-12, atol=0)
    assert all(len(set(rows)) == 50 for rows in found.rows.tolist())


@pytest.mark.parametrize("engine", ["exact", "compiled"])
@pytest.mark.parametrize("size", [30, 777])
def test_a_rank_counts_the_others_that_are_strictly_nearer(size, engine):
    random = np.random.default_rng(0)
    x = random.integers(6, size=(size, 2)).astype(float)  # with repeats and ties
    rows = np.arange(1, size)
    others = (rows[:, None] + random.integers(1, size, (len(rows), 4))) % size
    squares = (cdist(x, x, "sqeuclidean") + 99 * np.eye(size))[rows]
    expected = 1 + (squares[:, None] < np.take_along_axis(squares, others, 1)[..., None]).sum(2)
    ranks = backends.load(engine).ranks
    found = ranks(as_cloud(x, "euclidean"), torch.tensor(rows), torch.tensor(others))
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("size", [30, 777])
def test_a_point_is_not_its_own_neighbour_among_its_repeats(size):
    found = nearest_others(as_cloud(np.full((size, 3), 0.1), "poincare"), 5)
    assert (found.rows != torch.arange(size)[:, None]).all()
    assert (found.distances == 0).all()


def test_near_points_far_out_keep_their_distance():
    x = np.array([[3e7, 4e7], [3e7 + 0.08, 4e7 - 0.06]])
    with mpmath.workdps(50):
        a, b = (mpmath.matrix(row.tolist()) for row in x)
        times = [mpmath.sqrt(1 + (v.T * v)[0]) for v in (a, b)]
        expected = float(mpmath.acosh(times[0] * times[1] - (a.T * b)[0]))
    cloud = as_cloud(np.column_stack([[float(t) for t in times], x]), "lorentz")
    assert nearest_others(cloud, 1).distances[0].item() == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("perplexity", [1.5, 10, 58.9])
@pytest.mark.parametrize("radius", [1e-5, 3.0, 15.0])
def test_affinities_are_normal_in_the_distance_at_the_perplexity(perplexity, radius):
    cloud = as_cloud(branching_points(60, radius=radius), "poincare")
    found = nearest_others(cloud, 59)
    p = affinities.conditional(found, 60, perplexity).toarray()
    np.testing.assert_allclose(np.exp(entr(p).sum(1)), perplexity, rtol=1e-4)
    logs, squares = np.log(np.take_along_axis(p, found.rows[:, :4].numpy(), 1)), found.distances**2
    slopes = np.diff(logs) / np.diff(squares[:, :4])
    seen = logs[:, -1] > -200
    np.testing.assert_allclose(slopes[seen], slopes[seen, :1].repeat(3, 1), rtol=1e-5)
    np.testing.assert_allclose(affinities.joint(cloud, 59, perplexity).toarray(), (p + p.T) / 120)
