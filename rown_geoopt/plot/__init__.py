"""Pictures of hyperbolic data, with matplotlib."""

from .explorer import Explorer, explore
from .figures import comparison, picture
from .files import require_picture_path, save
from .panels import densities, disk, plane
from .placed import placements
from .scene import Scene

__all__ = [
    "Explorer",
    "Scene",
    "comparison",
    "densities",
    "disk",
    "explore",
    "picture",
    "placements",
    "plane",
    "require_picture_path",
    "save",
]
