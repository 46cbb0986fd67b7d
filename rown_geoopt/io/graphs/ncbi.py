"""NCBI's taxonomy dump: ``nodes.dmp``, with the ``names.dmp`` and ``merged.dmp`` beside it."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..limits import require_nodes
from ..messages import quote, warn
from ..source import decode, reading
from .doubts import Account
from .graph import Builder, Graph, Source

_NODE = re.compile(r"(\d+)\t\|\t(\d+)(?:\t\||\s*$)")
_NAME = re.compile(  # the other classes of name are citations, specimens and parts of the taxon
    r"^(\d+)\t\|\t([^\t]*)\t\|\t[^\t]*\t\|\t"
    r"(scientific name|equivalent name|(?:genbank )?(?:synonym|common name|acronym))\t",
    re.MULTILINE,
)


def read_ncbi(source: Source, encoding: str | None) -> Graph:
    require_nodes(source.text.count("|\n"))
    builder, roots = Builder(), set()
    for child, parent in _pairs(source.text, "its parent's", "nodes.dmp"):
        builder.add_edge(child, parent)
        if child == parent:
            roots.add(child)
    if path := _beside(source, "names.dmp"):
        _add_names(builder, path, encoding)
    if (path := _beside(source, "merged.dmp")) and path.stat().st_size:  # it may be empty
        with reading(path) as content:
            for former_id, successor in _pairs(decode(content), "its successor's", "merged.dmp"):
                builder.add_successor(former_id, successor)
    graph = builder.graph("an id and its parent's on each line")
    if roots:  # a part of the dump need not list its top
        tops = np.flatnonzero(np.bincount(graph.edges[:, 0], minlength=len(graph.names)) == 0)
        unlisted = [graph.names[top] for top in tops if graph.names[top] not in roots]
        graph._account = Account(unlisted=unlisted)
    return graph


def _pairs(text: str, second: str, file: str) -> Iterator[tuple[str, str]]:
    lines = text.rstrip().split("\n")
    if lines[0].endswith("|") and not lines[-1].endswith("|"):
        raise ValueError(f"It ends in the middle of line {len(lines):,}; copy it again.")
    for number, line in enumerate(lines, 1):
        if node := _NODE.match(line):
            yield node[1], node[2]
        elif line.strip():
            raise ValueError(
                f"Line {number:,}, {quote(line)}, does not begin with an id and {second}, as "
                f"those of NCBI's {file} do. Correct it or delete it."
            )


def _beside(source: Source, name: str) -> Path | None:
    paths = (source.path.parent / name, source.path.parent / f"{name}.gz")
    return next((path for path in paths if path.is_file()), None)


def _add_names(builder: Builder, path: Path, encoding: str | None) -> None:
    with reading(path) as content:
        for found in _NAME.finditer(decode(content, encoding)):
            if found[3] == "scientific name":
                builder.labels[found[1]] = found[2]
            else:
                builder.add_synonyms(found[1], [found[2]])
    if not builder.labels:
        warn(f"{path} holds no scientific name, so the nodes are labelled by their ids.")
