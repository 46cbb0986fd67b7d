import numpy as np
import pytest
import torch
from matplotlib.figure import Figure
from matplotlib.path import Path
from torch.distributions import Categorical, MixtureSameFamily

import rown_geoopt as rg
from rown_geoopt.plot import curves
from tests.points import KINDS, at_radius, ball, ball_distances, build, lift, random_scale


@pytest.mark.parametrize("kind", [*KINDS, "riemannian"])
@pytest.mark.parametrize("k", [1.0, 0.3])
def test_contours_are_level_and_enclose_their_mass(kind, k):
    loc, manifold = at_radius(1.0, 3, 2, k=k), rg.Lorentz(k)
    if kind == "riemannian":
        q = rg.RiemannianNormal(loc, random_scale("isotropic", 3, 2), manifold)
    else:
        q = build(kind, loc, random_scale(kind, 3, 2), manifold)
    lines = curves.contours(q, [0.5, 0.9])
    levels = q.log_prob(lift(lines.points * k**0.5, k).movedim(0, 2))
    assert (levels.amax(1) - levels.amin(1)).max() < 0.01
    samples = (q.to_poincare().sample((10_000,)) / k**0.5).numpy()
    for row, pair in enumerate(lines.to_array()):
        enclosed = [Path(line).contains_points(samples[:, row]).mean() for line in pair]
        assert enclosed == pytest.approx([0.5, 0.9], abs=0.02)


def test_the_first_axis_of_a_rown_is_radial():
    q = rg.RoWN(lift(torch.tensor([3.0, 4.0])), torch.tensor([0.05, 0.01]))
    ax = rg.plot.densities(q.to_poincare(), masses=[0.9], ax=Figure().add_subplot())
    spokes = np.array(ax.collections[1].get_segments())
    lengths = ball_distances(spokes[:1, 0], spokes[:, -1])[0]
    np.testing.assert_allclose(
        lengths, np.sqrt(-2 * np.log(0.1)) * np.array([0.05, 0.01] * 2), 0.02
    )
    np.testing.assert_allclose(spokes[0, :, 1] / spokes[0, :, 0], 4 / 3)


def test_a_distribution_in_the_ball_has_the_contours_of_the_hyperboloids():
    manifold, loc, scale = rg.Lorentz(0.3), at_radius(1.0, 2, k=0.3), torch.tensor([0.4, 0.1])
    twins = rg.RoWN(loc, scale, manifold), rg.RoWN(manifold.to_poincare(loc), scale, ball(0.3))
    np.testing.assert_allclose(*(curves.contours(q, [0.9]).points for q in twins), atol=1e-6)


@pytest.mark.parametrize("kind", [rg.distributions.Mixture, MixtureSameFamily])
def test_a_mixtures_contours_are_level_and_enclose_their_mass(kind):
    means = lift(torch.tensor([[0.5, 0.0], [1.0, 0.7], [-40.0, 9.0]]).double())
    scale = torch.tensor([[0.6, 0.3], [0.3, 0.2], [0.2, 0.1]]).double()
    q = kind(Categorical(torch.tensor([0.6, 0.3, 0.1])), rg.RoWN(means, scale))
    points = curves.mixture_contours(q, [0.8]).points.flatten(0, 1)
    levels = q.log_prob(lift(points))
    assert levels.max() - levels.min() < 0.1
    assert (q.log_prob(q.sample((5000,))) > levels.mean()).double().mean() == pytest.approx(
        0.8, abs=0.02
    )
    assert set(rg.Lorentz().cdist(lift(points), means).argmin(1).tolist()) == {0, 1, 2}
    ax = rg.plot.densities(q, masses=[0.8], ax=Figure().add_subplot())
    assert 2 * len(ax.collections[0].get_segments()) == len(points)


def test_only_planar_hyperbolic_distributions_are_drawn():
    with pytest.raises(ValueError, match=r"in two dimensions.*shape \(4,\)"):
        rg.plot.densities(rg.RoWN(at_radius(1.0, 3), torch.ones(3)))
