"""Record a step of training as CUDA graphs, and replay them."""

import contextlib
import numbers
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import torch

_RECORDED_STEP = 4  # the steps before it let libraries and the optimiser allocate


def require_capturable(optimizer: torch.optim.Optimizer) -> None:
    """A graph replays only kernels, so it would freeze a count of steps that Python keeps."""
    # geoopt's optimisers inherit the argument `capturable` from torch's, but ignore it.
    is_torchs = type(optimizer).step.__module__.startswith("torch.optim")
    is_capturable = all(group.get("capturable") for group in optimizer.param_groups)
    if not (is_torchs and (is_capturable or isinstance(optimizer, torch.optim.SGD))):
        raise ValueError(
            f"cuda_graph cannot capture this {type(optimizer).__name__}: a replay would repeat one "
            "step's bias corrections, and so train at a wrong rate. Pass one of torch's own "
            "optimisers with capturable=True, or leave out cuda_graph."
        )


class Replay:
    """Runs the parts of a step a few times as they are, and from then on as CUDA graphs.

    A graph holds the Python values that it was recorded with. So whenever a setting of the model
    or the optimiser changes, such as a VAE's ``beta`` or a learning rate, all is recorded anew.
    """

    def __init__(self, model: torch.nn.Module, optimizer: torch.optim.Optimizer) -> None:
        self._model, self._optimizer, self._steps = model, optimizer, 0
        self._settings: list[object] = []
        self._graphs: dict[object, tuple[torch.cuda.CUDAGraph, Any]] = {}

    def begin(self, part: Callable[[], Any]) -> Any:
        """`run` the first part of a step."""
        if (settings := self._read_settings()) != self._settings:
            self._settings, self._steps, self._graphs = settings, 0, {}
        self._steps += 1
        return self.run(part)

    def run(self, part: Callable[[], Any]) -> Any:
        if self._steps < _RECORDED_STEP:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "This instance was constructed with capturable")
                return part()
        if part not in self._graphs:
            graph = torch.cuda.CUDAGraph()
            with torch.cuda.graph(graph, stream=torch.cuda.current_stream()):
                self._graphs[part] = graph, part()
        graph, result = self._graphs[part]
        graph.replay()
        return result

    def _read_settings(self) -> list[object]:
        holders = *map(vars, self._model.modules()), *self._optimizer.param_groups
        values = [value for holder in holders for value in holder.values()]
        values += [part for value in values if isinstance(value, tuple) for part in value]
        values += [weight.requires_grad for weight in self._model.parameters()]
        return [value for value in values if isinstance(value, numbers.Number | str)]


@contextlib.contextmanager
def own_stream(device: torch.device) -> Iterator[None]:
    """The default stream cannot be recorded."""
    torch.cuda.synchronize(device)
    try:
        with torch.cuda.device(device), torch.cuda.stream(torch.cuda.Stream(device)):
            yield
    finally:
        torch.cuda.synchronize(device)
