import copy
import math

import geoopt
import pytest
import torch
from torch import nn
from torch.testing import assert_close

import rown_geoopt as rg
from tests.vaes import small_vae, tree_data


class Recorder(nn.Module):
    """Its loss is its weight, and it keeps the batches it saw."""

    def __init__(self):
        super().__init__()
        self.weight, self.seen = nn.Parameter(torch.zeros(())), []

    def forward(self, batch):
        self.seen.append(batch.clone())
        return self.weight + 0


def test_each_epoch_sees_every_example_in_full_batches():
    model, data, calls = Recorder(), torch.arange(10.0).double().numpy()[::-1], []
    optimizer = torch.optim.SGD(model.parameters(), lr=1.0)
    losses = rg.nn.train(
        model,
        data,
        epochs=2,
        batch_size=4,
        optimizer=optimizer,
        on_epoch=lambda *a: calls.append(a),
    )
    assert losses == [-1.0, -4.0]
    assert calls == [(1, -1.0), (2, -4.0)]
    first, second = torch.stack(model.seen[:6]).view(2, 12)
    assert set(first.tolist()) == set(second.tolist()) == set(range(10))
    assert first.dtype == torch.float32
    assert not torch.equal(first, second)
    assert data.tolist() == list(range(9, -1, -1))


def test_a_wild_rate_stops_training_with_weights_that_work():
    vae, x = small_vae(), tree_data()
    with pytest.raises(FloatingPointError, match=r"at step 2: .* learning rate .* of step 1 "):
        rg.nn.train(vae, x, learning_rate=100.0)
    assert vae(x) < 100


def test_the_last_update_is_checked_too():
    vae, x = small_vae(), tree_data()
    with pytest.raises(FloatingPointError, match="at step 2"):
        rg.nn.train(vae, x, epochs=1, learning_rate=100.0)
    assert vae(x) < 100


@pytest.mark.parametrize(("factor", "cause"), [(math.nan, "holds NaN"), (1e20, r"reach 1e\+20")])
def test_bad_data_is_named_as_the_cause(factor, cause):
    with pytest.raises(FloatingPointError, match=f"at step 1: .*{cause}.*starting weights"):
        rg.nn.train(small_vae(), tree_data() * factor)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("head.manifold.k", -0.5, "k fell to -0.5"),
        ("head.linear.bias", math.inf, "infinity in head.linear.bias"),
        ("decoder.2.bias", 1e4, r"loss is \d.*rate is likely too high"),
    ],
)
def test_the_guard_restores_the_last_good_parameters_and_buffers(name, value, cause):
    vae, x = small_vae(manifold=rg.Lorentz(learnable=True)), tree_data()
    vae.encoder.append(nn.BatchNorm1d(16))
    guard, optimizer = rg.nn.DivergenceGuard(vae), torch.optim.Adam(vae.parameters())
    for _ in range(3):
        loss = vae(x)
        assert guard.check(loss) == loss.item()
        good = copy.deepcopy(vae.state_dict())
        loss.backward()
        optimizer.step()
    vae.get_parameter(name).data.fill_(value)
    with pytest.raises(FloatingPointError, match=f"at step 4: .*{cause}"):
        guard.check(vae(x), x)
    assert_close(vae.state_dict(), good, rtol=0, atol=0)
    with pytest.raises(FloatingPointError, match="at step 5"):  # the same guard serves again
        guard.check(vae(x) * math.nan)
    assert_close(vae.state_dict(), good, rtol=0, atol=0)
    assert math.isfinite(guard.check(vae(x)))


class Spoiled(nn.Module):
    """At one step, a weight gets a bad value. From the next on, the model may refuse to run."""

    def __init__(self, step, name, value, refuses):
        super().__init__()
        self.linear, self.norm = nn.Linear(7, 2), nn.BatchNorm1d(2)
        self.manifold = rg.Lorentz(learnable=True)
        self.register_buffer("edges", torch.eye(2).to_sparse())
        self.plan, self.step, self.refuses = {step: (name, value)}, 0, refuses

    def forward(self, x):
        self.step += 1
        if self.refuses and self.step > min(self.plan):
            raise ValueError("Expected parameter loc to be real.")
        if self.step in self.plan:
            name, value = self.plan[self.step]
            self.get_parameter(name).data.fill_(value)
        return self.norm(self.linear(x)).exp().mean() + self.manifold.k.sqrt()


@pytest.mark.parametrize(
    ("step", "name", "value", "refuses"),
    [
        (1, "linear.bias", math.nan, False),
        (2, "manifold.k", -0.5, False),
        (3, "linear.bias", math.inf, True),
        (100, "norm.bias", 12.0, False),
        (101, "norm.bias", 12.0, False),
        (113, "linear.weight", math.nan, False),
    ],
)
def test_the_loop_ends_as_if_it_had_checked_every_step(step, name, value, refuses):
    model, x = Spoiled(step, name, value, refuses), torch.randn(220, 7)
    twin, epochs = copy.deepcopy(model), []
    torch.manual_seed(1)
    with pytest.raises(FloatingPointError, match=f"at step {step}:") as deferred:
        rg.nn.train(model, x, batch_size=2, on_epoch=lambda epoch, _: epochs.append(epoch))
    assert epochs == ([1] if step > 110 else [])

    def check_every_step():
        guard = rg.nn.DivergenceGuard(twin)
        optimizer = torch.optim.Adam(twin.parameters(), fused=True)
        for rows in torch.cat([torch.randperm(220), torch.randperm(220)]).split(2):
            optimizer.zero_grad()
            loss = twin(x[rows])
            guard.check(loss, x[rows])
            loss.backward()
            optimizer.step()

    torch.manual_seed(1)
    with pytest.raises(FloatingPointError) as at_once:
        check_every_step()
    assert str(deferred.value) == str(at_once.value)
    assert_close(model.state_dict(), twin.state_dict(), rtol=0, atol=0)


def test_one_bad_example_is_found_in_the_middle_of_an_epoch():
    x = tree_data()
    x[torch.randperm(28, generator=torch.Generator().manual_seed(1))[9]] = math.nan
    vae = small_vae()
    torch.manual_seed(1)
    with pytest.raises(FloatingPointError, match=r"at step 3: .*batch holds NaN"):
        rg.nn.train(vae, x, batch_size=4)


@pytest.mark.parametrize(
    ("data", "options", "error", "message"),
    [
        (torch.ones(0, 7), {}, ValueError, "one example or more"),
        (torch.utils.data.DataLoader([1]), {}, TypeError, "DivergenceGuard"),
        (torch.ones(2, 7), {"epochs": 0}, ValueError, "epochs"),
        (torch.ones(2, 7), {"cuda_graph": True}, ValueError, "needs a model on a GPU"),
        (torch.ones(2, 7), {"process_group": "gloo"}, TypeError, "group.WORLD"),
        (torch.ones(2, 7), {"cuda_graph": True, "process_group": 0}, ValueError, "one process"),
    ],
)
def test_bad_input_is_named(data, options, error, message):
    with pytest.raises(error, match=message):
        rg.nn.train(small_vae(), data, **options)


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        (geoopt.optim.RiemannianAdam, {}, "cannot capture this RiemannianAdam"),
        (geoopt.optim.RiemannianAdam, {"capturable": True}, "cannot capture"),
        (geoopt.optim.RiemannianSGD, {}, "cannot capture"),
        (rg.optim.FusedRiemannianAdam, {"capturable": True}, "cannot capture"),
        (torch.optim.Adam, {}, "capturable=True"),
        (torch.optim.Adagrad, {}, "cannot capture"),
        (torch.optim.AdamW, {"capturable": True}, "needs a model on a GPU"),
        (torch.optim.SGD, {}, "needs a model on a GPU"),
    ],
)
def test_a_cuda_graph_takes_only_optimisers_that_it_can_capture(kind, options, message):
    vae = small_vae()
    optimizer = kind(vae.parameters(), lr=0.1, **options)
    with pytest.raises(ValueError, match=message):
        rg.nn.train(vae, tree_data(), optimizer=optimizer, cuda_graph=True)


def test_adam_is_not_let_loose_on_a_manifold():
    with pytest.raises(ValueError, match="loc lies on a manifold"):
        rg.nn.train(rg.nn.DistributionEmbedding(3, 2), torch.arange(3))
