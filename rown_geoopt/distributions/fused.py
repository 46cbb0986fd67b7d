"""Samples and log-densities in one compiled pass, by Numba on the CPU and by Triton on a GPU.

The torch formulas remain the reference, and do whatever the kernels cannot: other devices and
dtypes, tracing, `torch.func`, second derivatives, and numbers out of the Numba kernels' range.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.autograd import forward_ad

from .._devices import takes_triton
from .._geoopt import geoopt
from .._kernels import kernels_allowed

LARGE = 2**15
"""From so many coordinates on, a call on the CPU repays loading the kernels."""

_LEAST_ROWS = 16  # one for each lane
_WIDEST_ON_GPU = 512  # a row must fit the registers of one warp
_PLAIN_TYPES = Tensor, torch.nn.Parameter, geoopt.ManifoldTensor, geoopt.ManifoldParameter


def suits(shape: torch.Size, dim: int, k: Tensor, *tensors: Tensor) -> bool:
    """Whether the kernels can take these tensors, and a result of this shape is worth it."""
    return (
        not _is_transformed()
        and _has_kernels(shape, dim, k, tensors)
        and kernels_allowed()
        and k.ndim == 0
        and not (k.requires_grad and torch.is_grad_enabled())
        and all(map(_is_plain, (k, *tensors)))
    )


def _has_kernels(shape: torch.Size, dim: int, k: Tensor, tensors: tuple[Tensor, ...]) -> bool:
    device = tensors[0].device
    if any(x.device != device for x in tensors):
        return False
    if takes_triton(device):
        return (k.is_cpu or k.device == device) and dim <= _WIDEST_ON_GPU and shape.numel() > 0
    return device.type == "cpu" and k.is_cpu and shape.numel() >= max(_LEAST_ROWS, LARGE / dim)


def _is_transformed() -> bool:
    """Whether torch is recording or rewriting operations, and so has to see them."""
    return (
        torch.compiler.is_compiling()
        or torch.jit.is_tracing()
        or torch._C._are_functorch_transforms_active()
        or torch._C._len_torch_dispatch_stack() > 0
    )


def _is_plain(x: Tensor) -> bool:
    """Whether ``x`` is no more than the floats in its memory."""
    return (
        type(x) in _PLAIN_TYPES
        and x.dtype in (torch.float32, torch.float64)
        and torch._C._has_storage(x)
        and not x.is_neg()
        and forward_ad.unpack_dual(x).tangent is None
    )


class Task(NamedTuple):
    """What `apply` needs beside its three tensors."""

    draws: bool
    """Whether the third tensor is noise to make points of, and not a point to score."""
    shape: torch.Size
    """That of the log-densities."""
    dtype: torch.dtype
    k: float | Tensor
    """A tensor if it lies on the GPU, where reading it would make the host wait."""
    rotated: bool
    reference: Callable[["Task", Tensor, Tensor, Tensor], tuple[Tensor, ...]]
    """The same function, in torch."""


def apply(task: Task, loc: Tensor, scale: Tensor, given: Tensor) -> tuple[Tensor, ...]:
    """The log-densities, followed by the points if the task draws them.

    An isotropic scale has a last axis of length 1.
    """
    if torch.is_grad_enabled() and any(x.requires_grad for x in (loc, scale, given)):
        loc, scale, given = _keep(loc), _keep(scale), given if task.draws else _keep(given)
    return Pass.apply(loc, scale, given, task)


def _keep(x: Tensor) -> Tensor:
    """The torch formulas copy float32 input, so its owner may change it before `backward`."""
    return x.clone() if x.dtype == torch.float32 else x


class Pass(torch.autograd.Function):
    """The kernels, as a step in autograd's graph."""

    @staticmethod
    def forward(ctx: Any, loc: Tensor, scale: Tensor, given: Tensor, task: Task) -> Any:
        ctx.save_for_backward(loc, scale, given)
        ctx.set_materialize_grads(False)
        results = [loc.new_empty(task.shape, dtype=task.dtype)]
        outputs = {"log_prob": results[0]}
        if task.draws:
            results.append(loc.new_empty(*task.shape, loc.shape[-1], dtype=task.dtype))
            outputs |= _parts("point", results[1])
        ctx.task, ctx.in_range, ctx.by_triton = task, True, takes_triton(loc.device)
        if ctx.by_triton:
            _run_triton(task, (loc, scale, given), (*results, None)[:2], None)
        else:
            ctx.in_range = _run(task, _inputs(task, loc, scale, given), outputs)
        return tuple(results) if ctx.in_range else task.reference(task, loc, scale, given)

    @staticmethod
    def backward(ctx: Any, *d_results: Tensor | None) -> Any:
        if all(d is None for d in d_results):
            return None, None, None, None
        is_plain = not _is_transformed() and all(d is None or _is_plain(d) for d in d_results)
        fits = is_plain and ctx.in_range and not torch.is_grad_enabled()
        return *(_gradients if fits else _reference_gradients)(ctx, *d_results), None


def _run(task: Task, inputs: dict[str, Tensor], outputs: dict[str, Tensor]) -> bool:
    from . import kernels

    return kernels.run(inputs, outputs, task.shape, float(task.k), task.rotated)


def _run_triton(task: Task, *tensors: Any) -> None:
    from . import cuda

    cuda.run(task.draws, task.shape, task.k, task.rotated, *tensors)


def _inputs(task: Task, loc: Tensor, scale: Tensor, given: Tensor) -> dict[str, Tensor]:
    inputs = {"mean": loc[..., 1:], "scale": scale.expand(*scale.shape[:-1], loc.shape[-1] - 1)}
    return inputs | ({"noise": given} if task.draws else {"point": given[..., 1:]})


def _parts(name: str, point: Tensor) -> dict[str, Tensor]:
    return {name: point[..., 1:], f"{name}_time": point[..., :1]}


def _gradients(
    ctx: Any, d_log_prob: Tensor | None, d_point: Tensor | None = None
) -> list[Tensor | None]:
    task, (loc, scale, given) = ctx.task, ctx.saved_tensors
    dim = loc.shape[-1] - 1
    wanted = zip((loc, scale, given), (dim + 1, dim, dim + 1), ctx.needs_input_grad, strict=False)
    found = [_new_gradient(x, *task.shape, width) if needs else None for x, width, needs in wanted]
    if ctx.by_triton:
        _run_triton(task, (loc, scale, given), (d_log_prob, d_point), found)
        return found
    inputs, (d_loc, d_scale, d_given) = _inputs(task, loc, scale, given), found
    if d_log_prob is not None:
        inputs["d_log_prob"] = d_log_prob.unsqueeze(-1)
    if task.draws:
        inputs |= _parts("d_point", loc.new_zeros(dim + 1) if d_point is None else d_point)
    outputs = {} if d_scale is None else {"d_scale": d_scale}
    for name, gradient in ("d_mean", d_loc), ("d_point", d_given):
        outputs |= {} if gradient is None else _parts(name, gradient)
    _run(task, inputs, outputs)
    return found


def _new_gradient(x: Tensor, *shape: int) -> Tensor:
    """Autograd adds up the derivatives by whatever was broadcast; let it do so in float64."""
    return x.new_empty(shape, dtype=x.dtype if x.numel() == math.prod(shape) else torch.float64)


def _reference_gradients(ctx: Any, *d_results: Tensor | None) -> list[Tensor | None]:
    """Differentiate the torch formula, whose derivatives can be differentiated in turn."""
    create_graph = torch.is_grad_enabled()
    with torch.enable_grad():
        inputs = [x.view_as(x) for x in ctx.saved_tensors]  # one may be a function of another
        pairs = zip(ctx.task.reference(ctx.task, *inputs), d_results, strict=True)
    used = {result: d for result, d in pairs if d is not None and result.requires_grad}
    if not used:
        return [None] * len(inputs)
    wanted = [x for x in inputs if x.requires_grad]
    found = iter(
        torch.autograd.grad(
            list(used), wanted, list(used.values()), create_graph=create_graph, allow_unused=True
        )
    )
    return [next(found) if x.requires_grad else None for x in inputs]
