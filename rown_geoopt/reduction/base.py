"""What the estimators share: their input."""

import contextlib
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import validate_data
from torch import Tensor

from .._arguments import require_integer
from .cloud import OUTERMOST, Cloud, polar
from .spaces import as_array, as_cloud

_MEDIAN_RADIUS = 2.5
_RESOLVED_RADIUS = 20.0  # float64 places a point this far out to 1e-7


@dataclass(eq=False, repr=False)
class Reducer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """An estimator whose `fit` leaves the layout of its points in ``embedding_``."""

    n_components: int = 2
    _: KW_ONLY
    input_space: str = "poincare"
    k: float = 1.0
    random_state: Any = None
    embedding_: np.ndarray = field(init=False)

    @property
    def output_space(self) -> str:
        """Where the layout lies: ``"poincare"``, the unit ball, or ``"euclidean"``."""
        return "poincare"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Lay out ``X``: an array, a tensor or a data frame, with a point in each row."""
        require_integer("n_components", self.n_components)
        cloud = self._read(X, reset=True)
        if len(cloud) < 2:
            raise ValueError("X has 1 sample, but a layout needs at least two points.")
        self.embedding_ = self._lay_out(cloud).to_array()
        self._n_features_out = self.n_components
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """`fit`, and return a copy of the layout."""
        return self.fit(X).embedding_.copy()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "embedding_")

    def _lay_out(self, cloud: Cloud) -> Cloud:
        raise NotImplementedError

    def _read(self, X: Any, *, reset: bool) -> Cloud:
        checked = validate_data(self, as_array(X), reset=reset, ensure_all_finite=False)
        return as_cloud(checked, self.input_space, self.k)


@dataclass(frozen=True)
class Viewpoint:
    """Sees points from a centre, as hyperbolic ones with their radii multiplied by a factor."""

    centre: Tensor
    factor: float

    @classmethod
    def of(cls, cloud: Cloud, centre: Tensor) -> Self:
        """Euclidean units are arbitrary, so they are scaled to fill the disk.

        Hyperbolic radii are kept, unless they go beyond what a layout can resolve.
        """
        radii = cloud.centred_on(centre).radii
        radii = radii[radii > 0]
        if not len(radii):
            return cls(centre, 1.0)
        factor = 1.0 if cloud.has_depth else _MEDIAN_RADIUS / float(radii.median())
        return cls(centre, min(factor, _RESOLVED_RADIUS / float(radii.max())))

    def __call__(self, cloud: Cloud) -> Cloud:
        centred = cloud.centred_on(self.centre)
        return polar((centred.radii * self.factor).clamp(max=OUTERMOST), centred.directions)


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """Hold torch to one: the last digits of its sums and functions depend on their number."""
    n_threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(n_threads)


def as_generator(random_state: Any) -> np.random.Generator:
    """From what scikit-learn accepts, or a NumPy generator. None leaves the global state alone."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31))
    if random_state is not None and not isinstance(random_state, np.random.Generator):
        require_integer("random_state", random_state, least=0)
    return np.random.default_rng(random_state)
