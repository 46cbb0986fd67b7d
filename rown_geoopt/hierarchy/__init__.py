"""Graphs and hierarchies: their names, edges, edits and changes."""

from .changes import Changes
from .graph import Graph
from .hierarchy import CycleError, Hierarchy
from .names import Name, UnknownNodeError

__all__ = ["Changes", "CycleError", "Graph", "Hierarchy", "Name", "UnknownNodeError"]
