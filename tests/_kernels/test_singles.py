import numba
import numpy as np

from rown_geoopt._kernels.lanes import LANES
from rown_geoopt._kernels.singles import load, log1p, store


def test_the_logarithm_has_five_digits_from_the_least_number_to_the_greatest():
    @numba.njit
    def apply(table):
        for row in range(len(table)):
            store(table, row, log1p(load(table, row)))

    x = np.concatenate([np.logspace(-30, 37, 50 * LANES), np.linspace(-0.99, 4, 50 * LANES)])
    table = x.astype(np.float32).reshape(-1, LANES)
    expected = np.log1p(table.astype(np.float64))
    apply(table)
    np.testing.assert_allclose(table, expected, rtol=5e-6)
