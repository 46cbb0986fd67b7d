"""`train` in two processes. One pair of them plays every scene, as starting it takes seconds."""

import math
import re

import pytest
import torch
import torch.distributed as dist
from torch import nn
from torch.testing import assert_close

import rown_geoopt as rg
from tests.gloo import on_two_workers
from tests.vaes import small_vae, tree_data


class Regression(nn.Linear):
    """A model without noise. Its loss is multiplied by ``factor`` at step 5."""

    def __init__(self, factor=1.0):
        super().__init__(7, 7, dtype=torch.float64)
        self.factor, self.sizes = factor, []

    def forward(self, x):
        self.sizes.append(len(x))
        loss = (super().forward(x).tanh() - x).square().mean()
        return loss * self.factor if len(self.sizes) == 5 else loss


def regress(seed, factor=1.0, n_examples=28, **options):
    """The losses or the error, the weights, and the sizes of the batches."""
    torch.manual_seed(seed)
    model, options = Regression(factor), {"epochs": 3, "batch_size": 7} | options
    try:
        outcome = rg.nn.train(model, tree_data()[:n_examples], learning_rate=0.02, **options)
    except (FloatingPointError, ValueError) as error:
        outcome = str(error)
    return outcome, model.state_dict(), model.sizes


def fit_vae(seed, **options):
    torch.manual_seed(seed)
    vae, x = small_vae(manifold=rg.Lorentz(learnable=True)), tree_data()
    rg.nn.train(vae, x, epochs=100, learning_rate=0.02, **options)
    return vae.elbo(x, 100).mean().item(), vae.state_dict()


def play(worker):
    dist.init_process_group("gloo")
    together = {"process_group": dist.group.WORLD}
    scenes = {
        "together": regress(worker, **together),
        "alone": regress(worker, epochs=3 + worker),
        "nan": regress(worker, math.nan if worker else 1.0, **together),
        "explosion": regress(worker, 1e9 if worker else 1.0, **together),
        "examples": regress(worker, n_examples=14 + 14 * worker, **together),
        "epochs": regress(worker, epochs=1 + worker, **together),
        "batch_size": regress(worker, batch_size=4 + worker, **together),
        "split": regress(worker, batch_size=1, **together),
        "vae": fit_vae(worker, **together),
    }
    dist.barrier()
    return scenes


@pytest.fixture(scope="module")
def scenes():
    first, second = on_two_workers(play)
    assert isinstance(first, dict), (first, second)
    return {name: (first[name], second[name]) for name in first}


def test_two_processes_with_unequal_shares_take_the_steps_of_one(scenes):
    expected = regress(0)
    for (losses, weights, sizes), share in zip(scenes["together"], (3, 4), strict=True):
        assert_close((losses, weights), expected[:2], rtol=0, atol=1e-12)
        assert set(sizes) == {share}


def test_a_call_without_the_group_trains_alone(scenes):
    for worker, outcome in enumerate(scenes["alone"]):
        assert_close(outcome, regress(worker, epochs=3 + worker), rtol=0, atol=1e-12)


@pytest.mark.parametrize("scene", ["nan", "explosion"])
def test_divergence_in_one_process_stops_both_with_the_last_good_weights(scenes, scene):
    _, good, _ = regress(0, math.nan)
    for message, weights, _ in scenes[scene]:
        assert re.search("at step 5: .*weights of step 4", message)
        assert_close(weights, good, rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("scene", "expected"),
    [
        ("examples", "number of examples, from 14 to 28"),
        ("epochs", "epochs, from 1 to 2"),
        ("batch_size", "batch_size, from 4 to 5"),
        ("split", "batch of 1 cannot be split over 2"),
    ],
)
def test_processes_that_cannot_keep_in_step_are_all_told(scenes, scene, expected):
    assert all(expected in message for message, _, _ in scenes[scene])


def test_a_vae_is_as_good_as_in_one_process(scenes):
    (elbo, weights), (_, others) = scenes["vae"]
    assert_close(weights, others, rtol=0, atol=0)
    assert elbo == pytest.approx(fit_vae(0)[0], abs=0.7)  # from -40; the noise is 0.15
