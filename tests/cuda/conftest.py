"""The tests here run Triton's kernels on a GPU if there is one, and else in its interpreter."""

import importlib.util
import os

import pytest
import torch

from rown_geoopt import _devices

collect_ignore = ["machine.py"]  # it imports Triton, and has no doctest


@pytest.fixture(autouse=True)
def _forget_obstacles():
    _devices.obstacle_to_triton.cache_clear()
    yield
    _devices.obstacle_to_triton.cache_clear()


@pytest.fixture
def device(monkeypatch):
    if not (importlib.util.find_spec("triton") or os.environ.get("ROWN_REQUIRE_TRITON")):
        pytest.skip("needs Triton")
    from rown_geoopt._kernels.cuda import launch

    if torch.cuda.is_available():
        return torch.device("cuda", torch.cuda.current_device())
    if not os.environ.get("ROWN_REQUIRE_TRITON"):
        pytest.importorskip(
            "triton", "3.9", "the interpreter needs Triton 3.9: pip install '.[interpreter]'"
        )
    from tests.cuda.machine import interpret

    interpret(monkeypatch)
    monkeypatch.setattr(_devices, "TRITON_DEVICE", "cpu")
    monkeypatch.setattr(_devices, "_enabled", [False])  # or it would take all work on the CPU
    monkeypatch.setattr(launch, "TILE", 2**15)  # the interpreter's time goes by the programs
    return torch.device("cpu")
