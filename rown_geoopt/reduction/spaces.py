"""Users' points as a `Cloud`, with errors that name the rows and the likely mix-up."""

from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array, issparse
from sklearn.metrics.pairwise import PAIRWISE_BOOLEAN_FUNCTIONS
from sklearn.preprocessing import normalize
from sklearn.utils import check_array
from torch import Tensor

from .._arguments import require_choice, require_positive
from ..geometry import checks, spatial
from ..geometry.spatial import UNIT
from ..io.messages import option
from .cloud import LARGEST, Cloud, FlatCloud, PointSet
from .measured import Features, Measured
from .precomputed import as_measured, looks_like_similarities, looks_precomputed

SPACES = ("poincare", "lorentz", "euclidean")
METRICS = (
    *("euclidean", "cosine", "correlation", "manhattan", "cityblock", "l1", "l2", "sqeuclidean"),
    *("chebyshev", "canberra", "braycurtis", "hamming", "haversine", "jaccard", "dice"),
)

_ROUNDING = 1e-4  # of a norm, in float32 or in text with few digits
_DENSE_UP_TO = 2**24  # entries of a sparse matrix of features


def as_array(X: Any) -> Any:
    """A tensor as an array or a sparse matrix; anything else as it is."""
    if isinstance(X, Tensor) and X.layout != torch.strided:
        X = X.detach().cpu().to_sparse_coo().coalesce()
        return csr_array((X.values().double().numpy(), tuple(X.indices().numpy())), shape=X.shape)
    return X.detach().cpu().double().numpy() if isinstance(X, Tensor) else X


def as_matrix(X: Any) -> Any:
    """An array, or compressed rows if ``X`` is sparse."""
    X = as_array(X)
    return csr_array(X) if issparse(X) else np.asarray(X)


def as_k(k: Any) -> float:
    """``k`` as a number; it may come as a manifold's ``k``, a tensor."""
    k = k.item() if isinstance(k, Tensor) and k.numel() == 1 else k
    require_positive("k", k)
    return float(k)


def as_input(
    X: Any, space: str, k: Any, metric: Any, fitted: Measured | None = None, is_new: bool = False
) -> PointSet:
    """`as_cloud` under a metric. New points are `Measured` only if the ``fitted`` ones were."""
    if isinstance(metric, str) and metric == "precomputed":
        raise ValueError("For distances, give input_space='precomputed' in place of the metric.")
    if not callable(metric):
        require_choice("metric, unless a function,", metric, METRICS)
    if metric != "euclidean" and space != "euclidean":
        raise ValueError(
            f"The metric {metric!r} compares features, and needs input_space='euclidean', not "
            f"{space!r}."
        )
    require_choice("input_space", space, [*SPACES, "precomputed"])
    if space == "precomputed":
        return as_measured(_as_numbers(X, "X"), "X", fitted)
    if space != "euclidean":
        return as_cloud(X, space, k)
    as_k(k)
    x = _as_finite(X, "X")
    if metric in ("cosine", "correlation"):  # both rank pairs as the chords of a sphere do
        x, metric = _on_sphere(x, metric), "euclidean"
    if metric in ("euclidean", "l2") and fitted is None and (is_new or not _stays_sparse(x)):
        return FlatCloud(torch.from_numpy(_dense(x)))
    if metric not in ("euclidean", "l2", "manhattan", "cityblock", "l1"):
        x = _dense(x)
    return Features(x != 0 if metric in PAIRWISE_BOOLEAN_FUNCTIONS else x, metric, fitted)


def as_cloud(X: Any, space: str, k: Any = 1.0, name: str = "X", advice: str = "") -> Cloud:
    """Check points, and copy them. Hyperbolic ones are scaled to curvature -1.

    ``advice`` replaces the guess at why some lie outside their space.
    """
    require_choice("input_space", space, SPACES)
    k, x = as_k(k), torch.from_numpy(_dense(_as_finite(X, name)))
    if space == "euclidean":
        return FlatCloud(x)
    scaled = x / k**0.5
    if space == "poincare":
        problem = f"on or outside the rim of the Poincaré ball, whose radius is {k**0.5:g}"
        fits = checks.in_ball(scaled, UNIT) & checks.in_ball(x, k * UNIT)
    else:
        problem = f"off the hyperboloid -x₀² + |x|² = -{k:g}"
        fits = _on_hyperboloid(scaled)
    if not fits.all():
        advice = advice or _likely_cause(x, space, k, ~fits)
        raise ValueError(f"{_rows(name, ~fits)} {problem}. {advice}")
    return Cloud(spatial.from_ball(scaled, UNIT) if space == "poincare" else scaled[:, 1:])


def guess_space(X: Any, k: float | None = None) -> str:
    """The space of points whose numbers allow only one reading; otherwise a `ValueError`.

    Rows on a hyperboloid are ``"lorentz"``, and a square matrix with an empty diagonal and no
    negative entry is ``"precomputed"``. Rows that all lie in the unit ball may be its points or
    small features, so they are refused, unless the ball's ``k`` is given. The rest are
    ``"euclidean"``.

    >>> guess_space([[3.0, 2.0, 2.0]]), guess_space([[0.5, 0.5], [0.9, 0.8]])
    ('lorentz', 'euclidean')
    """
    array = _as_finite(X, "the points")
    if looks_precomputed(array):
        return "precomputed"
    if looks_like_similarities(array):
        raise ValueError(
            "The matrix looks like similarities, since it is symmetric and greatest on its "
            "diagonal. Turn them into distances, such as by 1 - s; or, if its rows are features, "
            f"set {option('input_space')} to euclidean."
        )
    if issparse(array):
        return "euclidean"
    x = torch.from_numpy(array) / as_k(1.0 if k is None else k) ** 0.5
    if _mostly(_on_hyperboloid(x)) or _hyperboloid_of(x):
        return "lorentz"
    if k is not None:
        return "poincare"
    norms = x.norm(dim=1)
    if norms.max() > 1 + _ROUNDING or norms.min() > 1 - _ROUNDING:  # the latter are normalised
        return "euclidean"
    raise ValueError(
        "All rows are shorter than 1, so they could be points of the Poincaré ball or ordinary "
        f"features, and the two give different pictures. Set {option('input_space')} to poincare "
        "or euclidean."
    )


def is_planar(X: np.ndarray, space: str) -> bool:
    return space != "precomputed" and X.shape[1] == 2 + (space == "lorentz")


def take_rows(X: Any, space: str, rows: np.ndarray) -> Any:
    """The input of those points alone."""
    if space != "precomputed":
        return X[rows]
    if issparse(X):
        raise ValueError(
            f"A sample of a graph would fall apart. Give --sample {X.shape[0]} to take all of it."
        )
    return X[np.ix_(rows, rows)]


def _as_numbers(X: Any, name: str, dtype: Any = (np.float64, np.float32)) -> Any:
    array = check_array(
        as_array(X), accept_sparse="csr", dtype=dtype, ensure_all_finite=False, input_name=name
    )
    return csr_array(array, copy=True) if issparse(array) else array


def _as_finite(X: Any, name: str) -> Any:
    """A copy in float64, dense or in compressed rows."""
    x = _as_numbers(X, name, np.float64)
    if issparse(x):
        broken = np.zeros(x.shape[0], dtype=bool)
        broken[x.tocoo().row[~(abs(x.data) < LARGEST)]] = True
    else:
        x = np.array(x, order="C")
        broken = ~((x.min(1) > -LARGEST) & (x.max(1) < LARGEST))
    if broken.any():
        raise ValueError(
            f"{_rows(name, broken)} NaN, infinity or a number beyond {LARGEST:g}. A missing value "
            "or a diverged training run is the likely cause; mend or remove those rows."
        )
    return x


def _stays_sparse(x: Any) -> bool:
    return issparse(x) and x.shape[0] * x.shape[1] > _DENSE_UP_TO


def _dense(x: Any) -> np.ndarray:
    return x.toarray() if issparse(x) else x


def _on_sphere(x: Any, metric: str) -> Any:
    if metric == "correlation":
        x = _dense(x)
        x = (x - x.mean(1, keepdims=True)) * (np.ptp(x, axis=1, keepdims=True) > 0)
    if (is_null := abs(x).sum(1) == 0).any():
        values = "all zeros" if metric == "cosine" else "one value throughout"
        raise ValueError(
            f"{_rows('X', is_null)} {values}, for which the {metric} distance is not defined. "
            "Remove those rows, or choose another metric."
        )
    x = x * (1 / abs(x).sum(1))[:, None]  # scikit-learn leaves a very short row as it is
    return normalize(csr_array(x) if issparse(x) else x)


def _on_hyperboloid(x: Tensor) -> Tensor:
    # The tolerance lets through points that were printed with four decimals.
    return checks.on_hyperboloid(x, UNIT, rtol=1e-3) & (x.shape[1] > 1)


def _hyperboloid_of(x: Tensor) -> float | None:
    """The k at which all of several distinct rows lie on the hyperboloid, if there is one."""
    innermost = x[x[:, 0].abs().argmin()]  # where the subtraction loses least
    k = float(innermost[0] ** 2 - innermost[1:].square().sum())
    is_spread = len(x) > 2 and x[:, 0].max() > 1.01 * innermost[0]  # a constant column would fit
    return k if is_spread and k > 0 and _on_hyperboloid(x / k**0.5).all() else None


def _mostly(fits: Tensor) -> bool:
    return 2 * int(fits.sum()) > len(fits)


def _rows(name: str, bad: Tensor | np.ndarray) -> str:
    rows = np.flatnonzero(np.asarray(bad)).tolist()
    more = f" and {len(rows) - 5:,} more" if len(rows) > 5 else ""
    listed = f"row{'s' * (len(rows) > 1)} {', '.join(map(str, rows[:5]))}{more}"
    return f"In {name}, {listed} (counted from 0):"


def _likely_cause(x: Tensor, space: str, k: float, bad: Tensor) -> str:
    norms = x.norm(dim=1)
    for shift, advice in (0, ""), (1, "move the last column to the front, and "):
        if fitted_k := _hyperboloid_of(x.roll(shift, 1)):
            return (
                f"The rows lie on a hyperboloid: {advice}use input_space='lorentz' with "
                f"k={fitted_k:.4g}."
            )
    if space == "lorentz":
        if norms.max() < k**0.5:
            return "They lie inside the Poincaré ball: use input_space='poincare'."
        return (
            "The first column must be the time coordinate, sqrt(k + |the others|²). For tangent "
            "vectors apply manifold.expmap0; for ordinary features use input_space='euclidean'."
        )
    if norms[bad].max() < k**0.5 * (1 + _ROUNDING):
        return (
            "They are within rounding of it: float32, or text with few digits, cannot hold points "
            "so far out, and their depth is lost. Compute them in float64, give them on the "
            "hyperboloid with input_space='lorentz', or scale them by 0.9999. Vectors normalised "
            "to length 1 need input_space='euclidean'."
        )
    return (
        f"The largest norm is {norms.max():.6g}. A ball of curvature -c needs k=1/c; ordinary "
        "features need input_space='euclidean'."
    )
