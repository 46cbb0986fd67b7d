"""Stop training that has diverged, and go back to weights that worked."""

import math

import geoopt
import torch
from torch import Tensor

_EXPLOSION = 1e4


class DivergenceGuard:
    """Watches the loss of a training loop. Call `check` before each step of the optimiser.

    A loss has diverged when it is NaN or infinite, or 10,000 times as large as the first one (or
    as 1, if that is more). The guard holds one copy of the model's parameters and buffers, so make
    it once the model is on its device.

    Examples
    --------
    >>> model = torch.nn.Linear(1, 1)
    >>> guard = DivergenceGuard(model)
    >>> loss = guard.check(model(torch.ones(1)))
    >>> batch = torch.tensor([math.nan])
    >>> guard.check(model(batch), batch)
    Traceback (most recent call last):
    FloatingPointError: Training diverged at step 2: the loss is nan. The batch holds NaN or ...
    """

    def __init__(self, model: torch.nn.Module) -> None:
        self._model, self._step, self._limit = model, 0, math.inf
        self._weights: list[Tensor] = [*model.parameters(), *model.buffers()]
        self._good = [weight.detach().clone() for weight in self._weights]
        # torch copies a list in one go only if it has one dtype and device.
        self._groups: dict[object, tuple[list[Tensor], list[Tensor]]] = {}
        for good, weight in zip(self._good, self._weights, strict=True):
            targets, sources = self._groups.setdefault((weight.dtype, weight.device), ([], []))
            targets.append(good)
            sources.append(weight)

    def check(self, loss: Tensor, batch: Tensor | None = None) -> float:
        """Remember the weights that gave ``loss``; or, if it has diverged, restore the last ones.

        It returns the loss as a number.

        Raises
        ------
        FloatingPointError
            With the step, counted from 1, and the likely cause. ``batch`` helps to find that.
        """
        self._step += 1
        value = loss.item()
        if not -math.inf < value < self._limit:
            cause = self._likely_cause(batch)
            with torch.no_grad():
                for weight, good in zip(self._weights, self._good, strict=True):
                    weight.copy_(good)
            kept = f"weights of step {self._step - 1:,}" if self._step > 1 else "starting weights"
            raise FloatingPointError(
                f"Training diverged at step {self._step:,}: the loss is {value:.3g}. {cause} "
                f"The model has its {kept} again; go on with a new optimiser."
            )
        if self._step == 1:
            self._limit = _EXPLOSION * max(1.0, abs(value))
        with torch.no_grad():
            for targets, sources in self._groups.values():
                torch._foreach_copy_(targets, sources)
        return value

    def _likely_cause(self, batch: Tensor | None) -> str:
        if batch is not None and not batch.isfinite().all():
            return "The batch holds NaN or infinity: remove or fill in those values."
        for module in self._model.modules():
            if isinstance(module, geoopt.Lorentz) and module.k <= 0:
                return (
                    f"The learned k fell to {module.k.item():.3g}, but must stay positive: give it "
                    "a lower learning rate."
                )
        if self._step == 1:
            size = "" if batch is None else f" (they reach {batch.abs().max():.3g})"
            return f"Nothing was trained yet, so the inputs are likely too large{size}: scale them."
        for name, parameter in self._model.named_parameters():
            if not parameter.isfinite().all():
                return (
                    f"The last update left NaN or infinity in {name}, likely from a gradient that "
                    "overflowed: lower the learning rate, or clip the gradients."
                )
        return "The learning rate is likely too high, or this batch holds an outlier."
