"""Which files an output may replace: only earlier outputs of its own kind."""

import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from .atomic import require_writable, write_atomically
from .messages import option

_END_SIZE = 2**16


class Output(NamedTuple):
    """One kind of file that this package writes."""

    noun: str
    """With its article, as in "a model"."""
    recognises: Callable[[Path], bool]
    """Whether an existing file is of this kind, and holds nothing that a user has added."""

    def require(self, path: str | os.PathLike[str], force: bool = False) -> None:
        """Raise the `OSError` that `write` would, before long work depends on it."""
        require_writable(path)
        file = Path(path).expanduser()
        if force or not file.exists() or not file.stat().st_size or self.recognises(file):
            return
        raise FileExistsError(
            f"{path} exists, and is not {self.noun} as this package writes it, so it was left as "
            f"it is. Name another file, or set {option('force')} to replace it."
        )

    def write(self, path: str | os.PathLike[str], content: bytes, force: bool = False) -> None:
        self.require(path, force)
        write_atomically(path, content)


def ending_of(path: str | os.PathLike[str], endings: Collection[str]) -> str:
    """The one of ``endings``, such as ``".csv"``, that chooses the format of ``path``."""
    if (ending := Path(path).suffix.lower()) not in endings:
        *others, last = endings
        raise ValueError(
            f"Cannot tell the format of {path}; end it in {', '.join(others)} or {last}."
        )
    return ending


def signed(noun: str, signature: bytes) -> Output:
    """The kind of file that carries ``signature`` near its start or its end."""

    def recognises(path: Path) -> bool:
        with path.open("rb") as file:
            start = file.read(_END_SIZE)
            file.seek(max(0, path.stat().st_size - _END_SIZE))
            return signature in start or signature in file.read()

    return Output(noun, recognises)
