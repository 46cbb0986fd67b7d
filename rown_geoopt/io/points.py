"""Points from numpy's files, tables and word2vec text. Nothing here knows their geometry."""

import array
import io
import itertools
import math
import os
import re
import zipfile
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .limits import require_size
from .point_layout import Layout, find_layout
from .source import option, quote, reading, warn
from .table import NUMBER, SAMPLE, SPACES, Column, Row, Table, cite_column, find_columns, read_table

_ESCAPE = re.compile(r"^'(?=['=+@-])")  # which keeps a formula text in a spreadsheet


class Points(NamedTuple):
    coordinates: NDArray[np.floating]
    """A row for each point: float32 where a .npy file has at most that, or else float64."""
    names: list[str] | None
    labels: list[str] | None


def read_points(
    path: str | os.PathLike[str],
    *,
    name_column: Column | None = None,
    label_column: Column | None = None,
) -> Points:
    """Read points from .npy, .npz, CSV, TSV, xlsx, word2vec or GloVe text, gzipped or not.

    The content decides the format, not the file's name. See docs/reading.md.

    Parameters
    ----------
    name_column, label_column
        The column that names each point, and the one that gives its class: a header, or a place
        counted from 1. By default they are the columns headed so, or those that hold text.
    """
    with reading(path) as content:
        if not _is_numpy(content):
            return _from_table(read_table(content), name_column, label_column)
        values, names, labels = _load_arrays(content)
        points = _from_array(_as_floats(values), name_column, label_column)
        return Points(points.coordinates, points.names or names, points.labels or labels)


def _is_numpy(content: bytes) -> bool:
    """A zip archive begins with the name of its first file."""
    return bool(re.match(rb"\x93NUMPY|PK\x03\x04.{26}\w+\.npy", content, re.DOTALL))


def _load_arrays(content: bytes) -> Points:
    """The one array of a .npy or .npz file, or the points, names and labels of an export."""
    try:
        loaded = np.load(io.BytesIO(content), allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return Points(loaded, None, None)
        require_size(sum(part.file_size for part in loaded.zip.filelist))
        arrays = dict(loaded)
    except (ValueError, MemoryError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"It is truncated, too large, or holds pickled objects, which are never loaded "
            f"({error}). Save the points with numpy.save(path, points.astype(float))."
        ) from error
    if "points" not in arrays and len(arrays) > 1:
        raise ValueError(f"It holds the arrays {', '.join(arrays)}. Name one of them points.")
    values = arrays.get("points", next(iter(arrays.values())))
    names, labels = (arrays.get(key) for key in ("names", "labels"))
    if any(texts is not None and texts.shape != values.shape[:1] for texts in (names, labels)):
        raise ValueError("Its names and labels must have one entry for each point.")
    return Points(values, *(None if a is None else a.astype(str).tolist() for a in (names, labels)))


def _as_floats(values: NDArray[np.generic]) -> NDArray[np.floating]:
    if values.ndim != 2 or values.dtype.kind not in "fiub" or not values.size:
        raise ValueError(
            f"It holds {values.dtype} of shape {values.shape}. Give real numbers, with a row for "
            "each point and a column for each coordinate."
        )
    is_narrow = values.dtype.kind == "f" and values.itemsize <= 4
    return values.astype(np.float32 if is_narrow else np.float64, copy=False)


def _from_array(
    values: NDArray[np.floating], name_column: Column | None, label_column: Column | None
) -> Points:
    places = find_columns([], values.shape[1], name_column=name_column, label_column=label_column)
    names, labels = (
        None if i is None else [str(value).removesuffix(".0") for value in values[:, i]]
        for i in places
    )
    return Points(np.delete(values, [i for i in places if i is not None], axis=1), names, labels)


def _from_table(table: Table, name_column: Column | None, label_column: Column | None) -> Points:
    sample = list(itertools.islice(table.rows, SAMPLE))
    if not sample:
        raise ValueError("It is empty.")
    layout = find_layout(table, sample, name_column, label_column)
    parser = _Parser(layout, sample[layout.start :])
    values, names, labels = array.array("d"), [], []
    for row in _fit_rows(
        itertools.chain(sample[layout.start :], table.rows), layout, table.separator
    ):
        values.extend(parser.coordinates(row))
        names.append(row.cells[layout.name or 0])
        labels.append(row.cells[layout.label or 0])
    if layout.n_announced not in (None, len(names)):
        raise ValueError(
            f"Its first line announces {layout.n_announced:,} points, but {len(names):,} follow. "
            "Copy the file again or, if you cut it on purpose, delete that line."
        )
    coordinates = np.frombuffer(values).reshape(len(names), -1)
    if "total" in names[-1].casefold() and np.allclose(coordinates[:-1].sum(0), coordinates[-1]):
        warn(f"The last point, {quote(names[-1])}, is the sum of the others; delete its row.")
    if layout.header:  # word vectors have none, and are never escaped
        names, labels = ([_ESCAPE.sub("", text) for text in texts] for texts in (names, labels))
    is_row_number = layout.header[:1] == [""] and names == list(map(str, range(len(names))))
    return Points(
        coordinates,
        None if layout.name is None or is_row_number else names,
        None if layout.label is None else labels,
    )


def _fit_rows(rows: Iterator[Row], layout: Layout, separator: str) -> Iterator[Row]:
    """The rows, each at least as wide as the table, and with nothing beyond it."""
    for line, cells in rows:
        surplus = len(cells) - layout.width
        if surplus > 0 and any(cells[layout.width :]):
            has_phrase = separator == SPACES and layout.name == 0
            if not has_phrase or re.fullmatch(NUMBER, cells[1]):
                raise ValueError(
                    f"Line {line} has {len(cells)} cells, but the table has {layout.width}. Put "
                    "quotes around a cell that holds the separator."
                )
            cells[: surplus + 1] = [" ".join(cells[: surplus + 1])]
        yield Row(line, cells + [""] * -surplus)


class _Parser:
    """Reads coordinates with one decimal mark: the one that the first rows use most."""

    def __init__(self, layout: Layout, sample: list[Row]) -> None:
        self._layout = layout
        cells = [row.cell(i) for row in sample for i in layout.coordinates]
        commas = [cell for cell in cells if "," in cell]
        # Without a cell such as 0,5 nothing shows that 1,234 is less than a thousand.
        is_clear = not all(re.fullmatch(r"\D?[1-9]\d{0,2}(,\d{3})+", cell) for cell in commas)
        has_commas = is_clear and len(commas) > sum("." in cell for cell in cells)
        self._mark, self._other_mark = (",", ".") if has_commas else (".", ",")

    def coordinates(self, row: Row) -> list[float]:
        cells = [row.cells[i] for i in self._layout.coordinates]
        if values := self._numbers(cells):
            return values
        raise self._error(
            row, next(i for i in self._layout.coordinates if not self._numbers([row.cells[i]]))
        )

    def _numbers(self, cells: list[str]) -> list[float]:
        """Empty unless every cell is a finite number."""
        text = "\0".join(cells).replace("−", "-")  # one pass for the row, not one for each cell
        try:
            values = list(map(float, text.replace(self._mark, ".").split("\0")))
        except ValueError:
            return []
        return values if self._other_mark not in text and all(map(math.isfinite, values)) else []

    def _error(self, row: Row, column: int) -> ValueError:
        cell = row.cells[column]
        if self._other_mark in cell and re.fullmatch(r"[-+−\d.,eE]+", cell):
            fix = f"Use {self._mark!r} as the decimal mark throughout, and none for thousands."
        else:
            fix = (
                "Correct it or delete the row. If the column holds no coordinate, set "
                f"{option('name_column')} or {option('label_column')} to {column + 1}."
            )
        return ValueError(
            f"Line {row.line}, {cite_column(column, self._layout.header)}, is "
            f"{quote(cell) if cell else 'empty'}, where a finite number belongs. {fix}"
        )
