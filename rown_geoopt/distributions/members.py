"""Many distributions of one family, as rows of parameters."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.distributions import Distribution

from .._arrays import Array
from .._geoopt import geoopt
from ..geometry.space import Space
from .families import Family
from .wrapped import WrappedNormal


@dataclass(frozen=True)
class Members:
    """Unlike a `torch.distributions.Distribution`, they can be indexed, and kernels can read them.

    `Family` says what the parameters mean. They may be a table's, or come from anywhere else.
    """

    family: Family
    manifold: geoopt.Manifold
    loc: Tensor
    log_scale: Tensor
    shear: Tensor

    def __len__(self) -> int:
        return len(self.loc)

    def __getitem__(self, rows: Any) -> "Members":
        tables = self.loc, self.log_scale, self.shear
        if not (isinstance(rows, Tensor) and rows.dtype in (torch.int32, torch.int64)):
            return Members(self.family, self.manifold, *(x[rows] for x in tables))
        # On a GPU, the backward pass of x[rows] takes the repeats of a row one after another.
        flat = torch.where(rows < 0, rows + len(self), rows).flatten().to(self.loc.device)
        taken = (x.index_select(0, flat).view(*rows.shape, *x.shape[1:]) for x in tables)
        return Members(self.family, self.manifold, *taken)

    def paired(self, rows: Any) -> "Members":
        """The given rows, where a single distribution stands for every row."""
        return self if len(self) == 1 else self[rows]

    def detached(self, device: torch.device | None = None) -> "Members":
        tensors = (x.data.to(device) for x in (self.loc, self.log_scale, self.shear))
        return Members(self.family, self.manifold, *tensors)

    def build(self, validate: bool | None = False) -> Distribution:
        scale = self.family.scale(self.log_scale, self.shear)
        return self.family.build(self.loc, scale, self.manifold, validate)

    @property
    def space(self) -> Space:
        return self.family.geometry(self.manifold)

    @property
    def means(self) -> Tensor:
        """Their spatial coordinates."""
        return self.space.spatial(self.loc)

    @property
    def dim(self) -> int:
        return self.means.shape[-1]

    def log_widths(self) -> Array:
        """What the density's peak implies for the mean of log σ, up to a constant."""
        return -self.build().log_prob(self.loc).numpy() / self.dim

    def spreads(self) -> Tensor:
        """The root mean square distance of a sample from its mean."""
        if not isinstance(q := self.build(), WrappedNormal):
            return q.variance.sum(-1).sqrt()
        axes = torch.eye(self.dim, dtype=self.loc.dtype, device=self.loc.device)
        return torch.stack([q._color(axis).norm(dim=-1) for axis in axes]).norm(dim=0)
