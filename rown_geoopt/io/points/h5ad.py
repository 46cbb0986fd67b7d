"""Cells from AnnData, the format of scanpy, and their layout back into it."""

import contextlib
import os
import re
import shutil
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..atomic import replacing
from ..messages import option, quote, some
from ..options import Column
from .points import Points

_LABELS = "cell.?type", "label|annotation", "leiden|louvain|cluster", ""  # the best titles first
_MARK = "rown_geoopt"  # an attribute of the HDF5 file, which anndata drops when a user saves it


def is_anndata(X: Any) -> bool:
    """Nothing is one unless its library is loaded."""
    return isinstance(X, getattr(sys.modules.get("anndata"), "AnnData", ()))


def is_hdf5(path: str | os.PathLike[str]) -> bool:
    file = Path(path).expanduser()
    if not (file.is_file() and os.access(file, os.R_OK)):
        return False
    with file.open("rb") as stream:
        return stream.read(4) == b"\x89HDF"


def matrix_of(cells: Any, use_rep: str | None = None, distances: bool = False) -> Any:
    """The entry ``use_rep`` of ``obsm`` or ``layers``, or of ``obsp`` if it holds ``distances``.

    The default is scanpy's: the principal components if there are any, or else ``"X"``.
    """
    stores = [cells.obsp] if distances else [cells.obsm, cells.layers]
    key = use_rep or ("distances" if distances else "X_pca" if "X_pca" in cells.obsm else "X")
    for store in stores:
        if key in store:
            return store[key]
    if key == "X" and not distances and cells.n_vars and (matrix := cells.X) is not None:
        return matrix[:] if cells.isbacked else matrix
    names = [name for store in stores for name in store if name]  # X may be the layer None
    known = ", ".join(map(quote, names)) or "nothing"
    where, more = ("obsp", ", or run scanpy.pp.neighbors") if distances else ("obsm and layers", "")
    raise ValueError(
        f"The AnnData has no {quote(key)}; in {where} it has {known}. Name the input with "
        f"{option('use_rep')}{more}."
    )


def set_layout(cells: Any, key: str, layout: np.ndarray) -> None:
    """Set ``obsm[key]``. As in scanpy, a view becomes an AnnData of its own."""
    if cells.is_view:  # anndata refuses to do this itself for a view of a backed file
        cells._init_as_actual(cells.to_memory(copy=True))
    cells.obsm[key] = layout


def read_cells(
    path: str | os.PathLike[str],
    name_column: Column | None,
    label_column: Column | None,
    use_rep: str | None = None,
    distances: bool = False,
) -> Points:
    """The columns are those of ``obs``. X stays on the disk unless it is needed."""
    with _opened(path) as cells:
        obs = cells.obs
        label = next(iter(_class_titles(obs)), None) if label_column is None else label_column
        names = obs.index if name_column is None else _column(obs, name_column, "name_column")
        column = None if label is None else _column(obs, label, "label_column")
        return Points(
            matrix_of(cells, use_rep, distances),
            list(map(str, names)),
            None if column is None else _texts(column),
            space="precomputed" if distances else "euclidean",
            label_title="label" if column is None else str(column.name),
        )


def read_colorings(path: str | os.PathLike[str], color: str | None) -> dict[str, Any]:
    """The columns of ``obs`` that hold classes, and ``color``, which is any column or a gene."""
    with _opened(path) as cells:
        colorings = {str(title): _texts(cells.obs[title]) for title in _class_titles(cells.obs)}
        if color is None or color in colorings:
            return colorings
        return colorings | {color: _values(cells, color)}


def write_cells(
    path: str | os.PathLike[str],
    source: str | os.PathLike[str],
    obsm: dict[str, np.ndarray],
    obs: dict[str, np.ndarray | None],
) -> None:
    """A copy of ``source`` with these entries; a column that is None is left out of the copy.

    The rest is not read and written again, since anndata cannot write all that it can read.
    """
    import h5py
    from anndata.io import write_elem

    with _opened(source) as cells, replacing(path) as draft:
        shutil.copyfile(Path(source).expanduser(), draft)
        with h5py.File(draft, "r+") as file:
            for name in "obs", "obsm":
                if not isinstance(file.get(name), h5py.Group):  # missing, or from before 0.7
                    write_elem(file, name, cells.obs if name == "obs" else dict(cells.obsm))
            for name, entries in ("obsm", obsm), ("obs", obs):
                for key, values in entries.items():
                    file[name].pop(key, None)
                    if values is not None:
                        write_elem(file[name], key, values)
            titles = [title for title in file["obs"].attrs["column-order"] if title not in obs]
            titles += [title for title, values in obs.items() if values is not None]
            file["obs"].attrs["column-order"] = np.array(titles, dtype=h5py.string_dtype())
            file.attrs[_MARK] = True


def is_our_copy(path: Path) -> bool:
    """Whether `write_cells` wrote it, and nobody has saved it since."""
    import h5py

    with contextlib.suppress(OSError), h5py.File(path) as file:
        return _MARK in file.attrs
    return False


@contextlib.contextmanager
def _opened(path: str | os.PathLike[str]) -> Iterator[Any]:
    try:
        import anndata
    except ImportError as error:
        raise ImportError("Reading an .h5ad file needs anndata: pip install anndata") from error
    try:
        with warnings.catch_warnings(action="ignore"):  # they are about older forms of the format
            cells = anndata.read_h5ad(Path(path).expanduser(), backed="r")
    except MemoryError:
        raise
    except Exception as error:  # anndata and h5py raise many kinds
        raise ValueError(
            f"Cannot read {path}. It is damaged, or an HDF5 file that is no AnnData ({error}). "
            "Save it with AnnData's write_h5ad."
        ) from error
    try:
        yield cells
    finally:
        cells.file.close()


def _class_titles(obs: Any) -> list[Any]:
    """Of the categorical columns, and of others that are headed so; cell types come first."""
    titles = [
        title
        for pattern in _LABELS
        for title in obs
        if (obs[title].dtype == "category" and re.search(pattern, str(title), re.IGNORECASE))
        or (pattern and re.fullmatch(f"({pattern})s?", str(title), re.IGNORECASE))
    ]
    return list(dict.fromkeys(titles))


def _values(cells: Any, key: str) -> Any:
    """A column of ``obs``, or a gene's expression. As in scanpy, that is from ``raw`` if it can."""
    if key in cells.obs:
        column = cells.obs[key]
        if column.dtype.kind not in "fiu":
            return _texts(column)
        return column.to_numpy(float, na_value=np.nan) if column.hasnans else column.tolist()
    for source in cells.raw, cells:
        if source is not None and (genes := np.flatnonzero(source.var_names == key)).size:
            values = source.X[:, genes[:1]]
            return np.ravel(values.toarray() if hasattr(values, "toarray") else values) * 1.0
    raise ValueError(
        f"{option('color')} is {quote(key)}, which is neither a gene, such as "
        f"{some(cells.var_names[:3])}, nor a column of obs: {', '.join(map(quote, cells.obs))}."
    )


def _texts(column: Any) -> list[str]:
    """A missing value is an empty text, which belongs to no class."""
    pairs = zip(column, column.isna(), strict=True)
    return ["" if is_missing else str(value) for value, is_missing in pairs]


def _column(obs: Any, column: Column, argument: str) -> Any:
    if column in obs.columns:
        return obs[column]
    if str(column).isdecimal() and 1 <= int(column) <= obs.shape[1]:
        return obs.iloc[:, int(column) - 1]
    raise ValueError(
        f"{option(argument)} is {column!r}, but obs has {some(list(obs)) or 'no columns'}."
    )
