"""Data as compact text that is safe inside a script element; ``web/unpack.js`` reads it."""

import base64
import json
import zlib
from typing import Any

import numpy as np

Packed = dict[str, str]


def integers(values: Any) -> Packed:
    return _packed("integers", _byte_planes(values, "<i4"))


def floats(values: Any) -> Packed:
    return _packed("floats", _byte_planes(values, "<f8"))


def texts(values: list[Any]) -> Packed:
    return _packed("texts", json.dumps(values, separators=(",", ":")).encode())


def as_json(content: dict[str, Any]) -> str:
    """ASCII without a ``<``, so that no text can end the element or open a comment."""
    return json.dumps(content, allow_nan=False).replace("<", "\\u003c")


def _byte_planes(values: Any, dtype: str) -> bytes:
    """All first bytes, then all second ones, and so on: the high ones compress to little."""
    return np.array(values, dtype=dtype).ravel()[:, None].view(np.uint8).T.tobytes()


def _packed(kind: str, content: bytes) -> Packed:
    return {"packed": kind, "bytes": base64.b64encode(zlib.compress(content)).decode()}
