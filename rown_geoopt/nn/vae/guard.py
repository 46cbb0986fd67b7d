"""Stop training that has diverged, and go back to weights that worked."""

import math
from collections.abc import Callable
from typing import NoReturn

import torch
from torch import Tensor

from ...geometry.charts import chart_of, is_hyperbolic
from ..precision import at_least_float32
from ..validation import leave_to

_EXPLOSION = 1e4


class DivergenceGuard:
    """Watches the loss of a training loop. Call `check` before each step of the optimiser.

    A loss has diverged when it is NaN or infinite, or 10,000 times as large as the first one (or
    as 1, if that is more). While the guard lives, the model's heads do not raise on such values in
    training, so that it can restore the weights.

    Parameters
    ----------
    model
        The guard holds two copies of its parameters and buffers, so make the guard once the model
        is on its device.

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
        self._model, self._step = model, 0
        # Odd and even steps each have a snapshot, and both freeze once a loss has diverged. One
        # then holds the weights that gave it, to find the cause in, and the other those before.
        self._snapshots = _Snapshot(model), _Snapshot(model)
        self._limit: Tensor | float = math.inf
        self._is_sound = next(model.parameters()).new_ones((), dtype=torch.bool)
        self._unread: list[Tensor] = []
        leave_to(self, model)

    def check(self, loss: Tensor, batch: Tensor | None = None) -> float:
        """Remember the weights that gave ``loss``; or, if it has diverged, restore the last ones.

        Parameters
        ----------
        loss
            One number, from the model's present weights.
        batch
            The data that gave it, which helps to find the cause of a divergence.

        Returns
        -------
        float
            The loss. Reading it waits for its device.

        Raises
        ------
        FloatingPointError
            With the step, counted from 1, and the likely cause.
        """
        self.note(loss)
        return self.read(lambda _: batch)[-1]

    def note(self, loss: Tensor) -> None:
        """The first half of `check`, which judges the loss on its device and does not wait."""
        self._snapshots[(self._step + 1) % 2].take_if(self._is_sound)
        loss = at_least_float32(loss.detach().reshape(())).to(self._is_sound.device)
        self._is_sound = self._is_sound & (-math.inf < loss) & (loss < self._limit)
        self._unread.append(torch.stack([loss, self._is_sound]))
        self._step += 1
        if self._step == 1:  # a first loss that diverged sets no limit
            self._limit = (_EXPLOSION * loss.abs().clamp(min=1)).where(self._is_sound, math.inf)

    def read(self, batch_of: Callable[[int], Tensor | None]) -> list[float]:
        """The second half: return the losses noted since the last read, or restore and raise.

        ``batch_of`` gives the batch for an index of those losses.
        """
        verdicts = torch.stack(self._unread).cpu().tolist() if self._unread else []
        self._unread = []
        for index, (value, is_sound) in enumerate(verdicts):
            if not is_sound:
                self._stop(self._step - len(verdicts) + index + 1, value, batch_of(index))
        return [value for value, _ in verdicts]

    def _stop(self, step: int, loss: float, batch: Tensor | None) -> NoReturn:
        bad, good = self._snapshots[step % 2], self._snapshots[(step - 1) % 2]
        bad.restore()
        cause = _likely_cause(self._model, step, batch)
        good.restore()
        bad.take_if(self._is_sound.fill_(True))  # so that training can go on under this guard
        kept = f"weights of step {step - 1:,}" if step > 1 else "starting weights"
        raise FloatingPointError(
            f"Training diverged at step {step:,}: the loss is {loss:.3g}. {cause} "
            f"The model has its {kept} again; go on with a new optimiser."
        )


class _Snapshot:
    """A copy of a model's parameters and buffers."""

    def __init__(self, model: torch.nn.Module) -> None:
        self._pairs = [(x, x.detach().clone()) for x in (*model.parameters(), *model.buffers())]

    @torch.no_grad()
    def take_if(self, condition: Tensor) -> None:
        for weight, copy in self._pairs:
            if weight.layout == torch.strided:
                torch.where(condition.to(copy.device), weight, copy, out=copy)
            else:  # torch has no sparse where
                copy.copy_(weight)

    @torch.no_grad()
    def restore(self) -> None:
        for weight, copy in self._pairs:
            weight.copy_(copy)


def _likely_cause(model: torch.nn.Module, step: int, batch: Tensor | None) -> str:
    if batch is not None and not batch.isfinite().all():
        return "The batch holds NaN or infinity: remove or fill in those values."
    for module in model.modules():
        if is_hyperbolic(module) and (chart := chart_of(module)).is_learned and chart.k <= 0:
            return (
                f"The learned k fell to {chart.k.item():.3g}, but must stay positive: use "
                "LearnedLorentz or a learnable PoincareBall, or a lower learning rate."
            )
    if step == 1:
        size = "" if batch is None else f" (they reach {batch.abs().max():.3g})"
        return f"Nothing was trained yet, so the inputs are likely too large{size}: scale them."
    for name, parameter in model.named_parameters():
        if not parameter.isfinite().all():
            return (
                f"The last update left NaN or infinity in {name}, likely from a gradient that "
                "overflowed: lower the learning rate, or clip the gradients."
            )
    return "The learning rate is likely too high, or this batch holds an outlier."
