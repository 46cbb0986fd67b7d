"""Write a file whole or not at all, and as privately as what it was made from."""

import contextlib
import os
import secrets
import stat
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path

PUBLIC = 0o777
"""The permissions that withhold nothing."""
_ALLOWED = ContextVar("allowed", default=PUBLIC)


def permissions_of(*sources: str | os.PathLike[str]) -> int:
    """The most that a file made from these files may allow: nobody new can read it."""
    allowed = PUBLIC
    for source in filter(os.path.isfile, map(os.path.expanduser, sources)):
        status = os.stat(source)
        is_our_group = not hasattr(os, "getegid") or status.st_gid == os.getegid()
        if not status.st_mode & stat.S_IROTH:
            allowed &= 0o770 if is_our_group and status.st_mode & stat.S_IRGRP else 0o700
    return allowed


@contextlib.contextmanager
def limited_to(permissions: int) -> Iterator[None]:
    """Files that `write_atomically` writes within this block allow no more than that."""
    token = _ALLOWED.set(_ALLOWED.get() & permissions)
    try:
        yield
    finally:
        _ALLOWED.reset(token)


def require_writable(path: str | os.PathLike[str]) -> None:
    """Raise the `OSError` that `write_atomically` would, before long work depends on it."""
    with _draft(path):
        pass


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Write beside ``path``, then rename, so that a failure leaves the old file as it was."""
    with replacing(path) as draft:
        draft.write_bytes(content)


@contextlib.contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield an empty file, which takes the place of ``path`` if the block ends without an error."""
    with _draft(path) as (draft, target):
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())
        if target.exists():  # the umask may have taken away some of its permissions
            draft.chmod(stat.S_IMODE(target.stat().st_mode) & _ALLOWED.get())
        draft.replace(target)


@contextlib.contextmanager
def _draft(path: str | os.PathLike[str]) -> Iterator[tuple[Path, Path]]:
    """A new, empty file in the target's folder, and the target with its links followed."""
    target = Path(os.path.realpath(os.path.expanduser(path)))
    draft = target.parent / f".{secrets.token_hex(8)}.tmp"
    try:
        if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
            raise IsADirectoryError("it names a folder")
        if not target.parent.is_dir():
            raise FileNotFoundError(f"the folder {target.parent} does not exist")
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise PermissionError("it is read-only or not an ordinary file")
        draft.touch(0o666 & _ALLOWED.get() & permissions_of(target), exist_ok=False)
        try:
            yield draft, target
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise type(error)(
            f"Cannot write {path}: {error.strerror or error}. Choose a file in a folder that you "
            "can write to."
        ) from error
