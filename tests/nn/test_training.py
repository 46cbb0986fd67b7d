import copy
import math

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


@pytest.mark.parametrize(("factor", "cause"), [(math.nan, "holds NaN"), (1e6, r"reach 1e\+06")])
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


@pytest.mark.parametrize(
    ("data", "options", "error", "message"),
    [
        (torch.ones(0, 7), {}, ValueError, "one example or more"),
        (torch.utils.data.DataLoader([1]), {}, TypeError, "DivergenceGuard"),
        (torch.ones(2, 7), {"epochs": 0}, ValueError, "epochs"),
        (torch.ones(2, 7), {"cuda_graph": True}, ValueError, "needs a model on a GPU"),
    ],
)
def test_bad_input_is_named(data, options, error, message):
    with pytest.raises(error, match=message):
        rg.nn.train(small_vae(), data, **options)


def test_adam_is_not_let_loose_on_a_manifold():
    with pytest.raises(ValueError, match="loc lies on a manifold"):
        rg.nn.train(rg.nn.DistributionEmbedding(3, 2), torch.arange(3))
