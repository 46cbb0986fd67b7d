"""The model file. See docs/format.md."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .._arrays import Array
from ..hierarchy import Graph, Hierarchy, stored
from ..hierarchy.changes import Change, compare
from ..hierarchy.nodes import Nodes
from ..io.atomic import PUBLIC, permissions_of
from ..io.messages import option
from . import archive

MODEL = archive.Kind(
    "rown_geoopt.HierarchyEmbedding",
    version=5,
    noun="model",
    if_damaged="Copy it again, or save the model anew.",
    if_foreign="Give a file that `rown embed -o` or a model's save wrote, not a checkpoint.",
)
GRAPH_MODEL = MODEL._replace(key="rown_geoopt.GraphEmbedding", version=2)
WORD_MODEL = MODEL._replace(key="rown_geoopt.WordEmbedding", version=1)
_SUBJECTS = {MODEL: "a hierarchy", GRAPH_MODEL: "a graph", WORD_MODEL: "a corpus"}
OUTPUT = archive.output(*_SUBJECTS)


class Origin(NamedTuple):
    """The file that a model was loaded from, as the model last saw it."""

    path: str = ""
    checksum: str = ""
    permissions: int = PUBLIC

    def is_at(self, path: str | os.PathLike[str]) -> bool:
        return self.path == _resolved(path)

    def require_savable(self, path: str | os.PathLike[str], force: bool) -> None:
        OUTPUT.require(path, force)
        is_there = self.is_at(path) and os.path.exists(self.path)
        if is_there and not archive.has_checksum(Path(self.path), self.checksum):
            raise FileExistsError(
                f"{path} has changed since this model was loaded from it, and saving would undo "
                "that change, so nothing was saved. Start again from the file as it is now, or "
                "save under another name."
            )


def kind_of(path: str | os.PathLike[str]) -> archive.Kind | None:
    file = Path(path).expanduser()
    if not file.is_file():
        raise FileNotFoundError(f"There is no model file {path}. `rown embed -o FILE` writes one.")
    return next((kind for kind in _SUBJECTS if archive.is_marked(file, kind)), None)


def read(path: str | os.PathLike[str], kind: archive.Kind) -> tuple[dict[str, Array], Origin]:
    if (held := kind_of(path)) and held.key != kind.key:
        raise ValueError(
            f"{path} is the model of {_SUBJECTS[held]}, but this needs that of {_SUBJECTS[kind]}. "
            f"Open it with {held.key}.load, or with `rown query`."
        )
    arrays = archive.read(Path(path).expanduser(), kind)
    return arrays, Origin(_resolved(path), archive.digest(arrays), permissions_of(path))


def write(
    path: str | os.PathLike[str],
    kind: archive.Kind,
    arrays: dict[str, Array],
    origin: Origin,
    force: bool,
) -> Origin:
    """Return the model's origin as it is afterwards."""
    with _locked(path):
        origin.require_savable(path, force)
        archive.write(path, kind, arrays)
    return origin._replace(checksum=archive.digest(arrays)) if origin.is_at(path) else origin


def require_no_changes_lost(path: str | os.PathLike[str], nodes: Nodes | None) -> None:
    """Refuse to put a new fit of ``nodes`` in the place of a model that has its user's edits."""
    try:
        arrays, _ = read(path, MODEL)
    except (OSError, ValueError):  # there is no whole model of a hierarchy
        return
    lost = own_changes(arrays)
    if lost and isinstance(nodes, Hierarchy) and isinstance(old := unpack(arrays), Hierarchy):
        lost = compare(old, nodes)[0].undoes(lost)
    if lost:
        raise FileExistsError(
            f"{path} holds changes of yours that the new fit lacks, such as: {lost[0]}. Embed what "
            f"`rown export --hierarchy` writes, name another file, or set {option('force')}."
        )


def own_changes(arrays: dict[str, Array]) -> list[Change]:
    facts = archive.decode(arrays["own_changes"]) if "own_changes" in arrays else []
    return [Change(**cells) for cells in facts]


def pack(nodes: Nodes) -> dict[str, Array]:
    data = stored.to_data(nodes) if isinstance(nodes, Graph) else {"names": nodes.names}
    return {k: v if isinstance(v, np.ndarray) else archive.encode(v) for k, v in data.items()}


def unpack(arrays: dict[str, Array]) -> Nodes:
    """The inverse of `pack`. It takes its own entries out of ``arrays``."""
    own = {key: arrays.pop(key) for key in stored.KEYS if key in arrays}
    data: dict[str, Any] = own | {
        key: archive.decode(array) for key, array in own.items() if array.dtype == np.uint8
    }
    return stored.from_data(data) if "edges" in data else Nodes(data["names"])


def lies_in_wedges(facts: dict[str, Any]) -> bool:
    """Of a model or a checkpoint that could. Older formats tell it by the number ``recipes``."""
    return facts.get("wedges", facts.get("recipes") == 2)


def _resolved(path: str | os.PathLike[str]) -> str:
    return os.path.realpath(os.path.expanduser(path))


@contextlib.contextmanager
def _locked(path: str | os.PathLike[str]) -> Iterator[None]:
    """Make other processes wait, so that none saves between this one's check and its write."""
    with contextlib.ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with contextlib.suppress(OSError):  # a new file, or a disk that has no locks
                file = stack.enter_context(open(_resolved(path), "r+b"))
                fcntl.flock(file, fcntl.LOCK_EX)
        yield
