import copy
import math

import geoopt
import pytest
import safetensors.torch
import torch
from torch import nn
from torch.distributions import Bernoulli, MultivariateNormal, Normal, kl_divergence
from torch.testing import assert_close

import rown_geoopt as rg
from tests.vaes import HEADS, each_head, each_hyperbolic_head, learns, small_vae, tree_data


def loss_of(model, x):
    torch.manual_seed(1)
    return model(x)


@each_head
@pytest.mark.parametrize("bfloat16", [False, True])
def test_it_trains_in_float32_and_under_autocast(head, bfloat16):
    vae, x = small_vae(**head), tree_data()
    assert learns(vae, x, bfloat16=bfloat16)
    assert vae(x).dtype == torch.float32


@pytest.mark.parametrize("dtype", [torch.float64, torch.bfloat16])
def test_it_trains_when_cast(dtype):
    assert learns(small_vae("bernoulli", rotation="mean").to(dtype), (tree_data() + 1) / 2, 30)


@each_hyperbolic_head
def test_the_curvature_is_learned_and_copies_go_their_own_way(head):
    vae = small_vae(**head, manifold=rg.Lorentz(learnable=True), initial_scale=0.01)
    x = tree_data()
    twin, before = copy.deepcopy(vae), loss_of(vae, x)
    assert learns(twin, x)
    assert abs(twin.head.manifold.k.item() - 1) > 0.01
    assert loss_of(vae, x) == before

    vae.load_state_dict(safetensors.torch.load(safetensors.torch.save(twin.state_dict())))
    histories = []
    for model in (vae, twin):
        torch.manual_seed(2)
        histories.append(rg.nn.train(model, x, epochs=2))
    assert histories[0] == histories[1]


@each_hyperbolic_head
@pytest.mark.parametrize(
    ("radius", "dtype", "rtol"),
    [(1.0, torch.float32, 1.3e-6), (14.0, torch.float64, 1e-9), (12.0, torch.float32, 8e-4)],
)
def test_a_vae_in_the_ball_is_the_one_on_the_hyperboloid(head, radius, dtype, rtol):
    """Only the rounding of the mean differs, so float64 holds the far case to a tight bound.

    In the float32 ball, a relative error of 2⁻²⁴ in the norm moves a mean by 2⁻²⁴·sinh(12) = 0.005
    at radius 12. That is 4e-4 of the radius, and the loss grows as its square.
    """
    x, losses = tree_data().to(dtype), []
    for manifold in rg.Lorentz(), geoopt.Stereographic(-1.0):
        torch.manual_seed(0)
        vae = small_vae(**head, manifold=manifold, initial_scale=0.3).to(dtype)
        vae.head.linear.bias.data[0] = radius
        losses.append(loss_of(vae, x))
    assert_close(*losses, rtol=rtol, atol=0)
    assert (vae.encode(x).mean.norm(dim=1) < 1).all()
    assert vae.generate((2,)).shape == (2, 7)


@pytest.mark.parametrize("make", [rg.LearnedLorentz, lambda: geoopt.PoincareBall(learnable=True)])
def test_a_curvature_that_stays_negative_trains_compiled(make):
    torch.compiler.reset()
    vae, x = small_vae(manifold=make()), tree_data()
    compiled = torch.compile(vae, backend="eager", fullgraph=True)
    assert_close(loss_of(compiled, x), loss_of(vae, x))
    assert learns(compiled, x)


def test_a_whole_model_pickles(tmp_path):
    vae, x = small_vae("gaussian", family="euclidean"), tree_data()
    torch.save(vae, tmp_path / "vae.pt")
    assert loss_of(torch.load(tmp_path / "vae.pt", weights_only=False), x) == loss_of(vae, x)


@pytest.mark.parametrize(
    ("name", "backend"), [("rotation2", "aot_eager"), *((name, "eager") for name in HEADS)]
)
def test_it_trains_compiled_as_one_graph(name, backend):
    torch.compiler.reset()
    manifold = {} if name == "euclidean" else {"manifold": rg.Lorentz(learnable=True)}
    vae, x = small_vae("bernoulli", **HEADS[name], **manifold), (tree_data() + 1) / 2
    compiled = torch.compile(vae, backend=backend, fullgraph=True)
    assert_close(loss_of(compiled, x), loss_of(vae, x))
    assert learns(compiled, x, 30)


def test_the_bounds_of_a_linear_gaussian_model():
    """Here the evidence and the ELBO have closed forms."""
    head = rg.nn.DistributionHead(3, 2, "euclidean", initial_scale=0.9)
    vae = rg.nn.VAE(nn.Identity(), head, nn.Linear(2, 3), likelihood_scale=0.8, beta=3.0)
    vae, x = vae.double().requires_grad_(False), torch.randn(4, 3, dtype=torch.float64)
    weight, bias, q = vae.decoder.weight, vae.decoder.bias, vae.encode(x)
    evidence = MultivariateNormal(bias, weight @ weight.T + 0.64 * torch.eye(3)).log_prob(x)
    fit = Normal(vae.decode(q.mean), 0.8).log_prob(x).sum(1) - weight.square().sum() * 0.81 / 1.28
    kl = kl_divergence(q, head.prior())
    assert_close(vae.elbo(x, 50_000), fit - kl, atol=0.04, rtol=0)
    assert_close(vae(x, 50_000), (3 * kl - fit).mean(), atol=0.04, rtol=0)
    assert_close(vae.importance_weighted_bound(x, 50_000), evidence, atol=0.04, rtol=0)
    assert (evidence - (fit - kl)).mean() > 0.2


@each_hyperbolic_head
def test_the_weighted_bound_tends_to_the_evidence(head):
    """The log map of the prior is a standard normal, so a grid gives the evidence."""
    decoder = nn.Sequential(nn.Linear(2, 4), nn.Unflatten(1, (2, 2)))
    layer = rg.nn.DistributionHead(4, 2, **head, manifold=rg.Lorentz(2.0), initial_scale=1.2)
    vae = rg.nn.VAE(nn.Flatten(), layer, decoder, "bernoulli").requires_grad_(False)
    x, grid = torch.eye(2)[None], torch.cartesian_prod(*[torch.linspace(-6, 6, 61)] * 2)
    joint = Bernoulli(logits=decoder(grid)).log_prob(x).sum((1, 2))
    evidence = (joint + Normal(0, 1).log_prob(grid).sum(1)).logsumexp(0) + 2 * math.log(0.2)
    assert_close(vae.importance_weighted_bound(x, 10_000)[0], evidence, atol=0.04, rtol=0)
    assert vae.elbo(x, 1000) < evidence
    assert vae.generate((5, 3)).shape == (5, 3, 2, 2)
    assert_close(vae.decode(layer.prior().mean), decoder(torch.zeros(1, 2))[0].sigmoid())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: small_vae("poisson"), "likelihood must be one of"),
        (lambda: small_vae("bernoulli")(tree_data()), "from -1 to 1"),
        (lambda: small_vae().elbo(tree_data(), 0), "n_samples"),
        (lambda: small_vae().decode(torch.zeros(3)), "from_poincare"),
        (lambda: rg.nn.VAE(nn.Identity(), small_vae().head, nn.Identity(), beta=-1), "beta"),
        (
            lambda: rg.nn.VAE(nn.Identity(), small_vae().head, nn.Identity())(torch.ones(2, 16)),
            r"gives shape \(2, 3\) for data of shape \(2, 16\)",
        ),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_parts_in_the_wrong_order_are_named():
    with pytest.raises(TypeError, match="The order is"):
        rg.nn.VAE(nn.Identity(), nn.Identity(), small_vae().head)


@pytest.mark.parametrize("family", ["rown", "full", "riemannian"])
@pytest.mark.parametrize("options", [{}, {"manifold": geoopt.PoincareBall(), "initial_scale": 1.0}])
def test_it_trains_on_unscaled_pixels(family, options):
    pixels = 255.0 * (torch.rand(4, 784) < 0.2).repeat(4, 1)
    head = rg.nn.DistributionHead(784, 10, family, **options)
    decoder = nn.Sequential(nn.Linear(10, 32), nn.ReLU(), nn.Linear(32, 784))
    vae = rg.nn.VAE(nn.Identity(), head, decoder)
    losses = rg.nn.train(vae, pixels, epochs=30, learning_rate=0.02)
    assert losses[-1] < 0.8 * losses[0]


def test_compiled_it_does_not_train_on_bernoulli_data_out_of_range():
    torch.compiler.reset()
    compiled = torch.compile(small_vae("bernoulli", family="euclidean"), backend="eager")
    with pytest.raises(FloatingPointError, match="they reach 255"):
        rg.nn.train(compiled, 255 * tree_data().clamp(0, 1))


@pytest.mark.parametrize("family", ["rown", "riemannian"])
def test_it_trains_in_64_dimensions(family):
    head = rg.nn.DistributionHead(7, 64, family)
    assert learns(rg.nn.VAE(nn.Identity(), head, nn.Linear(64, 7)), tree_data(), 30)
