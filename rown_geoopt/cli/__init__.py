"""The ``rown`` command: arguments, progress and messages."""

from . import commands, explore, pictures  # noqa: F401 (each adds its commands to the program)
from .app import main

__all__ = ["main"]
