"""The curvature can be learned, and data gives it back."""

import copy
import pickle

import geoopt
import pytest
import torch
from torch.testing import assert_close

import rown_geoopt as rg
from tests.points import at_radius, ball, lift


def maximise(objective, parameters):
    optimizer = torch.optim.LBFGS(parameters, tolerance_change=1e-6, line_search_fn="strong_wolfe")

    def closure():
        optimizer.zero_grad()
        (loss := -objective().mean()).backward()
        return loss

    optimizer.step(closure)


def fitted_k(method, points):
    manifold = rg.LearnedLorentz()
    loc, log_scale = rg.frechet_mean(points, manifold=manifold).detach(), torch.zeros(3).double()
    maximise(
        lambda: getattr(rg.RoWN(loc, log_scale.exp(), manifold), method)(points),
        [manifold.log_k, loc.requires_grad_(), log_scale.requires_grad_()],
    )
    return manifold.k.item()


def test_the_density_of_the_coordinates_recovers_k_where_log_prob_does_not():
    scale = torch.tensor([0.6, 0.4, 0.3]).double()
    points = rg.RoWN(at_radius(0.5, 3, k=0.25), scale, rg.Lorentz(0.25)).sample((3000,))
    assert fitted_k("coordinate_log_prob", points) == pytest.approx(0.25, rel=0.1)
    assert fitted_k("log_prob", points) < 0.18


def test_log_prob_recovers_the_curvature_of_a_ball():
    loc, manifold = torch.tensor([0.1, 0.2]).double(), geoopt.PoincareBall(1.0, learnable=True)
    points = rg.RoWN(loc, 0.5, ball(0.25)).sample((2000,))
    optimizer = torch.optim.Adam(manifold.parameters(), 0.15, (0.5, 0.9))
    for step in range(60):
        optimizer.param_groups[0]["lr"] *= 0.85 if step > 22 else 1
        optimizer.zero_grad()
        rg.RoWN(loc, 0.5, manifold).log_prob(points).mean().neg().backward()
        optimizer.step()
    assert manifold.c.item() == pytest.approx(4, rel=0.05)


@pytest.mark.parametrize("k", [0.25, 3.0])
def test_the_density_of_the_coordinates_integrates_to_one_at_any_k(k):
    q = rg.RoWN(at_radius(0.2, 2, k=k), torch.tensor([0.3, 0.2]).double(), rg.Lorentz(k))
    grid = torch.cartesian_prod(*[torch.linspace(-4, 4, 101).double()] * 2)
    assert q.coordinate_log_prob(lift(grid, k)).exp().sum() * 0.08**2 == pytest.approx(1, abs=1e-3)


def test_a_computed_k_keeps_its_gradient():
    def distance(c):
        manifold = rg.Lorentz(k=1 / c)
        return manifold.dist0(manifold.from_poincare(torch.tensor([0.3, 0.4]).double()))

    c = torch.tensor(2.0, dtype=torch.float64, requires_grad=True)
    expected = torch.autograd.grad(2 / c.sqrt() * torch.atanh(0.5 * c.sqrt()), c)
    assert_close(torch.autograd.grad(distance(c), c), expected)
    shared = torch.nn.Parameter(torch.tensor(2.0))
    assert next(rg.Lorentz(shared).parameters()) is shared


def test_a_learned_k_stays_positive_and_is_stored():
    manifold, stale = rg.LearnedLorentz(2.0), at_radius(1, 2, k=2.0)
    manifold.k.backward()
    torch.optim.SGD(manifold.parameters(), lr=2.0).step()  # k itself would fall to zero
    assert manifold.k.item() == pytest.approx(2 * torch.e**-4)
    loaded = rg.LearnedLorentz()
    loaded.load_state_dict(manifold.state_dict())
    for twin in copy.deepcopy(manifold), pickle.loads(pickle.dumps(manifold)), loaded:
        assert twin.k == manifold.k
    with torch.no_grad():
        assert rg.RoWN(stale, 0.1, manifold).log_prob(stale).isfinite()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: rg.Lorentz(learnable=True), "k is -1.*LearnedLorentz"),
        (lambda: geoopt.Lorentz(learnable=True), "k is -1.*LearnedLorentz"),
        (lambda: geoopt.Stereographic(-1.0, learnable=True), "curvature 1.*PoincareBall"),
    ],
)
def test_a_curvature_that_has_changed_its_sign_is_named(make, message):
    manifold = make()
    head = rg.nn.DistributionHead(4, 2, manifold=manifold)
    table = rg.nn.DistributionEmbedding(3, 2, manifold=manifold)
    rows = torch.tensor([0])
    manifold.k.data.neg_()
    for call in (
        lambda: head(torch.ones(4)),
        head.prior,
        lambda: table(rows),
        lambda: table.score(rg.nn.Batch(rows, rows, rows, rows[None])),
        lambda: rg.nn.DistributionHead(4, 2, manifold=manifold),
    ):
        with pytest.raises(ValueError, match=message):
            call()
