"""The wording that all readers share."""

import warnings
from collections.abc import Sequence
from inspect import currentframe
from traceback import walk_stack

AS_GRAPH = "To embed a network as it is, use Graph and GraphEmbedding (rown embed --graph)."


def option(argument: str) -> str:
    """An argument and its flag, for a message that serves Python and the shell.

    >>> option("label_column")
    'label_column (--label-column)'
    """
    return f"{argument} (--{argument.replace('_', '-')})"


def quote(text: str) -> str:
    """A user's text in a message, cut short if it is long."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def some(texts: Sequence[object]) -> str:
    """The first few of a user's names.

    >>> some("abcde")
    "'a', 'b', 'c' and 2 more"
    """
    more = f" and {len(texts) - 3:,} more" * (len(texts) > 3)
    return ", ".join(quote(str(text)) for text in texts[:3]) + more


def doubt(cause: str, as_is: bool) -> None:
    """Refuse a reading that is probably not what the user meant, unless they say that it is."""
    if not as_is:
        raise ValueError(f"{cause} If the file is right as it is, set {option('as_is')}.")


def warn(message: str) -> None:
    """Warn at the line of the user's program that asked for the file."""
    package = __name__.partition(".")[0]
    callers = (frame.f_globals.get("__package__") or "" for frame, _ in walk_stack(currentframe()))
    depth = next(i for i, caller in enumerate(callers, 1) if caller.partition(".")[0] != package)
    warnings.warn(message, stacklevel=depth)
