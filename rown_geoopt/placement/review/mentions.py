"""Which node of a hierarchy a sheet means."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from decimal import Decimal, InvalidOperation
from functools import cached_property

from ...hierarchy import Hierarchy
from ...hierarchy.names import UnknownNodeError, spelling_key
from ...io.messages import quote, some
from ..terms import Words
from .records import Mention, Suggestion

Rows = dict[Hashable, list[int]]


class Mentions:
    """Finds the nodes that a sheet mentions, and refuses a mention that has two readings."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self.hierarchy = hierarchy
        self._by_id = self._rows_by(lambda row: hierarchy.former_ids[row])
        self._by_id |= {str(name).strip(): [row] for row, name in enumerate(hierarchy.names)}

    def _rows_by(self, keys: Callable[[int], Iterable[Hashable]]) -> Rows:
        rows: Rows = defaultdict(list)
        for row in range(len(self.hierarchy)):
            for key in set(keys(row)):
                rows[key].append(row)
        return dict(rows)

    @cached_property
    def _by_label(self) -> Rows:
        return self._rows_by(lambda row: [plain(self.hierarchy.labels[row])])

    @cached_property
    def _by_number(self) -> Rows:
        return self._rows_by(lambda row: _as_number(str(self.hierarchy.names[row])))

    @cached_property
    def _by_spelling(self) -> Rows:
        return self._rows_by(lambda row: self.names_of(row, spelling_key))

    def names_of(self, row: int, key: Callable[[str], str]) -> set[str]:
        """The keys of a node's label, with and without WordNet's ending, and of its synonyms."""
        label, synonyms = self.hierarchy.labels[row], self.hierarchy.synonyms[row]
        return set(map(key, {label, Words.of(label).names[0], *synonyms}))

    def title(self, row: int) -> str:
        """A node in a message."""
        name, label = str(self.hierarchy.names[row]), self.hierarchy.labels[row]
        return quote(name) if name.endswith(label) else f"{quote(label)} ({name})"

    def with_id(self, id: str) -> list[int]:
        """The node with this id, or else those that have it as a former one."""
        return self._by_id.get(id.strip(), [])

    def namesakes(self, term: Suggestion) -> list[int]:
        """The nodes that have one of a new term's names, perhaps as a plural or in CamelCase."""
        keys = (spelling_key(name) for name in (term.node.id, *term.synonyms) if name)
        return list(dict.fromkeys(row for key in keys for row in self._by_spelling.get(key, [])))

    def find(self, mention: Mention, place: str) -> int:
        """The row of the one node that both the id and the label fit."""
        id, label = mention.id.strip(), plain(mention.label)
        if not id:
            return self._only(self._labelled(mention.label, place), mention.label, place)
        # A spreadsheet takes an id such as 1.10 or 007 for a number, and writes 1.1 or 7.
        alike = [row for number in _as_number(id) for row in self._by_number.get(number, [])]
        rows = self.with_id(id)
        if not label:
            is_exact = rows and id.endswith("0") and "." in id
            rows = rows if is_exact else list(dict.fromkeys(rows + alike))
            return self._only(rows or self._labelled(id, place), id, place)
        rows = rows or alike or self._labelled(id, place)
        bearers = self._by_label.get(label) or [r for r in rows if label in self.names_of(r, plain)]
        if agreeing := [row for row in rows if row in bearers or label == plain(id)]:
            return self._only(agreeing, id, place)
        raise ValueError(
            f"{place} gives the id {quote(id)} with the label {quote(mention.label)}, but that id "
            f"is {self.title(rows[0])}. Empty the cell that is wrong; the other is enough."
        )

    def _labelled(self, text: str, place: str) -> list[int]:
        if not text:
            raise ValueError(f"{place} leaves a node out. Fill in its id or its label.")
        try:
            return self._by_label.get(plain(text)) or [self.hierarchy.index(text)]
        except UnknownNodeError as error:
            raise ValueError(
                f"{place} names {quote(text)}, which picks out no node of this model. Give the "
                f"model that was reviewed, or correct the cell. {error}"
            ) from None

    def _only(self, rows: list[int], text: str, place: str) -> int:
        if len(rows) > 1:
            raise ValueError(
                f"{place} names {quote(text)}, which may be any of "
                f"{some([self.hierarchy.names[row] for row in rows])}. Give the id and the label."
            )
        return rows[0]


def plain(text: str) -> str:
    """Without the case and the spacing, which a spreadsheet or a typist may change."""
    return " ".join(text.replace("_", " ").casefold().split())


def _as_number(text: str) -> list[Decimal]:
    """The text's value, if it is a number; or else nothing."""
    with contextlib.suppress(InvalidOperation):
        if (number := Decimal(text.replace(",", "."))).is_finite():
            return [number]
    return []
