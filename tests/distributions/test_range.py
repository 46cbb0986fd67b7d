"""What a dtype cannot hold is computed in a wider one, or refused."""

import geoopt
import pytest
import torch
from torch.distributions import biject_to, kl_divergence
from torch.testing import assert_close

import rown_geoopt as rg
from tests.points import ALL_KINDS, at_radius, build, random_scale
from tests.vaes import small_vae, tree_data

HALVES = [torch.float16, torch.bfloat16]


@pytest.mark.parametrize("kind", ALL_KINDS)
@pytest.mark.parametrize("dtype", HALVES)
@pytest.mark.parametrize("manifold", [rg.Lorentz(), geoopt.PoincareBall()], ids=["sheet", "ball"])
def test_half_precision_gives_what_float32_does(kind, dtype, manifold):
    loc = at_radius(9, 4) if isinstance(manifold, rg.Lorentz) else torch.full((4,), 0.48)
    given = loc.to(dtype), (2 * random_scale(kind, 4)).to(dtype)
    results = []
    for parameters in given, [x.float() for x in given]:
        torch.manual_seed(1)
        q = build(kind, *parameters, manifold, validate_args=parameters is given)
        results.append([*q.rsample_and_log_prob((50,)), q.log_prob(given[0])])
    assert_close(*results, rtol=0, atol=0)


@pytest.mark.parametrize("family", [rg.RoWN, rg.RiemannianNormal])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_a_sample_that_overflows_is_refused(family, dtype):
    q = family(rg.Lorentz().origin(65, dtype=dtype), 100.0)
    in_ball = family(torch.zeros(64, dtype=dtype), 100.0, geoopt.PoincareBall())
    for call in (
        *(one.rsample for one in (q, in_ball)),
        *(one.rsample_and_log_prob for one in (q, in_ball)),
        lambda: kl_divergence(q, q),
        in_ball.entropy,
    ):
        with pytest.raises(ValueError, match=r"sample .* overflows .* Lower the scale"):
            call()


def test_float64_holds_what_the_message_says_that_it_does():
    with pytest.raises(ValueError, match=r"float32.* radius 89.*use float64"):
        rg.RiemannianNormal(rg.Lorentz().origin(65), 1.5).sample()  # at radius 142
    assert rg.RiemannianNormal(at_radius(0, 64), 1.5).sample().isfinite().all()


def test_a_density_is_zero_or_refused_but_never_nan():
    near, far = at_radius(1, 2, 3, dtype=torch.float32), at_radius(300, 2, 3)
    assert rg.RoWN(near[0], 1e-30).log_prob(near[1]) == -torch.inf
    with pytest.raises(ValueError, match="overflows"):
        rg.RoWN(far[0], 1.0).log_prob(far[1])


@pytest.mark.parametrize("manifold", [None, geoopt.PoincareBall()], ids=["sheet", "ball"])
def test_a_vae_refuses_unless_a_guard_is_there_to_restore_it(manifold):
    vae, x = small_vae(family="riemannian", initial_scale=30.0, manifold=manifold), tree_data()
    guard = rg.nn.DivergenceGuard(vae)
    with pytest.raises(FloatingPointError, match="Training diverged"):
        guard.check(vae(x))
    del guard
    with pytest.raises(ValueError, match="overflows"):
        vae(x)


@pytest.mark.parametrize("kind", ALL_KINDS)
@pytest.mark.parametrize(("dtype", "reach"), [(torch.float32, 15), (torch.float64, 35)])
def test_samples_in_the_ball_are_where_they_belong_or_refused(kind, dtype, reach):
    ball, sheet = geoopt.PoincareBall(), rg.Lorentz()
    origin = sheet.origin(3, dtype=dtype).data
    scale = reach**0.5 if kind == "riemannian" else reach * random_scale(kind, 2, dtype=dtype)
    exact, q = build(kind, origin, scale), build(kind, origin[1:], scale, ball, validate_args=False)
    torch.manual_seed(1)
    expected = sheet.dist0(exact.sample((200,))).double()
    torch.manual_seed(1)
    radii = 2 * q.sample((200,)).double().norm(dim=1).atanh()
    is_lost = radii.isnan()
    assert is_lost.any()
    assert (expected[is_lost] > reach).all()
    assert_close(radii[~is_lost], expected[~is_lost], rtol=0.02, atol=1e-3)
    for one in build(kind, origin[1:], scale, ball), exact.to_poincare():
        for call in one.sample, one.rsample_and_log_prob:
            with pytest.raises(ValueError, match=f"ball .* radius {reach}.* the hyperboloid"):
                call((200,))


def test_no_other_way_into_the_ball_pulls_a_point_inwards():
    far = at_radius(20, 2, dtype=torch.float32)
    q = rg.RoWN(torch.zeros(2), 1.0, geoopt.PoincareBall())
    for call in (
        rg.RoWN(far, 1.0).to_poincare,
        lambda: rg.Lorentz().to_poincare(far),
        lambda: biject_to(q.support)(torch.tensor([20.0, 0.0])),
    ):
        with pytest.raises(ValueError, match=r"overflows the ball in torch\.float32"):
            call()


def gradients(kind, loc, scale, **options):
    loc, scale = loc.clone().requires_grad_(), scale.clone().requires_grad_()
    torch.manual_seed(1)
    q = build(kind, loc, scale, **options)
    z = q.rsample((3,))
    return torch.autograd.grad(q.log_prob(z).sum() + z.sum(), (loc, scale))


@pytest.mark.parametrize("kind", ALL_KINDS)
def test_a_float16_gradient_is_the_exact_one_rounded(kind):
    loc, scale = at_radius(1, 3).half(), (0.01 * random_scale(kind, 3)).half()
    expected = gradients(kind, loc.float(), scale.float(), validate_args=False)
    assert_close(gradients(kind, loc, scale), expected, check_dtype=False, rtol=2e-3, atol=1e-3)


@pytest.mark.parametrize(
    ("kind", "radius", "scale"), [("riemannian", 1, 1e-7), ("rotated", 8, 30.0)]
)
def test_a_gradient_that_float16_cannot_hold_is_refused_or_left_to_a_scaler(kind, radius, scale):
    given = at_radius(radius, 2).half(), torch.tensor(scale).half()
    with pytest.raises(ValueError, match=r"overflows float16.* in float32"):
        gradients(kind, *given)
    with torch.autocast("cpu", torch.float16):
        found = torch.cat([gradient.flatten() for gradient in gradients(kind, *given)])
    assert found.isinf().any()
    assert not found.isnan().any()


@pytest.mark.parametrize("optimizer", [geoopt.optim.RiemannianAdam, rg.optim.FusedRiemannianAdam])
@pytest.mark.parametrize(
    ("dtype", "rate", "message"),
    [
        (torch.float16, 0.1, "cannot step in float16"),
        (torch.bfloat16, 200.0, "overflows"),
        (torch.float32, 200.0, "overflows"),
    ],
)
def test_a_step_that_cannot_be_finite_is_refused(optimizer, dtype, rate, message):
    x = geoopt.ManifoldParameter(at_radius(1, 5, 3, dtype=dtype), rg.Lorentz())
    x.grad = torch.randn_like(x)
    with pytest.raises(ValueError, match=message):
        optimizer([x], lr=rate).step()


def test_a_map_that_overflows_is_refused_but_passes_nan_on():
    with pytest.raises(ValueError, match=r"float16.* radius 11"):
        rg.Lorentz().expmap0(torch.tensor([0.0, 13.0]).half())
    assert rg.Lorentz().expmap0(torch.tensor([0.0, torch.nan])).isnan().all()
