"""Every method by name, behind one call."""

import functools
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.sparse import issparse

from .._arguments import require_choice
from .._devices import as_device
from .affinities import fitting_perplexity
from .backends import EXACT_UP_TO
from .base import Reducer
from .baselines import PCA, TSNE, UMAP
from .cosne import COSNE, HTSNE
from .horopca import HoroPCA
from .scores import Quality, quality
from .spaces import as_cloud, is_planar

_METHODS: dict[str, tuple[str, Callable[..., Reducer]]] = {
    "cosne": ("CO-SNE", COSNE),
    "htsne": ("HT-SNE", HTSNE),
    "horopca": ("HoroPCA", HoroPCA),
    "umap": ("UMAP", UMAP),
    "tsne": ("t-SNE", TSNE),
    "pca": ("PCA", PCA),
    "tsne-naive": ("t-SNE, naive", functools.partial(TSNE, hyperbolic=False)),
    "umap-naive": ("UMAP, naive", functools.partial(UMAP, hyperbolic=False)),
}

METHODS = {name: title for name, (title, _) in _METHODS.items()}
"""Each method's name, and its title in a figure. A naive one takes the ball for flat space."""

_ALL_METHODS_UP_TO = 5000  # points; t-SNE and UMAP take minutes on many more
_SHARED = {"perplexity", "n_neighbors", "affinity", "root", "init", "callback", "device"}


class Result(NamedTuple):
    """One method's layout of some points."""

    method: str
    layout: np.ndarray
    space: str
    """``"poincare"`` or ``"euclidean"``."""
    seconds: float
    """Of the fit alone, without compiling."""
    quality: Quality | None
    """None for two points, which are too few to score."""
    search_recall: float | None = None
    """CO-SNE's ``search_recall_``."""


def make_reducer(method: str, **settings: Any) -> Reducer:
    """The estimator of one of `METHODS`, with the given parameters.

    ``perplexity``, ``n_neighbors``, ``affinity``, ``root``, ``init``, ``callback`` and ``device``
    go only to methods that have them.

    >>> make_reducer("horopca", input_space="lorentz", perplexity=10)
    HoroPCA(input_space='lorentz')
    """
    require_choice("method", method, METHODS)
    reducer = _METHODS[method][1]()
    foreign = _SHARED - reducer.get_params().keys()
    return reducer.set_params(**{name: settings[name] for name in settings.keys() - foreign})


def run(X: Any, method: str = "cosne", **settings: Any) -> Result:
    """Lay out ``X`` with `make_reducer`, time the fit and score it.

    Unless given, ``perplexity`` and ``n_neighbors`` are lowered to suit a few points.

    >>> X = np.random.default_rng(0).uniform(-0.5, 0.5, (20, 2))
    >>> round(run(X, "pca", hyperbolic=False).quality.trustworthiness, 1)
    1.0
    """
    size = X.shape[0] if issparse(X) else len(X)
    device = as_device(settings.get("device", "cpu"))
    fitting = {"perplexity": fitting_perplexity(size), "n_neighbors": max(2, min(15, size - 1))}
    reducer = make_reducer(method, **fitting | settings)
    _warm_up(method, size > EXACT_UP_TO, device, getattr(reducer, "affinity", "") == "diffusion")
    started = time.perf_counter()
    layout = np.asarray(reducer.fit_transform(X))
    seconds, scores = time.perf_counter() - started, None
    space, recall = reducer.output_space, getattr(reducer, "search_recall_", None)
    given: dict[str, Any] = {
        name: getattr(reducer, name) for name in ("input_space", "k", "metric")
    }
    del reducer  # with its copy of the points
    if size > 2:
        root, count = settings.get("root"), min(10, (size - 1) // 2)
        scores = quality(X, layout, output_space=space, root=root, n_neighbors=count, **given)
    return Result(method, layout, space, seconds, scores, recall)


def lay_out(X: np.ndarray, method: str | None, input_space: str, **settings: Any) -> Result:
    """`run`, or with ``"none"`` keep planar points; hyperbolic ones are kept by default."""
    can_keep, is_flat = is_planar(X, input_space), input_space == "euclidean"
    if method is None:
        is_kept = can_keep and not is_flat and settings.get("affinity") != "diffusion"
        method = "none" if is_kept else "cosne"
    require_choice("method", method, [*METHODS, "none"])
    if method != "none":
        return run(X, method, input_space=input_space, **settings)
    if not can_keep:
        raise ValueError("Only points in two dimensions can be drawn with the method 'none'.")
    started, layout = time.perf_counter(), as_cloud(X, input_space, settings["k"]).to_array()
    space = "euclidean" if is_flat else "poincare"
    return Result(method, layout, space, time.perf_counter() - started, None)


def as_results(layouts: Any, run_method: Callable[[str], Result]) -> Iterator[Result]:
    """One or several methods' names or results, all checked now and each run when it is reached."""
    wanted = [layouts] if isinstance(layouts, str | Result) else list(layouts)
    if not wanted or not all(isinstance(one, str | Result) for one in wanted):
        raise ValueError(
            "layouts must hold at least one method's name or result, and nothing else. For an "
            "array, give rown_geoopt.reduction.Result(title, array, 'poincare', 0, None)."
        )
    for one in wanted:
        if isinstance(one, str):
            require_choice("A layout's method", one, [*METHODS, "none"])
    return (one if isinstance(one, Result) else run_method(one) for one in wanted)


def quick_methods(X: np.ndarray, input_space: str) -> list[str]:
    """Those worth waiting for on these points. UMAP cannot lay out three or fewer."""
    if is_planar(X, input_space):
        return ["none"]
    return ["cosne", "horopca"] + ["tsne", "umap"] * (3 < X.shape[0] <= _ALL_METHODS_UP_TO)


@functools.cache
def _warm_up(method: str, is_large: bool, device: torch.device, is_diffusion: bool) -> None:
    """Compile, or load what was compiled, so that the clock does not count it."""
    affinity = "diffusion" if is_diffusion else "gaussian"
    reducer = make_reducer(method, random_state=0, device=device, affinity=affinity)
    points = np.random.default_rng(0).uniform(-0.5, 0.5, (600 if is_large else 40, 3))
    if isinstance(reducer, UMAP):
        reducer.fit(points[:20])
    elif isinstance(reducer, COSNE | HoroPCA):
        reducer.set_params(max_iter=1).fit(points)
