"""Place new terms in a hierarchy from their text."""

from .placer import Placement, TermPlacer

__all__ = ["Placement", "TermPlacer"]
