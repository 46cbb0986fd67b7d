"""NCBI's taxonomy dump: ``nodes.dmp``, with the ``names.dmp`` and ``merged.dmp`` beside it."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..limits import require_nodes
from ..messages import quote
from ..options import ReadOptions
from ..record import Builder, Record, Source
from ..relations import doubt_unlisted
from ..source import decode, reading

_NODE = re.compile(r"(\d+)\t\|\t(\d+)(?:\t\||\s*$)")
_NAME = re.compile(  # the other classes of name are citations, specimens and parts of the taxon
    r"^(\d+)\t\|\t([^\t]*)\t\|\t[^\t]*\t\|\t"
    r"(scientific name|equivalent name|(?:genbank )?(?:synonym|common name|acronym))\t",
    re.MULTILINE,
)


def read_ncbi(source: Source, options: ReadOptions) -> Record:
    require_nodes(source.text.count("|\n"))
    builder, listed, has_root = Builder(), set(), False
    for child, parent in _pairs(source.text, "its parent's", "nodes.dmp"):
        builder.add_edge(child, parent)
        listed.add(child)
        has_root |= child == parent
    if has_root:  # a part of the dump need not list its top
        doubt_unlisted((name for name in builder.names if name not in listed), options)
    if path := _beside(source, "names.dmp"):
        _add_names(builder, path, options.encoding)
    if (path := _beside(source, "merged.dmp")) and path.stat().st_size:  # it may be empty
        with reading(path) as content:
            for former_id, successor in _pairs(decode(content), "its successor's", "merged.dmp"):
                builder.add_successor(former_id, successor)
    return builder.record("an id and its parent's on each line")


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
            raise ValueError("It holds no scientific name. Copy it again, or move it away.")
