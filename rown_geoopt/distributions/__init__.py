"""`torch.distributions` on the hyperboloid and in the Poincaré ball."""

from .families import FAMILIES
from .mixture import Mixture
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
    "Mixture",
    "RiemannianNormal",
    "RoWN",
    "RotatedWrappedNormal",
    "WrappedNormal",
]
