"""Hierarchies from files: one module for each format, and here the choice among them."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ..._arguments import require_choice, require_integer
from ..messages import option
from ..source import decode, reading
from ..table import Column
from ..workbook import is_workbook
from .doubts import voice_doubts
from .graph import Graph, Source
from .graphml import read_graphml
from .json_text import read_json
from .ncbi import read_ncbi
from .newick import read_newick
from .nexus import read_nexus
from .obo import read_obo
from .rdf import read_rdf
from .relations import as_relations, mention_unheeded
from .signatures import declared_encoding, format_of, require_readable
from .tables import read_tabular

__all__ = ["Graph", "read_graph"]


class _Format(NamedTuple):
    read: Callable[..., Graph]
    """Takes a `Source`, and the ``options`` by name."""
    options: Sequence[str] = ()


_WORDS = ["definition_column", "synonym_column"]
_COLUMNS = ["child_column", "parent_column", "label_column", *_WORDS]
_TABLES = {
    "edges": [*_COLUMNS, "relations"],
    "paths": _WORDS,
    "codes": ["child_column", "label_column", *_WORDS],
    "outline": _WORDS,
}
"""The formats of a file that has no signature, with their options."""
_FORMATS = {
    "obo": _Format(read_obo, ["relations"]),
    "json": _Format(read_json, [*_COLUMNS, "relations"]),
    "graphml": _Format(read_graphml, [*_COLUMNS, "tree"]),
    "rdf": _Format(read_rdf, ["relations"]),
    "newick": _Format(read_newick, ["tree"]),
    "nexus": _Format(read_nexus, ["tree"]),
    "ncbi": _Format(read_ncbi, ["encoding"]),
}
_ENDINGS = {".nwk": "newick", ".newick": "newick", ".ttl": "rdf", ".nt": "rdf"}


def read_graph(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    child_column: Column | None = None,
    parent_column: Column | None = None,
    label_column: Column | None = None,
    definition_column: Column | None = None,
    synonym_column: Column | None = None,
    tree: int | None = None,
    encoding: str | None = None,
    relations: str | Sequence[str] | None = None,
) -> Graph:
    """The names, edges, labels and words in a file. `Hierarchy.read` explains the arguments."""
    if format is not None:
        require_choice(option("format"), format, [*_TABLES, *_FORMATS])
    if tree is not None:
        require_integer(option("tree"), tree)
    columns = child_column, parent_column, label_column, definition_column, synonym_column
    options: dict[str, Any] = dict(zip(_COLUMNS, columns, strict=True))
    options |= {"tree": tree, "encoding": encoding, "relations": as_relations(relations)}
    with reading(path) as content:
        is_text = not is_workbook(content)
        text = decode(content, encoding or declared_encoding(content)) if is_text else ""
        graph = _read(Source(Path(path).expanduser(), content, text), format, options)
    voice_doubts(graph.names, graph.edges, graph.labels, graph._account)
    return graph


def _read(source: Source, format: str | None, options: dict[str, Any]) -> Graph:
    given = [name for name, value in options.items() if value is not None and name != "encoding"]
    if format is None:
        require_readable(source.text)
        format = format_of(source.text) or _ENDINGS.get(source.path.suffix.lower())
        if format == "ncbi" and set(given) & set(_COLUMNS[:3]):  # it is a table like any
            format = None
    known = _FORMATS.get(format or "")
    for name in given:
        if name not in (known.options if known else _TABLES[format or "edges"]):
            if name != "relations":
                raise ValueError(f"{option(name)} does not apply to {format or 'a table'}.")
            mention_unheeded(options[name] if known else None)
    if known:
        return known.read(source, **{name: options[name] for name in known.options})
    return read_tabular(source, format, options["relations"], {c: options[c] for c in _COLUMNS})
