"""The Riemannian normal against mpmath, and against the identities of its family."""

import math

import geoopt
import numpy as np
import pytest
import torch
from scipy import integrate, optimize, stats
from torch.distributions import kl_divergence
from torch.testing import assert_close

import rown_geoopt as rg
from rown_geoopt.distributions import RiemannianNormal, radial
from tests import exact
from tests.exact import mp
from tests.points import at_radius


def exact_log_normalizer(scale, dim, k=1.0):
    """The alternating sum of Mathieu et al. (2019), with digits enough for its cancellation."""
    with mp.workdps(60 + 6 * dim):
        s, n = mp.mpf(scale) / mp.sqrt(k), dim - 1
        terms = (
            (-1) ** j * mp.binomial(n, j) * mp.exp(a**2) * mp.erfc(-a)
            for j in range(dim)
            for a in [(n - 2 * j) * s / mp.sqrt(2)]
        )
        sphere = 2 * (mp.pi * k) ** (mp.mpf(dim) / 2) / mp.gamma(mp.mpf(dim) / 2)
        return mp.log(sphere * mp.sqrt(mp.pi / 2) * s / 2**n * mp.fsum(terms))


def radial_cdf(scale, dim):
    """The distribution function of the distance at k = 1, by the trapezoid rule."""
    r = np.linspace(1e-9, (dim - 1) * scale**2 + (math.sqrt(dim) + 8) * scale, 200_001)
    log_density = (dim - 1) * np.log(np.sinh(r)) - (r / scale) ** 2 / 2
    mass = integrate.cumulative_trapezoid(np.exp(log_density - log_density.max()), r, initial=0)
    return r, mass / mass[-1]


def at_origin(scale, dim, k=1.0):
    manifold = rg.Lorentz(k)
    return RiemannianNormal(manifold.origin(dim + 1, dtype=torch.float64), scale, manifold)


@pytest.mark.parametrize("dim", [1, 2, 3, 10, 64])
def test_the_normaliser_matches_high_precision(dim):
    scales = [1e-5, 0.01, 0.15, 0.4, 1.0, 3.0, 20.0]
    expected = [float(exact_log_normalizer(scale, dim, 1.7)) for scale in scales]
    actual = at_origin(torch.tensor(scales, dtype=torch.float64), dim, 1.7).log_normalizer
    assert actual.tolist() == pytest.approx(expected, rel=1e-12, abs=1e-11)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_the_density_far_from_the_origin(dtype):
    loc = at_radius(9, 5, k=2.0, dtype=dtype)
    q = RiemannianNormal(loc, 0.75, rg.Lorentz(2.0))
    z = q.sample()
    distance = exact.dist(exact.lift(loc[1:], 2), exact.lift(z[1:], 2), 2)
    expected = float(-((distance / 0.75) ** 2) / 2 - exact_log_normalizer(0.75, 5, 2.0))
    assert q.log_prob(z).dtype == dtype
    assert q.log_prob(z).item() == pytest.approx(expected, rel=1e-10 + torch.finfo(dtype).eps)


def test_the_density_in_the_disk_integrates_to_one():
    q = RiemannianNormal(at_radius(0.5, 2), 0.4).to_poincare()
    grid = torch.cartesian_prod(*[torch.linspace(-1, 1, 201, dtype=torch.float64)] * 2)
    mass = q.log_prob(grid[grid.norm(dim=1) < 0.999]).exp().sum() * 0.01**2
    assert mass.item() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("dim", "scale"), [(1, 0.7), (2, 0.01), (2, 2.0), (5, 0.6), (64, 0.12), (64, 1.0)]
)
def test_samples_have_the_exact_distances_and_no_favourite_direction(dim, scale):
    manifold, loc = rg.Lorentz(), at_radius(2, dim)
    z = RiemannianNormal(loc, scale).sample((10_000,))
    steps = rg.geometry.spatial.log(loc[1:], z[:, 1:], manifold.k)
    quantiles = np.interp(manifold.dist(loc, z), *radial_cdf(scale, dim))
    assert stats.kstest(quantiles, "uniform").pvalue > 0.001
    assert torch.nn.functional.normalize(steps, dim=1).mean(0).norm() < 0.03


@pytest.mark.parametrize(("dim", "scale"), [(1, 0.5), (2, 1e-3), (2, 1.5), (10, 0.4), (64, 0.2)])
def test_each_samples_derivative_keeps_its_quantile(dim, scale):
    scales = torch.full((50,), scale, dtype=torch.float64, requires_grad=True)
    distance = rg.Lorentz().dist0(at_origin(scales, dim).rsample())
    distance.sum().backward()
    quantiles = np.interp(distance.detach(), *radial_cdf(scale, dim))
    low, high = (np.interp(quantiles, *radial_cdf(scale * f, dim)[::-1]) for f in (0.999, 1.001))
    assert scales.grad.numpy() == pytest.approx((high - low) / (0.002 * scale), rel=1e-3)


def test_the_derivative_holds_deep_in_both_tails(monkeypatch):
    """With so little curvature t follows a χ distribution, whose quantiles hardly move with s."""
    monkeypatch.setattr(radial, "_sample", lambda *_: torch.tensor([1e-3, 9.0]).double())
    s = torch.full((2,), 1e-4, dtype=torch.float64, requires_grad=True)
    t = radial.rsample(s, 3, (2,))
    t.sum().backward()
    assert_close(s.grad, 2 / 3 * s * t, rtol=1e-3, atol=0)  # the variance is 1/(1 - 2s²/3)


def test_gradients_reach_the_mean_and_the_curvature():
    manifold, v = rg.Lorentz(1.5, learnable=True), torch.ones(4, requires_grad=True)
    z = RiemannianNormal(manifold.expmap0(v).double(), 0.8, manifold).rsample((20_000,))
    assert torch.autograd.grad(z[:, 1].mean(), v, retain_graph=True)[0][1] > 0
    (actual,) = torch.autograd.grad(
        manifold.dist(manifold.expmap0(v), z).square().mean(), manifold.k
    )

    def mean_square(k):  # E d² = σ³ · ∂ log Z/∂σ
        low, high = (exact_log_normalizer(0.8 + h, 3, k) for h in (-1e-5, 1e-5))
        return 0.8**3 * (high - low) / 2e-5

    expected = float(mean_square(1.501) - mean_square(1.499)) / 0.002
    assert actual.item() == pytest.approx(expected, rel=0.03)


def test_entropy_and_kl_agree_with_the_samples():
    q = RiemannianNormal(at_radius(1, 3), 0.6)
    z, log_prob = q.rsample_and_log_prob((10_000,))
    assert_close(q.log_prob(z), log_prob)
    assert q.entropy().item() == pytest.approx(-log_prob.mean().item(), abs=0.04)
    wrapped = rg.IsotropicWrappedNormal(at_radius(0, 3), 1.0)
    expected = (log_prob - wrapped.log_prob(z)).mean().item()
    assert q.kl_divergence(wrapped, 10_000).item() == pytest.approx(expected, abs=0.05)
    assert kl_divergence(wrapped, q) > 0
    assert kl_divergence(q, q).abs() < 1e-12


@pytest.mark.parametrize(("loc_batch", "scale_batch"), [((), ()), ((2, 1), (3,)), ((0,), ())])
def test_shapes_broadcast(loc_batch, scale_batch):
    scale = (torch.rand(scale_batch) + 0.1).requires_grad_()
    q = RiemannianNormal(at_radius(1, *loc_batch, 2, dtype=torch.float32), scale)
    batch = torch.broadcast_shapes(loc_batch, scale_batch)
    z = q.rsample((4,))
    assert (z.shape, z.dtype, q.log_prob(z).shape) == ((4, *batch, 3), torch.float32, (4, *batch))
    assert q.entropy().shape == q.log_normalizer.shape == batch
    assert q.expand((5, *batch)).sample().shape == (5, *batch, 3)


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="scale is 0"):
        at_origin(0.0, 2)
    with pytest.raises(ValueError, match="loc is not on the hyperboloid"):
        RiemannianNormal(torch.zeros(3), 1.0)
    with pytest.raises(ValueError, match="to_poincare"):
        RiemannianNormal(at_radius(1, 2), 1.0, geoopt.PoincareBall())


@pytest.mark.parametrize("t", [0.5, 2.0, 4.5])
def test_a_samples_second_derivative_keeps_its_quantile(monkeypatch, t):
    def quantile(t, s):
        def mass(end):
            return integrate.quad(lambda r: math.exp(-r * r / 2) * math.sinh(s * r) ** 2, 0, end)[0]

        return mass(t) / mass(30)

    def moved(s):
        return optimize.brentq(lambda r: quantile(r, s) - quantile(t, 0.7), 0, 10, xtol=1e-14)

    monkeypatch.setattr(radial, "_sample", lambda *_: torch.tensor(t).double())
    found = torch.autograd.functional.hessian(
        lambda s: radial.rsample(s, 3, ()), torch.tensor(0.7, dtype=torch.float64)
    )
    assert found.item() == pytest.approx((moved(0.699) - 2 * t + moved(0.701)) / 1e-6, rel=1e-3)
