"""A `RiemannianAdam` that runs compiled where it can."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from .._arrays import Array
from .._devices import takes_triton
from .._geoopt import geoopt
from .._kernels import kernels_allowed
from .._kernels.threads import in_parallel
from ..geometry import checks
from .moments import count_step

if TYPE_CHECKING:
    from .kernels import Step

_ROWS_PER_THREAD = 2000
_LEAST_FLOAT16 = 2.0**-24


class FusedRiemannianAdam(geoopt.optim.RiemannianAdam):
    """`geoopt.optim.RiemannianAdam`, with its arguments, state and results, on all cores.

    The fused step serves contiguous float32 and float64 parameters that are Euclidean or lie on a
    `geoopt.Lorentz`, without ``weight_decay`` or ``amsgrad``, on the CPU or in Triton on a GPU. All
    others take geoopt's own step. As there, a group's ``lr`` may be a column with a rate for each
    row. It adds two things:

    - A gradient that is sparse in its rows moves only those rows and their moments, as in
      `geoopt.optim.SparseRiemannianAdam`.
    - A parameter group with ``"bounds": (low, high)`` keeps its Euclidean parameters within them.

    Examples
    --------
    >>> from rown_geoopt import Lorentz
    >>> manifold = Lorentz()
    >>> x = geoopt.ManifoldParameter(manifold.origin(3))
    >>> optimizer = FusedRiemannianAdam([x], lr=0.25)
    >>> manifold.dist(x, torch.tensor([3.0, 2.0, 2.0])).backward()
    >>> optimizer.step()
    >>> manifold.dist0(x.detach())
    tensor(0.2500)
    """

    @torch._disable_dynamo  # compiled, a parameter would hide its manifold
    @torch.no_grad()
    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        with torch.enable_grad():
            loss = None if closure is None else closure()
        unfused = []
        for group in self.param_groups:
            others = []
            for point in group["params"]:
                if point.grad is None:
                    continue
                if group["eps"] < _LEAST_FLOAT16:
                    checks.refuse_float16(point)
                if _is_fusable(point, group):
                    self._fused_step(point, group)
                else:
                    others.append(point)
            if others:
                unfused.append({**group, "params": others})
        if unfused:
            self._geoopt_step(unfused)
        return loss

    def _geoopt_step(self, groups: list[dict[str, Any]]) -> None:
        step = geoopt.optim.RiemannianAdam.step
        if getattr(step, "hooked", False):  # torch's wrapper would run the step hooks again
            step = step.__wrapped__
        all_groups = self.param_groups
        self.param_groups: list[dict[str, Any]] = groups
        try:
            step(self)
        finally:
            self.param_groups = all_groups
        for group in groups:
            for point in group["params"]:
                if "bounds" in group and _is_euclidean(point):
                    point.clamp_(*group["bounds"])
                if not _is_euclidean(point) and checks.is_free_to_read(point):
                    checks.require_finite("The optimiser's step", point, [point.grad])

    def _fused_step(self, point: Tensor, group: dict[str, Any]) -> None:
        if takes_triton(point.device):
            from . import cuda

            return cuda.step(point, self.state[point], group)
        from . import kernels

        adam, (rows, gradient) = self.begin_step(point, group), _gradient_rows(point)

        def work(start: int, stop: int) -> None:
            tiles = kernels.new_scratch(adam)
            kernels.take_step(adam, rows[start:stop], gradient[start:stop], tiles)

        in_parallel(work, len(rows), _ROWS_PER_THREAD)
        if not (_is_euclidean(point) or np.isfinite(adam.point[rows, 0]).all()):
            checks.require_positive_k(point.manifold.k)  # type: ignore[attr-defined]
            checks.require_finite("The optimiser's step", point, [torch.from_numpy(gradient)])

    def begin_step(self, point: Any, group: dict[str, Any], held: Tensor | None = None) -> "Step":
        """Count a step of one parameter, and describe it for the compiled code that will take it.

        ``held`` is a mask of rows that stay as they are.
        """
        from .kernels import Step

        state = self.state[point] if point.numel() else {}
        (beta1, beta2), count = map(float, group["betas"]), count_step(point, state)
        torch.autograd.graph.increment_version(point)
        k, low, high = _k_and_bounds(point, group)
        return Step(
            point=_as_rows(point),
            exp_avg=_as_rows(state["exp_avg"]),
            exp_avg_sq=_as_rows(state["exp_avg_sq"]),
            held=np.zeros(0, bool) if held is None else held.numpy(),
            rates=np.asarray(group["lr"], dtype=np.float64).ravel() / (1 - beta1**count),
            beta1=beta1,
            beta2=beta2,
            correction=(1 - beta2**count) ** -0.5,
            eps=float(group["eps"]),
            k=k,
            low=low,
            high=high,
        )


def _is_euclidean(point: Tensor) -> bool:
    return not hasattr(point, "manifold") or type(point.manifold) is geoopt.Euclidean


def _is_fusable(point: Any, group: dict[str, Any]) -> bool:
    return (
        (_is_euclidean(point) or isinstance(point.manifold, geoopt.Lorentz))
        and kernels_allowed()
        and (not point.grad.is_sparse if takes_triton(point.device) else point.is_cpu)
        and point.dtype in (torch.float32, torch.float64)
        and point.is_contiguous()
        and point.numel() > 0
        and (not point.grad.is_sparse or (point.ndim == 2 and point.grad.sparse_dim() == 1))
        and np.shape(group["lr"]) in ((), (1,), (*point.shape[:-1], 1))
        and not (group["weight_decay"] or group["amsgrad"])
    )


def _as_rows(tensor: Tensor) -> Array:
    array = tensor.detach().numpy()
    return array.reshape(math.prod(array.shape[:-1]), array.shape[-1] if array.ndim else 1)


def _gradient_rows(point: Any) -> tuple[Array, Array]:
    if point.grad.is_sparse:
        gradient = point.grad.coalesce()
        return gradient.indices()[0].numpy(), _as_rows(gradient.values().contiguous())
    values = _as_rows(point.grad.contiguous())
    return np.arange(len(values)), values


def _k_and_bounds(point: Any, group: dict[str, Any]) -> tuple[float, ...]:
    if _is_euclidean(point):
        return math.inf, *map(float, group.get("bounds", (-math.inf, math.inf)))
    k, radius = point.manifold.k.item(), getattr(point.manifold, "max_radius", None)
    return k, 0.0, math.inf if radius is None else math.sqrt(k) * math.sinh(radius / math.sqrt(k))
