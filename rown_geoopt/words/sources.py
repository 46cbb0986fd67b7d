"""A user's files, strings and token lists, as one stream of short passages."""

import bz2
import gzip
import io
import lzma
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Sized
from pathlib import Path
from typing import Any

from ..io.messages import option, quote
from .tokens import fenced

Source = str | os.PathLike[str] | Iterable[str | os.PathLike[str] | Iterable[str]]
Report = Callable[[int, int], object]
"""Takes the work that is done, and all the work."""

_PASSAGE = 2**20
_UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


def passages(
    source: Source, encoding: str, report: Report, opened: list[Path] | None = None
) -> Iterator[str]:
    """Texts that end between two words. The source is read once, and its files join ``opened``."""

    def read(paths: Iterable[Any], report: Report) -> Iterator[str]:
        files = [file for path in paths for file in _files_below(Path(path).expanduser())]
        if opened is not None:
            opened.extend(files)
        return _read(files, encoding, report)

    if isinstance(source, str | os.PathLike):
        yield from read([source], report)
    elif isinstance(source, list | tuple) and all(map(_is_path, source)):
        yield from read(source, report)
    elif not isinstance(source, Iterable):
        raise ValueError(f"A corpus is a path, or holds texts or lists of tokens; got {source!r}.")
    else:
        for number, item in enumerate(source, 1):
            is_path = isinstance(item, os.PathLike)
            yield from read([item], lambda *_: None) if is_path else _of_item(item, number)
            if isinstance(source, Sized) and (number % 1000 == 0 or number == len(source)):
                report(number, len(source))


def _of_item(item: object, number: int) -> Iterable[str]:
    if isinstance(item, str):
        return _whole_words(item[i : i + _PASSAGE] for i in range(0, len(item), _PASSAGE))
    if isinstance(item, Iterable) and not isinstance(item, bytes):
        return [fenced(list(item))]
    raise ValueError(
        f"Item {number:,} of the corpus is {item!r:.60}, but must be a string, a list of tokens "
        "or a Path. Decode bytes, and leave out missing values."
    )


def _is_path(item: object) -> bool:
    is_file = isinstance(item, str) and os.path.isfile(os.path.expanduser(item))
    return is_file or isinstance(item, os.PathLike)


def _files_below(path: Path) -> list[Path]:
    if not os.path.exists(path):
        raise FileNotFoundError(
            f"There is no file or folder {quote(str(path))}. In Python, put a text in a list."
        )
    if not path.is_dir():
        return [path]
    shown = (f for f in path.rglob("*") if not any(p[0] == "." for p in f.relative_to(path).parts))
    if files := sorted(filter(Path.is_file, shown)):
        return files
    raise ValueError(f"The folder {path} holds no files. Give text files, or a folder of them.")


def _read(files: list[Path], encoding: str, report: Report) -> Iterator[str]:
    done, total = 0, sum(file.stat().st_size for file in files)
    for file in files:
        try:
            with file.open("rb") as raw:
                unpackers = (u for sign, u in _UNPACKERS.items() if raw.peek(6).startswith(sign))
                unpacked = next(unpackers, lambda plain: plain)(raw)
                with io.TextIOWrapper(unpacked, encoding) as text:
                    for passage in _whole_words(iter(lambda: text.read(_PASSAGE), "")):
                        yield passage
                        if total and raw.seekable():
                            report(done + raw.tell(), total)
        except (UnicodeError, LookupError) as error:
            raise ValueError(
                f"Cannot read {file} as {encoding} text ({error}). If it is text, set "
                f"{option('encoding')}: to windows-1252 or utf-16, say."
            ) from error
        except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
            raise ValueError(f"{file} is truncated or damaged ({error}); copy it again.") from error
        except (OSError, ValueError) as error:
            raise type(error)(f"Cannot read {file}. {error}") from error
        done += file.stat().st_size


def _whole_words(parts: Iterable[str]) -> Iterator[str]:
    """The same text, cut only at white space, and with a line break at its end."""
    rest = ""
    for part in parts:
        if "\0" in part:
            raise ValueError(
                "It holds NUL bytes, so it is not text. Give plain text, which may be packed with "
                f"gzip, bzip2 or xz; for UTF-16, set {option('encoding')} to utf-16."
            )
        text = rest + part
        rest = "" if len(part) < _PASSAGE or text[-1].isspace() else text.rsplit(None, 1)[-1]
        if len(rest) >= _PASSAGE:
            raise ValueError(
                "A million characters have no space between them. Put spaces between the words."
            )
        yield text.removesuffix(rest)
    yield rest + "\n"
