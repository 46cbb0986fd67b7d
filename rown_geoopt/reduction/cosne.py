"""The CO-SNE estimator."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from scipy.special import entr
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from .._arguments import require_choice, require_integer, require_not_negative, require_positive
from . import affinities, depth, descent
from .base import Reducer, Viewpoint, as_generator, root_of
from .cloud import Cloud, polar
from .compiled import CompiledEngine
from .descent import Iteration
from .exact import ExactEngine
from .neighbours import nearest, nearest_others
from .objective import Objective
from .spaces import as_cloud
from .start import first_directions

_ENGINES: dict[str, Any] = {"exact": ExactEngine, "compiled": CompiledEngine}
EXACT_UP_TO = 200  # points
_DENSE_UP_TO = 3000
_LONGEST_STEP = 2


class COSNE(Reducer):
    """t-SNE into the Poincaré ball that keeps each point's depth (Guo, Guo and Yu, 2022).

    It minimises λ₁·KL(P‖Q) + λ₂·H. P comes from hyperbolic normals at the given perplexity, Q from
    the Cauchy kernel γ²/(d² + γ²), and H is the hierarchy term.

    Parameters
    ----------
    n_components
        2 or 3.
    perplexity
        About how many neighbours a point attracts; from 1 to the number of other points.
    input_space
        ``"poincare"``, ``"lorentz"`` (the time coordinate first) or ``"euclidean"``.
    k
        The input has curvature -1/k, so its ball has radius √k. The layout has curvature -1.
    root
        The number of a row to hold at the centre. Depth is then the distance from it, not from
        the origin. Euclidean input has a hierarchy term only if it has a root.
    gamma
        The kernel's width γ; the paper's is 0.1. ``"auto"`` fits it to the room that points have.
    kl_weight
        λ₁.
    hierarchy_weight
        λ₂. ``"auto"`` adjusts it until the radii keep a rank correlation of about 0.985.
    hierarchy_term
        ``"radius"`` for the mean of (r(x) - r(y))², in hyperbolic distances from the origin, or
        ``"norm"`` for the paper's mean of (|x|² - |y|²)², in the unit ball.
    early_exaggeration
        Multiplies the attraction in the first iterations.
    learning_rate
        About the length of a step, up to 2. ``"auto"`` is 0.15, or less for a small layout.
    max_iter
        The most iterations.
    tol
        Cool down and stop once 25 iterations lower the KL divergence by less than this share. With
        0, all ``max_iter`` iterations are run.
    engine
        ``"exact"`` takes quadratic time. ``"compiled"`` takes n·log n, for two components on the
        CPU; ``"auto"`` uses it where it can, for more than 200 points.
    device
        Where the exact engine runs.
    callback
        Gets an `Iteration` every 25 iterations and at the end. If it returns True, the fit stops.
    random_state
        A seed. With one, a fit repeats exactly.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        The layout, strictly inside the unit ball.
    kl_divergence_, hierarchy_loss_ : float
        The two terms at the end, without their weights.
    gamma_, hierarchy_weight_, engine_, n_iter_
        What was used.

    Examples
    --------
    >>> from rown_geoopt.datasets import hyperbolic_mixture
    >>> X, cluster = hyperbolic_mixture(n_per_cluster=10, random_state=0)
    >>> COSNE(perplexity=10, random_state=0).fit_transform(X).shape
    (50, 2)
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        perplexity: float = 30.0,
        input_space: str = "poincare",
        k: float = 1.0,
        root: int | None = None,
        gamma: float | str = "auto",
        kl_weight: float = 1.0,
        hierarchy_weight: float | str = "auto",
        hierarchy_term: str = "radius",
        early_exaggeration: float = 2.0,
        learning_rate: float | str = "auto",
        max_iter: int = 750,
        tol: float = 0.01,
        engine: str = "auto",
        device: str | torch.device = "cpu",
        callback: Callable[[Iteration], object] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.perplexity = perplexity
        self.input_space = input_space
        self.k = k
        self.root = root
        self.gamma = gamma
        self.kl_weight = kl_weight
        self.hierarchy_weight = hierarchy_weight
        self.hierarchy_term = hierarchy_term
        self.early_exaggeration = early_exaggeration
        self.learning_rate = learning_rate
        self.max_iter = max_iter
        self.tol = tol
        self.engine = engine
        self.device = device
        self.callback = callback
        self.random_state = random_state

    def _lay_out(self, cloud: Cloud) -> Cloud:
        self._validate(len(cloud))
        engine, device = self._choose_engine(len(cloud)), _as_device(self.device)
        random, view = as_generator(self.random_state), Viewpoint.of(cloud, self._centre(cloud))
        seen = view(cloud)
        directions = first_directions(seen, self.n_components, random)
        gamma = _fit_gamma(polar(seen.radii, directions)) if self.gamma == "auto" else self.gamma
        count = self._n_neighbours(len(cloud) - 1, engine)
        p = affinities.joint(nearest_others(cloud, count), self.perplexity)
        objective = Objective(
            _ENGINES[engine](p, device),
            float(entr(p.data).sum()),
            float(gamma),
            depth.RESIDUALS[self.hierarchy_term],
            seen.radii.to(device),
            self.kl_weight,
            self._first_weight(seen.radii, float(gamma), cloud.hyperbolic),
        )
        del p
        size = max(float(seen.radii.mean()), objective.gamma)
        settings = descent.Settings(
            0.15 * min(1.0, size / 2)
            if self.learning_rate == "auto"
            else float(self.learning_rate),
            self.early_exaggeration,
            self.max_iter,
            self.tol,
            self.hierarchy_weight == "auto" and objective.hierarchy_weight > 0,
            self.root,
            self.callback,
        )
        layout, last = descent.descend(objective, directions.to(device), settings)
        self._cloud, self._view, self.engine_, self.gamma_ = cloud, view, engine, objective.gamma
        self.n_iter_, _, self.kl_divergence_, self.hierarchy_loss_ = last
        self.hierarchy_weight_ = objective.hierarchy_weight
        return layout

    def transform(self, X: Any) -> np.ndarray:
        """Place new points in the fitted layout, which stays as it is.

        New points do not act on each other. One that equals a fitted point gets its place.
        """
        check_is_fitted(self)
        cloud, device = self._read(X, reset=False), _as_device(self.device)
        fitted = as_cloud(self.embedding_, "poincare")
        found = nearest(cloud, self._cloud, self._n_neighbours(len(fitted), "compiled"))
        p = affinities.conditional(found, len(fitted), self.perplexity)
        objective = Objective(
            _ENGINES[self.engine_](p, device),
            float(entr(p.data).sum()),
            self.gamma_,
            depth.RESIDUALS[self.hierarchy_term],
            self._view(cloud).radii.to(device),
            self.kl_weight,
            2 * self.hierarchy_weight_,  # a lone point strays from its depth more easily
        )
        closest, is_known = found.rows[:, 0], found.distances[:, 0] == 0
        start = fitted[closest]
        if self.hierarchy_weight_:
            start = polar(objective.radii.cpu(), start.directions)
        moved = descent.place(objective, *(Cloud(c.points.to(device)) for c in (start, fitted)))
        return np.where(is_known[:, None].numpy(), self.embedding_[closest], moved.to_array())

    def _validate(self, n_points: int) -> None:
        if self.n_components not in (2, 3):
            raise ValueError(f"n_components must be 2 or 3, got {self.n_components}.")
        require_perplexity(self.perplexity, n_points)
        require_positive("early_exaggeration", self.early_exaggeration)
        require_integer("max_iter", self.max_iter)
        require_not_negative("tol", self.tol)
        require_not_negative("kl_weight", self.kl_weight)
        require_choice("hierarchy_term", self.hierarchy_term, depth.RESIDUALS)
        require_choice("engine", self.engine, ["auto", *_ENGINES])
        for name, require in (
            ("gamma", require_positive),
            ("learning_rate", require_positive),
            ("hierarchy_weight", require_not_negative),
        ):
            if getattr(self, name) != "auto":
                require(f"{name}, unless 'auto',", getattr(self, name))
        if self.learning_rate != "auto" and float(self.learning_rate) > _LONGEST_STEP:
            raise ValueError(
                f"learning_rate is a hyperbolic length, unlike t-SNE's, and at most {_LONGEST_STEP}"
                f"; got {self.learning_rate}. Try 'auto'."
            )

    def _choose_engine(self, n_points: int) -> str:
        can_compile = self.n_components == 2 and _as_device(self.device).type == "cpu"
        if self.engine == "compiled" and not can_compile:
            raise ValueError("The compiled engine needs two components and the CPU; use 'exact'.")
        if self.engine != "auto":
            return self.engine
        return "compiled" if can_compile and n_points > EXACT_UP_TO else "exact"

    def _n_neighbours(self, n_others: int, engine: str) -> int:
        if engine == "exact" and n_others < _DENSE_UP_TO:
            return n_others
        return min(n_others, math.ceil(3 * self.perplexity))

    def _centre(self, cloud: Cloud) -> Tensor:
        if self.root is not None:
            return root_of(cloud, self.root)
        return torch.zeros_like(cloud.points[0]) if cloud.hyperbolic else cloud.mean()

    def _first_weight(self, radii: Tensor, gamma: float, hyperbolic: bool) -> float:
        has_depth = hyperbolic or self.root is not None
        if self.hierarchy_weight == "auto":
            weight = depth.first_weight(depth.RESIDUALS[self.hierarchy_term], radii, gamma)
            weight *= (self.kl_weight or 1.0) * has_depth
        elif (weight := float(self.hierarchy_weight)) and not has_depth:
            raise ValueError(
                "Euclidean points have no depth of their own. Give the row of a root, or leave "
                "hierarchy_weight at 'auto'."
            )
        if not (weight or self.kl_weight):
            raise ValueError("Both terms have weight 0; give kl_weight a positive value.")
        return weight


def HTSNE(n_components: int = 2, **settings: Any) -> COSNE:
    """The paper's HT-SNE: a `COSNE` with Student's kernel (γ = 1) and no hierarchy term.

    >>> HTSNE(perplexity=10)
    COSNE(gamma=1.0, hierarchy_weight=0.0, perplexity=10)
    """
    return COSNE(n_components, gamma=1.0, hierarchy_weight=0.0).set_params(**settings)


def require_perplexity(perplexity: float, n_points: int) -> None:
    require_positive("perplexity", perplexity)
    if not 1 <= perplexity <= n_points - 1:
        raise ValueError(
            f"perplexity counts neighbours, so for {n_points:,} points it must lie from 1 to "
            f"{n_points - 1:,}; got {perplexity:g}. Try {fitting_perplexity(n_points):g}."
        )


def fitting_perplexity(n_points: int) -> float:
    """The usual 30, or a third of the other points if that is less."""
    return float(min(30, max(1, (n_points - 1) // 3)))


def _fit_gamma(spread: Cloud) -> float:
    """Near half the distance to the tenth neighbour, among points spread over all directions."""
    rows = torch.arange(0, len(spread), max(1, len(spread) // 1000))
    reach = nearest_others(spread, min(10, len(spread) - 1), rows).distances[:, -1]
    reach = reach[reach > 0]
    return min(0.45 * float(reach.median()), 0.6) if len(reach) else 0.1


def _as_device(device: str | torch.device) -> torch.device:
    try:
        return torch.zeros(0, dtype=torch.float64, device=device).device
    except (RuntimeError, AssertionError, TypeError) as error:
        raise ValueError(f"Cannot compute in float64 on device {device!r}: {error}") from error
