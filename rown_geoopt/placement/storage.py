"""The placer's file. See docs/format.md."""

import os
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from .._arrays import Array
from ..embedding import archive
from .encoder import keys_as_array
from .judge import Judge
from .towers import Heads
from .tuning import Tuned, TunedEncoder

PLACER = archive.Kind(
    "rown_geoopt.TermPlacer",
    version=1,
    noun="placer",
    if_damaged="Copy it again, or fit the placer anew.",
    if_foreign="Give a file that TermPlacer.save wrote.",
)


class Contents(NamedTuple):
    settings: dict[str, Any]
    """The arguments of `TermPlacer`."""
    probe: Array
    learned: Array
    """The key of each node's text at the fit."""
    vectors: dict[bytes, Array]
    moments: dict[str, Array]
    """The regression's, under the checksum of the links and texts that they are of."""
    judge: Judge
    tuned: Tuned | None


def write(path: str | os.PathLike[str], contents: Contents) -> None:
    settings, probe, learned, vectors, moments, judge, tuned = contents
    arrays = {"settings": archive.encode(settings), "probe": probe, "learned": learned}
    arrays |= _vector_arrays("frozen.", vectors) | _arrays("judge.", judge.state_dict())
    arrays |= {f"moments.{digest}": array for digest, array in moments.items()}
    if tuned is not None:
        arrays |= _vector_arrays("tuned.", tuned.known) | _arrays("blend.", tuned.state_dict())
        arrays |= _arrays("encoder.", tuned.encoder.weights)
    archive.write(path, PLACER, arrays)


def read(path: str | os.PathLike[str]) -> Contents:
    path = Path(path).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"There is no placer file {path}. TermPlacer.save writes one.")
    arrays, tuned = archive.read(path, PLACER), None
    judge = Judge(*arrays["judge.ranker.hidden.weight"].shape[:2])
    judge.load_state_dict(_tensors("judge.", arrays))
    if "tuned.keys" in arrays:
        tuned = Tuned(TunedEncoder(_tensors("encoder.", arrays)), Heads(len(arrays["probe"])))
        tuned.load_state_dict(_tensors("blend.", arrays))
        tuned.known = _vectors("tuned.", arrays)
    settings, vectors = archive.decode(arrays["settings"]), _vectors("frozen.", arrays)
    moments = {digest: tensor.numpy() for digest, tensor in _tensors("moments.", arrays).items()}
    return Contents(settings, arrays["probe"], arrays["learned"], vectors, moments, judge, tuned)


def _vector_arrays(prefix: str, vectors: dict[bytes, Array]) -> dict[str, Array]:
    rows = np.array(list(vectors.values()), dtype=np.float16)
    return {f"{prefix}keys": keys_as_array(list(vectors)), f"{prefix}vectors": rows}


def _vectors(prefix: str, arrays: dict[str, Array]) -> dict[bytes, Array]:
    return dict(zip(map(bytes, arrays[f"{prefix}keys"]), arrays[f"{prefix}vectors"], strict=True))


def _arrays(prefix: str, tensors: dict[str, torch.Tensor]) -> dict[str, Array]:
    return {prefix + name: tensor.numpy() for name, tensor in tensors.items()}


def _tensors(prefix: str, arrays: dict[str, Array]) -> dict[str, torch.Tensor]:
    names = (name for name in arrays if name.startswith(prefix))
    return {name.removeprefix(prefix): torch.from_numpy(arrays[name]) for name in names}
