"""`torch.distributions` on `geoopt.Lorentz`."""

from .families import FAMILIES
from .normals import (
    DiagonalWrappedNormal,
    FullWrappedNormal,
    IsotropicWrappedNormal,
    RotatedWrappedNormal,
    RoWN,
)
from .riemannian import RiemannianNormal
from .wrapped import WrappedNormal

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
