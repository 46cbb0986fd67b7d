"""The graph: names, parents and closure."""

from .graph import Hierarchy
from .names import Name, UnknownNodeError

__all__ = ["Hierarchy", "Name", "UnknownNodeError"]
