"""The wording that all readers share."""

import warnings
from inspect import currentframe
from traceback import walk_stack


def option(argument: str) -> str:
    """An argument and its flag, for a message that serves Python and the shell.

    >>> option("label_column")
    'label_column (--label-column)'
    """
    return f"{argument} (--{argument.replace('_', '-')})"


def quote(text: str) -> str:
    """A user's text in a message, cut short if it is long."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def warn(message: str) -> None:
    """Warn at the line of the user's program that asked for the file."""
    package = __name__.partition(".")[0]
    callers = (frame.f_globals.get("__package__") or "" for frame, _ in walk_stack(currentframe()))
    depth = next(i for i, caller in enumerate(callers, 1) if caller.partition(".")[0] != package)
    warnings.warn(message, stacklevel=depth)
