"""The ``device`` argument, and whether Triton's kernels run there."""

import contextlib
import importlib.util
from collections.abc import Iterator

import torch

Device = str | torch.device

TRITON_DEVICE = "cuda"
"""The type of device that the kernels run on. Triton's interpreter takes the CPU's tensors."""

_requests: list[None] = []  # not a context variable, which autograd's threads would not see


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


def obstacle_to_triton(device: torch.device) -> str:
    """Why its kernels cannot run on the device, to follow the name of what needs them."""
    if device.type != TRITON_DEVICE:
        return f"runs on a GPU, with device='cuda', not on '{device}'"
    if importlib.util.find_spec("triton") is None:
        return "needs Triton, which comes with torch's CUDA builds for Linux"
    return ""


@contextlib.contextmanager
def cuda_kernels() -> Iterator[None]:
    """Within this block, distributions and `FusedRiemannianAdam` on a GPU run as Triton kernels.

    It holds for all threads, and changes nothing for tensors on other devices. The kernels have
    been run in Triton's interpreter, but never on a GPU.

    Examples
    --------
    >>> from rown_geoopt import RoWN
    >>> with cuda_kernels():
    ...     RoWN(torch.tensor([1.0, 0.0, 0.0]), 1.0).rsample().shape
    torch.Size([3])
    """
    if torch.cuda.is_available() and (obstacle := obstacle_to_triton(torch.device("cuda"))):
        raise ModuleNotFoundError(f"cuda_kernels {obstacle}; leave it out.")
    _requests.append(None)
    try:
        yield
    finally:
        _requests.pop()


def takes_triton(device: torch.device) -> bool:
    """Whether `cuda_kernels` holds, and the device is one that it speaks of."""
    return bool(_requests) and device.type == TRITON_DEVICE
