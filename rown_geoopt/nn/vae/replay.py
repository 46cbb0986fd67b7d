"""Record a step of training as a CUDA graph, and replay it."""

import contextlib
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import torch

_CAPTURED_CALL = 4  # the calls before it let libraries and the optimiser allocate


class Replayed:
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
def own_stream(device: torch.device) -> Iterator[None]:
    """The default stream cannot be recorded."""
    torch.cuda.synchronize(device)
    try:
        with torch.cuda.device(device), torch.cuda.stream(torch.cuda.Stream(device)):
            yield
    finally:
        torch.cuda.synchronize(device)
