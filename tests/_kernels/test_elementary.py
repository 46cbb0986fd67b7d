import mpmath
import numba
import numpy as np
import pytest

from rown_geoopt._kernels import elementary
from rown_geoopt._kernels.lanes import LANES, as_tile

SQUARES = np.concatenate([[0.0], np.logspace(-20, 5, 20 * LANES - 1)])


def ratio(function):
    return lambda square: function(mpmath.sqrt(square)) / mpmath.sqrt(square) if square else 1


@pytest.mark.parametrize(
    ("function", "reference", "x"),
    [
        (elementary.exp, mpmath.exp, np.linspace(-700, 700, 20 * LANES)),
        (elementary.log, mpmath.log, np.logspace(-300, 300, 20 * LANES)),
        (elementary.log, mpmath.log, np.linspace(0.5, 2, 20 * LANES)),
        (elementary.asinh_ratio, ratio(mpmath.asinh), SQUARES),
        (elementary.sinh_ratio, ratio(mpmath.sinh), SQUARES),
    ],
)
def test_functions_on_lanes_match_high_precision(function, reference, x):
    @numba.njit
    def apply(values):
        tile = as_tile(values)
        for i in range(len(tile)):
            tile[i] = function(tile[i])

    actual = x.reshape(-1, LANES).copy()
    apply(actual)
    with mpmath.workdps(40):
        expected = [float(reference(mpmath.mpf(value))) for value in x]
    np.testing.assert_allclose(actual.ravel(), expected, rtol=1e-13)
