"""Hyperbolic distributions, probabilistic hierarchy embeddings and their pictures, on geoopt.

Names load when first used, so that no one pays for the imports of a part they leave alone.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import (
        datasets,
        distributions,
        embedding,
        geometry,
        hierarchy,
        io,
        nn,
        optim,
        placement,
        plot,
        reduction,
    )
    from .distributions import (
        DiagonalWrappedNormal,
        FullWrappedNormal,
        IsotropicWrappedNormal,
        RiemannianNormal,
        RotatedWrappedNormal,
        RoWN,
    )
    from .embedding import HierarchyEmbedding
    from .geometry import Lorentz, frechet_mean
    from .hierarchy import Hierarchy
    from .placement import TermPlacer
    from .reduction import COSNE, HTSNE, HoroPCA

__version__ = "0.1.0"

__all__ = [
    "COSNE",
    "HTSNE",
    "DiagonalWrappedNormal",
    "FullWrappedNormal",
    "Hierarchy",
    "HierarchyEmbedding",
    "HoroPCA",
    "IsotropicWrappedNormal",
    "Lorentz",
    "RiemannianNormal",
    "RoWN",
    "RotatedWrappedNormal",
    "TermPlacer",
    "datasets",
    "distributions",
    "embedding",
    "frechet_mean",
    "geometry",
    "hierarchy",
    "io",
    "nn",
    "optim",
    "placement",
    "plot",
    "reduction",
]

_ROOMS = {
    "COSNE": "reduction",
    "DiagonalWrappedNormal": "distributions",
    "FullWrappedNormal": "distributions",
    "HTSNE": "reduction",
    "Hierarchy": "hierarchy",
    "HierarchyEmbedding": "embedding",
    "HoroPCA": "reduction",
    "IsotropicWrappedNormal": "distributions",
    "Lorentz": "geometry",
    "RiemannianNormal": "distributions",
    "RoWN": "distributions",
    "RotatedWrappedNormal": "distributions",
    "TermPlacer": "placement",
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
