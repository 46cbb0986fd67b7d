"""Named points, for other programs: word2vec text, CSV and npz."""

import io
import os
import re
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._arguments import require_choice
from .messages import warn
from .outputs import Output
from .sheets import as_csv

SPACES = "poincare", "lorentz", "euclidean"
_HEADER = re.compile(rb'"name","label"(,"x\d+")+(,"scale[_\d]*")*(,"space")?\r?\n')


class Export(NamedTuple):
    """One row a node."""

    names: Sequence[str | int]
    labels: Sequence[str]
    points: NDArray[np.float64]
    space: str
    """One of `SPACES`. The file says it, so that no reader of ours has to guess."""
    scales: NDArray[np.float64] | None

    def columns(self) -> dict[str, Any]:
        """The columns of a table. A matrix of scales gives its lower triangle."""
        columns: dict[str, Any] = {"name": self.names, "label": self.labels}
        columns |= {f"x{i}": x for i, x in enumerate(self.points.T, int(self.space != "lorentz"))}
        if self.scales is not None:
            for index in np.ndindex(self.scales.shape[1:]):
                if len(index) < 2 or index[1] <= index[0]:
                    header = "_".join(["scale", *(str(i + 1) for i in index)])
                    columns[header] = self.scales[:, *index]
        return columns


def require_export(path: str | os.PathLike[str], format: str | None, force: bool) -> str:
    """Refuse what `write_export` would, and give the format. By default the ending decides."""
    format = format or _ENDINGS.get(Path(path).suffix.lower())
    if format is None:
        raise ValueError(
            f"The ending of {path} names no format. Use .csv, .npz, or .txt for word2vec text; "
            "or give the format."
        )
    require_choice("format", format, _WRITERS)
    _OUTPUT.require(path, force)
    return format


def write_export(
    path: str | os.PathLike[str], export: Export, format: str | None, force: bool
) -> None:
    _OUTPUT.write(path, _WRITERS[require_export(path, format, force)](export), force)


def _is_export(path: Path) -> bool:
    """Another program's word2vec text lacks the tabs, and a user's table has other columns."""
    with path.open("rb") as file:
        first = file.readline(2**20)
    if first.startswith(b"PK"):
        return arrays_in(path) - {"scales", "space"} == {"names", "labels", "points"}
    return bool(_HEADER.fullmatch(first) or re.fullmatch(rb"\d+ \d+\t{1,3}\n", first))


def _word2vec(export: Export) -> bytes:
    if export.scales is not None:
        raise ValueError(
            "word2vec text has no place for scales. Leave them out, or use CSV or npz."
        )
    rows = zip(_as_words(export.names), export.points.tolist(), strict=True)
    lines = (f"{word} {' '.join(map(repr, point))}\n" for word, point in rows)
    mark = "\t" * (1 + SPACES.index(export.space))  # other readers skip white space
    return ("{} {}{}\n".format(*export.points.shape, mark) + "".join(lines)).encode()


def _as_words(names: Sequence[str | int]) -> list[str]:
    """The format ends a word at white space, so that becomes an underscore."""
    words: dict[str, str | int] = {}
    for name in names:
        word = re.sub(r"\s", "_", str(name)) or "_"
        if words.setdefault(word, name) != name:
            raise ValueError(
                f"In word2vec text, {words[word]!r} and {name!r} would both be {word}. Rename one, "
                "or use CSV or npz."
            )
    if changed := [(name, word) for word, name in words.items() if word != str(name)]:
        warn(
            f"word2vec text allows no white space in a name, which changes {len(changed):,} of "
            f"them: {changed[0][0]!r} is written {changed[0][1]}."
        )
    return list(words)


def _csv(export: Export) -> bytes:
    columns = export.columns() | {"space": [export.space] * len(export.names)}
    cells = (c.tolist() if isinstance(c, np.ndarray) else c for c in columns.values())
    return as_csv([list(columns), *zip(*cells, strict=True)])


def _npz(export: Export) -> bytes:
    names, labels = (np.array(list(map(str, texts))) for texts in (export.names, export.labels))
    arrays = {"points": export.points, "space": export.space, "scales": export.scales}
    return as_npz(names=names, labels=labels, **arrays)


def as_npz(**arrays: Any) -> bytes:
    """Those that are None are left out."""
    content = io.BytesIO()
    np.savez_compressed(content, **{key: a for key, a in arrays.items() if a is not None})
    return content.getvalue()


def arrays_in(path: Path) -> set[str]:
    if not zipfile.is_zipfile(path):
        return set()
    with zipfile.ZipFile(path) as archive:
        return {name.removesuffix(".npy") for name in archive.namelist()}


_OUTPUT = Output("an export of vectors", _is_export)
_WRITERS: dict[str, Callable[[Export], bytes]] = {"word2vec": _word2vec, "csv": _csv, "npz": _npz}
_ENDINGS = {
    ".txt": "word2vec",
    ".vec": "word2vec",
    ".w2v": "word2vec",
    ".csv": "csv",
    ".npz": "npz",
}
