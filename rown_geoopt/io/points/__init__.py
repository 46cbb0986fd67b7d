"""Points from files. Nothing here knows their geometry."""

import os

from ..delimited import split_text
from ..graphs.signatures import format_of
from ..source import decode, reading
from ..table import Column
from ..workbook import is_workbook, read_workbook
from .arrays import is_numpy, read_arrays
from .h5ad import is_hdf5, read_cells
from .layout import EMBED
from .points import Points
from .tables import is_export, read_export, read_rows

__all__ = ["Points", "read_points"]


def read_points(
    path: str | os.PathLike[str],
    *,
    name_column: Column | None = None,
    label_column: Column | None = None,
    encoding: str | None = None,
) -> Points:
    """Read points from .npy, .npz, CSV, TSV, xlsx, word2vec or GloVe text, or .h5ad.

    The content decides the format, not the file's name. All but .h5ad may be gzipped.
    See docs/reading.md.

    Parameters
    ----------
    name_column, label_column
        The column that names each point, and the one that gives its class: a header, or a place
        counted from 1. By default they are the columns headed so, or those that hold text.
    encoding
        That of a text file, such as ``"shift_jis"``. By default it is told from the content.
    """
    if is_hdf5(path):
        return read_cells(path, name_column, label_column)
    with reading(path) as content:
        if is_numpy(content):
            return read_arrays(content, name_column, label_column)
        if is_workbook(content):
            return read_rows(read_workbook(content), name_column, label_column)
        text = decode(content, encoding)
        if is_export(text):
            return read_export(text, name_column, label_column)
        try:
            return read_rows(split_text(text, has_vectors=True), name_column, label_column)
        except ValueError as error:
            if format := format_of(text):
                raise ValueError(f"It holds a hierarchy ({format}), not points. {EMBED}") from error
            raise
