"""The VAE on a device that is not the host: torch's meta device, and a GPU if there is one."""

import copy
import io

import pytest
import torch
from torch import nn
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import rown_geoopt as rg
from rown_geoopt.nn.vae import examples
from tests.vaes import each_head, learns, small_vae, tree_data

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


class Trips(TorchDispatchMode):
    """Lists the shapes that pass between host and meta device. Copies to the host hold ones.

    Any other way to read a meta tensor raises.
    """

    def __init__(self):
        super().__init__()
        self.to_host, self.to_device = [], []

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if kwargs.get("device") == torch.device("cpu") and getattr(args[0], "is_meta", False):
            self.to_host.append(args[0].shape)
            return torch.ones(args[0].shape)
        result = function(*args, **kwargs)
        if getattr(result, "is_meta", False):
            self.to_device += [x.shape for x in tree_leaves(args) if getattr(x, "is_cpu", False)]
        return result


class Square(nn.Linear):
    def forward(self, x):
        return super().forward(x).square().mean()


@each_head
def test_a_step_of_any_head_stays_on_the_device(head):
    vae, x = small_vae("bernoulli", **head).to("meta"), tree_data().to("meta")
    optimizer = torch.optim.SGD(vae.parameters())
    with Trips() as trips:
        rg.nn.train(vae, x, epochs=1, optimizer=optimizer)
    assert trips.to_host == [(1, 2), (1, 2)]  # the epoch's loss and verdict, and the last update's
    assert trips.to_device == [(28,)]  # the order of the rows


def test_the_data_goes_over_once_and_losses_come_back_every_100_steps():
    model = Square(7, 1, bias=False, device="meta")
    with Trips() as trips:
        assert rg.nn.train(model, torch.ones(110, 7), epochs=1, batch_size=1) == [1.0]
    assert trips.to_host == [(100, 2), (10, 2), (1, 2)]
    assert [shape for shape in trips.to_device if shape] == [(110, 7), (110,)]  # not Adam's count


def test_data_that_does_not_fit_goes_over_batch_by_batch(monkeypatch):
    monkeypatch.setattr(examples, "_ROOM_IF_UNKNOWN", 100)
    with Trips() as trips:
        rg.nn.train(Square(7, 1, device="meta"), torch.ones(8, 7), epochs=1, batch_size=4)
    assert {shape for shape in trips.to_device if shape} == {(4, 7)}


def test_off_the_host_the_first_bernoulli_batch_is_read_and_later_bad_ones_give_nan():
    class Elsewhere(torch.Tensor):
        is_cpu, __torch_function__ = False, torch._C._disabled_torch_function_impl

    vae, x = small_vae("bernoulli", family="euclidean"), tree_data()
    with pytest.raises(ValueError, match="needs 0 to 1"):
        vae(x.as_subclass(Elsewhere))
    assert vae(x.clamp(0, 1).as_subclass(Elsewhere)).isfinite()
    assert vae(x.as_subclass(Elsewhere)).isnan()


def moved(how, device):
    vae = small_vae(manifold=rg.Lorentz(learnable=True))
    if how == "head":
        return rg.nn.DistributionHead(4, 2, rotation="mean", device=device)
    if how == "vae":
        return rg.nn.VAE(vae.encoder, vae.head, vae.decoder, device=device)
    with Trips():
        rg.nn.train(vae, tree_data(), epochs=1, device=device)
    return vae


@pytest.mark.parametrize("how", ["head", "vae", "train"])
def test_the_device_argument_moves_every_weight_or_says_what_there_is(how):
    assert all(weight.is_meta for weight in moved(how, "meta").state_dict().values())
    for absent in ("cuda:99", "gpu"):
        with pytest.raises(ValueError, match=f"device '{absent}'.*can use 'cpu'"):
            moved(how, absent)


def test_weights_saved_on_a_gpu_open_on_the_cpu(monkeypatch):
    """The file is marked as torch marks those of a GPU."""
    vae, file = small_vae(manifold=rg.Lorentz(2.0)), io.BytesIO()
    with monkeypatch.context() as patch:
        patch.setattr(torch.serialization, "location_tag", lambda storage: "cuda:7")
        torch.save(vae.state_dict(), file)
    assert b"cuda:7" in file.getvalue()
    twin = small_vae()
    twin.load_state_dict(torch.load(io.BytesIO(file.getvalue()), "cpu", weights_only=True))
    q, expected = twin.encode(tree_data()), vae.encode(tree_data())
    assert torch.equal(q.log_prob(expected.mean), expected.log_prob(expected.mean))


@needs_gpu
def test_training_goes_on_from_the_cpu_to_a_gpu_and_back():
    vae, x = small_vae(), tree_data()
    optimizer = torch.optim.Adam(vae.parameters(), 0.02)
    for device in ("cpu", "cuda", "cpu"):
        rg.nn.train(vae, x, epochs=5, optimizer=optimizer, device=device)
        twin = small_vae()
        twin.load_state_dict(vae.state_dict())
        assert_close(twin.encode(x).mean, vae.encode(x.to(device)).mean.cpu(), rtol=0, atol=1e-4)


@needs_gpu
@pytest.mark.parametrize("cuda_graph", [False, True])
def test_a_gpu_trains_alike_on_data_that_does_not_fit(cuda_graph, monkeypatch):
    vae = small_vae().cuda()
    twin = copy.deepcopy(vae)
    for model, share in ((vae, 0.25), (twin, 0.0)):
        monkeypatch.setattr(examples, "_SHARE_OF_FREE_MEMORY", share)
        torch.manual_seed(1)
        assert learns(model, tree_data(), batch_size=8, cuda_graph=cuda_graph)
    assert_close(twin.state_dict(), vae.state_dict(), rtol=0, atol=1e-3)
