"""On the meta device, anything that would go to the host raises."""

import pytest
import torch

from rown_geoopt.reduction import affinities
from rown_geoopt.reduction.backends import reference
from rown_geoopt.reduction.cloud import Cloud
from rown_geoopt.reduction.descent import Descent, DescentPlan, place_beside
from rown_geoopt.reduction.loss import LayoutLoss
from rown_geoopt.reduction.spaces import as_cloud
from tests.points import branching_points

CLOUD = as_cloud(branching_points(30, 3), "poincare")


@pytest.fixture(params=["radius", "norm"])
def loss(request, monkeypatch):
    monkeypatch.setitem(reference._PAIRS_AT_ONCE, "meta", 20 * 30)  # two blocks
    radii = CLOUD.radii.to("meta")
    forces = reference.ExactForces(affinities.joint(CLOUD, 9, 3), radii.device)
    return LayoutLoss(forces, 0.1, request.param, radii, 1.0, radii.new_tensor(2.0))


def test_no_step_of_a_fit_goes_to_the_host(loss):
    first_weight, plan = loss.hierarchy_weight, DescentPlan(0.1, 2.0, 6, True, 2.0)
    descent = Descent(loss, CLOUD.directions.to("meta"), 3, plan)
    for _ in range(plan.max_iter):  # the warm-up, the cooling, and a change of the weight
        descent.step()
    assert loss.hierarchy_weight is not first_weight
    assert loss.hierarchy_weight.is_meta


def test_no_step_of_a_placing_goes_to_the_host(loss, monkeypatch):
    monkeypatch.setattr("rown_geoopt.reduction.descent._PLACING", 2)
    start, fitted = (Cloud(CLOUD.points.to("meta")) for _ in range(2))
    assert place_beside(loss, start, fitted).points.device == torch.device("meta")
