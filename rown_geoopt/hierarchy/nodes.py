"""The named nodes that a graph and a hierarchy both have."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from .names import Directory, Name, as_name
from .words import Words


class Nodes:
    """They are numbered by their place in `names`, which is also their row in an embedding."""

    _words: Words = {}  # noqa: RUF012 (for graphs, and the pickles of releases that had none)

    def __init__(self, names: Sequence[Name], labels: Sequence[str | None] | None) -> None:
        self._names = [as_name(name) for name in names]
        self._numbers = {name: number for number, name in enumerate(self._names)}
        if len(self._numbers) < len(self._names):
            repeated = next(n for i, n in enumerate(self._names) if self._numbers[n] != i)
            raise ValueError(f"Two nodes are named {repeated!r}; names must be distinct.")
        self._labels = _fill_labels(self._names, labels)

    def __len__(self) -> int:
        return len(self._names)

    def __iter__(self) -> Iterator[Name]:
        return iter(self._names)

    def __contains__(self, name: object) -> bool:
        return name in self._numbers

    @property
    def names(self) -> list[Name]:
        """The name of each node. The list is shared, not copied: leave it as it is."""
        return self._names

    @property
    def labels(self) -> list[str]:
        """The text to show for each node. The list is shared, not copied: leave it as it is."""
        return self._labels

    def index(self, name: Name) -> int:
        """The number of the node with this name, or else of the only one that goes by it.

        A label comes first. Then a synonym will do, a former id, or another spelling of an id:
        ``SO_0000704``, or the end of an IRI. An unknown or ambiguous word raises a `KeyError` that
        lists the nodes which may have been meant.
        """
        return self._numbers[name] if name in self._numbers else self._lookup.find(name)

    @cached_property
    def _lookup(self) -> Directory:
        return Directory(self._names, self._labels, self._words)


def _fill_labels(names: list[Name], labels: Sequence[str | None] | None) -> list[str]:
    if labels is None:
        return list(map(str, names))
    if len(labels) != len(names):
        raise ValueError(
            f"There are {len(labels):,} labels for {len(names):,} names; give one for each node, "
            "or None where the name will do."
        )
    pairs = zip(names, labels, strict=True)
    return [str(name if label is None or label == "" else label) for name, label in pairs]
