"""The ``device`` argument, and whether Triton's kernels run there."""

import contextlib
import functools
import importlib.util
import os
import shutil
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import torch
from torch.torch_version import TorchVersion

Device = str | torch.device

TRITON_DEVICE = "cuda"
"""The type of device that the kernels run on. Triton's interpreter takes the CPU's tensors."""

_enabled = [True]  # not a context variable, which autograd's threads would not see


def as_device(device: Device) -> torch.device:
    """The device with its index filled in, if it is there and computes in float64."""
    try:
        return torch.zeros(0, dtype=torch.float64, device=device).device
    except Exception as error:  # torch raises five kinds, by backend
        reason = str(error).strip().split("\n")[0].split(". ")[0].rstrip(".")
        usable = ["cpu", *(f"cuda:{i}" for i in range(torch.cuda.device_count()))]
        raise ValueError(
            f"Cannot compute in float64 on device {device!r}: {reason}. This machine's torch can "
            f"use {', '.join(map(repr, usable))}."
        ) from error


@functools.cache
def obstacle_to_triton(device: torch.device) -> str:
    """Why its kernels cannot run on the device, to follow the name of what needs them."""
    if device.type != TRITON_DEVICE:
        return f"runs on a GPU, with device='cuda', not on '{device}'"
    if importlib.util.find_spec("triton") is None:
        return "needs Triton, which comes with torch's CUDA builds for Linux"
    version = importlib.import_module("triton").__version__
    if TorchVersion(version) < "3.4":
        return f"needs Triton 3.4, which comes with torch 2.8, or a later one, not {version}"
    compilers = [os.environ["CC"]] if "CC" in os.environ else ["gcc", "clang"]
    header = Path(sysconfig.get_config_var("INCLUDEPY"), "Python.h")
    if not (any(map(shutil.which, compilers)) and header.exists()):
        return "needs a C compiler and Python's headers, with which Triton builds its launcher"
    if device.type == "cuda" and (
        torch.version.hip or torch.cuda.get_device_capability(device)[0] < 8
    ):
        return "needs an NVIDIA GPU of compute capability 8.0 or more"
    return ""


@contextlib.contextmanager
def cuda_kernels(enabled: bool = True) -> Iterator[None]:
    """Insist on Triton's kernels for distributions and `FusedRiemannianAdam`, or switch them off.

    Outside such a block, tensors on a GPU take the kernels if they can run there. The block holds
    for all threads, and changes nothing for tensors on other devices.

    Examples
    --------
    >>> from rown_geoopt import RoWN
    >>> with cuda_kernels(False):
    ...     RoWN(torch.tensor([1.0, 0.0, 0.0]), 1.0).rsample().shape
    torch.Size([3])
    """
    needs = enabled and torch.cuda.is_available()
    if needs and (obstacle := obstacle_to_triton(torch.device("cuda"))):
        raise ModuleNotFoundError(f"cuda_kernels {obstacle}; leave it out.")
    _enabled.append(enabled)
    try:
        yield
    finally:
        _enabled.pop()


def takes_triton(device: torch.device) -> bool:
    """Whether distributions and the optimiser run as Triton kernels on this device."""
    return device.type == TRITON_DEVICE and _enabled[-1] and not obstacle_to_triton(device)
