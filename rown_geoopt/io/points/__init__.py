"""Points from files. Nothing here knows their geometry."""

import os

from ..delimited import split_text
from ..source import decode, reading
from ..table import Column
from ..workbook import is_workbook, read_workbook
from .arrays import is_numpy, read_arrays
from .points import Points
from .tables import read_rows

__all__ = ["Points", "read_points"]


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
        if is_numpy(content):
            return read_arrays(content, name_column, label_column)
        table = read_workbook(content) if is_workbook(content) else split_text(decode(content))
        return read_rows(table, name_column, label_column)
