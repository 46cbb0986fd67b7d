"""Texts to unit vectors, each text once. Finished vectors are kept in a folder, if one is given."""

import hashlib
import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .._arrays import Array
from ..embedding import archive
from .terms import Words

Progress = Callable[[str, int, int], object]
"""Called with the name of a stage, the work that is done, and all the work."""

MAX_TOKENS = 64
VECTORS = archive.Kind(
    "rown_geoopt.TextVectors",
    version=1,
    noun="store of vectors",
    if_damaged="Delete it; its texts will be encoded again.",
    if_foreign="Move it out of the cache folder.",
)
_BATCH_TOKENS = {"cpu": 1024}
_TEXTS_IN_A_FILE = 4096
_PROBE = "probe: " + " ".join(f"{n} is a number" for n in range(MAX_TOKENS // 3))


def key_of(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def keys_as_array(keys: Sequence[bytes]) -> Array:
    return np.frombuffer(b"".join(keys), np.uint8).reshape(-1, 16)


def texts_of(words: Sequence[Words]) -> list[str]:
    """The two texts of each term, end to end: all that is said, and the first name."""
    return [text for some in words for text in (some.text, some.names[0])]


def load_network(name: str, device: torch.device) -> Any:
    """A sentence-transformers model. No code that comes with it is run."""
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise ImportError(
            "Placing terms from their text needs sentence-transformers. Install it with "
            '`pip install sentence-transformers`, or in a clone `pip install ".[text]"`.'
        ) from error
    try:
        network = SentenceTransformer(name, device=str(device), trust_remote_code=False)
    except Exception as error:  # the hub, the files and the libraries each raise their own kinds
        reason = str(error).strip().partition("\n")[0]
        raise OSError(
            f"Cannot load the encoder {name!r}: {reason} Give the name of a sentence-transformers "
            "model on the Hugging Face Hub, or the folder of one. Its first use needs the network, "
            "and a model that brings its own code is not run."
        ) from error
    if (network.max_seq_length or 0) > MAX_TOKENS and hasattr(network[0], "auto_model"):
        network.max_seq_length = MAX_TOKENS
    return network.float().eval()


def embed(network: Any, texts: Sequence[str]) -> Tensor:
    """The unit vectors of a few texts, with gradients if those are on."""
    features = network.preprocess(list(texts))
    moved = {k: v.to(network.device) if isinstance(v, Tensor) else v for k, v in features.items()}
    return torch.nn.functional.normalize(network(moved)["sentence_embedding"], dim=1)


def batches(network: Any, texts: Sequence[str]) -> Iterator[list[int]]:
    """The places of texts with about the same number of tokens, since padding costs as they do."""
    lengths: list[int] = []
    for start in range(0, len(texts), 1024):
        some = list(texts[start : start + 1024])
        mask = network.preprocess(some).get("attention_mask")
        lengths += [1] * len(some) if mask is None else mask.sum(1).tolist()
    budget, used = _BATCH_TOKENS.get(network.device.type, 16384), 0
    batch: list[int] = []
    for place in np.argsort(lengths, kind="stable").tolist():
        padding = len(batch) * lengths[place] - used
        if batch and (used + lengths[place] > budget or padding > budget / 12):
            yield batch
            batch, used = [], 0
        used += lengths[place]
        batch.append(place)
    if batch:
        yield batch


def embed_all(network: Any, texts: Sequence[str]) -> Tensor:
    """Like `embed`, for any number of texts."""
    groups = list(batches(network, texts))
    vectors = torch.cat([embed(network, [texts[i] for i in group]) for group in groups])
    return vectors[np.argsort(np.concatenate(groups))]


class Encoder:
    """A frozen model, loaded when a text first needs it. Vectors are rounded to half precision."""

    def __init__(
        self, name: str, device: torch.device, cache: str | os.PathLike[str] | None = None
    ) -> None:
        self.name, self.device = name, device
        self.expected: Array | None = None
        """The `probe` that the model must give, where vectors of it are already in use."""
        self.folder = None
        if cache is not None:
            self.folder = Path(cache).expanduser() / re.sub(r"[^\w-]", "_", Path(name).name)

    @cached_property
    def network(self) -> Any:
        network = load_network(self.name, self.device)
        with torch.no_grad():
            self._probe = embed(network, [_PROBE])[0].cpu().numpy()
        if self.expected is not None and not self._is_probe(self.expected):
            raise ValueError(
                f"The encoder {self.name!r} is not the one that this placer was fitted with: it "
                "gives other vectors. Give that one, or fit the placer again."
            )
        return network

    @property
    def probe(self) -> Array:
        """The vector of a fixed text, which tells one model from another whatever their names."""
        if self.expected is not None:
            return self.expected
        _ = self.network
        return self._probe

    def _is_probe(self, other: Array) -> bool:
        return other.shape == self._probe.shape and bool(np.linalg.norm(other - self._probe) < 5e-3)

    def encode(
        self,
        texts: Sequence[str],
        progress: Progress,
        known: dict[bytes, Array] | None = None,
        *,
        keep: bool = True,
    ) -> Array:
        """A row for each text. ``known`` has vectors by key, and ``keep`` uses the folder."""
        keys, found = list(map(key_of, texts)), dict(known or {})
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in found}
        if missing and keep:
            for key, vector in self._read():
                if missing.pop(key, None) is not None:
                    found[key] = vector.copy()
        new_keys, new_texts, done = list(missing), list(missing.values()), 0
        unsaved: dict[bytes, Array] = {}
        for batch in batches(self.network, new_texts) if missing else ():
            with torch.no_grad():
                vectors = embed(self.network, [new_texts[i] for i in batch]).half().cpu().numpy()
            unsaved |= zip((new_keys[i] for i in batch), vectors, strict=True)
            done += len(batch)
            if len(unsaved) >= _TEXTS_IN_A_FILE or done == len(missing):
                if keep:
                    self._write(unsaved)
                found |= unsaved
                unsaved = {}
            progress("encoding", done, len(missing))
        return np.array([found[key] for key in keys], dtype=np.float32)

    def _read(self) -> Iterator[tuple[bytes, Array]]:
        if self.folder is None:
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        _ = self.network
        for path in sorted(self.folder.glob("*.vectors")):
            arrays = archive.read(path, VECTORS)
            if self._is_probe(arrays["probe"]):
                yield from zip(map(bytes, arrays["keys"]), arrays["vectors"], strict=True)

    def _write(self, vectors: dict[bytes, Array]) -> None:
        if self.folder is not None:
            keys, rows = keys_as_array(list(vectors)), np.array(list(vectors.values()))
            arrays = {"probe": self.probe, "keys": keys, "vectors": rows}
            archive.write(self.folder / f"{archive.digest(arrays)[:24]}.vectors", VECTORS, arrays)
