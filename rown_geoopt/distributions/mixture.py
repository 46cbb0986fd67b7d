"""Mixtures of hyperbolic distributions."""

from collections.abc import Sequence
from typing import Any, NoReturn, Self

import torch
from torch import Tensor
from torch.distributions import Categorical, Distribution, MixtureSameFamily, register_kl

from .hyperbolic import HyperbolicDistribution
from .law import Law, as_law


class Mixture(Law):
    """A mixture of one hyperbolic family, with the arguments of torch's ``MixtureSameFamily``.

    Unlike that, it has KL divergences from other mixtures, and a support that ``biject_to`` knows.
    It has no ``mean``, since an average of coordinates is no point of the space.

    Parameters
    ----------
    mixture_distribution
        A `torch.distributions.Categorical`, which chooses the component.
    component_distribution
        Hyperbolic distributions, whose last batch axis runs over the components.

    Examples
    --------
    >>> from rown_geoopt import RoWN
    >>> means = torch.tensor([[3.0, 2.0, 2.0], [3.0, -2.0, 2.0]])
    >>> q = Mixture(Categorical(torch.tensor([0.25, 0.75])), RoWN(means, 0.1))
    >>> q.log_prob(means).exp()  # each weight over 2π·0.1²
    tensor([ 3.9789, 11.9366])
    """

    has_rsample = False
    arg_constraints = {}  # noqa: RUF012

    def __init__(
        self,
        mixture_distribution: Categorical,
        component_distribution: HyperbolicDistribution,
        validate_args: bool | None = None,
    ) -> None:
        choice, components = mixture_distribution, component_distribution
        if not (isinstance(choice, Categorical) and isinstance(components, Law)):
            raise TypeError(
                "A mixture takes a Categorical and a hyperbolic distribution, got "
                f"{type(choice).__name__} and {type(components).__name__}."
            )
        if components.batch_shape[-1:] != choice.param_shape[-1:]:
            raise ValueError(
                f"There are {choice.param_shape[-1]} weights, but the components have the batch "
                f"shape {tuple(components.batch_shape)}; its last axis must have one for each."
            )
        shape = torch.broadcast_shapes(choice.param_shape, components.batch_shape)
        self.mixture_distribution = choice.expand(shape[:-1])
        self.component_distribution = components.expand(shape)
        self._chart, self._device = components._chart, components._device
        self._dtype = components._dtype
        validate = components._validate_args if validate_args is None else validate_args
        super().__init__(shape[:-1], components.event_shape, validate)

    def __repr__(self) -> str:
        return f"Mixture({self.mixture_distribution!r}, {self.component_distribution!r})"

    @property
    def _log_weights(self) -> Tensor:
        return self.mixture_distribution.logits.to(self._precise_dtype).log_softmax(-1)

    def expand(self, batch_shape: Sequence[int], _instance: Any = None) -> Self:
        """The same mixture with a larger batch shape."""
        choice = self.mixture_distribution.expand(batch_shape)
        return type(self)(choice, self.component_distribution, self._validate_args)

    def to_poincare(self) -> Self:
        """This mixture with samples and densities in the Poincaré ball's coordinates."""
        components = self.component_distribution.to_poincare()
        return type(self)(self.mixture_distribution, components, self._validate_args)

    @torch.no_grad()
    def sample(self, sample_shape: Sequence[int] = ()) -> Tensor:
        """Samples, of shape ``(*sample_shape, *batch_shape, *event_shape)``."""
        return super().rsample(sample_shape)

    def rsample(self, sample_shape: Sequence[int] = ()) -> NoReturn:
        """Not offered."""
        raise NotImplementedError("The choice of a component has no gradient; use sample.")

    rsample_and_log_prob = rsample

    def _sample(self, sample_shape: Sequence[int], dtype: torch.dtype) -> Tensor:
        chosen = self.mixture_distribution.sample(torch.Size(sample_shape))[..., None, None]
        z = self.component_distribution._sample(sample_shape, dtype)
        return z.take_along_dim(chosen, -2).squeeze(-2)

    def _log_prob(self, value: Tensor, dtype: torch.dtype) -> Tensor:
        each = self.component_distribution._log_prob(value.unsqueeze(-2), self._precise_dtype)
        return (each + self._log_weights).logsumexp(-1).to(dtype)

    def _mean_log_ratio(self, other: Law, sample_shape: Sequence[int]) -> Tensor:
        """Every component is sampled, so the weights get their gradient too."""
        dtype = self._precise_dtype
        z = self.component_distribution._sample(sample_shape, dtype).movedim(-2, 1)
        each = (self._log_prob(z, dtype) - other._log_prob(z, dtype)).mean(0).movedim(0, -1)
        return (each * self._log_weights.exp()).sum(-1)


@as_law.register
def _as_mixture(distribution: MixtureSameFamily) -> Mixture:
    components = distribution.component_distribution
    return Mixture(distribution.mixture_distribution, components)  # type: ignore[arg-type]


@register_kl(Law, MixtureSameFamily)
@register_kl(MixtureSameFamily, Law)
def _kl_divergence(p: Distribution, q: Distribution) -> Tensor:
    return as_law(p).kl_divergence(q)
