"""Cells from AnnData, the format of scanpy, and their layout back into it."""

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from ..atomic import write_atomically
from ..messages import option, some
from ..table import Column
from .points import Points

KEY = "X_cosne"
"""Of CO-SNE's layout in ``obsm``."""

_LABELS = ["cell_type", "celltype", "cell type", "label", "labels", "leiden", "louvain", "clusters"]


def is_anndata(X: Any) -> bool:
    """Nothing is one unless its library is loaded."""
    return isinstance(X, getattr(sys.modules.get("anndata"), "AnnData", ()))


def is_hdf5(path: str | os.PathLike[str]) -> bool:
    file = Path(path).expanduser()
    if not (file.is_file() and os.access(file, os.R_OK)):
        return False
    with file.open("rb") as stream:
        return stream.read(4) == b"\x89HDF"


def matrix_of(cells: Any, distances: bool = False) -> Any:
    """The neighbour graph; or, as in scanpy, the principal components if there are any, or X."""
    if distances:
        if "distances" not in cells.obsp:
            raise ValueError(
                "The AnnData has no obsp['distances']. Run scanpy.pp.neighbors, or set "
                f"{option('input_space')} to euclidean."
            )
        return cells.obsp["distances"]
    if "X_pca" in cells.obsm:
        return np.asarray(cells.obsm["X_pca"])
    if cells.X is None or not cells.n_vars:
        raise ValueError("The AnnData has neither X nor obsm['X_pca']. Put the features in one.")
    return cells.X[:] if cells.isbacked else cells.X


def read_cells(
    path: str | os.PathLike[str],
    name_column: Column | None,
    label_column: Column | None,
    distances: bool = False,
) -> Points:
    """The columns are those of ``obs``. X stays on the disk unless it is needed."""
    cells = _open(path, backed="r")
    try:
        obs, titles = cells.obs, {str(title).casefold(): title for title in cells.obs}
        classes = [titles[title] for title in _LABELS if title in titles]
        classes += [title for title in obs if obs[title].dtype == "category"]
        label = next(iter(classes), None) if label_column is None else label_column
        names = obs.index if name_column is None else _column(obs, name_column, "name_column")
        labels = None if label is None else list(map(str, _column(obs, label, "label_column")))
        return Points(matrix_of(cells, distances), list(map(str, names)), labels)
    except ValueError as error:
        raise ValueError(f"Cannot read {path}. {error}") from error
    finally:
        cells.file.close()


def write_cells(
    path: str | os.PathLike[str], source: str | os.PathLike[str], key: str, layout: Any, radii: Any
) -> None:
    """A copy of ``source`` with ``obsm["X_KEY"]`` and ``obs["KEY_distance_from_root"]``."""
    cells = _open(source)
    cells.obsm[f"X_{key}"], cells.obs[f"{key}_distance_from_root"] = layout, radii
    with tempfile.TemporaryDirectory() as folder:
        cells.write_h5ad(draft := Path(folder, "cells.h5ad"))
        write_atomically(path, draft.read_bytes())


def _open(path: str | os.PathLike[str], **options: Any) -> Any:
    try:
        import anndata
    except ImportError as error:
        raise ImportError("Reading an .h5ad file needs anndata: pip install anndata") from error
    try:
        return anndata.read_h5ad(Path(path).expanduser(), **options)
    except MemoryError:
        raise
    except Exception as error:  # anndata and h5py raise many kinds
        raise ValueError(
            f"Cannot read {path}. It is damaged, or an HDF5 file that is no AnnData ({error}). "
            "Save it with AnnData's write_h5ad."
        ) from error


def _column(obs: Any, column: Column, argument: str) -> Any:
    if column in obs.columns:
        return obs[column]
    if str(column).isdecimal() and 1 <= int(column) <= obs.shape[1]:
        return obs.iloc[:, int(column) - 1]
    raise ValueError(
        f"{option(argument)} is {column!r}, but obs has {some(list(obs)) or 'no columns'}."
    )
