"""Users' points as a `Cloud`, with errors that name the rows and the likely mix-up."""

from typing import Any

import numpy as np
import torch
from sklearn.utils import check_array
from torch import Tensor

from .._arguments import require_choice, require_positive
from ..geometry import checks, spatial
from ..geometry.spatial import UNIT
from .cloud import Cloud, FlatCloud

SPACES = ("poincare", "lorentz", "euclidean")

_LARGEST = 1e60  # the products in a separation's formula stay within float64


def as_array(X: Any) -> Any:
    """A tensor as an array; anything else as it is."""
    return X.detach().cpu().double().numpy() if isinstance(X, Tensor) else X


def as_k(k: Any) -> float:
    """``k`` as a number; it may come as a manifold's ``k``, a tensor."""
    k = k.item() if isinstance(k, Tensor) and k.numel() == 1 else k
    require_positive("k", k)
    return float(k)


def as_cloud(X: Any, space: str, k: Any = 1.0, name: str = "X", advice: str = "") -> Cloud:
    """Check points, and copy them. Hyperbolic ones are scaled to curvature -1.

    ``advice`` replaces the guess at why some lie outside their space.
    """
    require_choice("input_space", space, SPACES)
    k, x = as_k(k), _as_tensor(X, name)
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


def guess_space(X: Any, k: float = 1.0) -> str:
    """The space that holds most rows: ``"lorentz"``, ``"poincare"``, or else ``"euclidean"``.

    Rows on a hyperboloid of another curvature count as ``"lorentz"``, whose check then names it.

    >>> guess_space([[0.5, 0.5], [0.0, 0.1]]), guess_space([[3.0, 2.0, 2.0]])
    ('poincare', 'lorentz')
    """
    x = _as_tensor(X, "the points") / as_k(k) ** 0.5
    if _mostly(_on_hyperboloid(x)) or _hyperboloid_of(x):
        return "lorentz"
    return "poincare" if _mostly(checks.in_ball(x, UNIT)) else "euclidean"


def is_planar(X: np.ndarray, space: str) -> bool:
    return X.shape[1] == 2 + (space == "lorentz")


def _as_tensor(X: Any, name: str) -> Tensor:
    array = check_array(as_array(X), dtype=np.float64, ensure_all_finite=False, input_name=name)
    x = torch.from_numpy(np.array(array, order="C"))
    broken = ~(x.abs() < _LARGEST).all(1)
    if broken.any():
        raise ValueError(
            f"{_rows(name, broken)} NaN, infinity or a number beyond {_LARGEST:g}. A missing value "
            "or a diverged training run is the likely cause; mend or remove those rows."
        )
    return x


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


def _rows(name: str, bad: Tensor) -> str:
    rows = bad.nonzero()[:, 0].tolist()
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
    if norms[bad].max() < k**0.5 * (1 + 1e-4):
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
