"""On the meta device, anything that would go to the host raises."""

import pytest
import torch

from rown_geoopt.reduction import affinities, exact
from rown_geoopt.reduction.cloud import Cloud
from rown_geoopt.reduction.descent import Descent, Settings, place
from rown_geoopt.reduction.objective import Objective
from rown_geoopt.reduction.spaces import as_cloud
from tests.points import branching_points

CLOUD = as_cloud(branching_points(30, 3), "poincare")


@pytest.fixture(params=["radius", "norm"])
def objective(request, monkeypatch):
    monkeypatch.setitem(exact._PAIRS_AT_ONCE, "meta", 20 * 30)  # two blocks
    radii = CLOUD.radii.to("meta")
    engine = exact.ExactEngine(affinities.joint(CLOUD, 9, 3), radii.device)
    return Objective(engine, 0.1, request.param, radii, 1.0, radii.new_tensor(2.0))


def test_no_step_of_a_fit_goes_to_the_host(objective):
    first_weight, settings = objective.hierarchy_weight, Settings(0.1, 2.0, 6, True, 2.0)
    descent = Descent(objective, CLOUD.directions.to("meta"), 3, settings)
    for _ in range(settings.max_iter):  # the warm-up, the cooling, and a change of the weight
        descent.step()
    assert objective.hierarchy_weight is not first_weight
    assert objective.hierarchy_weight.is_meta


def test_no_step_of_a_placing_goes_to_the_host(objective, monkeypatch):
    monkeypatch.setattr("rown_geoopt.reduction.descent._PLACING", 2)
    start, fitted = (Cloud(CLOUD.points.to("meta")) for _ in range(2))
    assert place(objective, start, fitted).points.device == torch.device("meta")
