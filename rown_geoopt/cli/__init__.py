"""The ``rown`` command: arguments, progress and messages."""

from . import answers, audit, classify, commands, explore, pictures, placing  # noqa: F401 (each adds its commands)
from .app import main

__all__ = ["main"]
