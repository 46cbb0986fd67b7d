"""Files in and out. The readers load when first used."""

import importlib
from typing import TYPE_CHECKING, Any

from .atomic import require_writable, write_atomically

if TYPE_CHECKING:
    from .graphs import Graph, read_graph
    from .points import Points, read_points

__all__ = ["Graph", "Points", "read_graph", "read_points", "require_writable", "write_atomically"]

_MODULES = {"Graph": "graphs", "read_graph": "graphs", "Points": "points", "read_points": "points"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
