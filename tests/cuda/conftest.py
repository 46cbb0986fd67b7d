"""The tests here run Triton's kernels on a GPU if there is one, and else in its interpreter."""

import pytest
import torch

from rown_geoopt import _devices


@pytest.fixture
def device(monkeypatch):
    pytest.importorskip("triton")
    if torch.cuda.is_available():
        return torch.device("cuda", torch.cuda.current_device())
    from rown_geoopt._kernels.cuda import launch
    from tests.cuda.machine import interpret

    interpret(monkeypatch)
    monkeypatch.setattr(_devices, "TRITON_DEVICE", "cpu")
    monkeypatch.setattr(launch, "TILE", 2**15)  # the interpreter's time goes by the programs
    return torch.device("cpu")
