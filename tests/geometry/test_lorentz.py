import copy
import math

import geoopt
import pytest
import torch
from torch.testing import assert_close

import rown_geoopt as rg
from tests import exact
from tests.points import at_radius


def random_tangent(manifold, x, length):
    return manifold.transp0(x, length * torch.randn_like(x))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("radius", [0, 1e-6, 1, 6, 12])
@pytest.mark.parametrize("length", [1e-3, 1.0])
@pytest.mark.parametrize("k", [1.0, 2.3])
def test_maps_match_high_precision(dtype, radius, length, k):
    manifold = rg.Lorentz(k)
    x = at_radius(radius, 4, k=k, dtype=dtype)
    u, v = random_tangent(manifold, x, length), random_tangent(manifold, x, 1.0)
    y = manifold.expmap(x, u)
    ex, ey = exact.lift(x[1:], k), exact.lift(y[1:], k)
    eu, ev = exact.tangent(ex, u[1:]), exact.tangent(ex, v[1:])
    tolerance = 1e-6 if dtype == torch.float32 else 1e-14 * math.cosh(radius) / length
    for actual, expected in [
        (y, exact.expmap(ex, eu, k)),
        (manifold.logmap(x, y), exact.logmap(ex, ey, k)),
        (manifold.transp(x, y, v), exact.transport(ex, ey, ev, k)),
        (manifold.dist(x, y, keepdim=True), [exact.dist(ex, ey, k)]),
        (manifold.component_inner(x, v), [exact.inner(ev, ev)]),
    ]:
        assert actual.dtype == dtype
        expected = exact.as_tensor(expected)
        assert (actual - expected).norm() <= tolerance * expected.norm()


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        *[(name, "xy") for name in ("dist", "dist2", "logmap")],
        *[(name, "x") for name in ("dist0", "logmap0", "logmap0back")],
        *[(name, "xg") for name in ("proju", "egrad2rgrad", "expmap")],
        *[(name, "xu") for name in ("retr", "transp0back", "component_inner")],
        ("projx", "g"),
        ("norm", "u"),
        ("expmap0", "o"),
        ("transp0", "xo"),
        ("transp", "xyu"),
        ("transp_follow_expmap", "xuu"),
        ("geodesic_unit", "txe"),
    ],
)
def test_agrees_with_geoopt_near_the_origin(method, arguments):
    ours, theirs = rg.Lorentz(2.5), geoopt.Lorentz(torch.tensor(2.5, dtype=torch.float64))
    x, y = at_radius(1, 2, 6, 3, k=2.5)
    g = 0.3 * torch.randn_like(x)
    u = theirs.proju(x, g)
    values = {"x": x, "y": y, "g": g, "u": u, "o": g * torch.tensor([0, 1, 1, 1])}
    values |= {"t": torch.tensor(0.7).double(), "e": u / theirs.norm(u, keepdim=True)}
    given = [values[name].clone() for name in arguments]
    actual = getattr(ours, method)(*given)
    assert_close(given, [values[name] for name in arguments], rtol=0, atol=0)
    assert_close(actual, getattr(theirs, method)(*given))


def test_coordinates_may_lie_on_any_axis():
    manifold, (x, y) = rg.Lorentz(), at_radius(2, 2, 5, 3)
    assert_close(manifold.dist(x.T, y.T, dim=0), manifold.dist(x, y))
    assert_close(manifold.logmap(x.T, y.T, dim=0), manifold.logmap(x, y).T)


@pytest.mark.parametrize("method", ["dist", "logmap", "proju", "expmap", "egrad2rgrad", "transp0"])
@pytest.mark.parametrize(("first", "second"), [((2,), ()), ((4, 2), (2,)), ((4, 1), (2,))])
def test_shapes_broadcast_along_any_axis_as_in_geoopt(method, first, second):
    ours, theirs = rg.Lorentz(), geoopt.Lorentz(torch.tensor(1.0).double())
    x, y = at_radius(1, *first, 2), at_radius(0.5, *second, 2)
    if method == "transp0":
        y = ours.logmap0(y)
    expected = getattr(theirs, method)(x, y.clone())  # geoopt may change it
    assert_close(getattr(ours, method)(x, y, dim=len(first)), expected)
    if second:
        turned = getattr(ours, method)(x.mT, y.mT, dim=1)
        assert_close(turned, expected if method == "dist" else expected.mT)


@pytest.mark.parametrize("radius", [0, 1, 12])
def test_cdist_is_the_distance_of_all_pairs(radius):
    manifold, x = rg.Lorentz(2.0), at_radius(radius, 2, 4, 3, k=2.0).requires_grad_()
    near = manifold.expmap(x[0], random_tangent(manifold, x[0], 1e-3))
    y = torch.cat([x[0], near, at_radius(3, 2, 3, k=2.0)]).detach()
    results = manifold.cdist(x, y), manifold.dist(x[:, :, None], y)
    assert_close(*results, rtol=1e-12, atol=1e-14 * math.cosh(radius))
    assert_close(*(torch.autograd.grad(result.square().sum(), x) for result in results))
    with pytest.raises(ValueError, match="cdist takes"):
        manifold.cdist(x, y[0])


@pytest.mark.parametrize("radius", [0, 3, 15])
def test_a_point_is_at_distance_zero_from_itself_with_finite_gradients(radius):
    manifold, x = rg.Lorentz(), at_radius(radius, 3).requires_grad_()
    zeros = manifold.dist(x, x), manifold.logmap(x, x), manifold.norm(0 * x)
    assert all((zero == 0).all() for zero in zeros)
    (sum(zero.sum() for zero in zeros) + manifold.dist0(x)).backward()
    assert x.grad.isfinite().all()


@pytest.mark.parametrize("radius", [0, 0.5, 3])
def test_gradients_match_finite_differences(radius):
    manifold = rg.Lorentz(0.7)
    x, y = at_radius(radius, 3, k=0.7), at_radius(1, 3, k=0.7)
    inputs = [value.requires_grad_() for value in (x, y, random_tangent(manifold, x, 0.5))]

    def maps(x, y, u):
        return manifold.expmap(x, u), manifold.logmap(x, y), manifold.transp(x, y, u)

    assert torch.autograd.gradcheck(maps, inputs)


@pytest.mark.parametrize("k", [0.5, 1.0, 4.0])
def test_the_ball_is_geoopts_poincare_ball(k):
    manifold, ball = rg.Lorentz(k), geoopt.PoincareBall(torch.tensor(1 / k, dtype=torch.float64))
    x, y = at_radius(2, 2, 10, 3, k=k)
    assert_close(ball.dist(manifold.to_poincare(x), manifold.to_poincare(y)), manifold.dist(x, y))


@pytest.mark.parametrize("radius", [0, 1e-8, 5, 12, 20])
def test_the_ball_and_back_loses_only_rounding(radius):
    manifold, x = rg.Lorentz(), at_radius(radius, 20, 3)
    back = manifold.from_poincare(manifold.to_poincare(x))
    assert_close(back, x, rtol=2e-15 * math.cosh(radius), atol=0)


def test_changes_of_model_name_the_bad_point():
    with pytest.raises(ValueError, match=r"x\[1\] has norm 1, .*to_poincare"):
        rg.Lorentz().from_poincare(torch.tensor([[0.1, 0.0], [1.0, 0.0]]))
    with pytest.raises(ValueError, match=r"not on the hyperboloid.*from_poincare"):
        rg.Lorentz().to_poincare(torch.tensor([0.1, 0.2]))


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("radius", [0, 3, 15])
def test_checks_accept_the_valid_and_refuse_the_rest(dtype, radius):
    manifold, x = rg.Lorentz(), at_radius(radius, 5, 3, dtype=dtype)
    u, time = random_tangent(manifold, x, 1.0), torch.tensor([1.0, 0, 0, 0])
    assert manifold.check_point_on_manifold(x)
    assert manifold.check_vector_on_tangent(x, u)
    assert not manifold.check_point_on_manifold(-x)
    assert not manifold.check_point_on_manifold(x + 0.01 * time * x)
    assert not manifold.check_vector_on_tangent(x, u + time * x)


@pytest.mark.parametrize("k", [0, -1.0, math.nan, math.inf, [1.0, 2.0]])
def test_k_must_be_one_positive_number(k):
    with pytest.raises(ValueError, match="curvature is -1/k"):
        rg.Lorentz(k)


def test_k_keeps_its_digits_and_is_learned_only_on_request():
    manifold = copy.deepcopy(rg.Lorentz(0.1).requires_grad_(True))
    assert manifold.k.item() == 0.1
    assert not manifold.k.requires_grad
    assert list(manifold.state_dict()) == list(geoopt.Lorentz().state_dict())
    assert rg.Lorentz(0.1, learnable=True).k.requires_grad


def test_random_normal_has_the_given_deviation():
    manifold = rg.Lorentz(2.0)
    x = manifold.random_normal(20_000, 3, std=0.3)
    assert x.dtype == manifold.origin(3).dtype == torch.float32
    assert manifold.logmap0(x)[:, 1:].std().item() == pytest.approx(0.3, rel=0.02)


@pytest.mark.parametrize(("dtype", "radius"), [(torch.float32, 9), (torch.float64, 22)])
def test_stock_adam_reaches_far_targets(dtype, radius):
    manifold, target = rg.Lorentz(), at_radius(radius, 8, 3, dtype=dtype)
    x = geoopt.ManifoldParameter(manifold.origin(8, 4, dtype=dtype))
    optimizer = geoopt.optim.RiemannianAdam([x], lr=0.3, betas=(0.5, 0.9))
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 300)
    for _ in range(300):
        optimizer.zero_grad()
        manifold.dist2(x, target).sum().backward()
        optimizer.step()
        schedule.step()
    assert manifold.dist(x, target).max() < 0.02


def test_steps_stop_at_the_largest_radius():
    manifold, x = rg.Lorentz(2.0, max_radius=5.0), at_radius(4, 10, 3, k=2.0)
    outwards = -manifold.logmap0back(x)
    assert_close(manifold.dist0(manifold.retr(x, outwards)), torch.full((10,), 5.0).double())
    assert_close(manifold.retr(x, 0.1 * outwards), manifold.expmap(x, 0.1 * outwards))


def test_a_learned_k_needs_no_stabilising():
    manifold = rg.Lorentz(1.0, learnable=True)
    x = geoopt.ManifoldParameter(at_radius(1, 2, 3), manifold)
    optimizer, wanted = geoopt.optim.RiemannianAdam([x, manifold.k], lr=0.05), 4.0
    for _ in range(200):
        optimizer.zero_grad()
        (manifold.dist(*x) - wanted).square().backward()
        optimizer.step()
    assert manifold.k.item() != 1.0
    assert manifold.dist(*x).item() == pytest.approx(wanted, abs=0.01)


@pytest.mark.parametrize(("dtype", "radius"), [(torch.float32, 9), (torch.float64, 20)])
def test_far_tangent_vectors_have_their_inner_product_and_no_false_norm(dtype, radius):
    manifold, x = rg.Lorentz(), at_radius(radius, 5, 3, dtype=dtype)
    at_origin = torch.nn.functional.pad(torch.randn(2, 5, 3, dtype=dtype), (1, 0))
    u, v = manifold.transp0(x, at_origin)
    assert_close(manifold.inner(x, u, v), at_origin.prod(0).sum(-1), rtol=0, atol=2e-3)
    with pytest.raises(ValueError, match=r"lost in rounding.*inner"):
        manifold.norm(u)
    a, b = torch.randn(2, 5, 4, dtype=dtype)  # any other vectors keep geoopt's product
    for point in x, None:
        assert_close(manifold.inner(point, a, b), geoopt.Lorentz().inner(point, a, b))
