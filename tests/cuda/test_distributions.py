"""Under `cuda_kernels`, distributions give what their torch formulas give."""

import contextlib
import math

import pytest
import torch
from torch.distributions import kl_divergence
from torch.testing import assert_close

import rown_geoopt as rg
from rown_geoopt._kernels import without_kernels
from tests.distributions.test_fused import each_kind, example
from tests.points import at_radius, build, random_scale


@pytest.fixture
def agree(device, monkeypatch):
    """Assert that a function's results and gradients are the same with and without kernels."""
    from rown_geoopt.distributions import cuda

    runs, run = [], cuda.run
    monkeypatch.setattr(cuda, "run", lambda *arguments: runs.append(run(*arguments)))

    def outcome(function, inputs, context):
        torch.manual_seed(1)
        leaves = [x.detach().to(device).requires_grad_() for x in inputs]
        with context():
            found = list(results := function(*leaves))
        for result in results:  # outside the block, as a caller may
            weights = torch.randn_like(result.contiguous())
            found += torch.autograd.grad(result, leaves, weights, True, materialize_grads=True)
        return found

    def check(function, *inputs, tolerance=1e-11, context=rg.cuda_kernels, launches=True):
        expected = outcome(function, inputs, without_kernels)
        assert not runs
        for actual, wanted in zip(outcome(function, inputs, context), expected, strict=True):
            size = wanted.detach().nan_to_num(0, 0, 0).abs().max().item()
            assert_close(actual, wanted, rtol=0, atol=tolerance * size, equal_nan=True)
        assert bool(runs) == launches

    return check


def everything(kind, k=1.0, sample_shape=()):
    def function(loc, scale, value):
        q = build(kind, loc, scale, rg.Lorentz(k), validate_args=False)
        z, log_prob = q.rsample_and_log_prob(sample_shape)
        return z, z * log_prob[..., None], q.log_prob(value)

    return function


@pytest.mark.parametrize(
    ("kind", "dim", "radius"),
    [
        *(("rotated", 3, radius) for radius in (0.0, 1e-9, 1.0, 12.0)),
        *(("rotated", 1, 2.0), ("rotated", 35, 2.0), ("diagonal", 3, 6.0), ("isotropic", 3, 2.0)),
    ],
)
def test_values_and_gradients_agree(agree, kind, dim, radius):
    loc, value = (at_radius(r, 37, dim, k=2.5) for r in (radius, 1.0))
    agree(everything(kind, 2.5), loc, random_scale(kind, 37, dim), value, tolerance=1e-10)


@pytest.mark.parametrize("singles", [(0, 1, 2), (1,)])
def test_float32_and_mixed_dtypes_agree(agree, singles):
    inputs = (x.float() if i in singles else x for i, x in enumerate(example()))
    agree(everything("rotated"), *inputs, tolerance=1e-6)


@pytest.mark.parametrize("batches", [((), (), ()), ((5,), (), (4, 1)), ((4, 1), (5,), (3, 1, 5))])
def test_shapes_broadcast(agree, batches):
    loc, value = at_radius(2, *batches[0], 3), at_radius(1, *batches[2], 3)
    agree(everything("rotated", 1.0, (2,)), loc, random_scale("rotated", *batches[1], 3), value)


def test_any_strides_are_read(agree):
    def function(*inputs):
        return [x.sum() for x in everything("rotated")(*(x.T.contiguous().T[::2] for x in inputs))]

    agree(function, *example())


def test_a_samples_density_alone_has_its_gradient(agree):
    def function(scale):
        return rg.RoWN(at_radius(2, 3).to(scale), scale).rsample_and_log_prob()[1:]

    agree(function, random_scale("rotated", 5, 3))


@pytest.mark.parametrize(("place", "factor"), [(0, 1e-170), (1, 1e-30)])
def test_tiny_means_and_scales_agree(agree, place, factor):
    inputs = example()
    inputs[place][-1] *= factor
    agree(everything("rotated"), *inputs)


@pytest.mark.parametrize(("place", "factor"), [(0, math.nan), (1, 0), (1, -1), (2, math.inf)])
def test_a_broken_row_gives_nan_and_spoils_no_other(device, place, factor):
    loc, scale, value = inputs = [x.to(device) for x in example()]
    inputs[place][-1] *= factor
    with rg.cuda_kernels():
        log_prob = rg.RoWN(loc, scale, validate_args=False).log_prob(value)
    assert log_prob[-1].isnan()
    assert log_prob[:-1].isfinite().all()


@each_kind
def test_kl_and_second_derivatives_agree(agree, kind):
    def function(loc, scale, value):
        q = build(kind, loc, scale)
        [slope] = torch.autograd.grad(q.log_prob(value).sum(), scale, create_graph=True)
        return slope, kl_divergence(q, build(kind, value, scale))

    agree(function, *(x[:3] for x in example(kind)))


def test_they_can_be_switched_off(agree):
    agree(everything("rotated"), *example(), context=lambda: rg.cuda_kernels(False), launches=False)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize(("dim", "launches"), [(3, True), (512, True), (513, False)])
def test_a_gpu_takes_them_unasked_with_a_curvature_of_its_own(agree, dim, launches):
    def function(loc, scale):
        q = rg.RoWN(loc, scale, rg.Lorentz(2.5).cuda())
        return q.rsample_and_log_prob()

    inputs = at_radius(2, 9, dim, k=2.5), random_scale("rotated", 9, dim) / 10
    agree(function, *inputs, context=contextlib.nullcontext, launches=launches)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("home", ["cpu", "cuda"])
def test_a_cuda_graph_records_a_vaes_step(home):
    from tests.vaes import learns, small_vae, tree_data

    vae = small_vae().cuda()
    vae.head.manifold.to(home)
    assert learns(vae, tree_data(), 30, cuda_graph=True)
