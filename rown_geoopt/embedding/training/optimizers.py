"""The optimisers of a table. Each group's ``peak_lr`` is what the schedule multiplies."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import softplus

from ..._kernels.threads import one_thread
from ...distributions.families import Family
from ...nn import DistributionEmbedding
from ...optim import FusedRiemannianAdam

# They keep densities within float64's range.
LOG_SCALE_BOUNDS = (-20.0, 2.0)
SHEAR_BOUNDS = (-10.0, 10.0)


def riemannian_adam(
    table: DistributionEmbedding,
    rate: float,
    scale_factor: float = 2.0,
    shear_factor: float = 0.5,
    betas: tuple[float, float] = (0.6, 0.99),
    bounds: tuple[float, float] = LOG_SCALE_BOUNDS,
) -> FusedRiemannianAdam:
    """``rate`` is that of the means, and the factors make those of the covariances from it."""
    groups = [
        {"params": [table.loc], "peak_lr": rate / table.members.space.adam_stride(table.dim)},
        {"params": [table.log_scale], "peak_lr": rate * scale_factor, "bounds": bounds},
        {"params": [table.shear], "peak_lr": rate * shear_factor, "bounds": SHEAR_BOUNDS},
    ]
    return FusedRiemannianAdam(groups, betas=betas)


class TangentAdagrad(torch.optim.Optimizer):
    """The RoWN paper's optimiser: Adagrad on other coordinates than the table stores.

    They are a mean's tangent vector at the origin, and the numbers that `log_scale_of` takes.
    """

    def __init__(self, table: DistributionEmbedding, rate: float) -> None:
        space, family = table.members.space, table.family
        scales = partial(_unconstrained, family), partial(log_scale_of, family)
        groups = [
            {"params": [table.loc], "chart": (space.to_tangent, space.from_origin)},
            {"params": [table.log_scale], "chart": scales},
            {"params": [table.shear], "chart": (torch.clone, torch.clone)},
        ]
        super().__init__(groups, {"lr": rate, "peak_lr": rate})

    @torch.no_grad()
    @one_thread()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            [parameter] = group["params"]
            if parameter.grad is not None:
                self._move(parameter, group["lr"], *group["chart"])

    def _move(
        self,
        parameter: Tensor,
        rate: float | Tensor,
        to_chart: Callable[[Tensor], Tensor],
        from_chart: Callable[[Tensor], Tensor],
    ) -> None:
        state, gradient = self.state[parameter], parameter.grad
        assert gradient is not None
        if gradient.is_sparse:
            rows, gradient = gradient.indices()[0], gradient.values()
        else:
            rows = torch.arange(len(parameter), device=parameter.device)
        if isinstance(rate, Tensor):
            rate = rate.index_select(0, rows)
        x = to_chart(parameter.data.index_select(0, rows))
        if not state:
            state.update(sum=x.new_zeros(len(parameter), x.shape[1]), step=0)
        with torch.enable_grad():
            [slope] = torch.autograd.grad(from_chart(x.requires_grad_()), x, gradient)
        squares = state["sum"].index_select(0, rows).addcmul_(slope, slope)
        state["sum"].index_copy_(0, rows, squares)
        state["step"] += 1
        parameter.index_copy_(0, rows, from_chart(x - rate * slope / (squares.sqrt() + 1e-10)))


def log_scale_of(family: Family, unconstrained: Tensor) -> Tensor:
    """In the authors' code, softplus gives RoWN's variances, but the other families' σ."""
    return softplus(unconstrained, threshold=40).log() / (1 + family.rotated)


def _unconstrained(family: Family, log_scale: Tensor) -> Tensor:
    positive = (log_scale * (1 + family.rotated)).exp()
    return positive + torch.log(-torch.expm1(-positive))
