"""Texts to unit vectors, each text once. Finished vectors are kept in a folder, if one is given."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from .._arrays import Array
from .._devices import Device, as_device
from ..embedding import archive
from . import minilm, networks
from .terms import Words

Progress = Callable[[str, int, int], object]
"""Called with the name of a stage, the work that is done, and all the work."""
Naming = Callable[[Words], str]
Stream = Callable[[Sequence[str]], Iterator[tuple[list[int], Array]]]

VECTORS = archive.Kind(
    "rown_geoopt.TextVectors", version=1, noun="store of vectors", if_damaged="", if_foreign=""
)
MOST_EXACT = 10_000
"""The nodes of a larger hierarchy go through the default encoder in 8-bit integers."""
_TEXTS_IN_A_FILE = 4096
_PROBE = "probe: " + " ".join(f"{n} is a number" for n in range(minilm.MAX_TOKENS // 3))


class OtherEncoderError(ValueError):
    """The encoder does not give the vectors that a placer was fitted with."""


def silent(stage: str, done: int, total: int) -> None:
    """A `Progress` that shows nothing."""


def key_of(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def keys_as_array(keys: Sequence[bytes]) -> Array:
    return np.frombuffer(b"".join(keys), np.uint8).reshape(-1, 16)


def first_name(words: Words) -> str:
    return words.names[0]


def texts_of(words: Sequence[Words], name_of: Naming = first_name) -> list[str]:
    """The two texts of each term, end to end: all that is said, and its name."""
    return [text for some in words for text in (some.text, name_of(some))]


class Encoder:
    """A frozen model, loaded when a text first needs it. Vectors are rounded to half precision."""

    def __init__(
        self,
        name: str | os.PathLike[str],
        device: Device = "cpu",
        cache: str | os.PathLike[str] | None = None,
        prompt: str | None = None,
    ) -> None:
        if not isinstance(name, str | os.PathLike) or not os.fspath(name):
            raise TypeError(f"encoder must be a model's name or folder, got {name!r}.")
        if not isinstance(prompt, str | None):
            raise TypeError(f"prompt must be a text such as 'query: ', or None; got {prompt!r}.")
        name = os.path.expanduser(name)
        self.name = os.path.abspath(name) if os.path.isdir(name) else name
        self.device, self.prompt = as_device(device), prompt
        self.is_default = self.name in (minilm.NAME, Path(minilm.NAME).name)
        self.expected: Array | None = None
        """The `probe` that the model must give, where vectors of it are already in use."""
        self.folder = None
        if cache is not None:
            self.folder = Path(cache).expanduser() / re.sub(r"[^\w-]", "_", Path(name).name)

    @cached_property
    def network(self) -> Any:
        """The model as sentence-transformers has it."""
        return networks.load_network(self.name, self.device, self.prompt)

    @property
    def _runs_on_onnx(self) -> bool:
        return self.is_default and self.device.type == "cpu"

    @cached_property
    def _exact(self) -> Stream:
        if self._runs_on_onnx:
            return minilm.MiniLM(self.prompt or "").stream
        return partial(networks.stream, self.network)

    @cached_property
    def probe(self) -> Array:
        """The vector of a fixed text, which tells one model from another whatever their names."""
        [(_, [probe])] = self._exact([_PROBE])
        if self.expected is not None and not _are_alike(probe, self.expected):
            raise OtherEncoderError(
                f"The encoder {self.name!r} is not the one that this placer was fitted with: it "
                "gives other vectors. Give that one, or fit the placer again."
            )
        return probe

    def of_terms(
        self, words: Sequence[Words], progress: Progress = silent, name_of: Naming = first_name
    ) -> Array:
        """Shape ``(n, 2, width)``, for `texts_of`. No term's vectors depend on the others."""
        return self.encode(texts_of(words, name_of), progress).reshape(
            len(words), 2, len(self.probe)
        )

    def of_nodes(
        self, words: Sequence[Words], progress: Progress = silent, name_of: Naming = first_name
    ) -> Array:
        """Like `of_terms`, but through the cache, and faster and rougher for a large hierarchy."""
        is_rough = self._runs_on_onnx and len(words) > MOST_EXACT
        stream = minilm.MiniLM(self.prompt or "", quantised=True).stream if is_rough else None
        folder = self.folder / "int8" if self.folder and is_rough else self.folder
        vectors = self.encode(texts_of(words, name_of), progress, folder=folder, stream=stream)
        return vectors.reshape(len(words), 2, -1)

    def encode(
        self,
        texts: Sequence[str],
        progress: Progress = silent,
        known: dict[bytes, Array] | None = None,
        folder: Path | None = None,
        stream: Stream | None = None,
    ) -> Array:
        """A row for each text. Those that are ``known`` by key, or in ``folder``, are looked up."""
        keys, found = list(map(key_of, texts)), dict(known or {})
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in found}
        for key, vector in self._read(folder) if missing else ():
            if missing.pop(key, None) is not None:
                found[key] = vector.copy()
        new_keys, done = list(missing), 0
        unsaved: dict[bytes, Array] = {}
        for batch, vectors in (stream or self._exact)(list(missing.values())) if missing else ():
            unsaved |= zip((new_keys[i] for i in batch), vectors.astype(np.float16), strict=True)
            done += len(batch)
            if len(unsaved) >= _TEXTS_IN_A_FILE or done == len(missing):
                self._write(folder, unsaved)
                found |= unsaved
                unsaved = {}
            progress("encoding", done, len(missing))
        return torch.from_numpy(np.array([found[key] for key in keys])).float().numpy()

    def _read(self, folder: Path | None) -> Iterator[tuple[bytes, Array]]:
        """The vectors that this model has given before. A damaged file is as good as none."""
        probe = self.probe  # which refuses another model, before any text is encoded
        for path in sorted(folder.glob("*.vectors")) if folder else ():
            try:
                arrays = archive.read(path, VECTORS)
            except ValueError:
                continue
            if _are_alike(arrays["probe"], probe):
                yield from zip(map(bytes, arrays["keys"]), arrays["vectors"], strict=True)

    def _write(self, folder: Path | None, vectors: dict[bytes, Array]) -> None:
        if folder is not None:
            keys, rows = keys_as_array(list(vectors)), np.array(list(vectors.values()))
            arrays = {"probe": self.probe, "keys": keys, "vectors": rows}
            folder.mkdir(parents=True, exist_ok=True)
            archive.write(folder / f"{archive.digest(arrays)[:24]}.vectors", VECTORS, arrays)


def _are_alike(probe: Array, other: Array) -> bool:
    return probe.shape == other.shape and bool(np.linalg.norm(probe - other) < 5e-3)
