"""What the estimators share: their input."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import validate_data

from .._arguments import require_integer
from ..io.messages import warn
from .cloud import Cloud, PointSet
from .frames import numbers_of
from .measured import Measured
from .paths import Paths
from .spaces import as_input


@dataclass(eq=False, repr=False)
class Reducer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """An estimator whose `fit` leaves the layout of its points in ``embedding_``."""

    n_components: int = 2
    _: KW_ONLY
    input_space: str = "auto"
    k: float = 1.0
    metric: str | Callable[..., float] = "euclidean"
    use_rep: str | None = None
    random_state: Any = None
    embedding_: np.ndarray = field(init=False)

    @property
    def output_space(self) -> str:
        """Where the layout lies: ``"poincare"``, the unit ball, or ``"euclidean"``."""
        return "poincare"

    def fit(self, X: Any, y: Any = None) -> Self:
        """Lay out ``X``: an array, a tensor, a data frame or AnnData, with a point in each row."""
        require_integer("n_components", self.n_components)
        cloud = self._read(X, reset=True)
        if len(cloud) < 2:
            raise ValueError("X has 1 sample, but a layout needs at least two points.")
        if isinstance(cloud, Paths) and cloud.n_parts > 1:
            warn(
                f"The graph has {cloud.n_parts:,} parts that no edge joins, counting isolated "
                "points. Where they lie beside each other means nothing; more neighbours may join "
                "them."
            )
        self.embedding_ = self._lay_out(cloud).to_array()
        self._n_features_out = self.n_components
        return self

    def fit_transform(self, X: Any, y: Any = None) -> np.ndarray:
        """`fit`, and return a copy of the layout."""
        return self.fit(X).embedding_.copy()

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "embedding_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.input_tags.pairwise = True, self.input_space == "precomputed"
        return tags

    def _lay_out(self, cloud: PointSet) -> Cloud:
        raise NotImplementedError

    def _read(self, X: Any, *, reset: bool) -> PointSet:
        numbers, space = numbers_of(X, self.input_space, self.use_rep)
        checked = validate_data(
            self, numbers, reset=reset, accept_sparse="csr", ensure_all_finite=False
        )
        fitted = None if reset else getattr(self, "_measured", None)
        cloud = as_input(checked, space, self.k, self.metric, fitted, is_new=not reset)
        if reset:
            self._measured = cloud if isinstance(cloud, Measured) else None
        return cloud


def as_generator(random_state: Any) -> np.random.Generator:
    """From what scikit-learn accepts, or a NumPy generator. None leaves the global state alone."""
    if isinstance(random_state, np.random.RandomState):
        return np.random.default_rng(random_state.randint(2**31))
    if random_state is not None and not isinstance(random_state, np.random.Generator):
        require_integer("random_state", random_state, least=0)
    return np.random.default_rng(random_state)
