"""NCBI's taxonomy dump: ``nodes.dmp``, with the scientific names of a ``names.dmp`` beside it."""

import re
from pathlib import Path

from ..messages import quote, warn
from ..source import decode, reading
from .graph import Builder, Graph, Source

_NODE = re.compile(r"(\d+)\t\|\t(\d+)(?:\t\||\s*$)")
_NAME = re.compile(r"^(\d+)\t\|\t([^\t]*)\t\|\t[^\t]*\t\|\tscientific name\t", re.MULTILINE)


def read_ncbi(source: Source) -> Graph:
    builder, lines = Builder(), source.text.rstrip().split("\n")
    if lines[0].endswith("|") and not lines[-1].endswith("|"):
        raise ValueError(f"It ends in the middle of line {len(lines):,}; copy it again.")
    for number, line in enumerate(lines, 1):
        if node := _NODE.match(line):
            builder.add_edge(node[1], node[2])
        elif line.strip():
            raise ValueError(
                f"Line {number:,}, {quote(line)}, does not begin with an id and its parent's, as "
                "those of NCBI's nodes.dmp do. Correct it or delete it."
            )
    del lines
    builder.labels = _scientific_names(source.path.parent)
    return builder.graph("an id and its parent's on each line")


def _scientific_names(folder: Path) -> dict[str, str]:
    for path in folder / "names.dmp", folder / "names.dmp.gz":
        if path.is_file():
            with reading(path) as content:
                names = {found[1]: found[2] for found in _NAME.finditer(decode(content))}
            if not names:
                warn(f"{path} holds no scientific name, so the nodes are labelled by their ids.")
            return names
    return {}
