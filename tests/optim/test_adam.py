import copy

import geoopt
import pytest
import torch
from torch.testing import assert_close

import rown_geoopt as rg
from rown_geoopt.optim import FusedRiemannianAdam
from tests.points import at_radius


def run(optimizer_class, parameter, n_steps=15, sparse=False, **options):
    """Follow seeded random gradients; return the parameter and its moments."""
    parameter, generator = copy.deepcopy(parameter), torch.Generator().manual_seed(0)
    optimizer = optimizer_class([parameter], lr=0.1, betas=(0.8, 0.95), **options)
    for _ in range(n_steps):
        gradient = torch.randn(parameter.shape, generator=generator, dtype=parameter.dtype)
        if sparse:
            gradient[torch.rand(len(gradient), generator=generator) < 0.5] = 0
        parameter.grad = gradient.to_sparse(1) if sparse else gradient
        optimizer.step()
    state = optimizer.state[parameter]
    return parameter.data, state["exp_avg"], state["exp_avg_sq"]


def on(manifold, radius, *shape, dtype=torch.float64):
    points = at_radius(radius, *shape, k=manifold.k.item(), dtype=dtype)
    return geoopt.ManifoldParameter(points, manifold)


CASES = {
    "plain geoopt": lambda: on(geoopt.Lorentz(torch.tensor(2.0).double()), 1, 30, 4),
    "origin": lambda: on(rg.Lorentz(), 0, 30, 4),
    "far": lambda: on(rg.Lorentz(0.7), 8, 30, 4),
    "at the limit": lambda: on(rg.Lorentz(1.5, max_radius=3.0), 2.95, 30, 4),
    "one point": lambda: on(rg.Lorentz(), 1, 4),
    "three axes, several threads": lambda: on(rg.Lorentz(), 1, 3, 2000, 2),
    "float32": lambda: on(rg.Lorentz(), 1, 30, 4, dtype=torch.float32),
    "euclidean": lambda: torch.nn.Parameter(torch.randn(30, 4).double()),
    "scalar": lambda: torch.nn.Parameter(torch.tensor(1.0).double()),
    "not fused: ball": lambda: geoopt.ManifoldParameter(torch.zeros(5, 2), geoopt.PoincareBall()),
    "not fused: transposed": lambda: torch.nn.Parameter(torch.randn(3, 4).T),
}


@pytest.mark.parametrize("case", CASES)
def test_the_step_is_geoopts(case):
    parameter = CASES[case]()
    assert_close(run(FusedRiemannianAdam, parameter), run(geoopt.optim.RiemannianAdam, parameter))


@pytest.mark.parametrize("options", [{"amsgrad": True}, {"weight_decay": 0.1}, {"stabilize": 2}])
def test_geoopts_options_hold(options):
    parameter = CASES["origin"]()
    expected = run(geoopt.optim.RiemannianAdam, parameter, **options)
    assert_close(run(FusedRiemannianAdam, parameter, **options), expected)


@pytest.mark.parametrize("case", ["far", "at the limit", "euclidean"])
def test_sparse_gradients_move_only_their_rows_as_in_geoopt(case):
    parameter = CASES[case]()
    expected = run(geoopt.optim.SparseRiemannianAdam, parameter, sparse=True)
    assert_close(run(FusedRiemannianAdam, parameter, sparse=True), expected)


@pytest.mark.parametrize("amsgrad", [False, True])
def test_bounds_closures_and_hooks(amsgrad):
    x, calls = torch.nn.Parameter(torch.zeros(2).double()), []
    geoopt.optim.RiemannianAdam([x])  # from here on, torch wraps the parent class's step as well
    group = {"params": [x], "bounds": (-0.25, 0.5)}
    optimizer = FusedRiemannianAdam([group], lr=1.0, amsgrad=amsgrad)
    optimizer.register_step_post_hook(lambda *args: calls.append(1))

    def closure():
        loss = x[0] - x[1] + 7
        loss.backward()
        return loss

    assert optimizer.step(closure) == 7
    assert (x.tolist(), calls) == ([-0.25, 0.5], [1])


def test_a_row_without_gradient_stays_put():
    x = CASES["far"]()
    before, x.grad = x.detach().clone(), torch.zeros_like(x)
    FusedRiemannianAdam([x]).step()
    assert_close(x.data, before, rtol=1e-15, atol=0)


def test_autograd_notices_the_step():
    x = torch.nn.Parameter(torch.ones(2).double())
    loss, x.grad = x.square().sum(), torch.ones(2).double()
    FusedRiemannianAdam([x]).step()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


@pytest.mark.parametrize("case", ["far", "euclidean"])
def test_each_row_may_have_its_own_rate(case):
    start, results = CASES[case](), []
    for optimizer_class in FusedRiemannianAdam, geoopt.optim.RiemannianAdam:
        parameter, rates = copy.deepcopy(start), torch.linspace(0, 0.2, 30).double()[:, None]
        optimizer = optimizer_class([{"params": [parameter], "lr": rates}])
        for _ in range(3):
            parameter.grad = start.data.cos()
            optimizer.step()
        results.append(parameter.data)
    assert_close(*results)
    assert_close(results[0][0], start.data[0])
    assert not torch.allclose(results[0][1], start.data[1])


@pytest.mark.parametrize("case", ["far", "not fused: ball"])
def test_a_compiled_step_keeps_to_the_manifold(case):
    def compiled(parameters, **options):
        optimizer = FusedRiemannianAdam(parameters, **options)
        optimizer.step = torch.compile(optimizer.step, backend="eager")
        return optimizer

    parameter = CASES[case]()
    assert_close(run(compiled, parameter, 3), run(FusedRiemannianAdam, parameter, 3))
