"""Pictures of hyperbolic data, with matplotlib."""

from ..io.pictures import require_picture_path
from .explorer import Explorer, explore
from .figures import comparison, picture
from .files import save
from .layouts import lay_out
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
    "lay_out",
    "picture",
    "placements",
    "plane",
    "require_picture_path",
    "save",
]
