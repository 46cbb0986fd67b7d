"""`torch.distributions` on `geoopt.Lorentz`."""

from .base import WrappedNormal
from .families import FAMILIES
from .normals import (
    DiagonalWrappedNormal,
    FullWrappedNormal,
    IsotropicWrappedNormal,
    RotatedWrappedNormal,
    RoWN,
)

__all__ = [
    "FAMILIES",
    "DiagonalWrappedNormal",
    "FullWrappedNormal",
    "IsotropicWrappedNormal",
    "RoWN",
    "RotatedWrappedNormal",
    "WrappedNormal",
]
