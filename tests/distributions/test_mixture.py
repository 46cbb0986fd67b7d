import math

import pytest
import torch
from torch.distributions import Categorical, MixtureSameFamily, kl_divergence
from torch.testing import assert_close

import rown_geoopt as rg
from rown_geoopt.distributions import Mixture
from tests.points import at_radius, lift

MEANS = lift(torch.tensor([[30.0, 0.0], [0.0, 30.0], [-30.0, 0.0]]).double())  # far apart


def mixture(*weights, kind=Mixture):
    return kind(Categorical(torch.tensor(weights).double()), rg.RoWN(MEANS, 0.2))


def test_it_has_the_density_of_torchs_mixture_in_both_models():
    choice = Categorical(torch.rand(4, 3).double())
    components = rg.RoWN(at_radius(1, 3, 2), torch.tensor([0.5, 0.2]).double())
    q = Mixture(choice, components)
    assert q.expand((2, 4)).sample((5,)).shape == (5, 2, 4, 3)
    for ours, parts in (q, components), (q.to_poincare(), components.to_poincare()):
        z = ours.sample((5,))
        assert_close(ours.log_prob(z), MixtureSameFamily(choice, parts.expand((4, 3))).log_prob(z))


def test_samples_follow_the_weights():
    nearest = rg.Lorentz().cdist(mixture(0.1, 0.3, 0.6).sample((4000,)), MEANS).argmin(1)
    assert (nearest.bincount() / 4000).tolist() == pytest.approx([0.1, 0.3, 0.6], abs=0.025)


def test_the_divergence_of_separate_components_is_that_of_their_weights():
    logits = torch.tensor([0.0, 1.0, -1.0]).double().requires_grad_()
    p, q = Mixture(Categorical(logits=logits), rg.RoWN(MEANS, 0.2)), mixture(0.5, 0.25, 0.25)
    values = kl_divergence(p, q), kl_divergence(Categorical(logits=logits), q.mixture_distribution)
    assert_close(*((value, torch.autograd.grad(value, logits)) for value in values))


@pytest.mark.parametrize("kind", [Mixture, MixtureSameFamily])
def test_divergences_take_a_mixture_on_either_side(kind):
    q, parts = mixture(0.5, 0.25, 0.25, kind=kind), rg.RoWN(MEANS, 0.2)
    assert_close(kl_divergence(parts, q), -q.mixture_distribution.logits)
    wide, z = rg.RoWN(at_radius(1, 2, 2), 3.0), q.sample((3000,))
    expected = (q.log_prob(z)[:, None] - wide.log_prob(z[:, None])).mean(0)
    assert_close(kl_divergence(q, wide), expected, rtol=0, atol=0.25)
    assert kl_divergence(parts.to_poincare(), q)[0].item() == pytest.approx(math.log(2))


def test_bad_input_is_named():
    with pytest.raises(ValueError, match="2 weights"):
        mixture(0.5, 0.5)
    with pytest.raises(TypeError, match="Categorical and a hyperbolic"):
        Mixture(torch.ones(3), rg.RoWN(MEANS, 0.2))
    with pytest.raises(NotImplementedError, match="use sample"):
        mixture(1, 1, 1).rsample()
