"""The ``rown`` command: arguments, progress and messages."""

from . import answers, commands  # noqa: F401 (each module adds its commands to the program)
from .app import main

__all__ = ["main"]
