import geoopt
import pytest
import torch
from torch.testing import assert_close

import rown_geoopt as rg
from rown_geoopt.optim import FusedRiemannianAdam
from tests.points import at_radius


@pytest.mark.parametrize(
    ("dtype", "radius", "max_radius", "rates"),
    [
        (torch.float64, 0.0, None, 0.1),
        (torch.float64, 6.0, 6.05, torch.rand(4, 5, 1).double()),
        (torch.float32, 1.0, None, torch.tensor(0.1)),
    ],
)
def test_it_takes_geoopts_steps(device, monkeypatch, dtype, radius, max_radius, rates):
    start, outcomes = at_radius(radius, 4, 5, 3, k=2.0, dtype=dtype).to(device), []
    rates = rates.to(device) if isinstance(rates, torch.Tensor) else rates
    for kind in geoopt.optim.RiemannianAdam, FusedRiemannianAdam:
        manifold = rg.Lorentz(2.0, max_radius=max_radius).to(device)
        points = geoopt.ManifoldParameter(start.clone(), manifold), start.clone().requires_grad_()
        groups = [{"params": points, "lr": rates}]
        optimizer, _ = kind(groups, betas=(0.6, 0.9)), torch.manual_seed(1)
        for _ in range(3):
            for point in points:
                point.grad = torch.randn(4, 4, 5, dtype=dtype).to(device).mT
            with rg.cuda_kernels():
                optimizer.step()
        outcomes.append([[point.data for point in points], optimizer.state_dict()["state"]])
        monkeypatch.setattr(geoopt.optim.RiemannianAdam, "step", None)  # the second needs none
    tolerance = 1e-9 if dtype == torch.float64 else 1e-4
    assert_close(*outcomes, rtol=tolerance, atol=tolerance)
