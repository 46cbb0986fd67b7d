import math

import pytest
import torch


@pytest.fixture
def add_rows(device):
    from rown_geoopt._kernels.cuda.sums import add_rows

    return lambda terms, rows: [x.cpu() for x in add_rows(terms.to(device), rows.to(device), 5)]


def test_sums_are_accurate_at_any_magnitude_and_the_same_in_any_order(add_rows):
    rows = torch.randint(-1, 4, (3000,))
    terms = (torch.randn(3000, 3).double() ** 5) * torch.tensor([1e-200, 1, 1e200], dtype=float)
    terms[rows < 0] = math.nan
    sums, counts = add_rows(terms, rows)
    for row in range(5):
        own = terms[rows == row]
        assert counts[row] == len(own)
        for total, column in zip(sums[row].tolist(), own.T.tolist(), strict=True):
            assert abs(total - math.fsum(column)) <= 1e-11 * math.fsum(map(abs, column))
    order = torch.randperm(3000)
    assert torch.equal(add_rows(terms[order], rows[order])[0], sums)


@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_a_failed_term_spoils_its_own_sum(add_rows, bad):
    terms = torch.tensor([[1, 2, 3], [bad, 5, 6], [7, 8, 9]], dtype=float)
    sums, _ = add_rows(terms, torch.tensor([0, 0, 1]))
    assert sums[0, 0].isnan()
    assert sums.flatten()[1:6].tolist() == [7, 9, 7, 8, 9]
