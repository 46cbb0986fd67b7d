"""Write a file whole or not at all."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path


def require_writable(path: str | os.PathLike[str]) -> None:
    """Raise the `OSError` that `write_atomically` would, before long work depends on it."""
    with _draft(path):
        pass


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Write beside ``path``, then rename, so that a failure leaves the old file as it was."""
    with _draft(path) as (draft, target):
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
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
        draft.touch(exist_ok=False)
        try:
            yield draft, target
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise type(error)(
            f"Cannot write {path}: {error.strerror or error}. Choose a file in a folder that you "
            "can write to."
        ) from error
