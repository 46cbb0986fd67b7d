import numpy as np
import pytest
import torch

import rown_geoopt as rg
from rown_geoopt.reduction import guess_space
from tests.points import at_radius, branching_points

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


def test_the_space_of_most_rows_is_guessed():
    far = at_radius(14, 20, 3, dtype=torch.float32)
    cases = spoiled(BALL, [1], 2.0), HYPERBOLOID.round(4), far, 10 * BALL
    assert [guess_space(x) for x in cases] == ["poincare", "lorentz", "lorentz", "euclidean"]
    assert guess_space(10 * BALL, k=100) == "poincare"
    assert guess_space(2 * HYPERBOLOID) == "lorentz"
    assert guess_space(np.column_stack([np.full(20, 2020), BALL])) == "euclidean"
