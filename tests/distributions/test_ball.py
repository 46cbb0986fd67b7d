"""With a ball as their manifold, the distributions and the mean speak in its coordinates."""

import math

import geoopt
import pytest
import torch
from torch.distributions import kl_divergence
from torch.testing import assert_close

import rown_geoopt as rg
from rown_geoopt.distributions import fused
from tests import exact
from tests.points import ALL_KINDS, at_radius, ball, build, random_scale

each_kind = pytest.mark.parametrize("kind", ALL_KINDS)


def pair(kind, *shape, k=2.0, radius=1.5):
    """One distribution on the hyperboloid, and in the ball."""
    manifold, loc, scale = rg.Lorentz(k), at_radius(radius, *shape, k=k), random_scale(kind, *shape)
    return build(kind, loc, scale, manifold), build(kind, manifold.to_poincare(loc), scale, ball(k))


def seeded(call, *arguments):
    torch.manual_seed(1)
    return call(*arguments)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("radius", [0, 1, 6, 12])
def test_the_density_matches_high_precision(dtype, radius):
    scale = torch.tensor([0.5, 0.25, 0.125], dtype=dtype)
    manifold = geoopt.Stereographic(-0.5)
    loc = rg.Lorentz(2.0).to_poincare(at_radius(radius, 3, k=2.0)).to(dtype)
    q = rg.RoWN(geoopt.ManifoldParameter(loc, manifold), scale)
    value = q.sample()

    def spatial_and_factor(point):
        p = exact.mp.matrix(point.tolist())
        factor = 4 / (2 - exact.mp.fdot(p, p))
        return factor * p, factor

    (mean, _), (z, factor) = spatial_and_factor(loc), spatial_and_factor(value)
    covariance = exact.rotation(loc) * exact.mp.diag(scale.tolist())
    expected = exact.log_prob(mean, covariance, z, 2) + 3 * math.log(factor)
    tolerance = 1e-6 if dtype == torch.float32 else 1e-13 * math.cosh(radius / 2**0.5)
    assert q.log_prob(value).dtype == dtype
    assert q.log_prob(value).item() == pytest.approx(expected, rel=tolerance, abs=tolerance)


@each_kind
@pytest.mark.parametrize("dim", [1, 3])
def test_it_is_the_hyperboloids_distribution_in_other_coordinates(kind, dim):
    on_hyperboloid, q = pair(kind, 4, dim)
    view = on_hyperboloid.to_poincare()
    assert (q.batch_shape, q.event_shape, q.to_poincare()) == ((4,), (dim,), q)
    z, log_prob = seeded(q.rsample_and_log_prob, (5,))
    assert_close(z, on_hyperboloid.manifold.to_poincare(seeded(on_hyperboloid.rsample, (5,))))
    assert_close((q.mean, q.log_prob(z), log_prob), (view.mean, view.log_prob(z), q.log_prob(z)))
    assert q.support.check(z).all()
    assert q.expand((2, 4)).sample().shape == (2, 4, dim)
    for other in on_hyperboloid, view:
        assert kl_divergence(q, other).abs().max() < 1e-9


@each_kind
def test_the_density_and_the_entropy_are_by_euclidean_volume(kind):
    _, q = pair(kind, 2, k=1.0, radius=0.6)
    grid = torch.cartesian_prod(*[torch.linspace(-1, 1, 201).double()] * 2)
    density = q.log_prob(grid[grid.norm(dim=1) < 0.999]).exp()
    assert density.sum() * 1e-4 == pytest.approx(1, abs=1e-3)
    entropy = q.expand((50,)).entropy().mean()
    assert entropy == pytest.approx(torch.special.entr(density).sum() * 1e-4, abs=0.03)


def test_the_kernels_serve_the_ball(monkeypatch):
    _, q = pair("rotated", 40, 3)
    expected, calls = (seeded(q.rsample_and_log_prob), q.log_prob(q.loc / 2)), []
    monkeypatch.setattr(fused, "LARGE", 0)
    monkeypatch.setattr(fused, "apply", lambda *a, apply=fused.apply: calls.append(1) or apply(*a))
    assert_close((seeded(q.rsample_and_log_prob), q.log_prob(q.loc / 2)), expected)
    assert len(calls) == 2


def test_gradients_reach_the_mean_the_point_and_a_learnable_ball():
    def log_prob(loc, value, curvature):
        manifold = geoopt.Stereographic()
        del manifold.k
        manifold.k = curvature
        return rg.RoWN(loc, torch.tensor([0.5, 0.2]).double(), manifold).log_prob(value)

    inputs = [torch.tensor(x).double().requires_grad_() for x in ([0.3, 0.4], [-0.2, 0.6], -0.7)]
    assert torch.autograd.gradcheck(log_prob, inputs)


def test_the_mean_of_points_of_the_ball_is_where_geoopts_logarithms_cancel():
    manifold = ball(2.0)
    points = rg.Lorentz(2.0).to_poincare(at_radius(3, 2, 9, 3, k=2.0))
    mean = rg.frechet_mean(geoopt.ManifoldParameter(points, manifold))
    assert_close(mean, rg.frechet_mean(points, manifold=manifold))
    assert manifold.logmap(mean[:, None], points).sum(1).abs().max() < 1e-9


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: rg.RoWN(torch.ones(2), 1.0, ball()), ValueError, "loc has norm 1.41"),
        (lambda: rg.RoWN(torch.zeros(2), torch.ones(2)), ValueError, "ball needs that as its man"),
        (lambda: rg.RoWN(torch.zeros(2), 1.0), ValueError, "manifold=geoopt.PoincareBall"),
        (lambda: rg.RoWN(torch.zeros(2), 1.0, ball()).log_prob(torch.ones(2)), ValueError, "norm"),
        (lambda: rg.RoWN(torch.zeros(2), 1.0, ball()).mode, NotImplementedError, "not at loc"),
        (lambda: rg.RoWN(torch.zeros(2), 1.0, geoopt.Stereographic()), ValueError, "curvature 0"),
        (lambda: rg.RoWN(torch.zeros(2), 1.0, geoopt.SphereProjection()), ValueError, "negative"),
        (lambda: rg.RoWN(torch.zeros(2), 1.0, geoopt.Sphere()), TypeError, "PoincareBall"),
        (lambda: rg.frechet_mean(torch.ones(3, 2), manifold=ball()), ValueError, r"points\[0\]"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
