"""Graphs and hierarchies: their names, edges, edits and changes."""

from .graph import Graph
from .hierarchy import CycleError, Hierarchy
from .names import Name, UnknownNodeError

__all__ = ["CycleError", "Graph", "Hierarchy", "Name", "UnknownNodeError"]
