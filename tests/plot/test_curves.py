import numpy as np
import pytest
import torch
from matplotlib.figure import Figure
from matplotlib.path import Path

import rown_geoopt as rg
from rown_geoopt.plot import curves
from tests.points import KINDS, at_radius, ball_distances, build, lift, random_scale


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


def test_only_planar_hyperbolic_distributions_are_drawn():
    with pytest.raises(ValueError, match=r"in two dimensions.*shape \(4,\)"):
        rg.plot.densities(rg.RoWN(at_radius(1.0, 3), torch.ones(3)))
