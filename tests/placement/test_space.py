import numpy as np
import pytest
import torch

import rown_geoopt as rg
from rown_geoopt.distributions.families import FAMILIES
from rown_geoopt.placement.space import distributions
from tests.texts import catalogue


@pytest.mark.parametrize("family", FAMILIES)
def test_a_term_lies_among_its_parents_and_widens_with_doubt(family):
    h = catalogue()
    model = rg.HierarchyEmbedding(2, family, epochs=2, engine="torch", random_state=0).fit(h)
    nodes = np.tile([h.index("saw"), h.index("boat")], (3, 1))
    sure, torn, lost = distributions(model, nodes, np.array([[1, 0], [0.5, 0.5], [0.01, 0.01]]))
    saw, manifold = model.distribution("saw"), model.table_.manifold
    assert (type(sure), sure.batch_shape, sure.event_shape) == (type(saw), (), saw.event_shape)
    ends, hyperbolic = model.loc_[nodes[0]].detach(), FAMILIES[family].hyperbolic
    means = [law.loc if hyperbolic else law.mean for law in (sure, torn)]
    torch.testing.assert_close(means[0], ends[0])
    half = manifold.dist(*ends).item() / 2
    assert manifold.dist(means[1], ends).tolist() == pytest.approx([half, half])
    squares = []
    with torch.random.fork_rng():
        torch.manual_seed(0)
        for law, mean in zip((sure, torn), means, strict=True):
            squares.append(manifold.dist(law.sample((4000,)), mean).square().mean().item())
        assert lost.entropy() > sure.entropy()
    assert squares[1] - squares[0] == pytest.approx(half**2, rel=0.1)
    if family == "rown":
        assert rg.plot.densities(torn).get_children()
