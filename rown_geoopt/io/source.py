"""A user's file as bytes or text."""

import contextlib
import gzip
import os
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from .limits import require_size, require_unpacked
from .messages import option, quote, warn

_CHUNK = 2**24
_ENCODINGS = [  # with the old ones of DOS and the Mac too, chardet misjudges short Western files
    *("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp874", "cp932", "cp949", "gb18030", "big5"),
    *(f"cp125{digit}" for digit in range(9)),
]
_DECLARED = re.compile(rb"""\s*<\?xml[^>]*\sencoding\s*=\s*["']((?i:(?!utf))[\w.-]+)""")
"""The encoding of an XML file. A declared UTF says little, as editors keep it when they resave."""
_NOT_ASCII, _BAD = r"[^\0-\x7f]", "\ufffd"
_NAME = r"""[^\0-\x1f,;|"'<>():]"""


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
    require_size(packed := path.stat().st_size)
    chunks, size = [], 0
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        while chunk := stream.read(_CHUNK):
            chunks.append(chunk)
            require_unpacked(size := size + len(chunk), packed or size)
    if not size:
        raise ValueError("It is empty.")
    if chunks[0].startswith((b"ustar\0", b"ustar  \0"), 257):
        raise ValueError("It is a tar archive. Unpack it, and give the file that you need.")
    return b"".join(chunks)


def decode(content: bytes, encoding: str | None = None) -> str:
    """The text, with one kind of line end. Unless it is given, chardet tells the encoding."""
    import chardet

    if not encoding and (declared := _DECLARED.match(content)):
        encoding = declared[1].decode()
    guesses = []
    if not encoding:
        guesses = chardet.detect_all(
            content, ignore_threshold=True, max_bytes=len(content), include_encodings=_ENCODINGS
        )
    used = encoding or guesses[0]["encoding"] or "utf-8"
    try:
        text = content.decode(used, "replace").removeprefix("\ufeff")
    except (LookupError, TypeError) as error:
        raise ValueError(
            f"Its encoding cannot be {used!r}. Set {option('encoding')} to a name such as utf-8, "
            "windows-1251, shift_jis or gbk."
        ) from error
    if "\0" in text:
        raise ValueError(
            "It holds NUL bytes, so it is not text. Save it as UTF-8 text or as xlsx or, if it is "
            f"UTF-16, set {option('encoding')} to utf-16."
        )
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not (encoding or used.lower().startswith("utf") or text.isascii()):
        _refuse_damaged(content.decode("utf-8", "replace"))
        rivals = (
            g["encoding"] for g in guesses if g["confidence"] >= 0.9 * guesses[0]["confidence"]
        )
        for rival in filter(None, rivals):
            if content.decode(rival, "replace") != content.decode(used, "replace"):
                raise ValueError(
                    f"It is not Unicode, and may be {used} or {rival}. As {used}, "
                    f"{_show(text, _NOT_ASCII)}. Set {option('encoding')} to the right one."
                )
        warn(
            f"The file is not Unicode, so it was read as {used}: {_show(text, _NOT_ASCII)}. For "
            f"another encoding, set {option('encoding')}."
        )
    elif (n_bad := text.count("\ufffd")) > content.count("\ufffd".encode()):
        cause = f"In {n_bad:,} place{'s' * (n_bad > 1)} the file is not valid {used}"
        if not encoding:
            raise ValueError(
                f"{cause}: {_show(text, _BAD)}. Correct that, or set {option('encoding')}."
            )
        warn(f"{cause}: {_show(text, _BAD)}.")
    return text


def _refuse_damaged(text: str) -> None:
    """Text in another encoding is seldom valid UTF-8 by chance."""
    n_foreign = len(text) - len(text.encode("ascii", "ignore"))
    if 2 * text.count(_BAD) <= n_foreign:
        raise ValueError(
            f"It is UTF-8 but for a few bytes: {_show(text, _BAD)}. Correct them, or set "
            f"{option('encoding')} to utf-8 to replace them."
        )


def _show(text: str, character: str) -> str:
    """The first name that holds such a character, and its line."""
    found = re.search(f"{character}{_NAME}{{0,30}}", text)
    assert found is not None
    before = re.findall(f"{_NAME}*\\Z", text[max(0, found.start() - 25) : found.start()])[0]
    line = text.count("\n", 0, found.start()) + 1
    return f"line {line:,} has {quote((before + found[0]).strip())}"
