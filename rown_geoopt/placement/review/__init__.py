"""A curator's review: suggested changes, their sheets, and the marks that accept them."""

from .marks import Marks
from .records import Finding

__all__ = ["Finding", "Marks"]
