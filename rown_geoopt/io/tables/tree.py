"""The nodes of paths, levels and outlines, where a name is unique only below its parent."""

import itertools
from collections import Counter
from collections.abc import Iterable

from ..limits import require_nodes, require_pairs, require_size
from ..messages import quote, warn
from ..record import Builder, Record
from ..shape import doubt_shape
from .proof import doubt_lone_nodes, doubt_lookalikes, look_of
from .rows import Row
from .table import Table
from .words import WordColumns, add_label, add_words

TOP = -1
"""The parent of a root."""


class Tree:
    """Numbers the nodes as they come, and in the end names each by its id, or else by its path."""

    def __init__(self, table: Table, joint: str = " > ") -> None:
        self._table, self._joint = table, joint
        self._numbers: dict[tuple[int, str], int] = {}
        self._labels: list[str] = []
        self._codes: dict[int, str] = {}
        self._ends: list[tuple[int, Row, str]] = []

    def below(self, parent: int, label: str, code: str = "") -> int:
        """The child with this code, or without one this label. It is added if it is new."""
        node = self._numbers.setdefault((parent, code or label), len(self._numbers))
        if node == len(self._labels):
            require_nodes(node + 1)
            self._labels.append(label)
        if code:
            self._codes[node] = code
            self._labels[node] = self._labels[node] or label
        return node

    def follow(self, labels: Iterable[str]) -> int:
        node = TOP
        for label in labels:
            node = self.below(node, label)
        return node

    def describe(self, node: int, row: Row, id: str = "", label: str = "") -> None:
        """Say which node a row is about."""
        if node == TOP:
            if row.filled not in (["."], ["/"], ["./"]):
                cause = f"Line {row.line}, {quote(' '.join(row.filled))}, has no path."
                self._table.doubt(f"{cause} Give it one, or delete it.")
            return
        self._ends.append((node, row, id))
        self._labels[node] = label or self._labels[node]

    def record(self, words: WordColumns) -> Record:
        options, builder = self._table.options, Builder()
        names, title = self._names(), self._title()
        rows = {node: row for node, row, _ in self._ends}
        for node, (parent, _) in enumerate(self._numbers):
            if node != title:
                add_label(
                    builder, names[node], self._labels[node], rows.get(node, self._ends[0][1])
                )
            if parent != TOP:
                builder.add_edge(names[node], names[parent])
        named = ((names[node], row) for node, row, _ in self._ends if node != title)
        add_words(builder, self._table, words, named)
        record = builder.record("two or more levels")
        doubt_lone_nodes(record, options.as_is)
        doubt_shape(record, options)
        self._doubt_siblings()
        return record

    def _names(self) -> list[str]:
        depths, lengths = list[int](), list[int]()
        for parent, key in self._numbers:  # long paths are refused before they are built
            depths.append(1 + (depths[parent] if parent != TOP else 0))
            lengths.append(len(key) + 3 + (lengths[parent] if parent != TOP else 0))
        require_pairs(sum(depths) - len(depths))
        ids = {(node, id) for node, _, id in self._ends if id}
        if len(own := dict(ids)) < len(ids):
            cause = (
                "Some paths have several ids. Give each one id, or they are named by their paths."
            )
            self._table.doubt(cause)
            own = {}
        if len(set(self._codes.values())) == len(self._codes):
            own = self._codes | own
        if len(own) == len(self._labels):
            return [own[node] for node in range(len(own))]
        require_size(sum(lengths))
        paths: list[str] = []
        for parent, key in self._numbers:
            paths.append(key if parent == TOP else paths[parent] + self._joint + key)
        return [own.get(node, path) for node, path in enumerate(paths)]

    def _title(self) -> int | None:
        """A first node without children, which a blank line or the lack of an id sets apart."""
        if len(self._ends) < 3 or self._table.header or self._table.options.as_is:
            return None
        (node, first, id), (_, second, _), *_ = self._ends
        gaps = sum(b.is_apart_from(a) for (_, a, _), (_, b, _) in itertools.pairwise(self._ends))
        is_lone = node == 0 and not id and all(parent != 0 for parent, _ in self._numbers)
        is_apart = (gaps == 1 and second.is_apart_from(first)) or all(e[2] for e in self._ends[1:])
        if not (is_lone and is_apart and len(first.filled) == 1):
            return None
        warn(f"Line {first.line}, {quote(first.filled[0])}, was left out as a title.")
        return node

    def _doubt_siblings(self) -> None:
        """The totals of a pivot table, and a node that is spelt in two ways."""
        as_is, parents = self._table.options.as_is, {parent for parent, _ in self._numbers}
        for node, (parent, key) in enumerate(self._numbers):
            head, _, last = key.rpartition(" ")
            if last.lower() == "total" and node not in parents and (parent, head) in self._numbers:
                self._table.doubt(f"{quote(key)} looks like a row of totals; delete it.")
        counts = Counter((parent, look_of(key)) for parent, key in self._numbers)
        for parent in {parent for (parent, _), count in counts.items() if count > 1}:
            siblings = [key for above, key in self._numbers if above == parent]
            doubt_lookalikes(siblings, siblings, as_is)
