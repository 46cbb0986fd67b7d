"""Graphs and hierarchies: names, edges and closure."""

from .graph import Hierarchy
from .names import Name, UnknownNodeError
from .network import Graph

__all__ = ["Graph", "Hierarchy", "Name", "UnknownNodeError"]
