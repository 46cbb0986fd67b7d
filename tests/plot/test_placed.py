import numpy as np
import pytest
import torch

import rown_geoopt as rg
from rown_geoopt.placement import Placement
from rown_geoopt.plot.placed import project


def placed(dag, dim, family):
    model = rg.HierarchyEmbedding(dim, family, epochs=1, random_state=0).fit(dag)
    parents = [("n5", 0.6), ("n7", 0.2)]
    return model, Placement("$x$ term", "", parents, [], model.distribution("n9"), [])


@pytest.mark.parametrize("dim", [2, 10])
@torch.no_grad()
def test_two_candidates_keep_their_distances(dag, dim, family):
    with torch.enable_grad():
        model, found = placed(dag, dim, family)
    places, _ = project(model, found)
    mean, *others = model.loc_[[dag.index(name) for name in ("n9", "n5", "n7")]]
    manifold = model.table_.manifold
    distances = [
        (mean - x).norm() if family == "euclidean" else manifold.dist(mean, x) for x in others
    ]
    np.testing.assert_allclose(np.hypot(*places.T), distances, rtol=1e-3)
    assert "$x$ term" in rg.plot.placements(model, [found] * 4).axes[3].get_title("left")


def test_the_contours_have_the_spread_of_samples(dag):
    model, found = placed(dag, 2, "rown")
    (places, factor), manifold = project(model, found), model.table_.manifold
    with torch.no_grad():
        mean, parent = model.loc_[[dag.index("n9"), dag.index("n5")]]
        steps, toward = (
            manifold.logmap(mean, x) for x in (found.distribution.sample((20_000,)), parent)
        )
        along = manifold.inner(mean, steps, toward) / manifold.norm(toward)
    direction = places[0] / np.hypot(*places[0])
    assert np.hypot(*factor @ direction) == pytest.approx(along.std().item(), rel=0.03)
