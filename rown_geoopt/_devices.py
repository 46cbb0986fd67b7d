"""The ``device`` argument."""

import torch

Device = str | torch.device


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
