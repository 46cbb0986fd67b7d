"""The one training loop, and what it takes: pairs, a feed of batches, a recipe and a start."""

from .loop import Epoch

__all__ = ["Epoch"]
