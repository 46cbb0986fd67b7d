"""Arrays in a safetensors file, with a version and a checksum. It holds no code."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors
import safetensors.numpy

from .._arrays import Array
from ..io.atomic import write_atomically
from ..io.outputs import Output


class Kind(NamedTuple):
    """One of our formats, and what the errors say of it."""

    key: str
    """The metadata entry that marks such a file."""
    version: int
    noun: str
    if_damaged: str
    if_foreign: str


def write(path: str | os.PathLike[str], kind: Kind, arrays: dict[str, Array]) -> None:
    """This replaces any file; ask `output` first."""
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    # One entry, since safetensors writes several in an order that changes from run to run.
    header = json.dumps({"version": kind.version, "sha256": digest(arrays)})
    write_atomically(path, safetensors.numpy.save(arrays, {kind.key: header}))


def read(path: Path, kind: Kind) -> dict[str, Array]:
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            header = _read_header(path, kind, file.metadata())
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except safetensors.SafetensorError as error:
        raise ValueError(
            f"{path} is truncated, or is not a {kind.noun} file ({error}). {kind.if_damaged}"
        ) from error
    if header.get("sha256") != digest(arrays):
        raise ValueError(
            f"{path} is damaged: its contents do not match its checksum. {kind.if_damaged}"
        )
    return arrays


def is_marked(path: Path, kind: Kind) -> bool:
    """Whether the file says that it is of this kind, even if it is damaged further on."""
    return f'"{kind.key}"'.encode() in _start_of_header(path)


def has_checksum(path: Path, checksum: str) -> bool:
    """Whether the file says that it holds the arrays with this `digest`."""
    return checksum.encode() in _start_of_header(path)


def _start_of_header(path: Path) -> bytes:
    with path.open("rb") as file:
        start = file.read(2**16)
    return start if start[4:9] == b"\0\0\0\0{" else b""  # JSON follows its length, in 8 bytes


def output(*kinds: Kind) -> Output:
    """The files that one of these kinds may replace."""
    return Output(f"a {kinds[0].noun}", lambda path: any(is_marked(path, kind) for kind in kinds))


def _read_header(path: Path, kind: Kind, metadata: dict[str, str] | None) -> dict[str, Any]:
    try:
        header = json.loads((metadata or {})[kind.key])
        is_newer = header["version"] > kind.version
    except (KeyError, TypeError, ValueError):
        raise ValueError(
            f"{path} holds tensors, but no {kind.noun} of ours. {kind.if_foreign}"
        ) from None
    if is_newer:
        raise ValueError(
            f"{path} has format version {header['version']}, but this release reads only up to "
            f"{kind.version}. Upgrade rown_geoopt."
        )
    return header


def encode(value: Any) -> Array:
    """JSON as an array of bytes; safetensors limits its header to 100 MB."""
    return np.frombuffer(json.dumps(value, default=lambda number: number.item()).encode(), np.uint8)


def decode(array: Array) -> Any:
    return json.loads(array.tobytes())


def digest(arrays: dict[str, Array]) -> str:
    result = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        result.update(f"{name} {array.dtype.name} {list(array.shape)}\n".encode())
        result.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return result.hexdigest()
