"""The hierarchy that a curator's accepted marks make of another."""

from collections.abc import Iterable

from ..io.messages import quote
from ..io.reviews import DOUBTFUL, DUPLICATE, NEW_TERM, Mark
from .hierarchy import Hierarchy
from .names import Name


def rows_by_text(hierarchy: Hierarchy) -> dict[str, int]:
    """Each node under the ways in which a sheet may name it: no label or synonym is among them."""
    rows = {id: row for row, ids in enumerate(hierarchy.former_ids) for id in ids}
    rows |= {str(name).strip(): row for row, name in enumerate(hierarchy.names)}
    return rows | {str(name): row for row, name in enumerate(hierarchy.names)}


def edited(old: Hierarchy, marks: Iterable[Mark]) -> Hierarchy:
    """With new nodes last. Marks that were applied before change nothing."""
    draft = _Draft(old)
    for mark in marks:
        if mark.is_accepted:
            draft.apply(mark)
    return draft.finish()


class _Draft:
    def __init__(self, old: Hierarchy) -> None:
        self._rows, self._n_old = rows_by_text(old), len(old)
        self._names: list[Name] = list(old.names)
        self._labels, self._definitions = list(old.labels), list(old.definitions)
        self._synonyms, self._former_ids = list(old.synonyms), list(old.former_ids)
        self._edges = {(child, parent) for child, parent in old.edges.tolist()}
        self._added: set[tuple[int, int]] = set()
        self._heirs: dict[int, int] = {}

    def apply(self, mark: Mark) -> None:
        if mark.kind == NEW_TERM:
            self._add(mark)
        node, other = self._row(mark, mark.node), self._row(mark, mark.suggested)
        if mark.kind == DUPLICATE:
            self._merge(self._heir(node), self._heir(other))
            return
        self._added.add((node, other))
        if mark.kind == DOUBTFUL:
            self._edges.discard((node, self._row(mark, mark.doubted)))

    def finish(self) -> Hierarchy:
        kept = [row for row in range(len(self._names)) if row not in self._heirs]
        names = [self._names[self._heir(row)] for row in range(len(self._names))]
        edges = [(names[child], names[parent]) for child, parent in self._edges | self._added]
        columns = ("labels", "definitions", "synonyms", "former_ids")
        return Hierarchy._from_edges(
            [(child, parent) for child, parent in edges if child != parent],
            [names[row] for row in kept],
            **{c: {names[row]: getattr(self, f"_{c}")[row] for row in kept} for c in columns},
        )

    def _row(self, mark: Mark, text: str) -> int:
        if text not in self._rows:
            raise ValueError(
                f"Line {mark.line} names {quote(text)}, which is no node of the model. Give the "
                "model that was reviewed; and if a spreadsheet changed the name, restore it."
            )
        return self._rows[text]

    def _add(self, mark: Mark) -> None:
        if not mark.node:
            raise ValueError(f"Line {mark.line} accepts a term without a name. Give it one.")
        row = self._rows.setdefault(mark.node, len(self._names))
        if row == len(self._names):
            self._names.append(mark.node)
            self._labels.append(mark.node)
            self._definitions.append(mark.definition)
            self._synonyms.append(tuple(mark.synonyms))
            self._former_ids.append(())
        elif row >= self._n_old and self._definitions[row] != mark.definition:
            raise ValueError(
                f"Line {mark.line} gives the new term {quote(mark.node)} a second definition. "
                "Give each sense a name of its own."
            )

    def _heir(self, row: int) -> int:
        while row in self._heirs:
            row = self._heirs[row]
        return row

    def _merge(self, gone: int, kept: int) -> None:
        """The node that stays takes over the other's links, its id and its words."""
        if gone == kept:
            return
        self._heirs[gone] = kept
        words = dict.fromkeys([*self._synonyms[kept], self._labels[gone], *self._synonyms[gone]])
        self._synonyms[kept] = tuple(word for word in words if word != self._labels[kept])
        self._former_ids[kept] += (str(self._names[gone]), *self._former_ids[gone])
        self._definitions[kept] = self._definitions[kept] or self._definitions[gone]
