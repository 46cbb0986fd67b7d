"""Hyperbolic distributions and probabilistic hierarchy embeddings, on geoopt.

Names load when first used, so that no one pays for the imports of a part they leave alone.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import datasets, distributions, embedding, geometry, hierarchy, io, nn, optim
    from .distributions import (
        DiagonalWrappedNormal,
        FullWrappedNormal,
        IsotropicWrappedNormal,
        RotatedWrappedNormal,
        RoWN,
    )
    from .embedding import HierarchyEmbedding
    from .geometry import Lorentz, frechet_mean
    from .hierarchy import Hierarchy

__version__ = "0.1.0"

__all__ = [
    "DiagonalWrappedNormal",
    "FullWrappedNormal",
    "Hierarchy",
    "HierarchyEmbedding",
    "IsotropicWrappedNormal",
    "Lorentz",
    "RoWN",
    "RotatedWrappedNormal",
    "datasets",
    "distributions",
    "embedding",
    "frechet_mean",
    "geometry",
    "hierarchy",
    "io",
    "nn",
    "optim",
]

_ROOMS = {
    "DiagonalWrappedNormal": "distributions",
    "FullWrappedNormal": "distributions",
    "Hierarchy": "hierarchy",
    "HierarchyEmbedding": "embedding",
    "IsotropicWrappedNormal": "distributions",
    "Lorentz": "geometry",
    "RoWN": "distributions",
    "RotatedWrappedNormal": "distributions",
    "frechet_mean": "geometry",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    room = importlib.import_module(f"{__name__}.{_ROOMS.get(name, name)}")
    globals()[name] = getattr(room, name) if name in _ROOMS else room
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
