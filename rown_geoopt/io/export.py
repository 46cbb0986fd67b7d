"""Named points, for other programs: word2vec text, CSV and npz."""

import io
import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._arguments import require_choice
from .atomic import write_atomically
from .messages import warn
from .sheets import as_csv


class Export(NamedTuple):
    """One row a node."""

    names: Sequence[str | int]
    labels: Sequence[str]
    points: NDArray[np.float64]
    has_time: bool
    """Whether the first coordinate is the hyperboloid's x0. Otherwise they count from x1."""
    scales: NDArray[np.float64] | None

    def columns(self) -> dict[str, Any]:
        """The columns of a table. A matrix of scales gives its lower triangle."""
        columns: dict[str, Any] = {"name": self.names, "label": self.labels}
        columns |= {f"x{i}": x for i, x in enumerate(self.points.T, 0 if self.has_time else 1)}
        if self.scales is not None:
            for index in np.ndindex(self.scales.shape[1:]):
                if len(index) < 2 or index[1] <= index[0]:
                    header = "_".join(["scale", *(str(i + 1) for i in index)])
                    columns[header] = self.scales[:, *index]
        return columns


def write_export(path: str | os.PathLike[str], export: Export, format: str | None) -> None:
    """Without a ``format``, the file's ending decides."""
    if format is None:
        format = _ENDINGS.get(Path(path).suffix.lower())
        if format is None:
            raise ValueError(
                f"The ending of {path} names no format. Use .csv, .npz, or .txt for word2vec text; "
                "or give the format."
            )
    require_choice("format", format, _WRITERS)
    write_atomically(path, _WRITERS[format](export))


def _word2vec(export: Export) -> bytes:
    if export.scales is not None:
        raise ValueError(
            "word2vec text has no place for scales. Leave them out, or use CSV or npz."
        )
    rows = zip(_as_words(export.names), export.points.tolist(), strict=True)
    lines = (f"{word} {' '.join(map(repr, point))}\n" for word, point in rows)
    return ("{} {}\n".format(*export.points.shape) + "".join(lines)).encode()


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
    columns = export.columns()
    cells = (c.tolist() if isinstance(c, np.ndarray) else c for c in columns.values())
    return as_csv([list(columns), *zip(*cells, strict=True)])


def _npz(export: Export) -> bytes:
    names, labels = (np.array(list(map(str, texts))) for texts in (export.names, export.labels))
    arrays: dict[str, Any] = {"names": names, "labels": labels, "points": export.points}
    if export.scales is not None:
        arrays["scales"] = export.scales
    content = io.BytesIO()
    np.savez_compressed(content, **arrays)
    return content.getvalue()


_WRITERS: dict[str, Callable[[Export], bytes]] = {"word2vec": _word2vec, "csv": _csv, "npz": _npz}
_ENDINGS = {
    ".txt": "word2vec",
    ".vec": "word2vec",
    ".w2v": "word2vec",
    ".csv": "csv",
    ".npz": "npz",
}
