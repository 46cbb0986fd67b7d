"""The densities are the paper's, integrate to 1, and describe the samples."""

import itertools
import math

import numpy as np
import pytest
import torch
from scipy import stats
from torch.testing import assert_close

import rown_geoopt as rg
from rown_geoopt.distributions import fused
from tests import exact
from tests.points import KINDS, at_radius, build, lift, random_scale

each_kind = pytest.mark.parametrize("kind", KINDS)


def exact_factor(kind, loc, scale):
    if kind == "full":
        return exact.mp.matrix(scale.tolist())
    diagonal = exact.mp.diag(scale.expand(len(loc) - 1).tolist())
    return exact.rotation(loc[1:]) * diagonal if kind == "rotated" else diagonal


@each_kind
@pytest.mark.parametrize("radius", [0, 1e-6, 0.1, 1, 3, 6, 9, 12])
@pytest.mark.parametrize(("dim", "k"), [(2, 1.0), (3, 0.5), (10, 2.5)])
def test_log_prob_matches_high_precision(kind, radius, dim, k, monkeypatch):
    manifold = rg.Lorentz(k)
    loc = at_radius(radius, dim, k=k, dtype=torch.float32)
    scale = random_scale(kind, dim, dtype=torch.float32)
    near = [build(kind, loc, scale * factor, manifold).sample() for factor in (1e-3, 1, 3)]
    others = [at_radius(r, dim, k=k, dtype=torch.float32) for r in (0, radius)]
    values = torch.stack([loc, *near, *others])
    factor = exact_factor(kind, loc, scale)
    expected = exact.as_tensor([exact.log_prob(loc[1:], factor, z[1:], k) for z in values])
    limits = {torch.float32: 1e-6, torch.float64: 1e-13 * math.cosh(radius / math.sqrt(k))}
    monkeypatch.setattr(fused, "LARGE", 0)  # three copies are then rows enough for the kernels
    for (dtype, limit), n_copies in itertools.product(limits.items(), (1, 3)):
        copies = values[:, 1:].to(dtype).expand(n_copies, -1, -1)
        inputs = [lift(loc[1:].to(dtype), k), scale.to(dtype), lift(copies, k)]
        inputs = [tensor.clone().requires_grad_() for tensor in inputs]
        actual = build(kind, *inputs[:2], manifold).log_prob(inputs[2])
        assert actual.dtype == dtype
        assert ((actual - expected).abs() / expected.abs().clamp(min=1)).max() < limit
        assert all(grad.isfinite().all() for grad in torch.autograd.grad(actual.sum(), inputs))


@pytest.mark.parametrize("length", [1e-200, 1.0, 1e200])
def test_rown_takes_another_axis_of_any_length(length):
    loc, scale, axis = at_radius(2, 4), random_scale("rotated", 4), torch.randn(4).double()
    value = at_radius(1, 4)
    factor = exact.rotation(axis) * exact.mp.diag(scale.tolist())
    actual = rg.RoWN(loc, scale, axis=axis * length).log_prob(value)
    assert actual.item() == pytest.approx(exact.log_prob(loc[1:], factor, value[1:], 1), rel=1e-12)


@pytest.mark.parametrize("first", [0.0, -0.0, 1e-9, -1e-9])
def test_rown_takes_the_papers_side_where_the_first_coordinate_vanishes(first):
    loc, scale = lift(torch.tensor([first, 1.0, -2.0]).double()), random_scale("rotated", 3)
    value = at_radius(1, 3)
    expected = exact.log_prob(loc[1:], exact_factor("rotated", loc, scale), value[1:], 1)
    assert rg.RoWN(loc, scale).log_prob(value).item() == pytest.approx(expected, rel=1e-12)


def polar_grid(k, n_radii=160, n_angles=256):
    """Points of the plane about its origin, shape (radius, angle), and the area of their cells."""
    step, angle = 8 / n_radii, (torch.arange(n_angles).double() + 0.5) * 2 * math.pi / n_angles
    nodes, weights = map(torch.from_numpy, np.polynomial.legendre.leggauss(3))
    radius = ((torch.arange(n_radii)[:, None] + (nodes + 1) / 2) * step).ravel()
    norm = math.sqrt(k) * torch.sinh(radius / math.sqrt(k))
    points = lift(norm[:, None, None] * torch.stack([angle.cos(), angle.sin()], -1), k)
    return points, (norm * weights.repeat(n_radii) * step * math.pi / n_angles)[:, None]


@pytest.fixture(params=[1.0, 2.5])
def k(request):
    return request.param


def in_the_plane(kind, k):
    return build(kind, at_radius(0.8, 2, k=k), random_scale(kind, 2), rg.Lorentz(k))


@each_kind
def test_the_density_integrates_to_one(kind, k):
    points, area = polar_grid(k)
    mass = in_the_plane(kind, k).log_prob(points).exp() * area
    assert mass.sum().item() == pytest.approx(1, abs=1e-7)


@each_kind
def test_the_density_in_the_ball_integrates_to_one_in_three_dimensions(kind, k):
    q = build(kind, at_radius(0.4, 3, k=k), random_scale(kind, 3), rg.Lorentz(k)).to_poincare()
    axis = torch.linspace(-1, 1, 81).double() * math.sqrt(k)
    grid = torch.cartesian_prod(axis, axis, axis)
    mass = q.log_prob(grid[q.support.check(grid)]).exp() * (axis[1] - axis[0]) ** 3
    assert mass.sum().item() == pytest.approx(1, abs=1e-3)


@each_kind
def test_samples_follow_the_density(kind, k):
    q, (points, area), size = in_the_plane(kind, k), polar_grid(k), 50_000
    expected = size * (q.log_prob(points).exp() * area).reshape(20, 24, 16, 16).sum((1, 3))
    z = q.sample((size,))
    polar = q.manifold.dist0(z), torch.atan2(z[:, 2], z[:, 1]) % (2 * math.pi)
    counts = np.histogram2d(*polar, bins=(20, 16), range=[(0, 8), (0, 2 * math.pi)])[0]
    full = expected.numpy() > 10
    cells = [np.append(x[full], x[~full].sum()) for x in (counts, expected.numpy())]
    assert stats.chi2.sf(((cells[0] - cells[1]) ** 2 / cells[1]).sum(), full.sum()) > 1e-3


@each_kind
def test_entropy_and_kl_match_quadrature(kind, k):
    p, q, (points, area) = in_the_plane(kind, k), in_the_plane("rotated", k), polar_grid(k)
    mass = p.log_prob(points).exp() * area
    entropy = -(mass * p.log_prob(points)).sum().item()
    kl = -(mass * q.log_prob(points)).sum().item() - entropy
    assert p.entropy(100_000).item() == pytest.approx(entropy, abs=2e-3)
    assert p.kl_divergence(q, 100_000).item() == pytest.approx(kl, rel=0.02)
    for pair in (p.expand([1000]), q), (p.to_poincare().expand([1000]), q.to_poincare()):
        assert torch.distributions.kl_divergence(*pair).mean().item() == pytest.approx(kl, rel=0.02)


@each_kind
@pytest.mark.parametrize("radius", [0, 2, 10])
@pytest.mark.parametrize("in_ball", [False, True])
def test_the_joint_density_is_that_of_its_sample(kind, radius, in_ball):
    q = build(kind, at_radius(radius, 3, 6, k=1.5), random_scale(kind, 3, 6), rg.Lorentz(1.5))
    q = q.to_poincare() if in_ball else q
    z, log_prob = q.rsample_and_log_prob((20,))
    assert_close(log_prob, q.log_prob(z))


@each_kind
@pytest.mark.parametrize("radius", [0.3, 3])
def test_gradients_match_finite_differences(kind, radius):
    def outputs(loc, scale, value):
        torch.manual_seed(0)
        q = build(kind, lift(loc), scale.tril() if kind == "full" else scale)
        return *q.rsample_and_log_prob(), q.log_prob(lift(value)), q.log_prob(lift(loc))

    inputs = at_radius(radius, 3)[1:], random_scale(kind, 3), at_radius(1, 3)[1:]
    assert torch.autograd.gradcheck(outputs, [x.clone().requires_grad_() for x in inputs])


def image_of_line(q, noise, times):
    return q._from_noise(times[:, None] * noise)


@each_kind
def test_proposition_1_lines_through_zero_become_geodesics(kind):
    q = build(kind, at_radius(2, 4), random_scale(kind, 4))
    times = torch.linspace(-2, 2, 9).double()
    curve = [exact.lift(z[1:], 1) for z in image_of_line(q, torch.randn(4).double(), times)]
    steps = exact.as_tensor([exact.dist(curve[0], z, 1) for z in curve])
    assert_close(steps, steps[-1] * (times + 2) / 4)  # only a geodesic's lengths add up


def axis_direction_in_ball(q, axis):
    times, noise = torch.tensor([-1e-6, 1e-6]).double(), torch.eye(4).double()[axis]
    before, after = q.manifold.to_poincare(image_of_line(q, noise, times))
    return torch.nn.functional.normalize(after - before, dim=0)


@pytest.mark.parametrize("axis", range(4))
def test_proposition_2_diagonal_axes_are_parallel_to_the_balls(axis):
    q = rg.DiagonalWrappedNormal(at_radius(2, 4), random_scale("diagonal", 4))
    assert_close(axis_direction_in_ball(q, axis), torch.eye(4).double()[axis])


@pytest.mark.parametrize("axis", range(4))
def test_rowns_first_axis_is_radial_and_the_others_are_not(axis):
    q = rg.RoWN(at_radius(2, 4), random_scale("rotated", 4))
    cosine = axis_direction_in_ball(q, axis) @ q.loc[1:] / q.loc[1:].norm()
    assert cosine.abs().item() == pytest.approx(float(axis == 0), abs=1e-7)
