"""Points from numpy's files."""

import io
import zipfile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..export import SPACES
from ..limits import require_nodes, require_size
from .points import Points


def is_numpy(content: bytes) -> bool:
    """A zip archive begins with the name of its first file."""
    first_name = content[30 : 30 + int.from_bytes(content[26:28], "little")]
    is_npz = content.startswith(b"PK\x03\x04") and first_name.endswith(b".npy")
    return is_npz or content.startswith(b"\x93NUMPY")


def read_arrays(content: bytes) -> Points:
    """The one array of a .npy or .npz file, or the points, names and labels of an export."""
    try:
        loaded = np.load(io.BytesIO(content), allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return Points(_as_floats(loaded), None, None)
        require_size(sum(part.file_size for part in loaded.zip.filelist))
        arrays = dict(loaded)
    except (ValueError, MemoryError, zipfile.BadZipFile) as error:
        raise ValueError(
            f"It is truncated, too large, or holds pickled objects, which are never loaded "
            f"({error}). Save the points with numpy.save(path, points.astype(float))."
        ) from error
    if {"format", "shape", "data"} <= arrays.keys():
        return Points(_load_sparse(content), None, None)
    if "points" not in arrays and len(arrays) > 1:
        raise ValueError(f"It holds the arrays {', '.join(arrays)}. Name one of them points.")
    values = arrays.get("points", next(iter(arrays.values())))
    names, labels = (arrays.get(key) for key in ("names", "labels"))
    if any(texts is not None and texts.shape != values.shape[:1] for texts in (names, labels)):
        raise ValueError("Its names and labels must have one entry for each point.")
    names, labels = (None if a is None else a.astype(str).tolist() for a in (names, labels))
    space = str(arrays.get("space"))
    return Points(_as_floats(values), names, labels, space if space in SPACES else None)


def _load_sparse(content: bytes) -> Any:
    """What `scipy.sparse.save_npz` wrote. SciPy trusts the indices unless asked to check them."""
    from scipy.sparse import csr_array, load_npz

    try:
        matrix = load_npz(io.BytesIO(content))
        if matrix.format in ("csr", "csc", "bsr"):
            matrix.check_format()
        require_nodes(max(matrix.shape))
        if matrix.ndim != 2 or matrix.dtype.kind not in "fiub":
            raise ValueError(f"it holds {matrix.dtype} of shape {matrix.shape}")
    except (KeyError, NotImplementedError, TypeError, ValueError) as error:
        raise ValueError(
            f"Its sparse matrix is damaged or holds no points ({error}). Save real numbers with "
            "scipy.sparse.save_npz."
        ) from error
    return csr_array(matrix, dtype=np.float64)


def _as_floats(values: NDArray[np.generic]) -> NDArray[np.floating]:
    if values.ndim != 2 or values.dtype.kind not in "fiub" or not values.size:
        raise ValueError(
            f"It holds {values.dtype} of shape {values.shape}. Give real numbers, with a row for "
            "each point and a column for each coordinate."
        )
    is_narrow = values.dtype.kind == "f" and values.itemsize <= 4
    return values.astype(np.float32 if is_narrow else np.float64, copy=False)
