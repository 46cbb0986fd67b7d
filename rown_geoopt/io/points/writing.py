"""A layout's coordinates, for other programs."""

import io
import os
from pathlib import Path
from typing import Any

import numpy as np

from ..atomic import write_atomically
from ..sheets import write_sheet
from .cells import is_hdf5, write_cells
from .points import Points

RADII = "distance_from_root"


def require_layout_path(path: str | os.PathLike[str], source: str | os.PathLike[str]) -> None:
    ending = Path(path).suffix.lower()
    if ending not in (".csv", ".xlsx", ".npz", ".h5ad"):
        raise ValueError(f"Cannot tell the format of {path}; end it in .csv, .xlsx, .npz or .h5ad.")
    if ending == ".h5ad" and not is_hdf5(source):
        raise ValueError(f"{path} would be a copy of an .h5ad input. Use .csv, .xlsx or .npz.")


def write_layout(
    path: str | os.PathLike[str],
    source: str | os.PathLike[str],
    method: str,
    layout: Points,
    radii: np.ndarray,
) -> None:
    """The file's ending decides its format. ``source`` is the file that was laid out."""
    require_layout_path(path, source)
    ending, (points, names, labels) = Path(path).suffix.lower(), layout
    if ending == ".h5ad":
        write_cells(path, source, method, points, radii)
    elif ending == ".npz":
        arrays: dict[str, Any] = {"points": points, "names": names, "labels": labels, RADII: radii}
        content = io.BytesIO()
        np.savez_compressed(content, **{key: a for key, a in arrays.items() if a is not None})
        write_atomically(path, content.getvalue())
    else:
        columns: dict[str, Any] = {"name": names or range(len(points)), "label": labels}
        columns |= {f"x{i}": x for i, x in enumerate(points.T.tolist(), 1)}
        columns[RADII] = radii.tolist()
        columns = {title: cells for title, cells in columns.items() if cells is not None}
        write_sheet(path, [list(columns), *zip(*columns.values(), strict=True)])
