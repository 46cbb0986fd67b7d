"""Pictures of hyperbolic data, with matplotlib."""

from .figures import comparison, picture, require_picture_path, save
from .panels import densities, disk, plane
from .scene import Scene

__all__ = [
    "Scene",
    "comparison",
    "densities",
    "disk",
    "picture",
    "plane",
    "require_picture_path",
    "save",
]
