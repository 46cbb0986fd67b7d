"""What changed between two releases of a hierarchy."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from .._arrays import Indices
from ..io.atomic import limited_to
from ..io.formats import patches
from ..io.formats.patches import Change
from ..io.relations import IS_A
from .hierarchy import Hierarchy
from .matching import match_rows
from .names import Name, one_line, spelling_key

__all__ = ["Change", "Changes", "compare"]

_OPPOSITES = {
    "added": "removed",
    "removed": "added",
    "merged": "added",
    "link added": "link removed",
    "link removed": "link added",
    "synonym added": "synonym removed",
    "definition added": "definition removed",
}
"""For each kind of edit that a user can make, the kind of change that takes it back."""


@dataclass(frozen=True, repr=False)
class Changes:
    """What `HierarchyEmbedding.update` found. It is false if nothing changed.

    Attributes
    ----------
    added : list[Name]
        The nodes that are new.
    removed : list[Name]
        The old nodes that are gone, and that no node stands for.
    merged : dict[Name, Name]
        The old nodes that are gone, each with the one node that has it among its former ids.
    split : dict[Name, list[Name]]
        The old nodes that are gone, each with the several nodes that replace it.
    moved : dict[Name, tuple[list[Name], list[Name]]]
        The nodes whose parents changed, with the old parents and the new.
    renamed : dict[Name, tuple[str, str]]
        The nodes whose label changed, with the old label and the new.
    new_names : dict[Name, Name]
        The old names of nodes that remain under another: a path that changed, say.
    facts : list[Change]
        All of this one fact at a time, with the changes to links, definitions and synonyms.
    """

    added: list[Name]
    removed: list[Name]
    merged: dict[Name, Name]
    split: dict[Name, list[Name]]
    moved: dict[Name, tuple[list[Name], list[Name]]]
    renamed: dict[Name, tuple[str, str]]
    new_names: dict[Name, Name]
    facts: list[Change]
    _new: Hierarchy = field(compare=False)
    _permissions: int = field(compare=False)

    def __bool__(self) -> bool:
        return bool(self.facts)

    def __repr__(self) -> str:
        always = ("added", "removed", "merged", "moved", "renamed")
        kinds = [*always, *(kind for kind in ("split", "new_names") if getattr(self, kind))]
        shown = [f"{len(getattr(self, kind)):,} {kind}" for kind in kinds]
        worded = {fact.node for fact in self.facts if fact.kind.startswith(("def", "synonym"))}
        if n_reworded := len(worded.difference(self.added)):
            shown.append(f"{n_reworded:,} reworded")
        return f"<Changes: {', '.join(shown)}>"

    def summary(self) -> str:
        """A line for each kind of fact, with its count and its first example."""
        first = {fact.kind: fact for fact in reversed(self.facts)}
        counts = Counter(fact.kind for fact in self.facts)
        counts["split"] = len(self.split)  # it has a fact for each successor
        lines = [
            f"{kind.capitalize():19}{n:>7,}  {'such as ' * (n > 1)}{one_line(first[kind].subject)}"
            for kind, n in (+counts).items()
        ]
        return "\n".join(lines) or "No node, link, label, definition or synonym has changed."

    def write(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the facts as a table (``.csv`` or ``.xlsx``), or as a patch in KGCL (``.kgcl``).

        Only an earlier file of changes is replaced, unless ``force`` is set.
        """
        with limited_to(self._permissions):
            patches.write_changes(path, self.facts, force)

    def undoes(self, own: Iterable[Change]) -> list[Change]:
        """Those of the user's ``own`` earlier changes that these take back.

        An added node is also lost if a release gives its id to a term with another label.
        """
        found = {_key(fact) for fact in self.facts}
        for name, labels in self.renamed.items():
            if len(set(map(spelling_key, labels))) > 1:
                found.add(_key(Change("removed", name, "")))
        return [
            fact
            for fact in map(self._under_new_names, own)
            if _key(fact._replace(kind=_OPPOSITES.get(fact.kind, ""))) in found
            and not self._is_implied(fact)
        ]

    def surviving(self, own: Iterable[Change]) -> list[Change]:
        """The others, under the nodes' new names."""
        undone = set(self.undoes(own := list(own)))
        return [fact for fact in map(self._under_new_names, own) if fact not in undone]

    def recorded(self, own: Iterable[Change]) -> list[Change]:
        """The user's ``own`` changes, after these, which the user made too."""
        return self.surviving(own) + [fact for fact in self.facts if fact.kind in _OPPOSITES]

    def _under_new_names(self, fact: Change) -> Change:
        parent = None if fact.parent is None else self.new_names.get(fact.parent, fact.parent)
        return fact._replace(node=self.new_names.get(fact.node, fact.node), parent=parent)

    def _is_implied(self, fact: Change) -> bool:
        """A link still holds if a release puts a node between its ends."""
        is_link = fact.kind == "link added" and fact.node in self._new
        return is_link and fact.parent in self._new.ancestors(fact.node)


def _key(fact: Change) -> tuple[str, str, str]:
    other = fact.parent if fact.kind.startswith("link") else None
    text = (fact.new or fact.old) if fact.kind.startswith("synonym") else None
    return fact.kind, str(fact.node), str(other if text is None else text)


def compare(old: Hierarchy, new: Hierarchy) -> tuple[Changes, Indices]:
    """The changes, and for each node of ``new`` the old row that it starts from, or -1."""
    rows = match_rows(old, new)
    same = {row: node for node, row in enumerate(rows.tolist()) if row >= 0}
    heirs: dict[str, list[int]] = {}
    for node, ids in enumerate(new.former_ids):
        for id in ids:
            heirs.setdefault(id, []).append(node)
    gone = {row: heirs.get(str(name), []) for row, name in enumerate(old) if row not in same}
    facts = [
        *_of_nodes(old, new, rows, gone),
        *_of_links(old, new, same),
        *_of_words(old, new, rows),
    ]
    relinked = {fact.node for fact in facts if fact.kind.startswith("link")}
    kept = [(old.names[row], row, new.names[node], node) for row, node in same.items()]
    changes = Changes(
        added=new._named(np.flatnonzero(rows < 0)),
        removed=old._named(row for row, nodes in gone.items() if not nodes),
        merged={old.names[row]: new.names[to[0]] for row, to in gone.items() if len(to) == 1},
        split={old.names[row]: new._named(to) for row, to in gone.items() if len(to) > 1},
        moved={
            name: (old._named(old._parents.row(row)), new._named(new._parents.row(node)))
            for _, row, name, node in kept
            if name in relinked
        },
        renamed={f.node: (str(f.old), str(f.new)) for f in facts if f.kind == "renamed"},
        new_names={former: name for former, _, name, _ in kept if former != name},
        facts=facts,
        _new=new,
        _permissions=old._permissions & new._permissions,
    )
    for row, nodes in gone.items():
        rows[[node for node in nodes if rows[node] < 0][:1]] = row
    return changes, rows


def _of_nodes(
    old: Hierarchy, new: Hierarchy, rows: Indices, gone: dict[int, list[int]]
) -> Iterator[Change]:
    parents = new.deepest_parent.tolist()
    for node, row in enumerate(rows.tolist()):
        name, label = _titled(new, node)
        if row < 0:
            above = _titled(new, parents[node]) if parents[node] >= 0 else (None, None)
            yield Change("added", name, label, *above)
            continue
        if old.labels[row] != label:
            yield Change("renamed", name, label, old=old.labels[row], new=label)
        if str(old.names[row]) != str(name):
            yield Change("new name", name, label, old=old.names[row], new=name)
    for row, nodes in gone.items():
        if not nodes:
            yield Change("removed", *_titled(old, row))
        for heir in new._named(nodes):
            yield Change("split" if len(nodes) > 1 else "merged", *_titled(old, row), new=heir)


def _of_links(old: Hierarchy, new: Hierarchy, same: dict[int, int]) -> Iterator[Change]:
    """A node that remains goes by its new name."""
    before = {(same.get(c, ~c), same.get(p, ~p)): (c, p) for c, p in old.edges.tolist()}
    after = dict.fromkeys((child, parent) for child, parent in new.edges.tolist())
    for child, parent in (edge for edge in after if edge not in before):
        ends = *_titled(new, child), *_titled(new, parent)
        yield Change("link added", *ends, relation=_relation(new, child, parent))
    for edge, rows in before.items():
        if edge not in after:
            low, high = (_titled(new, end) if end >= 0 else _titled(old, ~end) for end in edge)
            yield Change("link removed", *low, *high, relation=_relation(old, *rows))


def _of_words(old: Hierarchy, new: Hierarchy, rows: Indices) -> Iterator[Change]:
    for node, row in enumerate(rows.tolist()):
        title = _titled(new, node)
        before, after = old.definitions[row] if row >= 0 else "", new.definitions[node]
        if before != after:
            how = "changed" if before and after else "added" if after else "removed"
            yield Change(f"definition {how}", *title, old=before or None, new=after or None)
        had, has = old.synonyms[row] if row >= 0 else (), new.synonyms[node]
        yield from (Change("synonym added", *title, new=text) for text in has if text not in had)
        yield from (Change("synonym removed", *title, old=text) for text in had if text not in has)


def _titled(hierarchy: Hierarchy, row: int) -> tuple[Name, str]:
    return hierarchy.names[row], hierarchy.labels[row]


def _relation(hierarchy: Hierarchy, child: int, parent: int) -> str:
    name = str(hierarchy.names[parent])
    return next((how for how, other in hierarchy.relations[child] if other == name), IS_A)
