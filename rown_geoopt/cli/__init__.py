"""The ``rown`` command: arguments, progress and messages."""

from . import commands, pictures  # noqa: F401 (each module adds its commands to the program)
from .app import main

__all__ = ["main"]
