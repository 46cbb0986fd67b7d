"""Named nodes with their words, without edges."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from ..io.atomic import PUBLIC
from . import words
from .names import Directory, Name, as_name


class Nodes:
    """The nodes of a `Graph`, which explains the arguments, or the words of a corpus."""

    def __init__(
        self,
        names: Sequence[Name],
        labels: Sequence[str | None] | None = None,
        **texts: Iterable[Any] | None,
    ) -> None:
        self._names = [as_name(name) for name in names]
        self._numbers = {name: number for number, name in enumerate(self._names)}
        if len(self._numbers) < len(self._names):
            repeated = next(n for i, n in enumerate(self._names) if self._numbers[n] != i)
            raise ValueError(f"Two nodes are named {repeated!r}; names must be distinct.")
        self._labels = words.fill_labels(self._names, labels)
        self._words = words.collect(self._names, **texts)
        self._permissions = PUBLIC
        """Those of the file that it came from, which a file written from it must not exceed."""

    def __len__(self) -> int:
        return len(self._names)

    def __iter__(self) -> Iterator[Name]:
        return iter(self._names)

    def __contains__(self, name: object) -> bool:
        return name in self._numbers

    @property
    def names(self) -> list[Name]:
        """The name of each node."""
        return self._names

    @property
    def labels(self) -> list[str]:
        """The text to show for each node."""
        return self._labels

    @cached_property
    def definitions(self) -> list[str]:
        """Each node's definition, or ``""``."""
        return self._column("definitions")

    @cached_property
    def synonyms(self) -> list[tuple[str, ...]]:
        """Each node's synonyms."""
        return self._column("synonyms")

    @cached_property
    def related_synonyms(self) -> list[tuple[str, ...]]:
        """Each node's related, broader and narrower terms. They help a search, but name nothing."""
        return self._column("related_synonyms")

    @cached_property
    def former_ids(self) -> list[tuple[str, ...]]:
        """The retired ids that each node stands for. An id that several nodes have was split."""
        return self._column("former_ids")

    @cached_property
    def relations(self) -> list[tuple[tuple[str, str], ...]]:
        """Each node's links of other kinds than is-a, as pairs such as ``("part_of", name)``."""
        return self._column("relations")

    def _column(self, kind: str) -> list[Any]:
        return self._words.get(kind) or [words.BLANKS[kind]] * len(self)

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
