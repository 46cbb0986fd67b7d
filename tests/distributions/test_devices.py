"""Nothing goes to or comes from the host. On `meta`, reading a number raises."""

import geoopt
import pytest
import torch
from torch.distributions import kl_divergence
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

import rown_geoopt as rg
from rown_geoopt.distributions.families import HEAD_FAMILIES, from_noise

each_family = pytest.mark.parametrize("name", sorted(set(HEAD_FAMILIES) - {"euclidean"}))


class NoCopies(TorchDispatchMode):
    """Refuse to copy a tensor from one device to another."""

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **(kwargs or {}))
        if operation in (torch.ops.aten._to_copy.default, torch.ops.aten.copy_.default):
            assert len({x.device for x in (*args, result) if isinstance(x, torch.Tensor)}) == 1
        return result


def posterior(name, manifold, device, size=5):
    family = HEAD_FAMILIES[name]
    widths = 3, family.n_scales(3), family.n_shears(3)
    leaves = [torch.full((size, n), -0.5, device=device, requires_grad=True) for n in widths]
    loc, scale = family.from_origin(leaves[0], manifold), family.scale(*leaves[1:])
    return family.build(loc, scale, manifold, False), leaves[:2]


def test_the_guard_sees_a_copy():
    with pytest.raises(AssertionError), NoCopies():
        torch.ones(()).to("meta")


@each_family
@pytest.mark.parametrize(("home", "learnable"), [("cpu", False), ("meta", False), ("meta", True)])
def test_a_training_step_stays_on_the_device(name, home, learnable):
    manifold = rg.Lorentz(2.0, learnable, device=home)
    with NoCopies():
        q, leaves = posterior(name, manifold, "meta", size=20_000)
        prior = HEAD_FAMILIES[name].standard(3, manifold, q.loc)
        ball = q.to_poincare()
        results = [
            *q.rsample_and_log_prob((2,)),
            q.log_prob(q.rsample()),
            kl_divergence(q, prior),
            q.entropy(),
            ball.log_prob(ball.rsample()),
        ]
        if name != "riemannian":
            results.append(from_noise(q, torch.randn(3, device="meta")))
        loss = sum(result.sum() for result in results)
        results += torch.autograd.grad(loss, [*leaves, *manifold.parameters()])
    assert all(result.is_meta for result in results)


@pytest.mark.parametrize("default", ["cpu", "meta"])
def test_default_manifolds_and_plain_scales_need_no_copy(default):
    loc = torch.empty(5, 4, device="meta")
    with torch.device(default), NoCopies():
        p, q = (rg.RoWN(loc, scale, validate_args=False) for scale in (1, 0.5))
        assert kl_divergence(p, q).is_meta


@pytest.mark.parametrize(("home", "asked"), [("cpu", "meta"), ("meta", None)])
def test_the_manifold_makes_and_maps_points_on_the_device(home, asked):
    m = rg.Lorentz(2.0, max_radius=8, device=home)
    with NoCopies():
        x, y = m.origin(5, 4, device=asked), m.random_normal(5, 4, device=asked)
        u = m.logmap(x, y)
        results = x, y, m.dist(x, y), m.retr(x, u), m.transp(x, y, u), m.egrad2rgrad(x, u)
    assert all(result.is_meta for result in results)
    assert all(isinstance(p, geoopt.ManifoldTensor) and p.manifold is m for p in (x, y))
    assert "max_radius=8" in repr(m)


def test_a_missing_device_is_named():
    with pytest.raises(ValueError, match="cuda:99"):
        rg.Lorentz(device="cuda:99")


@each_family
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("home", ["cpu", "cuda"])
def test_a_gpu_gives_the_cpus_density(name, home):
    q, _ = posterior(name, rg.Lorentz(2.0, device=home), "cuda", size=20_000)
    z, log_prob = q.rsample_and_log_prob()
    expected = posterior(name, rg.Lorentz(2.0), "cpu", size=20_000)[0].log_prob(z.cpu())
    assert_close(log_prob.cpu(), expected, rtol=1e-3, atol=1e-3)
