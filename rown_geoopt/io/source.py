"""A user's file as bytes or text."""

import contextlib
import gzip
import os
import zlib
from collections.abc import Iterator
from pathlib import Path

from .limits import require_size
from .messages import warn as warn

_CHUNK = 2**24


@contextlib.contextmanager
def reading(path: str | os.PathLike[str]) -> Iterator[bytes]:
    """Yield the file's content, unzipped, and put its name in front of any error."""
    try:
        yield _content(Path(path).expanduser())
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise ValueError(
            f"Cannot read {path}. It is truncated or damaged ({error}); copy it again."
        ) from error
    except OSError as error:
        raise type(error)(f"Cannot read {path}. {error.strerror or error}.") from error
    except ValueError as error:
        raise ValueError(f"Cannot read {path}. {error}") from error


def _content(path: Path) -> bytes:
    require_size(path.stat().st_size)
    chunks, size = [], 0
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        while chunk := stream.read(_CHUNK):
            chunks.append(chunk)
            require_size(size := size + len(chunk))
    if not size:
        raise ValueError("It is empty.")
    if chunks[0].startswith((b"ustar\0", b"ustar  \0"), 257):
        raise ValueError("It is a tar archive. Unpack it, and give the file that you need.")
    return b"".join(chunks)


def decode(content: bytes) -> str:
    """UTF-8, Windows-1252 or what a byte-order mark announces, with one kind of line end."""
    from bs4.dammit import UnicodeDammit

    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise ValueError("It holds NUL bytes, so it is not text. Save it as UTF-8 text or as xlsx.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
