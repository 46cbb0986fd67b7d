"""The files of pictures, which carry a mark so that an earlier one is told from a user's."""

import hashlib
import os
import re
from pathlib import Path

from .outputs import Output, ending_of

MARK = "rown_geoopt " + "0" * 16
"""For a picture's metadata. `seal` puts a checksum in place of the zeros."""


def require_picture_path(path: str | os.PathLike[str], force: bool = False) -> None:
    """Raise the error that `rown_geoopt.plot.save` would, before long work depends on it."""
    picture_format(path)
    PICTURE.require(path, force)


def picture_format(path: str | os.PathLike[str]) -> str:
    return ending_of(path, [".png", ".svg", ".pdf"])[1:]


def seal(content: bytes) -> bytes:
    """Editors of SVG and PDF keep the metadata, so only a checksum shows a user's changes."""
    if content.startswith(b"\x89PNG"):  # its own checksums forbid a change
        return content
    checksum = hashlib.sha256(content).hexdigest()[:16]
    return content.replace(MARK.encode(), f"rown_geoopt {checksum}".encode())


def _is_ours(path: Path) -> bool:
    content = path.read_bytes()
    blank, n_marks = re.subn(rb"rown_geoopt [0-9a-f]{16}", MARK.encode(), content)
    return n_marks > 0 and seal(blank) == content


PICTURE = Output("a picture", _is_ours)
