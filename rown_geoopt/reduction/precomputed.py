"""Users' distance matrices and neighbour graphs, with errors that name the entry at fault."""

from typing import Any

import numpy as np
from scipy.sparse import coo_array, csr_array, issparse
from scipy.sparse.csgraph import connected_components
from scipy.stats import spearmanr

from .._arrays import Array
from .cloud import LARGEST, blocks
from .measured import Matrix, Measured
from .paths import Paths, undirected

_ROUNDING = 1e-3  # of the greatest entry; float32 distances from dot products err by nearly that
_SAMPLE = 500  # points or edges, by which similarities are told from distances
_SIMILARITIES = "If it holds similarities, turn them into distances first, such as by 1 - s."


def as_measured(X: Any, name: str, fitted: Measured | None) -> Measured:
    """A dense matrix holds all distances, and a sparse one the lengths of a graph's edges."""
    if fitted is None and X.shape[0] != X.shape[1]:
        raise ValueError(
            f"Precomputed distances must be square, with a row and a column for each point, but "
            f"{name} is {X.shape[0]:,} × {X.shape[1]:,}. For features, use input_space='euclidean'."
        )
    if fitted is not None and issparse(X) and not isinstance(fitted, Paths):
        raise ValueError(f"The fit had all distances, so give {name} as a dense matrix too.")
    _require_lengths(X, name)
    if isinstance(fitted, Paths):
        return Paths(_as_links(X, name), fitted)
    if fitted is not None:
        return Matrix(X, fitted)
    _require_symmetry(X, name)
    if not issparse(X):
        _require_true_zeros(X, name)
    if _strong_edges_cluster(X) if issparse(X) else _large_entries_cluster(X):
        raise ValueError(
            f"{name} holds similarities, not distances: its large entries join points that are "
            f"alike. Turn them into distances first, such as by 1 - s or by -log(s)."
        )
    if issparse(X):
        return _as_paths(coo_array(X), name)
    matrix = X.copy()
    np.fill_diagonal(matrix, 0)
    return Matrix(matrix)


def looks_precomputed(X: Any) -> bool:
    """Whether it is square, with an empty diagonal, and nowhere negative."""
    return X.shape[0] == X.shape[1] > 3 and X.min() >= 0 and X.diagonal().max() < 1e-6 * X.max()


def looks_like_similarities(X: Any) -> bool:
    """Whether it is symmetric, and each row is greatest on the diagonal."""
    if not X.shape[0] == X.shape[1] > 3:
        return False
    slack, tops = _ROUNDING * X.max(), X.max(1)
    excess = (tops.toarray() if issparse(X) else tops) - X.diagonal()
    return bool(excess.max() <= slack and abs(X - X.T).max() <= slack)


def _large_entries_cluster(X: Array) -> bool:
    """The main eigenvalue of a centred matrix is negative for distances, and else positive."""
    rows = np.random.default_rng(0).permutation(len(X))[:_SAMPLE]
    part = X[np.ix_(rows, rows)].astype(np.float64)
    means = part.mean(0)
    values = np.linalg.eigvalsh(part - means - means[:, None] + means.mean())
    return len(X) > 3 and values[-1] > -1.01 * values[0] > 0


def _strong_edges_cluster(X: Any) -> bool:
    """Whether the ends of a graph's longer edges share more of their neighbours, beyond chance."""
    edges = coo_array(X)
    chosen = np.random.default_rng(0).permutation(edges.nnz)[: 4 * _SAMPLE]
    if len(chosen) < 100 or not np.ptp(lengths := edges.data[chosen]):
        return False
    linked = csr_array(X + X.T > 0, dtype=np.float32)
    first, second = linked[edges.row[chosen]], linked[edges.col[chosen]]
    shared = first.multiply(second).sum(1) / np.maximum((first + second).sum(1), 1)
    return (
        bool(np.ptp(shared)) and spearmanr(lengths, shared).statistic > 0.1 + 2 / len(chosen) ** 0.5
    )


def _require_lengths(X: Any, name: str) -> None:
    values = X.data if issparse(X) else X
    if values.size == 0 or (float(values.min()) >= 0 and float(values.max()) < LARGEST):
        return
    place = int((~(np.isfinite(values) & (values >= 0) & (values < np.float64(LARGEST)))).argmax())
    value = values.flat[place]
    i, j = (
        (axis[place] for axis in coo_array(X).coords) if issparse(X) else divmod(place, X.shape[1])
    )
    advice = "To leave a pair out, give a sparse matrix without it."
    if value < 0:
        advice = f"If rounding made it so, take the absolute values. {_SIMILARITIES}"
    raise ValueError(
        f"{name}[{i}, {j}] is {value:g}, but a distance must be finite and not negative. {advice}"
    )


def _require_symmetry(X: Any, name: str) -> None:
    """An edge of a graph may be given one way only, as those to nearest neighbours are."""
    slack, diagonal = _ROUNDING * X.max(), X.diagonal()
    if diagonal[i := diagonal.argmax()] > slack:
        raise ValueError(
            f"{name}[{i}, {i}] is {diagonal[i]:g}, but a point's distance from itself is 0. "
            f"{_SIMILARITIES}"
        )
    for block in [slice(0, None)] if issparse(X) else blocks(*X.shape):
        gaps = abs(X[block] - X[:, block].T)
        if issparse(X):
            gaps = gaps.multiply(X.minimum(X.T) > 0).tocsr()
        if gaps.max() > slack:
            i, j = divmod(int(gaps.argmax()) + block.start * X.shape[1], X.shape[1])
            raise ValueError(
                f"The distances are not symmetric: {name}[{i}, {j}] is {X[i, j]:g}, and "
                f"{name}[{j}, {i}] is {X[j, i]:g}. Give (D + D.T) / 2, or D + D.T for a triangle, "
                "or a sparse matrix for the edges of a graph."
            )


def _require_true_zeros(X: Array, name: str) -> None:
    """Two points at distance 0 have the same distances from all others."""
    if 2 * np.count_nonzero(X) < X.size:
        twins, slack = X.argmin(1), _ROUNDING * X.max()
        if any(abs(X[block] - X[twins[block]]).max() > slack for block in blocks(*X.shape)):
            raise ValueError(
                f"Most of {name} is 0, which in a dense matrix means that two points are equal. If "
                "it means that they have no edge, give scipy.sparse.csr_array of it."
            )


def _as_paths(X: coo_array, name: str) -> Paths:
    """Nothing says how far apart the parts of a graph are, so each hangs on the largest."""
    size, edges = X.shape[0], (X.row, X.col, X.data)
    graph = undirected(size, edges)
    if not graph.nnz:
        raise ValueError(
            f"{name} is a graph without edges. Store the distances between neighbours."
        )
    n_parts, part = connected_components(graph, directed=False)
    if n_parts > 1:
        order = np.argsort(-np.diff(graph.indptr), kind="stable")
        hubs = order[np.unique(part[order], return_index=True)[1]]
        centre, length = hubs[np.bincount(part).argmax()], 4 * graph.data.max()
        graph = undirected(size, edges, (hubs, np.full(n_parts, centre), np.full(n_parts, length)))
    paths = Paths(graph)
    paths.n_parts = n_parts
    return paths


def _as_links(X: Any, name: str) -> csr_array:
    if not issparse(X):
        columns, starts = np.tile(np.arange(X.shape[1]), len(X)), np.arange(len(X) + 1) * X.shape[1]
        X = csr_array((X.ravel(), columns, starts), shape=X.shape)
    if not (sizes := np.diff(X.indptr)).all():
        raise ValueError(
            f"Row {sizes.argmin()} of {name} (counted from 0) has no edge to a fitted point, so "
            "nothing places it. Give it one, or remove it."
        )
    return csr_array(X, dtype=np.float64)
