"""Start many small kernels as one CUDA graph."""

from collections.abc import Callable

import torch
from torch import Tensor


class Recorded:
    """A function of one tensor, always of one shape, that never waits for the GPU.

    The first call compiles its kernels, and the second records them. From then on, each call
    overwrites the last one's results.
    """

    def __init__(self, function: Callable[[Tensor], tuple[Tensor, ...]]) -> None:
        self._function, self._is_warm = function, False
        self._graph: torch.cuda.CUDAGraph | None = None

    def __call__(self, x: Tensor) -> tuple[Tensor, ...]:
        if not (self._is_warm and x.is_cuda):
            self._is_warm = True
            return self._function(x)
        with torch.cuda.device(x.device):
            if self._graph is None:
                self._input, graph = x.clone(), torch.cuda.CUDAGraph()
                stream = torch.cuda.Stream(x.device)  # torch's own stays on the first GPU it met
                with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
                    self._results = self._function(self._input)
                self._graph = graph
            self._input.copy_(x)
            self._graph.replay()
        return self._results
