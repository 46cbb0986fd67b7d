"""A plain training loop, for a model that gives its own loss."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import Tensor

from ..._arguments import require_integer, require_positive
from ..._devices import Device, as_device
from ..._geoopt import geoopt
from ..precision import autocast
from .examples import Examples
from .guard import DivergenceGuard
from .replay import Replay, own_stream, require_capturable
from .replicas import Replicas

STEPS_BETWEEN_READS = 100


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
    device: Device | None = None,
    process_group: torch.distributed.ProcessGroup | None = None,
) -> list[float]:
    """Minimise ``model(batch)``, and return the mean loss of each epoch.

    Batches are shuffled by torch's global generator. The last of an epoch is filled up from the
    first, so that all have one shape. A `DivergenceGuard` judges every loss on the model's
    device, and the host reads the losses only after each epoch and each 100 steps of it.

    Parameters
    ----------
    model
        A `VAE`, or any module that turns a batch into a scalar loss.
    data
        A tensor or array with one example a row. It is copied to the model's device once if it
        fits, and otherwise batch by batch. Floating-point batches get the model's dtype.
    epochs
        The number of passes over the data.
    batch_size
        The number of examples in a step, over all processes.
    learning_rate
        That of the default optimiser.
    optimizer
        By default, Adam at ``learning_rate``.
    bfloat16
        Whether to compute the loss under autocast.
    cuda_graph
        Whether to record the step and replay it. An ``optimizer`` must then be torch's SGD, or one
        of torch's with ``capturable=True``. The step is recorded anew when a number changes in the
        optimiser's groups or among the modules' attributes, as a rate or ``beta`` may.
    on_epoch
        Called after each epoch with its number, from 1, and its mean loss; in every process.
    device
        Where to move the model, which then stays there. By default it trains where it is.
    process_group
        Processes that split each batch, under `torch.nn.parallel.DistributedDataParallel`. Each
        makes this call with the whole data, and the loss must be a mean over the batch. They start
        from the first one's weights and follow its shuffle; seed them differently, so that each
        draws its own noise. By default this process trains alone.

    Raises
    ------
    FloatingPointError
        If the loss diverges; in every process. The model then has its last good weights.

    Examples
    --------
    >>> from rown_geoopt.nn import VAE, DistributionHead
    >>> vae = VAE(torch.nn.Identity(), DistributionHead(8, dim=2), torch.nn.Linear(2, 8))
    >>> len(train(vae, torch.randn(200, 8), epochs=3, device="cpu"))
    3
    """
    require_integer("epochs", epochs)
    require_integer("batch_size", batch_size)
    require_positive("learning_rate", learning_rate)
    if cuda_graph and process_group is not None:
        raise ValueError("A CUDA graph records one process; leave out cuda_graph or process_group.")
    if cuda_graph and optimizer is not None:
        require_capturable(optimizer)
    if device is not None:
        _move(model, optimizer, as_device(device))
    like = next(model.parameters())
    if cuda_graph and not like.is_cuda:
        raise ValueError(f"cuda_graph needs a model on a GPU, but this one is on {like.device}.")
    replicas = Replicas(process_group, like.device)
    replicas.require_same("epochs", epochs)
    examples = Examples(data, batch_size, like, replicas)
    if optimizer is None:
        optimizer = _adam(model, learning_rate, cuda_graph)
    replica = replicas.replicate(model)

    def differentiate() -> Tensor:
        optimizer.zero_grad()
        with autocast(like, bfloat16):
            loss = replica(examples.current)
        if examples.weight != 1:
            loss = loss * examples.weight
        loss.backward()
        return replicas.mean(loss.detach())

    backward, update = differentiate, optimizer.step
    if cuda_graph:
        replay = Replay(model, optimizer)
        backward, update = partial(replay.begin, backward), partial(replay.run, update)
    guard, history = DivergenceGuard(model), []

    def take_steps(steps: Sequence[Tensor], update: Callable[[], object]) -> list[float]:
        try:
            for rows in steps:
                examples.load(rows)
                guard.note(backward())
                update()
        finally:  # a model may raise on weights that have diverged: the divergence comes first
            losses = guard.read(lambda index: examples.whole(steps[index]))
        return losses

    with own_stream(like.device) if cuda_graph else contextlib.nullcontext():
        for epoch in range(1, epochs + 1):
            model.train()
            steps, losses = examples.shuffle(), []
            for start in range(0, len(steps), STEPS_BETWEEN_READS):
                losses += take_steps(steps[start : start + STEPS_BETWEEN_READS], update)
            history.append(sum(losses) / len(losses))
            if on_epoch is not None:
                on_epoch(epoch, history[-1])
        take_steps(steps[-1:], lambda: None)  # the last update can diverge too
    optimizer.zero_grad()
    return history


def _move(
    model: torch.nn.Module, optimizer: torch.optim.Optimizer | None, device: torch.device
) -> None:
    model.to(device)
    if optimizer is not None and optimizer.state:
        optimizer.load_state_dict(optimizer.state_dict())  # which puts it beside the parameters


def _adam(model: torch.nn.Module, learning_rate: float, capturable: bool) -> torch.optim.Adam:
    for name, parameter in model.named_parameters():
        if isinstance(parameter, geoopt.ManifoldParameter):
            raise ValueError(
                f"{name} lies on a manifold, which Adam would step off. Pass "
                "optimizer=geoopt.optim.RiemannianAdam(model.parameters())."
            )
    fused = not any(parameter.is_meta for parameter in model.parameters())
    return torch.optim.Adam(model.parameters(), learning_rate, fused=fused, capturable=capturable)
