"""The exact engine against autograd on the paper's formulas, and the compiled one against it."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import rown_geoopt as rg
from rown_geoopt.reduction import affinities, backends
from rown_geoopt.reduction.backends import GAMMAS
from rown_geoopt.reduction.cloud import OUTERMOST, polar
from rown_geoopt.reduction.neighbours import nearest
from rown_geoopt.reduction.spaces import as_cloud
from tests.points import branching_points

CPU = torch.device("cpu")
EXACT, COMPILED = map(backends.load, ["exact", "compiled"])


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


def new_loss(kind, p, cloud, gamma, term="radius", weights=(1.0, 0.0)):
    forces, hierarchy_weight = kind.forces(p, CPU), torch.tensor(weights[1], dtype=float)
    return kind.loss(forces, gamma, term, cloud.radii, weights[0], hierarchy_weight)


def framed(gradient, layout):
    """From derivatives by the spatial coordinates, of which those along the radius shrink."""
    assert not gradient[:, 0].any()
    along = (gradient[:, 1:] * layout.directions).sum(1, keepdim=True)
    return gradient[:, 1:] + along * layout.directions * (layout.radii.cosh() - 1)[:, None]


@pytest.mark.parametrize("term", ["radius", "norm"])
@pytest.mark.parametrize(("n_components", "gamma", "size"), [(2, 0.1, 40), (3, 1.0, 400)])
def test_the_exact_loss_and_gradient_are_the_papers(term, n_components, gamma, size):
    x = torch.tensor(branching_points(size))
    y = torch.tensor(branching_points(size, n_components, 5.0, seed=1), requires_grad=True)
    cloud, layout = as_cloud(x, "poincare"), as_cloud(y, "poincare")
    sparse = affinities.joint(cloud, size - 1, 10)
    p, w = torch.tensor(sparse.toarray()), kernel(y, y, gamma) * (1 - torch.eye(size))
    pairs = p > 0
    kl = (p[pairs] * (p[pairs] / (w / w.sum())[pairs]).log()).sum()
    hierarchy = hierarchy_term(term, x, y)

    ours = new_loss(EXACT, sparse, cloud, gamma, term, (2.0, 0.7))
    assert ours.terms(layout, affinities.entropy(sparse)) == pytest.approx(
        (kl.item(), hierarchy.item()), rel=1e-10
    )
    expected = in_frames(2.0 * kl + 0.7 * hierarchy, y)
    torch.testing.assert_close(
        framed(ours.gradient(layout), layout) / size, expected, rtol=1e-7, atol=1e-12
    )


@pytest.mark.parametrize(("engine", "tolerance"), [(EXACT, 1e-9), (COMPILED, 0.02)])
def test_new_points_follow_the_gradient_of_their_own_divergence(engine, tolerance):
    old, new = (as_cloud(branching_points(n, seed=n), "poincare") for n in (300, 21))
    fitted = torch.tensor(branching_points(300, 2))
    y = torch.tensor(branching_points(21, 2, seed=3), requires_grad=True)
    p, w = affinities.conditional(nearest(new, old, 30), 300, 10), kernel(y, fitted, 0.2)
    expected = in_frames(-2 * (torch.tensor(p.toarray()) * (w / w.sum(1)[:, None]).log()).sum(), y)
    layouts = as_cloud(y, "poincare"), as_cloud(fitted, "poincare")
    actual = framed(new_loss(engine, p, new, 0.2).gradient_beside(*layouts), layouts[0])
    assert (actual - expected).norm() < tolerance * expected.norm()


@pytest.mark.parametrize("radius", [3.0, 10.0])
@pytest.mark.parametrize("last", [25, 100, None], ids=["early", "midway", "final"])
def test_the_compiled_gradient_is_within_5_percent(radius, last):
    x = branching_points(1500, radius=radius)
    model = rg.COSNE(callback=lambda i: i.number == last, random_state=0).fit(x)
    cloud, layout = as_cloud(x, "poincare"), as_cloud(model.embedding_, "poincare")
    p = affinities.joint(cloud, 90, 30)
    exact, compiled = (new_loss(e, p, cloud, model.gamma_) for e in (EXACT, COMPILED))
    expected = framed(exact.gradient(layout), layout)
    for rough, share in (False, 0.05), (True, 0.15):
        error = framed(compiled.gradient(layout, rough), layout) - expected
        assert error.norm() < share * expected.norm()
    assert compiled.terms(layout, 0.0) == pytest.approx(exact.terms(layout, 0.0), abs=0.005)


@pytest.mark.parametrize("term", ["radius", "norm"])
def test_the_compiled_gradient_weighs_its_parts_as_the_exact_one(term):
    cloud, y = as_cloud(branching_points(16), "poincare"), branching_points(16, 2, 5.0, seed=1)
    y[3] = 0
    layout, p, gradients = as_cloud(y, "poincare"), affinities.joint(cloud, 9, 3), []
    for kind in EXACT, COMPILED:  # one leaf, so nothing is approximated
        warming = replace(new_loss(kind, p, cloud, 0.3, term, (2, 5)), exaggeration=3, scale=0.6)
        gradients.append(framed(warming.gradient(layout), layout))
    torch.testing.assert_close(*gradients, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("gamma", [GAMMAS[0], 1e-4, 1.0, GAMMAS[1]])
@pytest.mark.parametrize("radius", [1e-9, 1.0, 24.0])
def test_float32_holds_near_and_opposite_points_at_the_extremes(radius, gamma):
    step = min(radius, 1.0) / 10
    angles = torch.tensor([0, step / np.sinh(radius), 1, 3.1, 2]) + 0.7
    radii = torch.tensor([radius, radius, radius - step, radius, step], dtype=float)
    layout = polar(radii, torch.column_stack([angles.cos(), angles.sin()]))
    p = affinities.joint(layout, 4, 3.5)
    exact, compiled = (e.forces(p, CPU)(layout, layout, gamma, True) for e in (EXACT, COMPILED))
    for actual, expected in zip(compiled, exact, strict=True):
        errors = (actual - expected)[:, 1:].norm(dim=1)
        assert (errors <= 1e-3 * expected[:, 1:].norm(dim=1) + 1e-20).all()
        torch.testing.assert_close(actual[:, 0], expected[:, 0], rtol=1e-4, atol=1e-12)


@pytest.mark.parametrize("gamma", [GAMMAS[0], 1.0, GAMMAS[1]])
@pytest.mark.parametrize("seed", range(4))
def test_cells_whose_points_crowd_at_the_outermost_radius_stay_in_range(gamma, seed):
    """Their mean radius plus its deviation lies further out than any point."""
    random = np.random.default_rng(seed)
    radii = OUTERMOST - random.uniform(0, 12, 400) * (random.random(400) < 0.3)
    angles = torch.tensor(random.choice([0.1, 1.0, 3.0], 400) + random.normal(0, 1e-7, 400))
    layout = polar(torch.tensor(radii), torch.column_stack([angles.cos(), angles.sin()]))
    p = affinities.joint(layout, 20, 5)
    exact, compiled = (
        e.forces(p, CPU)(layout, layout, gamma, True).repulsion for e in (EXACT, COMPILED)
    )
    assert ((compiled - exact).norm(dim=0) <= 0.1 * exact.norm(dim=0) + 1e-12).all()


@pytest.mark.parametrize("size", [2, 16, 17, 33, 48, 49, 500])
@pytest.mark.parametrize("radius", [1e-4, 3.0, 18.0])
def test_the_compiled_sums_hold_for_any_tree_with_repeats_and_the_origin(size, radius):
    y = branching_points(size, 2, radius)
    y[0], y[size // 2 :: 3] = 0, y[-1]
    layout, gamma = as_cloud(y, "poincare"), min(radius, 0.3)
    p = affinities.joint(layout, min(20, size - 1), min(5, size - 1))
    exact, compiled = (e.forces(p, CPU)(layout, layout, gamma, True) for e in (EXACT, COMPILED))
    torch.testing.assert_close(
        compiled.attraction, exact.attraction, rtol=1e-4, atol=1e-5 * exact.attraction.abs().max()
    )
    errors = (compiled.repulsion - exact.repulsion).norm(dim=0)
    assert (errors <= 0.02 * exact.repulsion.norm(dim=0)).all()
