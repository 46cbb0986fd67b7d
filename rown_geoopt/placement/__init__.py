"""Place new terms in a hierarchy from their text."""

from .audit import Finding
from .placer import Placement, TermPlacer

__all__ = ["Finding", "Placement", "TermPlacer"]
