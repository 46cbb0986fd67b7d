"""The model file. See docs/format.md."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from .._arrays import Array
from ..hierarchy import Hierarchy
from ..hierarchy.words import BLANKS
from . import archive

MODEL = archive.Kind(
    "rown_geoopt.HierarchyEmbedding",
    version=4,
    noun="model",
    if_damaged="Copy it again, or save the model anew.",
    if_foreign="Give a file that `rown embed -o` or HierarchyEmbedding.save wrote, not a "
    "checkpoint.",
)


class Contents(NamedTuple):
    settings: dict[str, Any]
    """The arguments of `HierarchyEmbedding`."""
    hierarchy: Hierarchy
    arrays: dict[str, Array]
    """The table's parameters, with a row for each node, and the loss of each epoch."""


def write(path: str | os.PathLike[str], contents: Contents) -> None:
    hierarchy = contents.hierarchy
    pairs = zip(hierarchy.names, hierarchy.labels, strict=True)
    arrays = {
        **contents.arrays,
        "edges": hierarchy.edges,
        "names": archive.encode(hierarchy.names),
        "labels": archive.encode([None if label == str(name) else label for name, label in pairs]),
        **{kind: archive.encode(column) for kind, column in hierarchy._words.items()},
        "settings": archive.encode(contents.settings),
    }
    archive.write(path, MODEL, arrays)


def read(path: str | os.PathLike[str]) -> Contents:
    path = Path(path).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no model file {path}. `rown embed -o FILE` writes one.")
    arrays = archive.read(path, MODEL)
    names, settings = (archive.decode(arrays.pop(name)) for name in ("names", "settings"))
    labels = archive.decode(arrays.pop("labels")) if "labels" in arrays else None  # version 1
    words = {kind: archive.decode(arrays.pop(kind)) for kind in BLANKS if kind in arrays}
    hierarchy = Hierarchy(names, arrays.pop("edges"), labels=labels, **words)
    return Contents(settings, hierarchy, arrays)
