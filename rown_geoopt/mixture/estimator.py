"""The estimator."""

import math
import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import torch
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data
from torch import Tensor
from torch.distributions import Categorical

from .._arguments import require_choice, require_integer, require_positive
from .._arrays import Array
from .._geoopt import geoopt
from ..distributions import Mixture
from ..distributions.families import FAMILIES, Family
from ..geometry import Lorentz
from ..geometry.charts import Chart, chart_of, manifold_of
from ..reduction.base import as_generator
from ..reduction.spaces import as_array, as_cloud, as_k
from . import em, starts

_ADVICE = (
    "Points of a ball of curvature -c need input_space='poincare' and k=1/c, and float64 near its "
    "rim. Those of a hyperboloid need input_space='lorentz' and its k. For ordinary features, use "
    "scikit-learn's GaussianMixture."
)


@dataclass(eq=False, repr=False)
class HyperbolicMixture(DensityMixin, BaseEstimator):
    """A mixture of wrapped normals, fitted as scikit-learn's ``GaussianMixture`` is.

    With one component it is the maximum-likelihood fit of the family. It computes on the CPU, in
    float64.

    Parameters
    ----------
    n_components
        The number of distributions in the mixture.
    family
        ``"rown"``, ``"diagonal"``, ``"isotropic"`` or ``"full"``.
    input_space
        ``"poincare"`` or ``"lorentz"``: the coordinates of all points that go in and come out.
        Densities are by the ball's Euclidean volume in the first, and by hyperbolic volume in the
        second.
    k
        The curvature is -1/k, so the ball's radius is √k.
    tol
        The gain in mean log-density at which a run stops.
    reg_covar
        What is added to every variance, so that no component collapses onto a point.
    max_iter
        The most iterations of a run.
    n_init
        The number of runs, of which the likeliest is kept.
    random_state
        Seeds the starts and `sample`.

    Attributes
    ----------
    weights_, means_, scales_ : numpy.ndarray
        A row for each component. A scale is as the family's distribution takes it.
    converged_, n_iter_
        How the kept run ended.

    Examples
    --------
    >>> from rown_geoopt.datasets import hyperbolic_mixture
    >>> X, _ = hyperbolic_mixture(40, random_state=0)
    >>> mixture = HyperbolicMixture(5, "isotropic", random_state=0).fit(X)
    >>> mixture.predict_proba(X).shape, mixture.distribution_.sample((3,)).shape
    ((200, 5), torch.Size([3, 5]))
    """

    n_components: int = 1
    family: str = "rown"
    _: KW_ONLY
    input_space: str = "poincare"
    k: float = 1.0
    tol: float = 1e-3
    reg_covar: float = 1e-6
    max_iter: int = 100
    n_init: int = 1
    random_state: Any = None

    @torch.inference_mode(False)
    def fit(self, X: Any, y: Any = None) -> Self:
        """Fit to ``X``: an array, a tensor or a data frame, with a point in each row."""
        for name in "n_components", "max_iter", "n_init":
            require_integer(name, getattr(self, name))
        require_positive("tol", self.tol)
        require_positive("reg_covar", self.reg_covar)
        family, x, random = self._family, self._read(X, reset=True), as_generator(self.random_state)
        if (distinct := len(x.unique(dim=0))) < max(2, self.n_components):
            raise ValueError(
                f"X has {distinct} distinct sample{'s' * (distinct > 1)}, but a mixture needs two "
                f"or more, and one for each of n_components={self.n_components}."
            )
        k = as_k(self.k)
        floor, count = self.reg_covar / k, self.n_components
        chosen = (starts.likeliest(family, x, count, floor, random) for _ in range(self.n_init))
        fits = (em.run(family, x, *start, floor, self.tol, self.max_iter) for start in chosen)
        best = max(fits, key=lambda fit: fit.score)
        if not best.converged:
            message = f"The fit has not converged in {self.max_iter} iterations; raise max_iter."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self.weights_, self.scales_ = best.log_weights.exp().numpy(), (best.scales * k**0.5).numpy()
        means = self._chart.from_spatial(best.means * k**0.5, torch.float64)
        self.means_ = self._chart.held("A mean", means).numpy()
        self.converged_, self.n_iter_ = best.converged, best.n_iter
        return self

    def fit_predict(self, X: Any, y: Any = None) -> Array:
        """`fit`, and then `predict`."""
        return self.fit(X).predict(X)

    def predict(self, X: Any) -> Array:
        """The number of each point's likeliest component."""
        return self.predict_proba(X).argmax(1)

    def predict_proba(self, X: Any) -> Array:
        """For each point, the probability that each component drew it."""
        return self._log_joint(X).softmax(1).numpy()

    def score_samples(self, X: Any) -> Array:
        """Each point's log-density, which is the ``log_prob`` of `distribution_`."""
        return self._log_joint(X).logsumexp(1).numpy()

    def score(self, X: Any, y: Any = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(X).mean())

    def bic(self, X: Any) -> float:
        """The Bayesian information criterion; lower is better."""
        scores = self.score_samples(X)
        return float(self._n_parameters() * math.log(len(scores)) - 2 * scores.sum())

    def aic(self, X: Any) -> float:
        """Akaike's information criterion; lower is better."""
        return float(2 * (self._n_parameters() - self.score_samples(X).sum()))

    def sample(self, n_samples: int = 1) -> tuple[Array, Array]:
        """Random points, and the component that drew each."""
        check_is_fitted(self)
        require_integer("n_samples", n_samples)
        random = as_generator(self.random_state)
        labels = random.choice(len(self.weights_), n_samples, p=self.weights_)
        noise = torch.from_numpy(random.standard_normal((n_samples, self._dim)))
        points = self._components(labels)._from_noise(noise)
        return self._chart.held("A sample", points).numpy(), labels

    @property
    def distribution_(self) -> Mixture:
        """The fitted mixture, as a torch distribution in the coordinates of ``input_space``."""
        check_is_fitted(self)
        return Mixture(Categorical(torch.tensor(self.weights_)), self._components(slice(None)))

    @property
    def _family(self) -> Family:
        wrapped = {name: f for name, f in FAMILIES.items() if f.hyperbolic and f.is_stock}
        require_choice("family", self.family, wrapped)
        return wrapped[self.family]

    @property
    def _chart(self) -> Chart:
        require_choice("input_space", self.input_space, ("poincare", "lorentz"))
        if self.input_space == "lorentz":
            return chart_of(Lorentz(as_k(self.k)))
        # A PoincareBall would round its curvature, in and out of a softplus.
        return chart_of(geoopt.Stereographic(torch.tensor(-1 / as_k(self.k), dtype=torch.float64)))

    @property
    def _dim(self) -> int:
        return self.n_features_in_ - self._chart.n_times

    def _n_parameters(self) -> int:
        dim, family = self._dim, self._family
        return len(self.weights_) * (1 + dim + family.n_scales(dim) + family.n_shears(dim)) - 1

    def _components(self, rows: Any) -> Any:
        means, scales = torch.tensor(self.means_[rows]), torch.tensor(self.scales_[rows])
        return self._family.build(means, scales, self._chart.manifold, None)

    def _read(self, X: Any, *, reset: bool) -> Tensor:
        """Spatial coordinates at curvature -1."""
        ours = self._chart
        theirs = chart_of(manifold_of(X, ours.manifold))
        if theirs.is_ball != ours.is_ball or abs(theirs.k.item() / ours.k.item() - 1) > 1e-6:
            space = "poincare" if theirs.is_ball else "lorentz"
            raise ValueError(
                f"X's manifold needs input_space={space!r} and k={theirs.k.item():.9g}."
            )
        checked = validate_data(self, as_array(X), reset=reset, ensure_all_finite=False)
        return as_cloud(checked, self.input_space, self.k, advice=_ADVICE).points

    def _log_joint(self, X: Any) -> Tensor:
        check_is_fitted(self)
        chart, root = self._chart, as_k(self.k) ** 0.5
        x, means = self._read(X, reset=False), chart.to_spatial(torch.tensor(self.means_))
        fit = em.Fit(
            torch.tensor(self.weights_).log(), means / root, torch.tensor(self.scales_) / root
        )
        joint = em.log_joint(self._family, fit, x) - self._dim * math.log(root)
        return joint + chart.log_volume(root * x)[:, None] if chart.is_ball else joint
