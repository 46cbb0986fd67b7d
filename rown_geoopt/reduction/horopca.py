"""Principal components along horospheres."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import torch
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from .._arguments import require_integer
from ..geometry import spatial
from ..geometry.spatial import UNIT
from .base import Reducer, as_generator
from .cloud import Cloud, PointSet
from .scores import sample_pairs
from .viewpoint import Viewpoint

_POINTS_A_STEP = 1024
_PAIRS_TO_JUDGE = 50_000
_LEARNING_RATE = 0.1


@dataclass(eq=False, repr=False)
class HoroPCA(Reducer):
    """Hyperbolic PCA by horospherical projections (Chami et al., 2021).

    It moves the Fréchet mean to the origin, and finds orthonormal ideal points. A point projects
    to the point of their span that has the same Busemann values. The ideal points maximise the
    mean squared distance between projections; each step estimates it from a fresh sample of pairs,
    so memory is linear in the number of points.

    Parameters
    ----------
    n_components
        At most the dimension of the input's space.
    input_space, k, metric, use_rep
        As in `COSNE`. Euclidean points are centred, scaled, and read as tangent vectors.
    n_init
        The number of starts, of which the best is kept; the objective has many local maxima.
    max_iter
        The number of steps.
    random_state
        A seed. With one, a fit repeats exactly.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        The projections, strictly inside the unit ball.
    components_ : ndarray of shape (n_components, dimension)
        The ideal points, as unit vectors seen from the mean.
    explained_variance_ : ndarray of shape (n_components,)
        What each component adds to those before it. The variance is half the mean squared
        distance at curvature -1, over all pairs or a sample of 50,000.
    explained_variance_ratio_ : ndarray of shape (n_components,)
        The same, as shares of the input's variance.

    Examples
    --------
    >>> on_a_line = [[0.3, 0.4], [0.0, 0.0], [-0.06, -0.08]]
    >>> HoroPCA(1, random_state=0).fit(on_a_line).explained_variance_ratio_.round(3)
    array([1.])
    """

    _: KW_ONLY
    n_init: int = 8
    max_iter: int = 150

    def _lay_out(self, cloud: PointSet) -> Cloud:
        require_integer("n_init", self.n_init)
        require_integer("max_iter", self.max_iter)
        if self.n_components > (dim := cloud[:1].tangents().shape[1]):
            raise ValueError(
                f"n_components is {self.n_components}, but the points have {dim} dimension(s), "
                f"from {self.n_features_in_} feature(s); ask for at most {dim}."
            )
        random, view = as_generator(self.random_state), Viewpoint.of(cloud, cloud.mean())
        seen, pairs = view(cloud), sample_pairs(len(cloud), _PAIRS_TO_JUDGE, random)

        def variance(ideals: Tensor) -> float:
            return float(_variance(project(seen.points, ideals), *pairs))

        best = max(self._climb(seen, random), key=variance)
        best = torch.stack(sorted(best, key=lambda ideal: -variance(ideal[None])))
        nested = [0.0] + [variance(best[: i + 1]) for i in range(len(best))]
        self._view, self.components_, self.n_iter_ = view, best.numpy(), self.max_iter
        self.explained_variance_ = np.diff(nested)
        total = float(_variance(seen, *pairs))
        self.explained_variance_ratio_ = self.explained_variance_ / (total or 1.0)
        return project(seen.points, best)

    def transform(self, X: Any) -> np.ndarray:
        """Project points, which need not be those that were fitted."""
        check_is_fitted(self)
        seen = self._view(self._read(X, reset=False))
        return project(seen.points, torch.tensor(self.components_)).to_array()

    @torch.enable_grad()
    def _climb(self, cloud: Cloud, random: np.random.Generator) -> Tensor:
        """Adam from all starts at once, each from the directions of a few of the points."""
        chosen = cloud.directions[
            random.integers(len(cloud), size=(self.n_init, self.n_components))
        ]
        noise = torch.from_numpy(random.normal(0, 0.1 / chosen.shape[-1] ** 0.5, chosen.shape))
        free = _orthonormal(chosen + noise).contiguous().requires_grad_()
        optimizer = torch.optim.Adam([free], _LEARNING_RATE, maximize=True)
        schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, self.max_iter)
        rows = torch.arange(min(len(cloud), _POINTS_A_STEP))
        for _ in range(self.max_iter):
            points = cloud.points[random.choice(len(cloud), len(rows), replace=False)]
            optimizer.zero_grad()
            _variance(
                project(points, _orthonormal(free)), rows, rows.roll(1)
            ).sum().log().backward()
            if free.grad is not None and free.grad.isfinite().all():  # not if all points are one
                optimizer.step()
                schedule.step()
        return _orthonormal(free.detach())


def project(x: Tensor, ideals: Tensor) -> Cloud:
    """The points y with the Busemann values of ``x``, for ideal points of shape ``(..., K, n)``.

    With bₖ = x₀ - x·qₖ, these ask that y₀ - yₖ = bₖ. On the hyperboloid that is a quadratic
    equation in y₀, whose smaller root lies on the origin's side.
    """
    x0 = spatial.time(x, UNIT)
    b = (x0 - x @ ideals.mT).maximum(0.5 / x0)  # a bound that only rounding could break
    total, constant = b.sum(-1, keepdim=True), 1 + spatial.dot(b, b)
    y0 = constant / (total + spatial.root(total**2 - (b.shape[-1] - 1) * constant))
    return Cloud(y0 - b)


def _variance(cloud: Cloud, first: Tensor, second: Tensor) -> Tensor:
    return cloud.distances(first, second).square().mean(-1) / 2


def _orthonormal(vectors: Tensor) -> Tensor:
    """Gram-Schmidt on the rows."""
    q, r = torch.linalg.qr(vectors.mT)
    return (q * r.diagonal(dim1=-2, dim2=-1).sign().unsqueeze(-2)).mT
