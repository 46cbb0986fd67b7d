"""The placer's file. See docs/format.md."""

import os
from pathlib import Path
from typing import Any, NamedTuple, get_type_hints

import numpy as np
import torch
from scipy import sparse

from .._arrays import Array
from ..embedding import archive
from .encoder import keys_as_array
from .index import Index
from .judge import Judge
from .lists import Numbers
from .towers import Heads
from .tuning import Tuned, TunedEncoder

PLACER = archive.Kind(
    "rown_geoopt.TermPlacer",
    version=2,
    noun="placer",
    if_damaged="Copy it again, or fit the placer anew.",
    if_foreign="Give a file that TermPlacer.save wrote.",
)
OUTPUT = archive.output(PLACER)


class Vectors(NamedTuple):
    """The keys of some texts, and their vectors."""

    keys: Array
    vectors: Array

    def by_key(self) -> dict[bytes, Array]:
        return dict(zip(map(bytes, self.keys), self.vectors, strict=True))


class Contents(NamedTuple):
    settings: dict[str, Any]
    """The arguments of `TermPlacer`."""
    probe: Array
    learned: Array
    """The key of each node's text at the fit."""
    frozen: Vectors
    indexed: str
    """The checksum of the hierarchy that ``word_index`` is of. ``frozen`` is in its order."""
    word_index: Index | None
    judge: Judge
    gate: Array | None
    tuned: Tuned | None


def write(path: str | os.PathLike[str], contents: Contents) -> None:
    settings, probe, learned, frozen, indexed, index, judge, gate, tuned = contents
    arrays = {"settings": archive.encode(settings), "probe": probe, "learned": learned}
    arrays |= _flatten("frozen", frozen) | _arrays("judge.", judge.state_dict())
    arrays |= {"indexed": archive.encode(indexed)} | _flatten("index", index)
    if gate is not None:
        arrays["gate"] = gate
    if tuned is not None:
        rows = np.array(list(tuned.known.values()), np.float16)
        arrays |= _flatten("tuned", Vectors(keys_as_array(list(tuned.known)), rows))
        arrays |= _arrays("blend.", tuned.state_dict()) | _arrays("encoder.", tuned.encoder.weights)
    archive.write(path, PLACER, arrays)


def read(path: str | os.PathLike[str]) -> Contents:
    """A file of version 1 has no index and no gate, and was made with no prompt."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no placer file {path}. TermPlacer.save writes one.")
    arrays = archive.read(path, PLACER)
    indexed, index, gate, tuned = "", None, arrays.get("gate"), None
    judge = Judge(*arrays["judge.ranker.hidden.weight"].shape[:2])
    judge.load_state_dict(_tensors("judge.", arrays))
    if "indexed" in arrays:
        indexed, index = archive.decode(arrays["indexed"]), _rebuild("index", Index, arrays)
    if "tuned.keys" in arrays:
        tuned = Tuned(TunedEncoder(_tensors("encoder.", arrays)), Heads(len(arrays["probe"])))
        tuned.load_state_dict(_tensors("blend.", arrays))
        tuned.known = _rebuild("tuned", Vectors, arrays).by_key()
    settings = archive.decode(arrays["settings"])
    settings.setdefault("prompt", "")
    probe, learned, frozen = arrays["probe"], arrays["learned"], _rebuild("frozen", Vectors, arrays)
    return Contents(settings, probe, learned, frozen, indexed, index, judge, gate, tuned)


_CSR_PARTS = "data", "indices", "indptr", "shape"


def _flatten(name: str, value: Any) -> dict[str, Array]:
    """A record as arrays, each named by the path of fields that leads to it."""
    if isinstance(value, np.ndarray):
        return {name: value}
    if isinstance(value, dict):  # `Numbers`, whose order gives the numbers
        return {name: archive.encode(list(value))}
    if isinstance(value, sparse.csr_array):
        return {f"{name}.{part}": np.asarray(getattr(value, part)) for part in _CSR_PARTS}
    parts = (_flatten(f"{name}.{field}", part) for field, part in value._asdict().items())
    return {key: array for some in parts for key, array in some.items()}


def _rebuild(name: str, kind: Any, arrays: dict[str, Array]) -> Any:
    """The inverse of `_flatten`, for a value of the type ``kind``."""
    if kind == Numbers:
        texts = archive.decode(arrays[name])
        return dict(zip(texts, range(len(texts)), strict=True))
    if kind is sparse.csr_array:
        data, indices, offsets, shape = (arrays[f"{name}.{part}"] for part in _CSR_PARTS)
        matrix = sparse.csr_array((data, indices, offsets), tuple(shape))
        matrix.check_format()  # SciPy's products trust the indices
        return matrix
    if name in arrays:
        return arrays[name]
    return kind(*(_rebuild(f"{name}.{f}", t, arrays) for f, t in get_type_hints(kind).items()))


def _arrays(prefix: str, tensors: dict[str, torch.Tensor]) -> dict[str, Array]:
    return {prefix + name: tensor.numpy() for name, tensor in tensors.items()}


def _tensors(prefix: str, arrays: dict[str, Array]) -> dict[str, torch.Tensor]:
    names = (name for name in arrays if name.startswith(prefix))
    return {name.removeprefix(prefix): torch.from_numpy(arrays[name]) for name in names}
