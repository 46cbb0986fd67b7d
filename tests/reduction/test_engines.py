"""The exact engine against autograd on the paper's formulas, and the compiled one against it."""

import numpy as np
import pytest
import torch
from scipy.special import entr

import rown_geoopt as rg
from rown_geoopt.reduction import affinities, depth
from rown_geoopt.reduction.compiled import CompiledEngine
from rown_geoopt.reduction.exact import ExactEngine
from rown_geoopt.reduction.neighbours import nearest, nearest_others
from rown_geoopt.reduction.objective import Objective
from rown_geoopt.reduction.spaces import as_cloud
from tests.points import branching_points

CPU = torch.device("cpu")


def kernel(a, b, gamma):
    rooms = (1 - a.square().sum(1))[:, None] * (1 - b.square().sum(1))
    cosh = 1 + 2 * (a[:, None] - b).square().sum(-1) / rooms
    return gamma**2 / (cosh.masked_fill(cosh == 1, 2.0).acosh() ** 2 + gamma**2)


def hierarchy_term(term, x, y):
    if term == "norm":
        return (x.square().sum(1) - y.square().sum(1)).square().mean()
    return (2 * x.norm(dim=1).atanh() - 2 * y.norm(dim=1).atanh()).square().mean()


def in_frames(loss, y):
    """The ball is conformal, so a gradient in a point's frame is the Euclidean one, scaled."""
    return torch.autograd.grad(loss, y)[0] * (1 - y.detach().square().sum(1, keepdim=True)) / 2


def objective(engine, p, cloud, gamma, term="radius", weights=(1.0, 0.0)):
    entropy, residual = entr(p.data).sum(), depth.RESIDUALS[term]
    return Objective(engine(p, CPU), entropy, gamma, residual, cloud.radii, *weights)


@pytest.mark.parametrize("term", ["radius", "norm"])
@pytest.mark.parametrize(("n_components", "gamma", "size"), [(2, 0.1, 40), (3, 1.0, 400)])
def test_the_exact_loss_and_gradient_are_the_papers(term, n_components, gamma, size):
    x = torch.tensor(branching_points(size))
    y = torch.tensor(branching_points(size, n_components, 5.0, seed=1), requires_grad=True)
    cloud, layout = as_cloud(x, "poincare"), as_cloud(y, "poincare")
    sparse = affinities.joint(nearest_others(cloud, size - 1), 10)
    p, w = torch.tensor(sparse.toarray()), kernel(y, y, gamma) * (1 - torch.eye(size))
    pairs = p > 0
    kl = (p[pairs] * (p[pairs] / (w / w.sum())[pairs]).log()).sum()
    hierarchy = hierarchy_term(term, x, y)

    ours = objective(ExactEngine, sparse, cloud, gamma, term, (2.0, 0.7))
    assert ours.terms(layout) == pytest.approx((kl.item(), hierarchy.item()), rel=1e-10)
    expected = in_frames(2.0 * kl + 0.7 * hierarchy, y)
    torch.testing.assert_close(ours.gradient(layout) / size, expected, rtol=1e-7, atol=1e-12)


@pytest.mark.parametrize(("engine", "tolerance"), [(ExactEngine, 1e-9), (CompiledEngine, 0.02)])
def test_new_points_follow_the_gradient_of_their_own_divergence(engine, tolerance):
    old, new = (as_cloud(branching_points(n, seed=n), "poincare") for n in (300, 21))
    fitted = torch.tensor(branching_points(300, 2))
    y = torch.tensor(branching_points(21, 2, seed=3), requires_grad=True)
    p, w = affinities.conditional(nearest(new, old, 30), 300, 10), kernel(y, fitted, 0.2)
    expected = in_frames(-2 * (torch.tensor(p.toarray()) * (w / w.sum(1)[:, None]).log()).sum(), y)
    layouts = as_cloud(y, "poincare"), as_cloud(fitted, "poincare")
    actual = objective(engine, p, new, 0.2).gradient_beside(*layouts)
    assert (actual - expected).norm() < tolerance * expected.norm()


@pytest.mark.parametrize("radius", [3.0, 10.0])
@pytest.mark.parametrize("last", [25, 100, None], ids=["early", "midway", "final"])
def test_the_compiled_gradient_is_within_5_percent(radius, last):
    x = branching_points(1500, radius=radius)
    model = rg.COSNE(callback=lambda i: i.number == last, random_state=0).fit(x)
    cloud, layout = as_cloud(x, "poincare"), as_cloud(model.embedding_, "poincare")
    p = affinities.joint(nearest_others(cloud, 90), 30)
    exact, compiled = (objective(e, p, cloud, model.gamma_) for e in (ExactEngine, CompiledEngine))
    expected = exact.gradient(layout)
    assert (compiled.gradient(layout) - expected).norm() < 0.05 * expected.norm()
    assert compiled.terms(layout) == pytest.approx(exact.terms(layout), abs=0.005)


@pytest.mark.parametrize("size", [2, 16, 17, 33, 48, 49, 500])
@pytest.mark.parametrize("radius", [1e-4, 3.0, 18.0])
def test_the_compiled_sums_hold_for_any_tree_with_repeats_and_the_origin(size, radius):
    y = branching_points(size, 2, radius)
    y[0], y[size // 2 :: 3] = 0, y[-1]
    layout, gamma = as_cloud(y, "poincare"), min(radius, 0.3)
    p = affinities.joint(nearest_others(layout, min(20, size - 1)), min(5, size - 1))
    exact, compiled = (
        e(p, CPU)(layout, layout, gamma, True) for e in (ExactEngine, CompiledEngine)
    )
    torch.testing.assert_close(compiled.attraction, exact.attraction, rtol=1e-6, atol=1e-9)
    errors = (compiled.repulsion - exact.repulsion).norm(dim=0)
    assert (errors <= 0.02 * exact.repulsion.norm(dim=0)).all()


def test_the_compiled_sums_do_not_depend_on_the_threads(threads):
    layout = as_cloud(branching_points(5000, 2), "poincare")
    p, sums = affinities.joint(nearest_others(layout, 10), 3), []
    for count in 1, 3:
        threads(count)
        sums.append(torch.cat(CompiledEngine(p, CPU)(layout, layout, 0.1, True)).numpy())
    np.testing.assert_array_equal(*sums)
