"""Every method by name, behind one call."""

import functools
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch

from .._arguments import require_choice
from .._devices import as_device
from .affinities import fitting_perplexity
from .backends import EXACT_UP_TO
from .base import Reducer
from .baselines import PCA, TSNE, UMAP
from .cosne import COSNE, HTSNE
from .horopca import HoroPCA
from .scores import Quality, quality

_METHODS: dict[str, tuple[str, Callable[..., Reducer]]] = {
    "cosne": ("CO-SNE", COSNE),
    "htsne": ("HT-SNE", HTSNE),
    "horopca": ("HoroPCA", HoroPCA),
    "umap": ("UMAP", UMAP),
    "tsne": ("t-SNE", TSNE),
    "pca": ("PCA", PCA),
    "tsne-naive": ("t-SNE of the ball's coordinates", functools.partial(TSNE, hyperbolic=False)),
    "umap-naive": ("UMAP of the ball's coordinates", functools.partial(UMAP, hyperbolic=False)),
}

METHODS = {name: title for name, (title, _) in _METHODS.items()}
"""Each method's name, and its title in a figure. A naive one takes the ball for flat space."""

_SHARED = {"perplexity", "n_neighbors", "affinity", "root", "init", "callback", "device", "engine"}


class Result(NamedTuple):
    """One method's layout of some points."""

    method: str
    layout: np.ndarray
    space: str
    """``"poincare"`` or ``"euclidean"``."""
    seconds: float = 0.0
    """Of the fit alone, without compiling."""
    quality: Quality | None = None
    """Of ``drawn`` if there is that, or else of ``layout``. Two points are too few to score."""
    search_recall: float | None = None
    """CO-SNE's ``search_recall_``."""
    drawn: np.ndarray | None = None
    """Each point's place on the still picture, which `rown_geoopt.plot.lay_out` adds."""


def make_reducer(method: str, **settings: Any) -> Reducer:
    """The estimator of one of `METHODS`, with the given parameters.

    ``perplexity``, ``n_neighbors``, ``affinity``, ``root``, ``init``, ``callback``, ``device`` and
    ``engine`` go only to methods that have them.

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
    result = fit(X, method, **settings)
    if (size := len(result.layout)) < 3:
        return result
    names = settings.keys() & {"input_space", "k", "metric", "use_rep", "root"}
    given = {name: settings[name] for name in names}
    given["n_neighbors"] = min(10, (size - 1) // 2)
    return result._replace(quality=quality(X, result.layout, output_space=result.space, **given))


def fit(X: Any, method: str, **settings: Any) -> Result:
    """`run`, without the scores."""
    size = X.shape[0] if hasattr(X, "shape") else len(X)
    device, engine = as_device(settings.get("device", "cpu")), settings.get("engine", "auto")
    fitting = {"perplexity": fitting_perplexity(size), "n_neighbors": max(2, min(15, size - 1))}
    is_fitting = isinstance(make_reducer(method), COSNE)  # it chooses its own perplexity
    reducer = make_reducer(method, **({} if is_fitting else fitting) | settings)
    is_flat = reducer.input_space in ("euclidean", "precomputed")
    is_diffusion = isinstance(reducer, COSNE) and reducer._diffuses(is_flat)
    _warm_up(method, size > EXACT_UP_TO, device, engine, is_diffusion)
    started = time.perf_counter()
    layout = np.asarray(reducer.fit_transform(X))
    seconds, recall = time.perf_counter() - started, getattr(reducer, "search_recall_", None)
    return Result(method, layout, reducer.output_space, seconds, None, recall)


@functools.cache
def _warm_up(
    method: str, is_large: bool, device: torch.device, engine: str, is_diffusion: bool
) -> None:
    """Compile, or load what was compiled, so that the clock does not count it."""
    affinity = "diffusion" if is_diffusion else "gaussian"
    reducer = make_reducer(method, random_state=0, device=device, engine=engine, affinity=affinity)
    points = np.random.default_rng(0).uniform(-0.5, 0.5, (600 if is_large else 40, 3))
    if isinstance(reducer, UMAP):
        reducer.fit(points[:20])
    elif isinstance(reducer, COSNE | HoroPCA):
        reducer.set_params(max_iter=1).fit(points)
