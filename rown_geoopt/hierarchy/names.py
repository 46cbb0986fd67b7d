"""Node names: what counts as one, and what to say about an unknown one."""

import difflib
import numbers
from collections.abc import Iterable

Name = str | int


class UnknownNodeError(KeyError, ValueError):
    """No node has the given name. The message suggests near ones."""

    def __str__(self) -> str:
        return str(self.args[0])  # a KeyError would quote it


def as_name(value: object) -> Name:
    """``value`` as a plain string or integer, the two kinds that a model file can store."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        return int(value)
    raise ValueError(
        f"A node's name must be a string or an integer, got {value!r}. Convert it with str(); "
        "for a root, give no edge to a missing parent."
    )


def unknown_node(name: object, names: Iterable[Name]) -> UnknownNodeError:
    """The error for ``name``, with up to five names that begin like it or resemble it."""
    wanted = str(name).casefold().replace(" ", "_")
    known = {str(other).casefold().replace(" ", "_"): other for other in names}
    begins = sorted(
        (key for key in known if key.startswith(wanted)),
        key=lambda key: (key[len(wanted) :][:1].isalnum(), len(key), key),
    )
    near = begins[:5] or difflib.get_close_matches(wanted, known, n=5, cutoff=0.7)
    if near:
        hint = f"Did you mean {', '.join(repr(known[key]) for key in near)}?"
    else:
        hint = f"Names look like {next(iter(known.values()))!r}."
    return UnknownNodeError(f"There is no node {name!r}. {hint}")
