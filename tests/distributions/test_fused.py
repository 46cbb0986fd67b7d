"""The compiled path gives what the torch formulas give, and leaves to them what it cannot do."""

import math

import geoopt
import pytest
import torch
from torch.autograd import forward_ad
from torch.distributions import Distribution, kl_divergence
from torch.fx.experimental.proxy_tensor import make_fx
from torch.testing import assert_close

import rown_geoopt as rg
from rown_geoopt.distributions import fused, kernels
from tests.points import KINDS, at_radius, build, lift, random_scale

each_kind = pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "full"])
MANIFOLD = rg.Lorentz()
ROWS = 37  # two tiles and a part of one


@pytest.fixture
def runs(monkeypatch):
    """Batches of any width go to the kernels. For each run, whether it stayed in their range."""
    outcomes, run = [], kernels.run
    monkeypatch.setattr(fused, "LARGE", 0)
    monkeypatch.setattr(kernels, "run", lambda *a: outcomes.append(run(*a)) or outcomes[-1])
    return outcomes


@pytest.fixture
def agree(runs, monkeypatch):
    """Assert that a function of fresh leaves gives the same tensors with and without kernels."""

    def check(function, *inputs, tolerance=1e-11, compiled=True):
        outcomes = []
        for large in math.inf, 0:
            monkeypatch.setattr(fused, "LARGE", large)
            torch.manual_seed(1)
            outcomes.append(function(*(x.detach().requires_grad_() for x in inputs)))
        assert (len(runs) > 0 and all(runs)) == compiled
        for expected, actual in zip(*outcomes, strict=True):
            size = expected.detach().nan_to_num(0, 0, 0).abs().max().item()
            assert_close(actual, expected, rtol=0, atol=tolerance * size, equal_nan=True)

    return check


def with_gradients(results, inputs, **options):
    """The results, and the gradients of a random combination of each."""
    found = list(results)
    for result in results:
        weights = torch.randn(result.shape, dtype=result.dtype)
        found += torch.autograd.grad(
            result, inputs, weights, retain_graph=True, materialize_grads=True, **options
        )
    return found


def everything(kind, k=1.0, sample_shape=()):
    def function(loc, scale, value):
        q = build(kind, loc, scale, rg.Lorentz(k), validate_args=False)
        z, log_prob = q.rsample_and_log_prob(sample_shape)
        results = q.rsample(sample_shape), z * log_prob[..., None], q.log_prob(value)
        return with_gradients(results, (loc, scale, value))

    return function


def example(kind="rotated", dim=3):
    return at_radius(2, ROWS, dim), random_scale(kind, ROWS, dim), at_radius(1, ROWS, dim)


@each_kind
@pytest.mark.parametrize("dim", [1, 3, 10, 35])
@pytest.mark.parametrize(
    ("radius", "spread"), [(0, 1), (1e-3, 1), (0.5, 1e-3), (3, 1), (12, 1e-3), (12, 1)]
)
def test_values_and_gradients_agree(agree, kind, dim, radius, spread):
    loc, scale = at_radius(radius, ROWS, dim, k=1.7), spread * random_scale(kind, ROWS, dim)
    value = loc + 0
    value[1:] = build(kind, loc[1:], scale[1:], rg.Lorentz(1.7)).sample()
    value[-5:] = at_radius(radius, 5, dim, k=1.7) if spread == 1 else value[-5:]
    agree(everything(kind, 1.7), loc, scale, value, tolerance=1e-11 * math.cosh(radius / 2))


@each_kind
@pytest.mark.parametrize("singles", [(0, 1, 2), (0, 1), (1,), (2,)])
def test_float32_and_mixed_dtypes_agree(agree, kind, singles):
    inputs = [x.float() if i in singles else x for i, x in enumerate(example(kind, 6))]
    agree(everything(kind), *inputs, tolerance=1e-6)


def test_a_long_step_past_the_origin_keeps_its_digits(runs):
    scale = torch.tensor([6.0, 1e-17, 1e-17], dtype=torch.float64).repeat(500, 1).requires_grad_()
    q = rg.RoWN(at_radius(12, 500, 3), scale)
    torch.manual_seed(1)
    outward = torch.randn(500, 3, dtype=torch.float64)[:, 0] * -q.loc[:, 1].sign()
    torch.manual_seed(1)
    radius, signed = q.manifold.dist0(q.rsample()), 12 + 6 * outward
    assert_close(radius, signed.abs(), rtol=0, atol=1e-13)
    slope = torch.autograd.grad(radius.sum(), scale)[0][:, 0]
    assert_close(slope, signed.sign() * outward, rtol=0, atol=1e-13)
    assert runs == [True, True]


@each_kind
@pytest.mark.parametrize(
    "batches",
    [
        ((), (), (ROWS,), (ROWS,)),
        ((5, 1), (7,), (2, 1, 1), ()),
        ((ROWS,), (), (), (2, 3)),
        ((1,), (ROWS,), (1, ROWS), (1,)),
    ],
)
def test_shapes_broadcast(agree, kind, batches):
    loc, scale, value, sample = batches
    inputs = at_radius(2, *loc, 5), random_scale(kind, *scale, 5), at_radius(1, *value, 5)
    agree(everything(kind, sample_shape=sample), *inputs)


def test_any_strides_are_read(agree):
    loc, scale, value = example(dim=5)
    spaced = value.repeat_interleave(2, 0)[::2]
    agree(everything("rotated"), loc.T.contiguous().T, scale[:, :1].expand(ROWS, 5), spaced)


@each_kind
def test_kl_the_ball_and_the_standard_prior_agree(agree, kind):
    def function(loc, scale):
        q = build(kind, loc, scale).expand((2, ROWS))
        prior, ball = (
            rg.distributions.FAMILIES["rown"].standard(3, q.manifold, loc),
            q.to_poincare(),
        )
        p, log_prob = ball.rsample_and_log_prob()
        results = kl_divergence(q, prior), log_prob * p[..., 0], ball.log_prob(ball.rsample() / 2)
        return with_gradients(results, (loc, scale))

    agree(function, *example(kind)[:2])


@each_kind
def test_second_derivatives_agree_where_the_value_depends_on_the_mean(agree, kind):
    def function(loc, scale):
        q = build(kind, loc, scale)
        z, log_prob = q.rsample_and_log_prob()
        loss = (q.log_prob(lift(2 * z[..., 1:])) * log_prob).sum()
        return with_gradients(
            torch.autograd.grad(loss, inputs := (loc, scale), create_graph=True), inputs
        )

    agree(function, *example(kind)[:2])


@pytest.mark.parametrize("create_graph", [False, True])
@pytest.mark.parametrize("wanted", range(3))
def test_one_input_alone_may_need_its_gradient(agree, wanted, create_graph):
    def function(*inputs):
        loc, scale, value = (x if i == wanted else x.detach() for i, x in enumerate(inputs))
        q = rg.DiagonalWrappedNormal(loc, scale)
        z, log_prob = q.rsample_and_log_prob()
        loss = z.sum() + log_prob.sum() + q.log_prob(value).sum()
        return torch.autograd.grad(loss, inputs[wanted], create_graph=create_graph)

    agree(function, *example())


def density(loc, scale, value):
    return rg.RoWN(loc, scale, MANIFOLD, False).log_prob(value)


def forward_mode(loc, scale, value):
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(scale, torch.ones_like(scale))
        return forward_ad.unpack_dual(density(loc, dual, value))


def learnable_k(loc, scale, value):
    manifold = rg.Lorentz(learnable=True)
    q = rg.RoWN(loc, scale, manifold)
    return with_gradients([q.rsample(), q.log_prob(value)], [manifold.k])


class Wider(rg.RoWN):
    def _scales(self):
        return 2 * super()._scales()


@pytest.mark.parametrize(
    "function",
    [
        forward_mode,
        learnable_k,
        lambda *x: torch.func.grad(lambda *x: density(*x).sum(), (0, 1, 2))(*x),
        lambda m, s, z: [torch.vmap(density, (None, 0, None))(m, torch.stack([s, 2 * s]), z)],
        lambda *x: [torch.compile(density, backend="eager", fullgraph=True)(*x)],
        lambda m, s, z: [make_fx(density)(m, s, z)(m, 2 * s, z)],
        lambda m, s, z: [rg.RoWN(m, s, axis=z[:, 1:]).log_prob(z)],
        lambda m, s, z: [Wider(m, s).log_prob(z)],
        lambda m, s, z: [density(m, s.bfloat16(), z)],
        lambda m, s, z: [density(m[:15], s[:15], z[:15])],
    ],
    ids="forward k grad vmap compile trace axis subclass bfloat16 few-rows".split(),  # noqa: SIM905
)
@pytest.mark.filterwarnings("ignore:.*torch.jit.*")
def test_torch_keeps_what_only_it_can_do(agree, function, monkeypatch):
    monkeypatch.setattr(Distribution, "_validate_args", True)  # torch.compile leaves it off
    agree(function, *example(), tolerance=0, compiled=False)


def test_batched_gradients_checkpoints_and_autocast_agree(agree):
    def function(*inputs):
        with torch.autocast("cpu"):
            result = torch.utils.checkpoint.checkpoint(density, *inputs, use_reentrant=False)
        found = with_gradients([result], inputs)
        weights = torch.randn(2, ROWS)
        return *found, *torch.autograd.grad(
            density(*inputs), inputs, weights, is_grads_batched=True
        )

    agree(function, *(x.float() for x in example()), tolerance=1e-6)


@pytest.mark.parametrize(
    ("place", "factor"),
    [(0, 1e-170), (0, math.nan), (1, 0), (1, -1), (1, 1e-30), (1, 1e4), (2, math.inf)],
)
def test_numbers_out_of_the_kernels_range_are_left_to_torch(agree, place, factor):
    inputs = example(dim=4)
    inputs[place][-1] *= factor
    agree(everything("rotated"), *inputs, compiled=False)


def test_float32_input_may_change_before_the_backward_pass(agree):
    def function(*leaves):
        inputs = [x * 1 for x in leaves]
        result = density(*inputs)
        for x in inputs:
            x.zero_()
        return with_gradients([result], leaves)

    agree(function, *(x.float() for x in example()), tolerance=1e-6)


def test_numba_may_be_switched_off(agree, monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    agree(everything("rotated"), *example(), compiled=False)


def test_threads_change_nothing(runs, threads, monkeypatch):
    monkeypatch.setattr(kernels, "_GRAIN", 1)
    inputs, outcomes = [x.requires_grad_() for x in example()], []
    for n_threads in 1, 2:
        threads(n_threads)
        torch.manual_seed(1)
        outcomes.append(everything("rotated")(*inputs))
    assert_close(*outcomes, rtol=0, atol=0)


def test_a_large_float32_batch_of_parameters_is_compiled_by_default():
    loc = geoopt.ManifoldParameter(at_radius(2, 10, dtype=torch.float32), geoopt.Lorentz())
    q = rg.RoWN(loc, 0.3)
    z, log_prob = q.rsample_and_log_prob((5000,))
    assert z.grad_fn.name() == q.log_prob(z).grad_fn.name() == "PassBackward"
    assert q.rsample((500,)).grad_fn.name() != "PassBackward"
    assert_close(q.log_prob(z), log_prob, rtol=0, atol=1e-4)
    assert log_prob.mean().item() == pytest.approx(-q.entropy(5000).item(), abs=0.15)
