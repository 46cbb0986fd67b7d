"""CO-SNE's backend against the exact one."""

import numpy as np
import pytest
import torch
from scipy.sparse import random_array
from torch.testing import assert_close

import rown_geoopt as rg
from rown_geoopt.reduction import affinities, backends
from rown_geoopt.reduction.backends import reference
from rown_geoopt.reduction.cloud import Cloud, FlatCloud, polar
from rown_geoopt.reduction.spaces import as_cloud
from tests.points import branching_points


def on(device, cloud):
    return type(cloud)(cloud.points.to(device))


def ring(size, radius):
    """Points in random directions, most of them near ``radius``, and one at the origin."""
    angles, radii = 7 * torch.rand(size).double(), radius * torch.rand(size).double() ** 0.2
    radii[0] = 0
    return polar(radii, torch.column_stack([angles.cos(), angles.sin()]))


def errors(device, targets, sources, gamma):
    """The relative errors of the two sums and of their gradients."""
    p = random_array((len(targets), len(sources)), density=0.1, format="csr", random_state=0)
    own = on(device, targets)
    others = own if sources is targets else on(device, sources)
    found = backends.load("cuda").forces(p, device)(own, others, gamma, True)
    exact = reference.ExactForces(p, torch.device("cpu"))(targets, sources, gamma, True)
    found, exact = torch.stack(found).cpu(), torch.stack(exact)
    for sums in found, exact:
        sums[1, :, 0] -= float(sources is targets)
    pairs = zip((found - exact).split([1, 2], 2), exact.split([1, 2], 2), strict=True)
    return torch.stack([a.norm(dim=(1, 2)) / b.norm(dim=(1, 2)) for a, b in pairs], 1)


@pytest.mark.parametrize(("radius", "gamma"), [(1e-6, 1e-7), (3, 0.1), (3, 1e6), (24, 1e-4)])
def test_float32_holds_the_forces_of_single_pairs(device, radius, gamma):
    layout = ring(30, radius)
    assert errors(device, layout, layout, gamma).max() < 1e-5


@pytest.mark.parametrize(("radius", "gamma"), [(1.5, 0.05), (10, 0.5)])
def test_a_tree_of_several_levels_gives_the_repulsion_on_other_points(device, radius, gamma):
    pulls, pushes = errors(device, ring(32, radius), ring(1100, radius), gamma)
    assert pulls.max() < 1e-5
    assert pushes.max() < 0.03


def test_far_cells_act_through_their_proxies(device):
    layout = ring(330, 8)
    assert 1e-5 < errors(device, layout, layout, 0.3)[1].max() < 0.03


def test_equal_points_push_with_no_force(device):
    layout = Cloud(torch.ones(5, 2, dtype=torch.float64, device=device))
    forces = backends.load("cuda").forces(random_array((5, 5), format="csr"), device)
    expected = torch.tensor([5.0, 0, 0], dtype=torch.float64).expand(5, 3)
    assert_close(forces(layout, layout, 0.1, True).repulsion.cpu(), expected)


@pytest.mark.parametrize("kind", [Cloud, FlatCloud])
@pytest.mark.parametrize(("size", "count", "unit"), [(6, 5, 1.0), (150, 20, 1e-30), (150, 20, 1e4)])
def test_it_finds_the_nearest_neighbours(device, monkeypatch, kind, size, count, unit):
    monkeypatch.setattr("rown_geoopt.reduction.backends.cuda.neighbours.NUMBERS_AT_ONCE", 20_000)
    cloud, nearest = kind(unit * torch.randn(size, 4).double()), backends.load("cuda").nearest
    for queries, barred in (cloud, torch.arange(size)), (kind(2 * cloud.points[:5]), None):
        moved = None if barred is None else barred.to(device)
        found = nearest(on(device, queries), on(device, cloud), count, moved)
        expected = reference.nearest(queries, cloud, count, barred)
        assert_close(found, expected, rtol=1e-9, atol=0, check_device=False)


def test_it_gives_the_same_affinities(device):
    cloud = as_cloud(branching_points(120), "poincare")
    found = backends.load("cuda").joint(on(device, cloud), 30, 10.0)
    expected = affinities.joint(cloud, 30, 10.0)
    np.testing.assert_allclose(found.toarray(), expected.toarray(), rtol=1e-4, atol=1e-12)


def test_it_takes_the_exact_engines_steps_and_places_points(device, monkeypatch):
    monkeypatch.setattr("rown_geoopt.reduction.descent._PLACING", 3)
    X, options = branching_points(34), {"perplexity": 10, "max_iter": 6, "random_state": 0}
    actual, expected = (
        rg.COSNE(engine=engine, device=device, root=0, **options).fit(X[:30])
        for engine in ("cuda", "exact")
    )
    assert actual.engine_ == "cuda"
    np.testing.assert_allclose(actual.embedding_, expected.embedding_, atol=1e-4)
    assert actual.kl_divergence_ == pytest.approx(expected.kl_divergence_, rel=1e-4)
    np.testing.assert_allclose(actual.transform(X[30:]), expected.transform(X[30:]), atol=1e-3)


def test_auto_takes_it_for_a_large_layout_on_a_gpu(device):
    chosen = backends.choose_engine("auto", device, (10**5, 2), 0.1)
    assert chosen == {"cuda": "cuda", "cpu": "compiled"}[device.type]
    assert backends.choose_engine("auto", device, (10**5, 3), 0.1) == "exact"
    assert backends.choose_engine("cuda", device, (10, 2), 1e-12) == "exact"
    with pytest.raises(ValueError, match="cuda engine needs two components"):
        backends.choose_engine("cuda", device, (10, 3), 0.1)
    with pytest.raises(ValueError, match="cuda engine runs on a GPU"):
        backends.choose_engine("cuda", torch.device("meta"), (10, 2), 0.1)
