"""Hierarchies from files: one module for each format, and here the choice among them."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from ..._arguments import require_choice, require_integer
from ..messages import option
from ..source import decode, reading
from ..table import Column
from ..workbook import is_workbook
from .graph import Graph, Source
from .graphml import read_graphml
from .ncbi import read_ncbi
from .newick import read_newick
from .obo import read_obo
from .rdf import read_rdf
from .tables import read_tabular

__all__ = ["Graph", "read_graph"]


class _Format(NamedTuple):
    read: Callable[..., Graph]
    """Takes a `Source`, and the ``options`` by name."""
    signature: str
    """A pattern that the start of such a file holds. The first format to match is taken."""
    options: Sequence[str] = ()


_COLUMNS = ["child_column", "parent_column", "label_column"]
_WORDS = ["definition_column", "synonym_column"]
_TABLES = {"edges": _COLUMNS + _WORDS, "paths": _WORDS}
"""The formats of a file that has no signature, with their options."""
_FORMATS = {
    "obo": _Format(read_obo, r"(?m)^ *(format-version:|\[Term\] *$)"),
    "graphml": _Format(read_graphml, r"(?s)\A\s*(<[?!].*)?<graphml\b", _COLUMNS + _WORDS),
    "rdf": _Format(
        read_rdf,
        r"(?m)\A\s*<(\?xml|!|rdf:)|^ *(@prefix|@base|PREFIX \S*:) |^<\S+> +<\S+> .*\. *$",
    ),
    "newick": _Format(
        read_newick,
        r"\A\s*(\[[^]]*\]\s*)*\((\s*\(|[^()]*[,:][^()]*[()]|[^()]*\)[^();]*;\s*\Z)",
        ["tree"],
    ),
    "ncbi": _Format(read_ncbi, r"\A\s*\d+\t\|\t\d+(\t\||\n)"),
}
_UNREAD = {
    r'\s*\[?\s*\{\s*"': "JSON. Save it as Turtle, GraphML or a table of ids and parents",
    r"(?i)\s*#NEXUS": "NEXUS. Export its tree as Newick",
    r"\d+\t\|\t.*\t\|\t(synonym|scientific name)\t\|\n": (
        "NCBI's names.dmp, which has no parents. Give the nodes.dmp that lies beside it"
    ),
    r"\s*(Prefix|Ontology)[(:]|(<\?xml.*\s*)?<Ontology\b": (
        "OWL in a syntax that is not RDF. Save it as RDF/XML or Turtle"
    ),
}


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
) -> Graph:
    """The names, edges, labels and words in a file. `Hierarchy.read` explains the arguments."""
    if format is not None:
        require_choice(option("format"), format, [*_TABLES, *_FORMATS])
    if tree is not None:
        require_integer(option("tree"), tree)
    columns = dict(zip(_COLUMNS, (child_column, parent_column, label_column), strict=True))
    words = dict(zip(_WORDS, (definition_column, synonym_column), strict=True))
    options = {**columns, **words, "tree": tree}
    given = [name for name, value in options.items() if value is not None]
    with reading(path) as content:
        text = "" if is_workbook(content) else decode(content)
        source = Source(Path(path).expanduser(), content, text)
        format = format or _recognise(source, [name for name in given if name not in words])
        known = _FORMATS.get(format or "")
        for name in given:
            if name not in (known.options if known else _TABLES[format or "edges"]):
                raise ValueError(f"{option(name)} does not apply to {format or 'a table'}.")
        if known:
            return known.read(source, **{name: options[name] for name in known.options})
        table = content if is_workbook(content) else text
        return read_tabular(table, "edges" if columns.keys() & given else format, columns, words)


def _recognise(source: Source, given: list[str]) -> str | None:
    """The format that the text begins like; None for a table."""
    head = source.text[:100_000]
    for signature, what in _UNREAD.items():
        if re.match(signature, head):
            raise ValueError(f"It is {what}.")
    if source.path.suffix.lower() in (".nwk", ".newick"):
        return "newick"
    found = next((name for name, f in _FORMATS.items() if re.search(f.signature, head)), None)
    return None if found == "ncbi" and given else found  # with columns, it is a table like any
