"""Any name as an identifier of OBO, Turtle or KGCL, which allow no spaces, and back."""

import dataclasses
import re
from urllib.parse import quote, unquote

from ..record import Record

EXPORT_SCHEME = "urn:rown-scheme:hierarchy"
"""It marks the SKOS that `Hierarchy.write` made."""
_URN = "urn:"
"""Before an identifier, it makes an IRI."""
_TEXT, _INTEGER = "rown-name:", "rown-integer:"
_IRI = re.compile(r"https?://[\w.-]+(/[\w.~/-]*)?(#[\w.~-]+)?", re.ASCII)
_PLAIN = re.compile(r"(?!rown-)\w[\w.-]*(:[\w.-]+)?", re.ASCII)


def as_id(name: str | int) -> str:
    """The name itself, if all parsers take it for an id.

    >>> [as_id(name) for name in ("SO:0000704", "Toys > Dolls", 7)]
    ['SO:0000704', 'rown-name:Toys%20%3E%20Dolls', 'rown-integer:7']
    """
    is_fit = isinstance(name, str) and (_PLAIN.fullmatch(name) or _IRI.fullmatch(name))
    return str(name) if is_fit else _encoded(name)


def as_absolute_iri(name: str | int) -> str:
    is_iri = re.fullmatch(r'(\w+://|urn:(?!rown-))[^\0- <>"{}|^`\\]+', str(name))
    return str(name) if is_iri else _URN + _encoded(name)


def _encoded(name: str | int) -> str:
    return f"{_INTEGER}{name}" if isinstance(name, int) else _TEXT + quote(name, safe=":")


def _decoded(id: str) -> str | int:
    """The inverse of `as_id` and of `as_absolute_iri`."""
    bare = id.removeprefix(_URN)
    if re.fullmatch(rf"{_INTEGER}-?[0-9]+", bare):
        return int(bare.removeprefix(_INTEGER))
    return unquote(bare.removeprefix(_TEXT)) if bare.startswith(_TEXT) else id


def with_own_names(record: Record) -> Record:
    """The record of a file that `Hierarchy.write` made, with the names that it was given."""
    words = dict(record.words)
    if "former_ids" in words:
        words["former_ids"] = [list(map(_decoded, ids)) for ids in words["former_ids"]]
    if "relations" in words:
        words["relations"] = [[tuple(map(_decoded, one)) for one in r] for r in words["relations"]]
    names = list(map(_decoded, record.names))
    return dataclasses.replace(record, names=names, words=words)
