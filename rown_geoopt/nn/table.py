"""A table with one distribution a row."""

from dataclasses import replace
from typing import Any, Self

import torch
from torch import Tensor
from torch.distributions import Distribution

from .._arguments import require_integer, require_positive
from .._devices import Device
from .._geoopt import geoopt
from ..distributions.families import from_noise, get_family
from ..distributions.members import Members
from ..geometry import Lorentz, spatial
from ..geometry.charts import Hyperbolic, chart_of
from .losses import Batch, Scores
from .validation import validates


class DistributionEmbedding(torch.nn.Module):
    """Like `torch.nn.Embedding`, but looking rows up gives a distribution.

    Train it with `geoopt.optim.RiemannianAdam`, or any other Riemannian optimiser.

    Parameters
    ----------
    n_rows, dim
        The number of distributions, and the dimension of their space.
    family
        ``"rown"``, ``"diagonal"``, ``"isotropic"``, ``"full"`` or ``"euclidean"``.
    manifold
        For the hyperbolic families, a `geoopt.Lorentz` or a `geoopt.PoincareBall`. By default it
        is the hyperboloid of curvature -1, and keeps the means within the radius that ``dtype``
        resolves: 12 in float64, and else 8.
    initial_scale
        The standard deviation at the start. A large one drowns the loss in sampling noise.
    dtype, device
        Those of the parameters.
    generator
        The source of the starting means, which lie close to the origin.

    Attributes
    ----------
    loc : geoopt.ManifoldParameter
        The means: shape ``(n_rows, dim + 1)`` on the hyperboloid, and else ``(n_rows, dim)``.
    log_scale, shear : torch.nn.Parameter
        The covariances, unconstrained; see `scale`. Only the full family has any ``shear``.

    Examples
    --------
    >>> table = DistributionEmbedding(100, dim=5)
    >>> table(torch.tensor([3, 14])).rsample().shape
    torch.Size([2, 6])
    """

    def __init__(
        self,
        n_rows: int,
        dim: int,
        family: str = "rown",
        *,
        manifold: Hyperbolic | None = None,
        initial_scale: float = 0.01,
        dtype: torch.dtype | None = None,
        device: Device | None = None,
        generator: torch.Generator | None = None,
    ) -> None:
        super().__init__()
        require_integer("n_rows", n_rows)
        require_integer("dim", dim)
        require_positive("initial_scale", initial_scale)
        self.dim, self.family = dim, get_family(family)
        source = device if generator is None else generator.device
        means = 0.01 * torch.randn(n_rows, dim, dtype=dtype, device=source, generator=generator)
        if manifold is None and self.family.hyperbolic:
            manifold = Lorentz(max_radius=12.0 if means.dtype == torch.float64 else 8.0)
        self.manifold = self.family.space(manifold)
        points = self.family.from_origin(means, self.manifold).detach()
        self.loc = geoopt.ManifoldParameter(points, manifold=self.manifold)
        scales = means.new_full((n_rows, self.family.n_scales(dim)), initial_scale)
        self.log_scale = torch.nn.Parameter(scales.log())
        self.shear = torch.nn.Parameter(means.new_zeros(n_rows, self.family.n_shears(dim)))
        self.register_load_state_dict_post_hook(_restore_manifold)
        if device is not None:
            self.to(device)

    def _apply(self, *args: Any, **kwargs: Any) -> Self:
        super()._apply(*args, **kwargs)
        _restore_manifold(self)
        return self

    def extra_repr(self) -> str:
        return f"{len(self.loc)}, dim={self.dim}, family={self.family.name!r}"

    @property
    def scale(self) -> Tensor:
        """The scale of each row, as the family's distribution takes it."""
        return self.family.scale(self.log_scale, self.shear)

    @property
    def members(self) -> Members:
        """The rows' parameters, as scoring takes them."""
        return Members(self.family, self.manifold, self.loc, self.log_scale, self.shear)

    def forward(self, rows: Tensor) -> Distribution:
        """The distributions of the given rows, whose shape becomes the batch shape."""
        return self.members[rows].build(validates(self, self.loc))

    def score(self, batch: Batch, noise: Tensor | None = None) -> Scores:
        """Draw one sample of each node, and evaluate it under its ancestors and its negatives.

        Standard normal ``noise`` of shape ``(len(batch.nodes), dim)`` fixes the samples.
        """
        if noise is None:
            noise = self.log_scale.new_empty(len(batch.nodes), self.dim).normal_()
        members = self.members
        chart = chart_of(self.manifold) if self.family.hyperbolic else None
        if chart is not None and chart.is_learned and validates(self, self.loc):
            chart.require("loc", self.loc)

        def look_up(rows: Tensor) -> Distribution:
            found = members[rows]
            if chart is not None and chart.is_ball:  # where float32 would stop samples at the rim
                found = replace(found, loc=spatial.precise(found.loc))
            return found.build()

        points, dtype = from_noise(look_up(batch.nodes), noise), spatial.widened(self.loc.dtype)
        ancestors = look_up(batch.ancestors).log_prob(points.index_select(0, batch.owners))
        negatives = look_up(batch.negatives).log_prob(points.unsqueeze(-2))
        negatives = negatives.masked_fill(batch.negatives < 0, -torch.inf)
        return Scores(ancestors.to(dtype), batch.owners, negatives.to(dtype))


def _restore_manifold(table: DistributionEmbedding, incompatible_keys: Any = None) -> None:
    """``assign=True``, or a move to some devices, leaves a parameter that trains as Euclidean."""
    if not isinstance(table.loc, geoopt.ManifoldParameter):
        table.loc = geoopt.ManifoldParameter(
            table.loc.data, table.manifold, table.loc.requires_grad
        )
