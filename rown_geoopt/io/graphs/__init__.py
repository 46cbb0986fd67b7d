"""Hierarchies from files: one module for each format, and here the choice among them."""

import os
import re
from pathlib import Path

from ..._arguments import require_choice, require_integer
from ..source import decode, option, reading
from ..table import Column, is_workbook
from .graph import Graph
from .graphml import read_graphml
from .newick import read_newick
from .obo import read_obo
from .rdf import read_rdf
from .tables import read_tabular

__all__ = ["Graph", "read_graph"]

_COLUMNS = ["child_column", "parent_column", "label_column"]
_OPTIONS = {
    "edges": _COLUMNS,
    "paths": [],
    "obo": [],
    "newick": ["tree"],
    "rdf": [],
    "graphml": _COLUMNS,
}
_SIGNATURES = {
    "obo": r"(?m)^ *(format-version:|\[Term\] *$)",
    "graphml": r"(?s)\A\s*(<[?!].*)?<graphml\b",
    "rdf": r"(?m)\A\s*<(\?xml|!|rdf:)|^ *(@prefix|@base|PREFIX \S*:) |^<\S+> +<\S+> .*\. *$",
    "newick": r"\A\s*(\[[^]]*\]\s*)*\((\s*\(|[^()]*[,:][^()]*[()]|[^()]*\)[^();]*;\s*\Z)",
}
_UNREAD = {
    r'\s*\[?\s*\{\s*"': "JSON. Save it as Turtle, GraphML or a table of ids and parents",
    r"(?i)\s*#NEXUS": "NEXUS. Export its tree as Newick",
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
    tree: int | None = None,
) -> Graph:
    """The names, edges and labels in a file. `Hierarchy.read` explains the arguments."""
    if format is not None:
        require_choice(option("format"), format, _OPTIONS)
    if tree is not None:
        require_integer(option("tree"), tree)
    options = dict(zip(_COLUMNS, (child_column, parent_column, label_column), strict=True))
    given = [name for name, value in {**options, "tree": tree}.items() if value is not None]
    with reading(path) as content:
        text = None if is_workbook(content) else decode(content)
        format = format or _recognise(text or "", Path(path))
        for name in given:
            if name not in _OPTIONS[format or "edges"]:
                raise ValueError(f"{option(name)} does not apply to {format or 'a table'}.")
        if format == "obo":
            return read_obo(text or "")
        if format == "newick":
            return read_newick(text or "", tree)
        if format == "rdf":
            return read_rdf(content, text or "")
        if format == "graphml":
            return read_graphml(content, child_column, parent_column, label_column)
        return read_tabular(
            content if text is None else text, "edges" if given else format, options
        )


def _recognise(text: str, path: Path) -> str | None:
    """The format that the text begins like; None for a table."""
    head = text[:100_000]
    for signature, what in _UNREAD.items():
        if re.match(signature, head):
            raise ValueError(f"It is {what}.")
    if path.suffix.lower() in (".nwk", ".newick"):
        return "newick"
    return next((name for name, pattern in _SIGNATURES.items() if re.search(pattern, head)), None)
