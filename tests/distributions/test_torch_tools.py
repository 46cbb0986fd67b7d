"""Constraints, `torch.vmap` and Pyro."""

import pytest
import torch
from torch.distributions import (
    Categorical,
    Independent,
    Normal,
    TransformedDistribution,
    biject_to,
    transform_to,
)
from torch.testing import assert_close

import rown_geoopt as rg
from tests.points import ALL_KINDS, at_radius, ball, build, random_scale

each_model = pytest.mark.parametrize(
    "manifold", [rg.Lorentz(2.0), ball(2.0)], ids=["sheet", "ball"]
)


def points_of(manifold, radius, *shape):
    x = at_radius(radius, *shape, k=2.0)
    return x if isinstance(manifold, rg.Lorentz) else rg.Lorentz(2.0).to_poincare(x)


@each_model
@pytest.mark.parametrize("registry", [biject_to, transform_to])
def test_a_normal_that_is_mapped_onto_the_support_is_the_wrapped_normal(manifold, registry):
    q = rg.IsotropicWrappedNormal(points_of(manifold, 0, 3), 1.5, manifold)
    onto, v = registry(q.arg_constraints["loc"]), 3 * torch.randn(6, 3).double()
    assert q.support.check(onto(v)).all()
    assert_close(onto.inv(onto(v)), v)
    assert (onto.forward_shape(v.shape), onto.inverse_shape(q.event_shape)) == (onto(v).shape, (3,))
    normal = Independent(Normal(torch.zeros(3).double(), 1.5), 1)
    assert_close(TransformedDistribution(normal, onto).log_prob(onto(v)), q.log_prob(onto(v)))


@each_model
@pytest.mark.parametrize("kind", ALL_KINDS)
def test_vmap_gives_what_a_batch_does(manifold, kind):
    loc, value = points_of(manifold, 1, 2, 4, 3)
    scale = random_scale(kind, 4, 3).requires_grad_()

    def log_prob(loc, scale, value):
        return build(kind, loc, scale, manifold).log_prob(value)

    def rsample(loc, scale):
        return build(kind, loc, scale, manifold).rsample()

    assert_close(torch.vmap(log_prob)(loc, scale, value), log_prob(loc, scale, value))
    each = torch.vmap(torch.func.grad(log_prob, 1))(loc, scale, value)
    assert_close(each, *torch.autograd.grad(log_prob(loc, scale, value).sum(), scale))
    assert (
        len(torch.vmap(rsample, randomness="different")(loc[[0, 0]], scale[[0, 0]]).unique(dim=0))
        == 2
    )

    torch.manual_seed(1)
    mapped = torch.vmap(rsample, randomness="same")(loc, scale)[0]
    torch.manual_seed(1)
    alone = rsample(loc[0], scale[0])
    assert_close(*((z, torch.autograd.grad(z.sum(), scale)) for z in (mapped, alone)))
    with pytest.raises(ValueError, match="value must lie"):
        torch.vmap(log_prob)(loc, scale, 9 * value)


def test_vmap_changes_the_model_and_passes_through_a_head():
    manifold, x = rg.Lorentz(), at_radius(2, 4, 3)
    p = torch.vmap(manifold.to_poincare)(x)
    assert_close((p, torch.vmap(manifold.from_poincare)(p)), (manifold.to_poincare(x), x))
    head = rg.nn.DistributionHead(4, 3, "full").double()
    assert_close(torch.vmap(lambda x: head(x).log_prob(x))(x), head(x).log_prob(x))


@pytest.fixture
def pyro():
    pyro = pytest.importorskip("pyro")
    pyro.set_rng_seed(0)
    torch.set_default_dtype(torch.float64)  # in which AutoGaussian keeps its own tensors
    yield pyro
    torch.set_default_dtype(torch.float32)
    pyro.clear_param_store()


def location_model(pyro, manifold):
    """A model of one unknown mean, with its posterior's mean and spread by importance sampling."""
    from rown_geoopt.distributions import pyro as hyperbolic

    prior = hyperbolic.IsotropicWrappedNormal(points_of(manifold, 0, 2), 1.5, manifold)
    data = rg.RiemannianNormal(points_of(manifold, 2.5, 2), 1.0, manifold).sample((2,))

    def model():
        mean = pyro.sample("mean", prior)
        with pyro.plate("points", len(data)):
            pyro.sample("x", hyperbolic.IsotropicWrappedNormal(mean, 1.0, manifold), obs=data)

    z = prior.sample((5000,))
    weights = rg.IsotropicWrappedNormal(z, 1.0, manifold).log_prob(data[:, None]).sum(0).softmax(0)
    mean = rg.frechet_mean(z, weights, manifold=manifold)
    return model, mean, (weights @ manifold.dist2(z, mean)).sqrt().item()


@each_model
@pytest.mark.parametrize("name", ["AutoNormal", "AutoStructured", "AutoGaussian"])
def test_svi_under_an_automatic_guide_finds_the_posterior(pyro, manifold, name):
    model, mean, spread = location_model(pyro, manifold)
    guide = getattr(pyro.infer.autoguide, name)(model, init_scale=0.5)
    elbo = pyro.infer.Trace_ELBO(64, max_plate_nesting=1, vectorize_particles=True)
    svi = pyro.infer.SVI(model, guide, pyro.optim.Adam({"lr": 0.08, "betas": (0.5, 0.9)}), elbo)
    for _ in range(50):
        svi.step()
    with pyro.plate("samples", 1000, dim=-2):
        samples = guide()["mean"].detach().squeeze(1)
    assert manifold.dist(rg.frechet_mean(samples, manifold=manifold), mean) < 0.2
    assert manifold.dist2(samples, mean).mean().sqrt().item() == pytest.approx(spread, rel=0.2)


@each_model
def test_nuts_finds_the_posterior(pyro, manifold):
    model, mean, spread = location_model(pyro, manifold)
    kernel = pyro.infer.NUTS(model, adapt_mass_matrix=False, max_tree_depth=2)
    chain = pyro.infer.MCMC(kernel, num_samples=80, warmup_steps=15, disable_progbar=True)
    chain.run()
    samples = chain.get_samples()["mean"]
    assert manifold.dist(rg.frechet_mean(samples, manifold=manifold), mean) < 0.35
    assert manifold.dist2(samples, mean).mean().sqrt().item() == pytest.approx(spread, rel=0.25)


@each_model
@pytest.mark.parametrize("kind", ALL_KINDS)
def test_pyro_traces_what_depends_on_what(pyro, manifold, kind):
    from rown_geoopt.distributions import pyro as hyperbolic

    plain = build(kind, points_of(manifold, 1, 2, 3), scale := random_scale(kind, 2, 3), manifold)
    family = getattr(hyperbolic, type(plain).__name__)

    def model():
        means = pyro.sample("means", family(plain.loc, scale, manifold).to_event(1))
        mixture = hyperbolic.Mixture(Categorical(torch.ones(2)), family(means, scale, manifold))
        z = pyro.sample("z", mixture)
        pyro.sample("x", family(z, scale[0], manifold).to_poincare(), obs=torch.zeros(3).double())

    found = pyro.infer.inspect.get_dependencies(model)["prior_dependencies"]
    assert (set(found["z"]), set(found["x"])) == ({"z", "means"}, {"x", "z"})


@pytest.mark.parametrize("kind", ALL_KINDS)
def test_every_class_takes_pyros_plates_and_masks(pyro, kind):
    from rown_geoopt.distributions import pyro as hyperbolic

    plain = build(kind, at_radius(1, 2, 3), scale := random_scale(kind, 2, 3))
    q = getattr(hyperbolic, type(plain).__name__)(plain.loc, scale)
    mixture = hyperbolic.Mixture(Categorical(torch.ones(2)), q)
    with pyro.plate("rows", 5):
        z = pyro.sample("z", q.to_event(1))
        assert pyro.sample("ball", q.to_poincare().to_event(1)).shape == (5, 2, 3)
        assert pyro.sample("mixed", mixture).shape == (5, 4)
    assert_close(q.mask(True).log_prob(z), plain.log_prob(z))
