"""The changes between two hierarchies, as a table or in KGCL, the language of ontology patches."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..atomic import write_atomically
from ..messages import quote, some, warn
from ..outputs import Output, ending_of
from ..relations import IS_A
from ..sheets import sheet_output, write_sheet
from .identifiers import as_id


class Change(NamedTuple):
    """One fact that differs between two hierarchies. It is a row of the table of changes."""

    kind: str
    """Of a node: added, removed, merged, split, renamed or new name. Otherwise link added or
    removed, synonym added or removed, or definition added, changed or removed."""
    node: str | int
    label: str
    parent: str | int | None = None
    """That of a link, or the deepest of an added node."""
    parent_label: str | None = None
    old: str | int | None = None
    new: str | int | None = None
    """A text, a name, or the successor of a node that was merged or split."""
    relation: str | None = None
    """The kind of a link."""

    @property
    def subject(self) -> str:
        """What changed, in words."""
        text = _title(self.node, self.label)
        if self.parent is not None:
            text += f" below {_title(self.parent, self.parent_label or '')}"
        if self.kind in ("merged", "split"):
            return f"{text} into {quote(str(self.new))}{' and others' * (self.kind == 'split')}"
        ends = [quote(str(end)) for end in (self.old, self.new) if end is not None]
        return f"{text}: {' to '.join(ends)}" if ends else text

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}"


def _title(name: str | int, label: str) -> str:
    return repr(name) if str(name).endswith(label) else f"{name!r} ({label})"


_HEADER = ["change", "name", "label", "parent", "parent_label", "from", "to", "relation"]
_STATEMENTS = {
    "added": "create node {node} {label}",
    "renamed": "rename {node} from {old} to {new}",
    "link added": "create edge {node} {relation} {parent}",
    "link removed": "delete edge {node} {relation} {parent}",
    "definition added": "add definition {new} to {node}",
    "definition changed": "change definition of {node} from {old} to {new}",
    "definition removed": "remove definition for {node}",
    "synonym added": "create exact synonym {new} for {node}",
    "synonym removed": "remove synonym {old} for {node}",
    "merged": "obsolete {node} with replacement {successor}",
    "split": "obsolete {node}",
    "removed": "obsolete {node}",
}
"""In an order in which they can be applied."""


def _is_patch(path: Path) -> bool:
    verbs = tuple(statement.partition("{")[0].encode() for statement in _STATEMENTS.values())
    return all(line.startswith(verbs) for line in path.read_bytes().splitlines())


_EARLIER = _HEADER[:3] + _HEADER[5:7]
_TABLE = sheet_output("a table of changes", lambda rows: rows[0] in (_HEADER, _EARLIER))
_OUTPUTS = {".csv": _TABLE, ".xlsx": _TABLE, ".kgcl": Output("a patch in KGCL", _is_patch)}


def require_changes_path(path: str | os.PathLike[str], force: bool = False) -> None:
    """Raise the error that `write_changes` would, before long work depends on it."""
    _OUTPUTS[ending_of(path, _OUTPUTS)].require(path, force)


def write_changes(path: str | os.PathLike[str], facts: Sequence[Change], force: bool) -> None:
    require_changes_path(path, force)
    if Path(path).suffix.lower() == ".kgcl":
        write_atomically(path, _as_kgcl(facts).encode())
    else:
        rows = [[None if cell is None else str(cell) for cell in fact] for fact in facts]
        write_sheet(path, [_HEADER, *rows])


def _as_kgcl(facts: Sequence[Change]) -> str:
    """A patch is applied to the old hierarchy, so a node goes by the name that it had there."""
    old_names = {fact.node: fact.old for fact in facts if fact.kind == "new name"}
    lines: dict[str, list[str]] = {kind: [] for kind in _STATEMENTS}
    changed = []

    def entity(name: object) -> str:
        id = as_id(str(old_names.get(name, name)))  # type: ignore[call-overload]
        return f"<{id}>" if "://" in id else id

    for fact in (fact for fact in facts if fact.kind in _STATEMENTS):
        statement = _STATEMENTS[fact.kind]
        texts = {
            f: str(getattr(fact, f)) for f in ("label", "old", "new") if f"{{{f}}}" in statement
        }
        changed += [text for text in texts.values() if re.search("['\n\r]", text)]
        line = statement.format(
            node=entity(fact.node),
            parent=entity(fact.parent),
            successor=entity(fact.new),
            relation="rdfs:subClassOf" if fact.relation == IS_A else _predicate(fact.relation),
            **{field: _literal(text) for field, text in texts.items()},
        )
        lines[fact.kind].append(line + "\n")
    if changed:
        warn(
            f"KGCL can hold no apostrophe or line break, so ’ and a space stand for them in "
            f"{some(changed)}. A table of changes keeps them."
        )
    return "".join(dict.fromkeys(line for group in lines.values() for line in group))


def _predicate(relation: str | None) -> str:
    return {"part_of": "BFO:0000050", "has_part": "BFO:0000051"}.get(relation or "", str(relation))


def _literal(text: str) -> str:
    return "'{}'".format(re.sub("[\n\r]+", " ", text).replace("'", "’"))
