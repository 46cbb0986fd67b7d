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
from .riemannian import RiemannianNormal

__all__ = [
    "FAMILIES",
    "DiagonalWrappedNormal",
    "FullWrappedNormal",
    "IsotropicWrappedNormal",
    "RiemannianNormal",
    "RoWN",
    "RotatedWrappedNormal",
    "WrappedNormal",
]
