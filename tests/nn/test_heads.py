import math

import geoopt
import pytest
import torch
from torch.testing import assert_close

import rown_geoopt as rg
from experiments.vae.together import stack
from rown_geoopt.nn import DistributionHead, LogMap
from tests.points import at_radius, ball
from tests.vaes import each_head


@each_head
@pytest.mark.parametrize(("batch", "dim"), [((), 1), ((2, 5), 3)])
def test_any_batch_shape_gives_a_distribution_with_the_initial_scale(head, batch, dim):
    layer = DistributionHead(4, dim, **head, initial_scale=0.03)
    q = layer(torch.randn(*batch, 4))
    assert q.batch_shape == batch
    assert q.support.check(q.rsample()).all()
    assert q.log_prob(q.mean).dtype == torch.float32
    peak = -dim * math.log(0.03 * math.sqrt(2 * math.pi))
    assert_close(q.log_prob(q.mean), torch.full(batch, peak), atol=0.01, rtol=0)


@each_head
def test_the_log_map_undoes_the_heads_mean(head):
    layer, features = DistributionHead(4, 3, **head), 300 * torch.randn(6, 4)
    assert_close(LogMap(layer.manifold)(layer(features).mean), layer.linear(features)[:, :3])


@each_head
@pytest.mark.parametrize("dim", [2, 40])
@pytest.mark.parametrize("size", [1e2, 1e7])
def test_outputs_of_any_size_give_finite_samples_and_a_gradient_that_leads_back(head, dim, size):
    layer = DistributionHead(4, dim, **head)
    torch.nn.init.normal_(layer.linear.weight, std=size)
    q = layer(torch.randn(100, 4))
    radii = LogMap(layer.manifold)(q.mean).norm(dim=1)
    assert q.rsample().isfinite().all()
    assert head == {"family": "euclidean"} or 12 < radii.median() < 15.001
    if size == 1e2:
        radii.sum().backward()
        assert (layer.linear.weight.grad * layer.linear.weight).sum() > 0


@pytest.mark.parametrize(("size", "initial_scale", "most"), [(1, None, 2), (0, 1.0, 4)])
def test_means_find_their_classes(size, initial_scale, most):
    """Twenty networks at once. From torch's usual start, about 8 would leave a mean stuck.

    Features that start at zero need the larger weights: with the default's, about 17 would.
    """
    means, manifold = torch.tensor([[[0.6, 0.3]], [[-0.5, 0.5]], [[0.0, -0.4]]]), ball()
    targets = rg.RoWN(means, torch.tensor([0.5, 0.1]), manifold).sample((20,))
    options = {"manifold": manifold, "initial_scale": initial_scale}
    heads = stack([DistributionHead(16, 2, **options) for _ in range(20)])
    features = (size * torch.randn(3, 20, 16)).requires_grad_()
    optimizer = torch.optim.Adam([features, *heads.parameters()], lr=0.03, betas=(0.8, 0.9))
    for _ in range(80):
        optimizer.zero_grad()
        (-heads(features).log_prob(targets).mean()).backward()
        optimizer.step()
    assert (manifold.dist(heads(features).mean, means).amax(0) > 0.6).sum() <= most


def test_the_log_map_has_the_points_radius_and_direction():
    z = at_radius(25, 6, 3, k=2.0, dtype=torch.float32)
    expected = 25 * torch.nn.functional.normalize(z[:, 1:], dim=1)
    assert_close(LogMap(geoopt.Lorentz(2.0))(z), expected)


def test_the_log_map_of_a_balls_point_is_twice_geoopts():
    manifold, points = ball(2.0), torch.rand(5, 2).double()
    expected = 2 * manifold.logmap0(points)
    assert_close(LogMap(manifold)(points), expected)
    assert_close(LogMap()(geoopt.ManifoldParameter(points, manifold)), expected)


def test_the_prior_is_the_standard_normal():
    manifold, z = rg.Lorentz(2.0), at_radius(3, 5, 3, k=2.0)
    prior = DistributionHead(4, 3, manifold=manifold).double().prior()
    expected = rg.IsotropicWrappedNormal(at_radius(0, 3, k=2.0), 1.0, manifold).log_prob(z)
    assert_close(prior.log_prob(z), expected)
    flat = DistributionHead(4, 3, "euclidean").prior()
    assert flat.log_prob(torch.ones(3)).item() == pytest.approx(-1.5 * math.log(2 * math.pi) - 1.5)


@pytest.mark.parametrize(("rotation", "follows_mean"), [("features", False), ("mean", True)])
def test_only_the_second_rotation_is_a_function_of_the_mean(rotation, follows_mean):
    head = DistributionHead(4, 2, rotation=rotation).double()
    unseen_by_mean = torch.linalg.svd(head.linear.weight[:2].detach()).Vh[2:]
    q = head(unseen_by_mean)
    assert_close(q.mean[0], q.mean[1])
    assert torch.allclose(q.axis[0], q.axis[1]) == follows_mean


def test_autocast_does_not_round_the_mean():
    head, features = DistributionHead(4, 3), torch.randn(6, 4).bfloat16()
    with torch.autocast("cpu"):
        mean = head(features).mean
    assert torch.equal(mean, head(features.float()).mean)


def test_embeddings_refuse_the_family_that_only_heads_have():
    with pytest.raises(ValueError, match="family must be one of"):
        rg.nn.DistributionEmbedding(3, 2, "riemannian")


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: DistributionHead(4, 2, "RoWN"), ValueError, "'rown'.*'riemannian'"),
        (lambda: DistributionHead(4, 0), ValueError, "dim must be"),
        (lambda: DistributionHead(4, 2, initial_scale=0), ValueError, "initial_scale"),
        (lambda: DistributionHead(4, 2, rotation=1), ValueError, "'features', 'mean'"),
        (lambda: DistributionHead(4, 2, "full", rotation="mean"), ValueError, "Only RoWN"),
        (lambda: DistributionHead(4, 2, "euclidean", manifold=rg.Lorentz()), ValueError, "no man"),
        (lambda: DistributionHead(4, 2, manifold=geoopt.Sphere()), TypeError, "Lorentz"),
        (lambda: DistributionHead(4, 2)(torch.ones(3, 2, 2)), ValueError, "Flatten"),
        (lambda: LogMap(geoopt.Sphere()), TypeError, "a head's manifold"),
        (lambda: LogMap()(torch.tensor([0.3, 0.4])), ValueError, "manifold=geoopt.PoincareBall"),
        (lambda: LogMap(ball())(at_radius(1, 2)), ValueError, "to_poincare"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()
