"""The hierarchy that a curator's accepted marks make of another."""

import os
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..._arrays import Indices
from ...hierarchy import CycleError, Hierarchy
from ...hierarchy.edits import Edit, Link, Merge, NewNode, Unlink, edited
from ...hierarchy.names import spelling_key
from ...io.messages import quote, warn
from ...io.options import ReadOptions
from .mentions import Mentions, plain
from .reading import read_marks
from .records import DOUBTFUL, DUPLICATE, MISSING, NEW_TERM, Suggestion, joined


@dataclass(frozen=True)
class Marks:
    """The suggestions that a curator has accepted, and the number of those rejected."""

    accepted: list[Suggestion]
    n_rejected: int = 0

    @classmethod
    def read(
        cls,
        path: str | os.PathLike[str],
        *,
        encoding: str | None = None,
        separator: str | None = None,
        sheet: str | int | None = None,
    ) -> Self:
        """Read the explorer's marks.csv, or a marked sheet of ``rown place`` or ``rown audit``."""
        options = ReadOptions(encoding=encoding, separator=separator, sheet=sheet)
        return cls(*read_marks(path, options))

    def apply(self, hierarchy: Hierarchy) -> Hierarchy:
        """A new hierarchy with the accepted changes, and with the new terms as its last nodes.

        A change that the hierarchy already has is passed over. A mark that does not fit it raises
        a `ValueError` that names its line. docs/review.md gives the rules.
        """
        plan = _Plan(Mentions(hierarchy), self.accepted)
        try:
            new = edited(hierarchy, plan.edits) if plan.edits else hierarchy
        except CycleError as error:
            raise plan.explain(error) from None
        for message in plan.losses:
            warn(message)
        return _without_shortcuts(new, hierarchy)


class _Plan:
    """The edits that some marks ask for, each checked against the hierarchy as it is now."""

    def __init__(self, mentions: Mentions, marks: list[Suggestion]) -> None:
        self._mentions, self._old = mentions, mentions.hierarchy
        self._terms: dict[str, tuple[Suggestion, int]] = {}
        self._pairs = [
            (mark, mentions.find(mark.node, mark.place), self._chosen(mark))
            for mark in marks
            if mark.kind in (MISSING, DOUBTFUL, DUPLICATE)
        ]
        self.losses: list[str] = []
        self.edits: list[Edit] = [e for m in marks if m.kind == NEW_TERM for e in self._add(m)]
        for mark, node, other in self._pairs:
            self.edits += (self._merge if mark.kind == DUPLICATE else self._link)(mark, node, other)

    def _chosen(self, mark: Suggestion) -> int:
        return self._mentions.find(mark.candidates[0], mark.place)

    def _parents(self, node: int) -> list[int]:
        return [self._old.index(name) for name in self._old.parents(self._old.names[node])]

    def _where(self, node: int) -> str:
        parents = " and ".join(map(self._mentions.title, self._parents(node))) or "no node"
        return f"{self._mentions.title(node)} is below {parents}"

    def _add(self, term: Suggestion) -> list[Edit]:
        if not (name := term.node.id):
            raise ValueError(f"{term.place} accepts a term without a name. Give it one.")
        parent, names = self._chosen(term), self._old.names
        first, first_parent = self._terms.setdefault(spelling_key(name), (term, parent))
        if (first.text, first_parent) != (term.text, parent):
            raise ValueError(
                f"{first.place} and {term.place.lower()} both add {quote(name)}, with another "
                "parent or definition. Keep one, or give each a name of its own."
            )
        namesakes = self._mentions.namesakes(term)
        same = [row for row in namesakes if parent in self._parents(row)]
        if same and term.text not in ("", self._old.definitions[same[0]]):
            self.losses.append(
                f"{term.place}: {self._where(same[0])} already, and keeps its own definition."
            )
        if same or first is not term:
            return []
        for row in namesakes:
            is_name_taken = str(names[row]) == self._old.labels[row] == name
            if is_name_taken or str(names[row]) not in term.differs_from:
                also = f", or write {names[row]} in a column differs_from" * (not is_name_taken)
                raise ValueError(
                    f"{term.place} adds {quote(name)}, which exists: {self._where(row)}. If that "
                    "is the same thing, reject the line; to move it, accept it as a doubtful link. "
                    f"If it is another, give the term a name of its own{also}."
                )
        return [NewNode(name, names[parent], term.text, term.synonyms)]

    def _link(self, mark: Suggestion, node: int, parent: int) -> list[Edit]:
        names, parents = self._old.names, self._parents(node)
        if node == parent:
            raise ValueError(f"{mark.place} puts {self._mentions.title(node)} below itself.")
        doubted = mark.doubted and self._mentions.find(mark.doubted, mark.place)
        if doubted == parent or (doubted not in parents and parent in self._old.closure.row(node)):
            return []
        if doubted not in (None, *parents) or not self._knows_parents(mark, node):
            raise ValueError(
                f"{mark.place} is out of date, since {self._where(node)} now, and would keep that "
                "link. Delete the line, or review this model anew."
            )
        unlinked = [] if doubted is None else [Unlink(names[node], names[doubted])]
        return [*unlinked, Link(names[node], names[parent])]

    def _knows_parents(self, mark: Suggestion, node: int) -> bool:
        """Whether each of the node's parents was one at the review, or is from these marks."""
        listed = joined(("", plain(mark.present_parents), ""))
        ours = {other for one, own, other in self._pairs if own == node or one.kind == DUPLICATE}
        return not mark.present_parents or all(
            row in ours
            or any(joined(("", name, "")) in listed for name in self._mentions.names_of(row, plain))
            for row in self._parents(node)
        )

    def _merge(self, mark: Suggestion, gone: int, kept: int) -> list[Edit]:
        lost, definition = self._old.definitions[gone], self._old.definitions[kept]
        if definition and lost not in ("", definition):
            self.losses.append(
                f"{mark.place}: {self._mentions.title(kept)} keeps its own definition. That of "
                f"{self._mentions.title(gone)} is dropped: {lost!r}"
            )
        return [Merge(self._old.names[gone], self._old.names[kept])] * (gone != kept)

    def explain(self, error: CycleError) -> ValueError:
        """The error, with the lines that close the cycle."""
        rows = [self._old.index(name) for name in error.cycle]
        places = [
            mark.place.lower()
            for mark, *ends in self._pairs
            if (any if mark.kind == DUPLICATE else all)(end in rows for end in ends)
        ]
        return ValueError(
            f"Accepting {' and '.join(places)} would make a cycle, from child to parent: "
            f"{' -> '.join(map(self._mentions.title, rows))}. Reject a line, or change its parent."
        )


def _shortcuts(hierarchy: Hierarchy) -> Indices:
    """The links to a parent that is also above another of the child's parents."""
    edges, size = hierarchy.edges, len(hierarchy)
    edges = edges[np.bincount(edges[:, 0])[edges[:, 0]] > 1]
    above = hierarchy.closure.take(edges[:, 1])
    return edges[np.isin(edges @ [size, 1], edges[above.owners, 0] * size + above.values)]


def _without_shortcuts(new: Hierarchy, old: Hierarchy) -> Hierarchy:
    """Remove the links that the marks have made redundant. Those that were so before remain."""
    mentions = Mentions(new)
    before = {
        tuple(mentions.with_id(str(old.names[row]))[0] for row in link) for link in _shortcuts(old)
    }
    links = [(a, b) for a, b in _shortcuts(new).tolist() if (a, b) not in before]
    return edited(new, [Unlink(new.names[a], new.names[b]) for a, b in links]) if links else new
