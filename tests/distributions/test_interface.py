"""The wrapped normals behave as torch's own distributions do."""

import copy
import math

import geoopt
import pytest
import torch
from torch.distributions import Categorical, Independent, MixtureSameFamily, kl_divergence
from torch.testing import assert_close

import rown_geoopt as rg
from tests.points import KINDS, at_radius, build, lift, random_scale

each_kind = pytest.mark.parametrize("kind", KINDS)
ORIGIN = torch.tensor([1.0, 0.0, 0.0])


@each_kind
@pytest.mark.parametrize("dim", [1, 3])
@pytest.mark.parametrize("sample_shape", [(), (2, 5)])
@pytest.mark.parametrize(
    ("loc_batch", "scale_batch"), [((), ()), ((4,), ()), ((), (3,)), ((2, 1), (3,)), ((0,), ())]
)
def test_shapes_broadcast(kind, dim, sample_shape, loc_batch, scale_batch):
    q = build(kind, at_radius(1, *loc_batch, dim), random_scale(kind, *scale_batch, dim))
    batch = torch.broadcast_shapes(loc_batch, scale_batch)
    assert (q.batch_shape, q.event_shape) == (batch, (dim + 1,))
    assert q.mean.shape == (*batch, dim + 1)
    z = q.rsample(sample_shape)
    assert z.shape == (*sample_shape, *batch, dim + 1)
    assert q.support.check(z).all()
    assert q.log_prob(z).shape == (*sample_shape, *batch)
    assert q.log_prob(at_radius(1, dim)).shape == q.entropy().shape == batch
    assert q.to_poincare().sample(sample_shape).shape == (*sample_shape, *batch, dim)


@each_kind
def test_a_batch_equals_its_members(kind):
    loc, scale, value = at_radius(2, 3, 3), random_scale(kind, 3, 3), at_radius(1, 3, 3, 3)
    singly = [build(kind, loc[i], scale[i]).log_prob(value[:, i]) for i in range(3)]
    assert_close(build(kind, loc, scale).log_prob(value), torch.stack(singly, 1))


@each_kind
def test_expand_repeats_the_density_but_not_the_samples(kind):
    q, value = build(kind, at_radius(1, 3, 2), random_scale(kind, 3, 2)), at_radius(1, 2)
    wide = q.expand((4, 3))
    assert (type(wide), wide.loc.shape, q.batch_shape) == (type(q), (4, 3, 3), (3,))
    assert_close(wide.log_prob(value), q.log_prob(value).expand(4, 3))
    assert len(wide.sample()[..., 0].unique()) == 12
    assert kl_divergence(q, wide).shape == kl_divergence(wide, q).shape == (4, 3)
    assert kl_divergence(q, wide).abs().max() < 1e-12


@each_kind
def test_torchs_combinators_accept_them(kind):
    q = build(kind, at_radius(1, 3, 2), random_scale(kind, 3, 2))
    mixture = MixtureSameFamily(Categorical(torch.ones(3).double()), q)
    z = mixture.sample((5,))
    assert_close(mixture.log_prob(z), q.log_prob(z[:, None]).logsumexp(1) - math.log(3))
    assert_close(Independent(q, 1).log_prob(q.loc), q.log_prob(q.loc).sum())
    assert_close(copy.deepcopy(q).log_prob(q.loc), q.log_prob(q.loc))
    assert repr(q).startswith(type(q).__name__ + "(loc")


@each_kind
def test_a_manifold_parameter_brings_geoopts_own_manifold(kind):
    loc, scale = at_radius(5, 2, k=2.5), random_scale(kind, 2)
    parameter = geoopt.ManifoldParameter(loc.clone(), geoopt.Lorentz(2.5))
    value = build(kind, parameter, scale).rsample()
    expected = build(kind, loc, scale, rg.Lorentz(2.5)).log_prob(value)
    assert_close(build(kind, parameter, scale).log_prob(value), expected)
    value.sum().backward()
    assert parameter.grad.abs().sum() > 0


def test_maximum_likelihood_recovers_the_mean_the_scales_and_the_axis():
    manifold, scale, axis = rg.Lorentz(), torch.tensor([0.8, 0.2]), torch.tensor([0.6, 0.8])
    truth = rg.RoWN(lift(torch.tensor([2.0, -1.0])), scale, axis=axis)
    data = truth.sample((2000,))
    loc = geoopt.ManifoldParameter(rg.frechet_mean(data[:10]), manifold)
    log_scale = torch.tensor([0.0, -0.5], requires_grad=True)
    direction = torch.tensor([1.0, 0.2], requires_grad=True)
    optimizer = geoopt.optim.RiemannianAdam([loc, log_scale, direction], lr=0.03)
    for _ in range(250):
        optimizer.zero_grad()
        rg.RoWN(loc, log_scale.exp(), axis=direction).log_prob(data).mean().neg().backward()
        optimizer.step()
    assert manifold.dist(loc, truth.loc) < 0.06
    assert_close(log_scale.exp(), scale, rtol=0.06, atol=0)
    assert direction @ axis / direction.norm() > 0.999


def test_the_curvature_has_a_gradient():
    def log_prob(k):
        manifold = geoopt.Lorentz()
        del manifold.k
        manifold.k = k
        return rg.RoWN(ORIGIN.double(), 0.5, manifold, False).log_prob(lift(torch.ones(2).double()))

    assert torch.autograd.gradcheck(log_prob, torch.tensor(1.3).double().requires_grad_())


def test_rown_needs_no_matrix():
    dim = 200_000  # whose square would take 320 GB
    q = rg.RoWN(at_radius(3, dim), torch.full((dim,), 1e-3).double())
    z, log_prob = q.rsample_and_log_prob()
    assert_close(q.log_prob(z), log_prob)


def test_in_the_ball_a_far_mean_keeps_the_precision_that_it_had():
    q = rg.RoWN(at_radius(12, 3, dtype=torch.float32), 1e-3)
    exact, point = rg.RoWN(q.loc.double(), 1e-3).to_poincare(), q.to_poincare().mean
    assert_close(q.to_poincare().log_prob(point), exact.log_prob(point.double()).float())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rg.RoWN(torch.tensor([0.1, 0.2, 0.3]), 1.0), "loc is not on the hyperboloid"),
        (lambda: rg.RoWN(torch.stack([ORIGIN, -ORIGIN]), 1.0), r"loc\[1\] is not on"),
        (lambda: rg.RoWN(ORIGIN, 1.0, rg.Lorentz(2.0)), "k=2"),
        (lambda: rg.RoWN(ORIGIN * math.nan, 1.0), "NaN"),
        (lambda: rg.RoWN(ORIGIN[:1], 1.0), "n \\+ 1 ≥ 2"),
        (lambda: rg.RoWN(ORIGIN, torch.tensor([1.0, 0.0])), r"scale\[1\] is 0.*positive"),
        (lambda: rg.RoWN(ORIGIN, torch.ones(3)), "leaving out the time coordinate"),
        (lambda: rg.RoWN(ORIGIN, 1.0, axis=torch.tensor([math.inf, 0])), r"axis\[0\]"),
        (lambda: rg.RoWN(ORIGIN.expand(4, 3), torch.ones(5, 2)), "do not broadcast"),
        (lambda: rg.IsotropicWrappedNormal(ORIGIN, -1.0), "scale is -1"),
        (lambda: rg.DiagonalWrappedNormal(ORIGIN, math.nan), "positive and finite"),
        (lambda: rg.FullWrappedNormal(ORIGIN, torch.ones(2, 2)), "cholesky"),
        (lambda: rg.FullWrappedNormal(ORIGIN, -torch.eye(2)), "diagonal of scale_tril"),
        (lambda: rg.RoWN(ORIGIN, 1.0).log_prob(torch.ones(3)), "value is not on the hyperboloid"),
        (lambda: rg.RoWN(ORIGIN, 1.0).log_prob(torch.zeros(2)), "to_poincare"),
        (lambda: rg.RoWN(ORIGIN, 1.0).to_poincare().log_prob(torch.ones(2)), "has norm 1.41"),
        (lambda: rg.RoWN(ORIGIN, 1.0).entropy(0), "n_samples"),
        (
            lambda: kl_divergence(rg.RoWN(ORIGIN, 1.0), rg.RoWN(2 * ORIGIN, 1.0, rg.Lorentz(4.0))),
            "different spaces",
        ),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_validation_can_be_switched_off():
    q = rg.RoWN(torch.zeros(3), 1.0, validate_args=False)
    assert q.log_prob(torch.zeros(3)).item() == pytest.approx(-math.log(2 * math.pi))
