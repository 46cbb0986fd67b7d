"""Input whose rows have names: AnnData and data frames."""

from typing import Any

import numpy as np
import torch

from ..io.messages import quote, some
from ..io.points.h5ad import is_anndata, matrix_of
from .cloud import PointSet
from .spaces import as_array

_SAMPLE_FOR_MEDOID = 2000


def numbers_of(X: Any, space: str, use_rep: str | None = None) -> tuple[Any, str]:
    """What there is to lay out, as scikit-learn takes it, and the space that ``space`` means."""
    if is_anndata(X):
        matrix = matrix_of(X, use_rep, distances=space == "precomputed")
        return matrix, "euclidean" if space == "auto" else space
    if use_rep is not None:
        raise ValueError(f"use_rep names an entry of AnnData, but X is {type(X).__name__}.")
    return as_array(X), "poincare" if space == "auto" else space


def find_root(root: Any, X: Any, cloud: PointSet) -> Any:
    """The row that a text names, or the most central of several. Anything else as it is."""
    if not isinstance(root, str):
        return root
    if is_anndata(X):
        columns = [X.obs_names, *(column for _, column in X.obs.items())]
    elif hasattr(X, "columns") and hasattr(X, "index"):
        columns = [X.index]
    else:
        raise ValueError(
            f"The root {quote(root)} is a name, but the rows of X have none. Give a data frame "
            "with names as its index, or the number of a row."
        )
    for column in columns:
        if len(rows := np.flatnonzero(np.asarray(column).astype(str) == root)):
            rows = rows[:: 1 + len(rows) // _SAMPLE_FOR_MEDOID]
            return int(rows[cloud[torch.from_numpy(rows)].all_distances().sum(1).argmin()])
    raise ValueError(
        f"No row is named or labelled {quote(root)}; the names are {some(columns[0])}."
    )
