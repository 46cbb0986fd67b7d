"""The model file: safetensors, which holds arrays and text, and no code. See docs/format.md."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from ..hierarchy import Hierarchy
from ..io import write_atomically
from .kernels.nodes import Array

FORMAT = "rown_geoopt.HierarchyEmbedding"
VERSION = 1


class Contents(NamedTuple):
    settings: dict[str, Any]
    """The arguments of `HierarchyEmbedding`."""
    hierarchy: Hierarchy
    arrays: dict[str, Array]
    """The table's parameters, with a row for each node, and the loss of each epoch."""


def write(path: str | os.PathLike[str], contents: Contents) -> None:
    arrays = {
        **contents.arrays,
        "edges": contents.hierarchy.edges,
        "names": _encode(contents.hierarchy.names),
        "settings": _encode(contents.settings),
    }
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    # One entry, since safetensors writes several in an order that changes from run to run.
    header = json.dumps({"version": VERSION, "sha256": _digest(arrays)})
    write_atomically(path, safetensors.numpy.save(arrays, {FORMAT: header}))


def read(path: str | os.PathLike[str]) -> Contents:
    path = Path(path).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no model file {path}. `rown embed -o FILE` writes one.")
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            header = _read_header(path, file.metadata())
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except safetensors.SafetensorError as error:
        raise ValueError(
            f"{path} is truncated, or is not a model file ({error}). Copy it again, or save the "
            "model anew."
        ) from error
    if header.get("sha256") != _digest(arrays):
        raise ValueError(
            f"{path} is damaged: its contents do not match its checksum. Copy it again, or save "
            "the model anew."
        )
    names, settings = (json.loads(arrays.pop(name).tobytes()) for name in ("names", "settings"))
    return Contents(settings, Hierarchy(names, arrays.pop("edges")), arrays)


def _read_header(path: Path, metadata: dict[str, str] | None) -> dict[str, Any]:
    try:
        header = json.loads((metadata or {})[FORMAT])
        is_newer = header["version"] > VERSION
    except (KeyError, TypeError, ValueError):
        raise ValueError(
            f"{path} holds tensors, but no model of ours. Give a file that `rown embed` or "
            "HierarchyEmbedding.save wrote."
        ) from None
    if is_newer:
        raise ValueError(
            f"{path} has format version {header['version']}, but this release reads only up to "
            f"{VERSION}. Upgrade rown_geoopt."
        )
    return header


def _encode(value: Any) -> Array:
    """JSON as an array of bytes; safetensors limits its header to 100 MB."""
    return np.frombuffer(json.dumps(value, default=lambda number: number.item()).encode(), np.uint8)


def _digest(arrays: dict[str, Array]) -> str:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.name} {list(array.shape)}\n".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()
