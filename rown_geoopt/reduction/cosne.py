"""The CO-SNE estimator."""

import contextlib
import dataclasses
import math
import sys
from collections.abc import Callable
from typing import Any, Self, cast

import numpy as np
import torch
from scipy.sparse import csr_array
from sklearn.utils.validation import check_is_fitted
from torch import Tensor

from .._arguments import require_choice, require_integer, require_not_negative, require_positive
from .._devices import as_device
from .._kernels.threads import one_thread
from ..io.points.h5ad import is_anndata, set_layout
from . import affinities, backends, depth
from .base import Reducer, as_generator
from .cloud import Cloud, PointSet, polar
from .descent import LONGEST_STEP, Descent, DescentPlan, Iteration, place_beside
from .frames import find_root
from .loss import Landmarks, LayoutLoss
from .neighbours import Search, nearest
from .paths import Paths, neighbour_graph
from .spaces import as_cloud
from .start import first_directions, fitting_gamma, flat_start, given_start
from .stretch import RIM, Stretch
from .viewpoint import FLAT_RADIUS, Viewpoint

AFFINITIES = "auto", "gaussian", "diffusion"

_LANDMARK_WEIGHT = 4.0  # times the hierarchy term's first one
_DENSE_UP_TO = 3000


@dataclasses.dataclass(eq=False, repr=False)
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
        ``"auto"`` is 30, or 15 where the hierarchy term competes with the neighbours and no
        trajectory is kept; and at most a third of the points.
    affinity
        ``"gaussian"`` takes the input's own distances. ``"diffusion"`` keeps a trajectory whole: it
        takes path lengths on a connected graph of ``perplexity / 2`` neighbours, for P and for
        depth, and also holds each point at its path lengths from 64 landmarks. ``"auto"`` takes it
        for flat points with a root.
    radius_scale
        Multiplies the input's radii; the paper's is 1. ``"auto"`` enlarges them up to six times,
        which gives neighbours room. ``"picture"`` lays out for a still picture, in which
        `rown_geoopt.plot.disk` stretches the radii. Both keep points without depth near the
        origin, where the disk is flat, and ``"picture"`` keeps a trajectory there too.
        With a given ``gamma`` or the norm term, both mean 1.
    input_space
        ``"poincare"``, ``"lorentz"`` (the time coordinate first), ``"euclidean"`` (dense or sparse)
        or ``"precomputed"``: a dense matrix of distances, or a sparse one of a graph's edge
        lengths. ``"auto"`` is ``"euclidean"`` for AnnData, and otherwise ``"poincare"``.
    use_rep
        Of AnnData, the entry of ``obsm`` or ``layers`` to read, or ``"X"``; by default
        ``"X_pca"`` if it is there. If precomputed, that of ``obsp``; by default ``"distances"``.
        The layout is made for a still picture, whose coordinates go to ``obsm["X_cosne"]``.
    k
        The input has curvature -1/k, so its ball has radius √k. The layout has curvature -1.
    metric
        For ``"euclidean"`` features: ``"cosine"``, ``"correlation"``, ``"manhattan"``,
        ``"jaccard"`` and others, or a function of two rows.
    root
        A row to hold at the centre: its number, or its name in a data frame's index or AnnData's
        ``obs``. Depth is then the distance from it, not from the origin. Flat points have
        no depth without one.
    init
        A layout to start from. If it leaves the unit ball, it is scaled as a flat one.
    gamma
        The kernel's width γ; the paper's is 0.1. ``"auto"`` fits it to the room that points have.
    kl_weight
        λ₁.
    hierarchy_weight
        λ₂. ``"auto"`` adjusts it until the radii keep a rank correlation of about 0.982.
    hierarchy_term
        ``"radius"`` for the mean of (r(x) - r(y))², in hyperbolic distances from the origin, or
        ``"norm"`` for the paper's mean of (|x|² - |y|²)², in the unit ball.
    early_exaggeration
        Multiplies the attraction at first, and fades. ``"auto"`` is 2, or 12 without depth.
    learning_rate
        About the length of a step, up to 2. ``"auto"`` is 0.15, or less for a small layout.
    max_iter
        The most iterations.
    tol
        Cool down and stop once 25 iterations lower the KL divergence by less than this share. With
        0, all ``max_iter`` iterations are run.
    engine
        ``"exact"`` takes quadratic time. ``"compiled"`` takes n·log n, for two components on the
        CPU, and ``"cuda"`` takes Triton's kernels on a GPU. For more than 200 points, ``"auto"``
        uses one of those two where it can.
    device
        Where the iterations run.
    callback
        Gets an `Iteration` every 25 iterations and at the end. If it returns True, the fit stops.
    verbose
        Whether to print the progress, to standard error.
    random_state
        A seed. With one, a fit on the CPU repeats exactly, on any number of threads.

    Attributes
    ----------
    embedding_ : ndarray of shape (n_samples, n_components)
        The layout, strictly inside the unit ball.
    kl_divergence_, hierarchy_loss_ : float
        The two terms at the end, without their weights.
    perplexity_, gamma_, hierarchy_weight_, affinity_, engine_, n_iter_, root_
        What was used.
    search_recall_ : float or None
        The share of 200 points' true neighbours that an approximate search found; None if the
        search was exact.

    Examples
    --------
    >>> from rown_geoopt.datasets import hyperbolic_mixture
    >>> X, cluster = hyperbolic_mixture(n_per_cluster=10, random_state=0)
    >>> COSNE(perplexity=10, random_state=0).fit_transform(X).shape
    (50, 2)
    """

    _: dataclasses.KW_ONLY
    perplexity: float | str = "auto"
    affinity: str = "auto"
    radius_scale: float | str = "auto"
    root: int | str | None = None
    init: Any = None
    gamma: float | str = "auto"
    kl_weight: float = 1.0
    hierarchy_weight: float | str = "auto"
    hierarchy_term: str = "radius"
    early_exaggeration: float | str = "auto"
    learning_rate: float | str = "auto"
    max_iter: int = 750
    tol: float = 0.01
    engine: str = "auto"
    device: str | torch.device = "cpu"
    callback: Callable[[Iteration], object] | None = None
    verbose: bool | int = False

    _graph = None  # the `Paths` of a diffusion fit

    def fit(self, X: Any, y: Any = None) -> Self:
        """Lay out ``X``, which has a point in each row; see ``input_space``."""
        super().fit(X)
        self._annotate(X, self.embedding_)
        return self

    def _read(self, X: Any, *, reset: bool) -> PointSet:
        cloud = super()._read(X, reset=reset)
        if reset:
            self.root_ = find_root(self.root, X, cloud)
            is_plotted = self.radius_scale == "auto" and is_anndata(X)
            self._radius_scale = "picture" if is_plotted else self.radius_scale
        return cloud

    def _lay_out(self, given: PointSet) -> Cloud:
        self._validate(len(given))
        given.centre(self.root_)  # a wrong root is named before the search
        self._say(f"finding the neighbours of {len(given):,} points")
        self._cloud, self._graph = given, None
        self.search_recall_: float | None = None
        self.affinity_ = "diffusion" if self._diffuses(not given.has_depth) else "gaussian"
        has_depth = given.has_depth or self.root_ is not None
        self.perplexity_ = self._perplexity(len(given), has_depth)
        cloud = self._connect(given) if self.affinity_ == "diffusion" else given
        with one_thread():
            self._view = self._viewpoint(cloud, has_depth)
            self._is_free = self._fits_radii and not has_depth and self._graph is None  # as t-SNE
            radii, directions, first_radii = self._start(cloud)
            gamma = self.gamma_
            weight = self._first_weight(radii, gamma, has_depth)
            plan = self._plan(float(radii.mean()), gamma, weight)
            self._landmark_weight = _LANDMARK_WEIGHT * self._fitting_weight("radius", radii, gamma)
            landmarks = self._landmarks(cloud)
        shape = len(cloud), self.n_components
        engine = backends.choose_engine(self.engine, as_device(self.device), shape, gamma)
        order = torch.arange(len(cloud))
        if isinstance(cloud, Cloud):
            order = backends.load(engine).order(cloud[:])
            cloud = cloud[order]
        places, p = order.argsort(), self._affinities(cloud, engine)
        entropy = affinities.entropy(p)
        loss = self._loss(engine, p, gamma, radii[order], weight)
        del p, cloud
        root = None if self.root_ is None else int(places[self.root_])
        first_radii = None if first_radii is None else first_radii[order].to(loss.radii)
        with one_thread():
            walk = Descent(
                loss, directions[order].to(loss.radii), root, plan, first_radii, landmarks
            )
        # On few points, threads only wait for each other, and for long if the cores are busy.
        with one_thread() if len(given) <= backends.EXACT_UP_TO else contextlib.nullcontext():
            layout, last = walk.run(entropy, self.tol, self._report)
        self.n_iter_, _, self.kl_divergence_, self.hierarchy_loss_ = last
        self.hierarchy_weight_, self.engine_ = float(loss.hierarchy_weight), engine
        self._layout = Cloud(layout.points.detach().cpu()[places])  # in the loss's own radii
        with one_thread():
            return self._view.restore(self._layout)

    def transform(self, X: Any) -> np.ndarray:
        """Place new points in the fitted layout, which stays as it is.

        New points do not act on each other. One that equals a fitted point gets its place. If the
        input was precomputed, a row of ``X`` has a new point's distances from the fitted ones.
        """
        check_is_fitted(self)
        cloud, fitted = self._read(X, reset=False), self._layout
        old = self._cloud if self._graph is None else self._graph
        if old is not self._cloud:
            links = nearest(cloud, self._cloud, self._n_links(len(old)))
            cloud = Paths(links.as_matrix(len(old)), self._graph)
        found = nearest(cloud, old, self._n_neighbours(len(fitted), "compiled"))
        p = affinities.conditional(found, len(fitted), self.perplexity_)
        radii = self._view(cloud).radii
        weight = 2 * self.hierarchy_weight_  # a lone point strays from its depth more easily
        loss = self._loss(self.engine_, p, self.gamma_, radii, weight)
        closest, is_known = found.rows[:, 0], found.distances[:, 0] == 0
        start = polar(radii, fitted[closest].directions) if weight else fitted[closest]
        start, fitted = (Cloud(one.points.to(loss.radii)) for one in (start, fitted))
        moved = self._view.restore(place_beside(loss, start, fitted, self._landmarks(cloud)))
        placed = np.where(is_known[:, None].numpy(), self.embedding_[closest], moved.to_array())
        self._annotate(X, placed)
        return placed

    def _annotate(self, X: Any, layout: np.ndarray) -> None:
        """Give AnnData the points' places on the picture, which scanpy draws as they are."""
        if not is_anndata(X):
            return
        cloud, fitted = (as_cloud(points, "poincare") for points in (layout, self.embedding_))
        if self._view.stretch is not None:
            radii = Stretch(fitted.radii.numpy())(cloud.radii.numpy())
            layout = cloud.directions.numpy() * radii[:, None]
        elif self._radius_scale == "picture":
            layout = layout * RIM / (np.linalg.norm(self.embedding_, axis=1).max() or 1.0)
        set_layout(X, "X_cosne", layout.copy())

    def _say(self, text: str) -> None:
        if self.verbose:
            print(f"CO-SNE: {text}", file=sys.stderr)

    def _report(self, now: Iteration) -> object:
        self._say(f"iteration {now.number} of {now.total}, KL divergence {now.kl_divergence:.3f}")
        return self.callback and self.callback(now)

    def _diffuses(self, is_flat: bool) -> bool:
        is_trajectory = is_flat and self.root is not None
        return self.affinity == "diffusion" or (self.affinity == "auto" and is_trajectory)

    def _connect(self, cloud: PointSet) -> Paths:
        """Set the graph. Among hyperbolic points, the innermost stands for the origin."""
        if isinstance(cloud, Paths):
            self._graph = cloud
        else:
            search = Search(cloud, self._n_links(len(cloud)))
            self._graph, self.search_recall_ = neighbour_graph(cloud, search.all()), search.recall
        if self.root_ is None and cloud.has_depth:
            self.root_ = int(cloud.radii_from(cloud.centre(None)).argmin())
        return self._graph

    @property
    def _fits_radii(self) -> bool:
        """A given γ and the norm term both depend on the true radii."""
        is_auto = self.gamma == "auto" and self.hierarchy_term == "radius"
        return is_auto and isinstance(self.radius_scale, str)

    def _viewpoint(self, cloud: PointSet, has_depth: bool) -> Viewpoint:
        view, scale = Viewpoint.of(cloud, cloud.centre(self.root_)), self._radius_scale
        if not isinstance(scale, str):
            return dataclasses.replace(view, scale=float(scale))
        if not self._fits_radii:
            return view
        if not has_depth or (scale == "picture" and self._graph is not None):
            return view.flattened(cloud)  # a stretch would distort the lengths of paths
        if scale == "picture":
            return view.for_picture(cloud)
        return view.enlarged(cloud) if self._graph is None else view

    def _start(self, cloud: PointSet) -> tuple[Tensor, Tensor, Tensor | None]:
        """Set γ. Return the radii to keep, the first directions, and the first radii if fixed."""
        seen, random, start = self._view(cloud), as_generator(self.random_state), None
        if self._is_free:
            seen = start = flat_start(seen, self.n_components, random)
            directions, gamma = seen.directions, FLAT_RADIUS / len(cloud) ** (1 / self.n_components)
        else:
            directions = first_directions(seen, self.n_components, random)
            gamma = fitting_gamma(polar(seen.radii, directions), self.perplexity_)
        self.gamma_ = gamma if self.gamma == "auto" else float(self.gamma)
        if self.init is not None:
            start = given_start(self.init, (len(cloud), self.n_components), self.root_)
            if self._view.scale != 1:
                start = polar(
                    start.radii * seen.radii.mean() / start.radii.mean(), start.directions
                )
        if start is None:
            return seen.radii, directions, None
        return seen.radii, start.directions, start.radii

    def _affinities(self, cloud: PointSet, engine: str) -> csr_array:
        count, joint = self._n_neighbours(len(cloud) - 1, engine), backends.load(engine).joint
        if joint is not None and isinstance(cloud, Cloud):
            return joint(type(cloud)(cloud.points.to(self.device)), count, self.perplexity_)
        search = Search(cloud, count)
        if search.recall is not None:
            self.search_recall_ = search.recall
        return affinities.joint_from(search, self.perplexity_, engine == "compiled")

    def _landmarks(self, cloud: PointSet) -> Landmarks | None:
        if self._graph is None or not isinstance(cloud, Paths):
            return None
        parts = self._graph.survey.rows, self._view.from_landmarks(cloud)
        rows, wanted = (part.to(as_device(self.device)) for part in parts)
        return Landmarks(rows, wanted, self._landmark_weight)

    def _loss(
        self, engine: str, p: csr_array, gamma: float, radii: Tensor, weight: float
    ) -> LayoutLoss:
        backend, radii = backends.load(engine), radii.to(as_device(self.device))
        forces, term = backend.forces(p, radii.device), self.hierarchy_term
        return backend.loss(forces, gamma, term, radii, self.kl_weight, radii.new_tensor(weight))

    def _plan(self, mean_radius: float, gamma: float, weight: float) -> DescentPlan:
        fitting = 0.15 * min(1.0, max(mean_radius, gamma) / 2)
        rate = fitting if self.learning_rate == "auto" else float(self.learning_rate)
        reweigh = self.hierarchy_weight == "auto" and weight > 0
        usual, given = 12.0 if self._is_free else 2.0, self.early_exaggeration
        exaggeration = usual if given == "auto" else float(given)
        return DescentPlan(rate, exaggeration, self.max_iter, reweigh, mean_radius)

    def _validate(self, n_points: int) -> None:
        if self.n_components not in (2, 3):
            raise ValueError(f"n_components must be 2 or 3, got {self.n_components}.")
        require_choice("affinity", self.affinity, AFFINITIES)
        if self.perplexity != "auto":
            affinities.require_perplexity(cast(float, self.perplexity), n_points)
        require_integer("max_iter", self.max_iter)
        require_not_negative("tol", self.tol)
        require_not_negative("kl_weight", self.kl_weight)
        require_choice("hierarchy_term", self.hierarchy_term, depth.RESIDUALS)
        for name, require in (
            ("gamma", require_positive),
            ("learning_rate", require_positive),
            ("early_exaggeration", require_positive),
            ("hierarchy_weight", require_not_negative),
        ):
            if getattr(self, name) != "auto":
                require(f"{name}, unless 'auto',", getattr(self, name))
        if self.radius_scale not in ("auto", "picture"):
            require_positive("radius_scale, unless 'auto' or 'picture',", self.radius_scale)
        if self.learning_rate != "auto" and float(self.learning_rate) > LONGEST_STEP:
            raise ValueError(
                f"learning_rate is a hyperbolic length, unlike t-SNE's, and at most {LONGEST_STEP}"
                f"; got {self.learning_rate}. Try 'auto'."
            )

    def _perplexity(self, n_points: int, has_depth: bool) -> float:
        if self.perplexity != "auto":
            return float(self.perplexity)
        is_held = has_depth and self.affinity_ == "gaussian" and self.hierarchy_weight != 0
        return min(affinities.fitting_perplexity(n_points), 15.0 if is_held else 30.0)

    def _n_neighbours(self, n_others: int, engine: str) -> int:
        if engine == "exact" and n_others < _DENSE_UP_TO:
            return n_others
        return min(n_others, math.ceil(3 * self.perplexity_))

    def _n_links(self, n_points: int) -> int:
        return min(n_points - 1, max(5, math.ceil(self.perplexity_ / 2)))

    def _fitting_weight(self, term: str, radii: Tensor, gamma: float) -> float:
        return depth.first_weight(depth.RESIDUALS[term], radii, gamma) * (self.kl_weight or 1.0)

    def _first_weight(self, radii: Tensor, gamma: float, has_depth: bool) -> float:
        if self.hierarchy_weight == "auto":
            weight = self._fitting_weight(self.hierarchy_term, radii, gamma) * has_depth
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
