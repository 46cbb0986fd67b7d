"""A plain training loop, for a model that gives its own loss."""

import contextlib
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import geoopt
import numpy as np
import torch
from torch import Tensor

from .._arguments import require_integer, require_positive
from .guard import DivergenceGuard

_CAPTURED_CALL = 4  # the calls before it let libraries and the optimiser allocate


def train(
    model: torch.nn.Module,
    data: Any,
    *,
    epochs: int = 100,
    batch_size: int = 128,
    learning_rate: float = 1e-3,
    optimizer: torch.optim.Optimizer | None = None,
    bfloat16: bool = False,
    cuda_graph: bool = False,
    on_epoch: Callable[[int, float], object] | None = None,
) -> list[float]:
    """Minimise ``model(batch)``, and return the mean loss of each epoch.

    Batches are shuffled by torch's global generator. The last of an epoch is filled up from the
    first, so that all have one shape. A `DivergenceGuard` watches the loss.

    Parameters
    ----------
    model
        A `VAE`, or any module that turns a batch into a scalar loss.
    data
        A tensor or array with one example a row. Each batch is moved to the model's device, and
        floating-point data to its dtype.
    optimizer
        By default, Adam at ``learning_rate``.
    bfloat16
        Whether to compute the loss under autocast.
    cuda_graph
        Whether to record the step once and replay it. Python values, such as a VAE's ``beta``, are
        then fixed, and an ``optimizer`` must be ``capturable``.
    on_epoch
        Called after each epoch with its number, from 1, and its mean loss.

    Raises
    ------
    FloatingPointError
        If the loss diverges. The model then has its last good weights.
    """
    require_integer("epochs", epochs)
    require_integer("batch_size", batch_size)
    require_positive("learning_rate", learning_rate)
    like = next(model.parameters())
    if cuda_graph and not like.is_cuda:
        raise ValueError(f"cuda_graph needs a model on a GPU, but this one is on {like.device}.")
    examples = _as_examples(data)
    dtype = like.dtype if examples.is_floating_point() else examples.dtype
    batch = examples[:batch_size].to(like.device, dtype, copy=True)
    if optimizer is None:
        optimizer = _adam(model, learning_rate, cuda_graph)

    def differentiate() -> Tensor:
        optimizer.zero_grad()
        with torch.autocast(like.device.type, torch.bfloat16, bfloat16, cache_enabled=False):
            loss = model(batch)
        loss.backward()
        return loss.detach()

    backward: Callable[[], Tensor] = _Replayed(differentiate) if cuda_graph else differentiate
    update = _Replayed(optimizer.step) if cuda_graph else optimizer.step
    guard, history = DivergenceGuard(model), []
    with _own_stream(like.device) if cuda_graph else contextlib.nullcontext():
        for epoch in range(1, epochs + 1):
            model.train()
            losses = []
            for rows in _batches(len(examples), len(batch)).to(examples.device):
                batch.copy_(examples[rows])
                losses.append(guard.check(backward(), batch))
                update()
            history.append(sum(losses) / len(losses))
            if on_epoch is not None:
                on_epoch(epoch, history[-1])
        guard.check(backward(), batch)  # the last update can diverge too
    optimizer.zero_grad()
    return history


def _as_examples(data: Any) -> Tensor:
    if not isinstance(data, Tensor | np.ndarray):
        raise TypeError(
            f"data must be a tensor or an array, got {type(data).__name__}. For a DataLoader, "
            "write the loop yourself, with a DivergenceGuard."
        )
    if isinstance(data, np.ndarray):
        data = torch.from_numpy(np.require(data, requirements=["C", "W"]))
    if data.ndim == 0 or len(data) == 0:
        raise ValueError(f"data has shape {tuple(data.shape)}; give one example or more, as rows.")
    return data.detach()


def _adam(model: torch.nn.Module, learning_rate: float, capturable: bool) -> torch.optim.Adam:
    for name, parameter in model.named_parameters():
        if isinstance(parameter, geoopt.ManifoldParameter):
            raise ValueError(
                f"{name} lies on a manifold, which Adam would step off. Pass "
                "optimizer=geoopt.optim.RiemannianAdam(model.parameters())."
            )
    return torch.optim.Adam(model.parameters(), learning_rate, fused=True, capturable=capturable)


def _batches(n_examples: int, size: int) -> Tensor:
    order = torch.randperm(n_examples)
    return torch.cat([order, order[: -n_examples % size]]).view(-1, size)


class _Replayed:
    """A function that runs a few times as it is, and from then on as a CUDA graph."""

    def __init__(self, function: Callable[[], Any]) -> None:
        self._function, self._calls = function, 0
        self._graph = torch.cuda.CUDAGraph()

    def __call__(self) -> Any:
        self._calls += 1
        if self._calls < _CAPTURED_CALL:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "This instance was constructed with capturable")
                return self._function()
        if self._calls == _CAPTURED_CALL:
            with torch.cuda.graph(self._graph, stream=torch.cuda.current_stream()):
                self._result = self._function()
        self._graph.replay()
        return self._result


@contextlib.contextmanager
def _own_stream(device: torch.device) -> Iterator[None]:
    """The default stream cannot be recorded."""
    torch.cuda.synchronize(device)
    try:
        with torch.cuda.device(device), torch.cuda.stream(torch.cuda.Stream(device)):
            yield
    finally:
        torch.cuda.synchronize(device)
