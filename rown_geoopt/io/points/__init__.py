"""Points from files."""

import os
from pathlib import Path

from ..formats.choice import HIERARCHIES, format_of
from ..options import Column, ReadOptions
from ..record import Source
from ..source import decode, reading
from ..tables.opening import read_table, table_of_text
from ..tables.workbook import is_workbook
from .arrays import is_numpy, read_arrays
from .h5ad import is_hdf5, read_cells
from .layout import EMBED
from .points import Points
from .tables import read_rows, read_vectors

__all__ = ["Points", "read_points"]


def read_points(
    path: str | os.PathLike[str],
    *,
    name_column: Column | None = None,
    label_column: Column | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    sheet: str | int | None = None,
    as_is: bool = False,
) -> Points:
    """Read points from .npy, .npz, CSV, TSV, xlsx, word2vec or GloVe text, or .h5ad.

    The content decides the format, not the file's name. All but .h5ad may be gzipped.
    See docs/reading.md.

    Parameters
    ----------
    name_column, label_column
        The column that names each point, and the one that gives its class: a header, or a place
        counted from 1. By default they are the columns headed so, or those that hold text.
    encoding, separator
        Those of a text file, as ``"shift_jis"`` and ``";"``. By default the content decides.
    sheet
        Which sheet of a workbook, by its name or counted from 1.
    as_is
        Take every other column of numbers for a coordinate, even if it looks like clusters.
    """
    if is_hdf5(path):
        return read_cells(path, name_column, label_column)
    options = ReadOptions(
        name_column=name_column,
        label_column=label_column,
        encoding=encoding,
        separator=separator,
        sheet=sheet,
        as_is=as_is,
    )
    with reading(path) as content:
        if is_numpy(content):
            if name_column is not None or label_column is not None:
                raise ValueError(
                    "It holds an array, which has no column of names or labels. Save them in an "
                    ".npz file, as the arrays points, names and labels."
                )
            return read_arrays(content)
        if is_workbook(content):
            return read_rows(read_table(content, options))
        text = decode(content, encoding)
        try:
            return read_vectors(text) or read_rows(table_of_text(text, options))
        except ValueError as error:
            if format := format_of(Source(Path(path), content, text), HIERARCHIES):
                raise ValueError(f"It holds a hierarchy ({format}), not points. {EMBED}") from error
            raise
