import pytest
import torch
from torch.testing import assert_close

import rown_geoopt as rg
from tests import exact
from tests.points import at_radius, lift


@pytest.mark.parametrize("radius", [0.01, 2, 14])
def test_two_points_meet_at_the_weighted_point_of_their_geodesic(radius):
    manifold, points = rg.Lorentz(2.0), at_radius(radius, 2, 3, k=2.0)
    mean = rg.frechet_mean(points, torch.tensor([1.0, 3.0]), manifold=manifold)
    x, y = (exact.lift(point[1:], 2) for point in points)
    expected = exact.as_tensor(exact.expmap(x, 0.75 * exact.logmap(x, y, 2), 2))
    assert manifold.dist(mean, expected) < 1e-9


@pytest.mark.parametrize(("radius", "spread"), [(0, 0.1), (0, 6.0), (12, 0.5), (5, 3.0)])
def test_the_logarithms_of_each_set_cancel_at_its_mean(radius, spread):
    sets = rg.IsotropicWrappedNormal(at_radius(radius, 3, 4), spread).sample((30,)).transpose(0, 1)
    for mean, points in zip(rg.frechet_mean(sets), sets, strict=True):
        centre = exact.lift(mean[1:], 1)
        pull = sum((exact.logmap(centre, exact.lift(p[1:], 1), 1) for p in points), 0 * centre)
        assert exact.inner(pull, pull) < 1e-14


def test_one_point_is_its_own_mean():
    point = at_radius(7, 1, 3, dtype=torch.float32)
    assert_close(rg.frechet_mean(point), point[0])


def test_gradients_match_finite_differences():
    inputs = torch.randn(5, 2).double(), 0.5 + torch.rand(5).double()
    assert torch.autograd.gradcheck(
        lambda x, weights: rg.frechet_mean(lift(x), weights), [x.requires_grad_() for x in inputs]
    )


@pytest.mark.parametrize(
    ("points", "weights", "message"),
    [
        (torch.zeros(0, 3), None, "m ≥ 1"),
        (torch.zeros(2, 3), None, "not on the hyperboloid"),
        (lift(torch.zeros(2, 2)), torch.ones(3), "one a point"),
        (lift(torch.zeros(2, 2)), torch.tensor([2.0, -1.0]), "not negative"),
    ],
)
def test_bad_input_is_named(points, weights, message):
    with pytest.raises(ValueError, match=message):
        rg.frechet_mean(points, weights)


def test_second_derivatives_match_finite_differences():
    def mean(points, weights):
        return rg.frechet_mean(rg.Lorentz().projx(points), weights)

    inputs = torch.randn(3, 3).double(), 0.5 + torch.rand(3).double()
    assert torch.autograd.gradgradcheck(mean, [x.requires_grad_() for x in inputs], fast_mode=True)
