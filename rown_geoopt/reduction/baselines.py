"""scikit-learn's t-SNE and PCA and umap-learn's UMAP, on the input that `COSNE` takes."""

import math
import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_matrix
from sklearn import decomposition, manifold
from sklearn.utils.validation import check_is_fitted

from .._arguments import require_integer
from .._kernels.threads import one_thread
from .affinities import require_perplexity
from .base import Reducer, as_generator
from .cloud import Cloud, FlatCloud, PointSet
from .neighbours import nearest_others

# About what we do not use, and about a default that umap-learn means to change.
_UMAP_NOTICES = ".*(knn_search_index|inverse_transform|compatibility_layout)"


@dataclass(eq=False, repr=False)
class _Baseline(Reducer):
    _: KW_ONLY
    hyperbolic: bool = True

    @property
    def output_space(self) -> str:
        return "euclidean"

    def _read(self, X: Any, *, reset: bool) -> PointSet:
        """Without ``hyperbolic``, coordinates in the ball are taken for flat ones."""
        cloud = super()._read(X, reset=reset)
        if self.hyperbolic or not isinstance(cloud, Cloud):
            return cloud
        return FlatCloud(torch.from_numpy(cloud.to_array()))

    def _neighbours(self, cloud: PointSet, count: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows and distances of each point itself and its nearest others."""
        rows, distances = nearest_others(cloud, count)
        return np.column_stack([np.arange(len(rows)), rows]), np.pad(distances, ((0, 0), (1, 0)))

    def _seed(self) -> int:
        if isinstance(self.random_state, int):
            return self.random_state  # as the library would get it from the user
        return int(as_generator(self.random_state).integers(2**31))


def _pca(n_components: int, seed: int) -> decomposition.PCA:
    """One that gives arrays, whatever scikit-learn's global ``transform_output`` is."""
    return decomposition.PCA(n_components, random_state=seed).set_output(transform="default")


class PCA(_Baseline):
    """scikit-learn's PCA. See `COSNE` for ``input_space`` and ``k``.

    With ``hyperbolic`` it works on tangent vectors at the origin, whose lengths are hyperbolic
    distances; without, on coordinates in the ball. ``estimator_`` is the fitted PCA.
    """

    def _lay_out(self, cloud: PointSet) -> Cloud:
        features = cloud.tangents().numpy()
        with np.errstate(invalid="ignore"):  # equal points explain 0/0 of their variance
            self.estimator_ = _pca(self.n_components, self._seed())
            return FlatCloud(torch.from_numpy(self.estimator_.fit_transform(features)))

    def transform(self, X: Any) -> np.ndarray:
        """Project points, which need not be those that were fitted."""
        check_is_fitted(self)
        return self.estimator_.transform(self._read(X, reset=False).tangents().numpy())


@dataclass(eq=False, repr=False)
class TSNE(_Baseline):
    """scikit-learn's t-SNE, at its defaults. See `COSNE` for the shared parameters.

    With ``hyperbolic`` it gets hyperbolic distances; without, Euclidean ones in the ball. It
    starts from `PCA`, as it does on features. ``estimator_`` is the fitted t-SNE.
    """

    _: KW_ONLY
    perplexity: float = 30.0

    def _lay_out(self, cloud: PointSet) -> Cloud:
        require_perplexity(self.perplexity, len(cloud))
        size, seed = len(cloud), self._seed()
        rows, distances = self._neighbours(
            cloud, min(size - 1, math.floor(3 * self.perplexity + 1))
        )
        starts = np.arange(size + 1) * rows.shape[1]
        graph = csr_matrix((distances.ravel(), rows.ravel(), starts), shape=(size, size))
        self.estimator_ = manifold.TSNE(
            self.n_components,
            perplexity=self.perplexity,
            metric="precomputed",
            init=self._start(cloud.tangents().numpy(), seed),
            random_state=seed,
        ).set_output(transform="default")
        return FlatCloud(torch.from_numpy(self.estimator_.fit_transform(graph)).double())

    def _start(self, features: np.ndarray, seed: int) -> np.ndarray | str:
        if min(features.shape) < self.n_components or not np.ptp(features, axis=0).any():
            return "random"
        start = _pca(self.n_components, seed).fit_transform(features)
        return (start * (1e-4 / start[:, 0].std())).astype(np.float32)


@dataclass(eq=False, repr=False)
class UMAP(_Baseline):
    """umap-learn's UMAP, at its defaults. See `COSNE` for the shared parameters.

    It lays out in the plane. With ``hyperbolic`` it gets the input's own distances; without,
    Euclidean ones in the ball. ``estimator_`` is the fitted UMAP.
    """

    _: KW_ONLY
    n_neighbors: int = 15

    @one_thread()  # and back: Numba's first parallel call sets the OpenMP threads that torch shares
    def _lay_out(self, cloud: PointSet) -> Cloud:
        require_integer("n_neighbors", self.n_neighbors, least=2)
        if len(cloud) <= (most := max(self.n_neighbors, self.n_components + 1)):
            fix = "lower n_neighbors" if len(cloud) > self.n_components + 1 else "leave it out"
            raise ValueError(f"UMAP needs more than {most} points here, got {len(cloud)}; {fix}.")
        import umap  # slow to load

        rows, distances = self._neighbours(cloud, self.n_neighbors - 1)
        self.estimator_ = umap.UMAP(
            self.n_neighbors,
            self.n_components,
            precomputed_knn=(rows, distances.astype(np.float32)),
            force_approximation_algorithm=True,  # or a small input's neighbours are ignored
            random_state=self._seed(),
            n_jobs=1,  # a seed allows no more
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", _UMAP_NOTICES)
            points = self.estimator_.fit_transform(cloud.tangents().numpy())
        return FlatCloud(torch.from_numpy(points).double())
