"""The likeliest wrapped normal for each of several weighted sets of points.

Given a mean, the best covariance has a closed form, so only the means are searched for. Points are
spatial coordinates at curvature -1, and the first axis of every tensor runs over the sets.

RoWN needs care. Its axes follow the direction of its mean, so its likelihood has a cusp at the
origin; and from three dimensions on it jumps at the *wall*, where the mean's first coordinate
changes sign. So its mean moves in polar coordinates with a signed radius, and stops at the wall.
What lies beyond the wall, and along other axes through the origin, is tried separately.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy.optimize import Bounds, minimize
from torch import Tensor
from torch.nn.functional import normalize, pad

from .._arrays import Array
from ..distributions.families import Family
from ..distributions.normals import reflect
from ..geometry import spatial
from ..geometry.spatial import UNIT

_OFF_THE_WALL = 1e-20  # enough to keep the sign of a coordinate, in float32 too
_OFF_THE_ORIGIN = 1e-9
_LEAST_SLOPE = 1e-5  # in standard deviations, so that 1e-10 nats a point are left
_QUICK, _THOROUGH = 1, 50  # steps of L-BFGS
_N_CANDIDATES = 5
_HOPELESS = 0.5  # nats for each point and dimension, by which a candidate trails

Move = Callable[[Tensor], tuple[Tensor, Tensor]]
"""From steps to the means that they reach, and the directions of those."""


@dataclass(frozen=True)
class Sets:
    """``points`` has shape (sets, m, n), and each row of ``weights`` sums to 1."""

    family: Family
    points: Tensor
    weights: Tensor
    floor: float
    """What is added to every variance."""

    def fit(self, means: Tensor, thorough: bool) -> Tensor:
        """Likelier means than the given ones; if ``thorough``, the likeliest."""
        if not thorough:
            return self._climb(means, _QUICK)
        means = self._climb(means, _THOROUGH)
        if self.family.rotated and means.shape[-1] > 1:
            for candidates in self._along_axes(means):
                means = self._try(means, candidates)
            if means.shape[-1] > 2:
                means = self._try(means, _beyond_the_wall(means))
        return means

    def scales(self, means: Tensor) -> Tensor:
        """The best ones for these means, as the family's distribution takes them."""
        scales = self._scales(self._steps(means[:, None], means[:, None]))
        return scales[:, 0] if self.family.covariance == "isotropic" else scales

    def _steps(self, means: Tensor, directions: Tensor) -> Tensor:
        v = spatial.log(means, self.points, UNIT)
        return reflect(v, directions) if self.family.rotated else v

    def _moments(self, v: Tensor) -> Tensor:
        return (self.weights[..., None] * v).mT @ v

    def _scales(self, v: Tensor) -> Tensor:
        if self.family.covariance == "full":
            floor = self.floor * torch.eye(v.shape[-1], dtype=v.dtype, device=v.device)
            return torch.linalg.cholesky_ex(self._moments(v) + floor).L
        variances = (self.weights[:, None] @ v.square()).squeeze(1) + self.floor
        if self.family.covariance == "isotropic":
            variances = variances.mean(-1, keepdim=True).expand_as(variances)
        return variances.sqrt()

    def _profile(self, means: Tensor, directions: Tensor) -> Tensor:
        """The mean log-density of each set under its best scale, up to a constant."""
        v = self._steps(means, directions)
        scales = self._scales(v)
        deviations = scales.diagonal(dim1=-2, dim2=-1) if scales.ndim == 3 else scales
        return -deviations.log().sum(-1) - (self.weights * spatial.log_stretch(v, UNIT)).sum(-1)

    def _scores(self, *candidates: Tensor) -> Tensor:
        scores = torch.stack([self._profile(one[:, None], one[:, None]) for one in candidates])
        return scores.nan_to_num(-math.inf, -math.inf)

    def _better(self, means: Tensor, others: Tensor) -> Tensor:
        return others.where(self._scores(means, others).diff(dim=0).T > 0, means)

    def _try(self, means: Tensor, candidates: Tensor) -> Tensor:
        """Climb from those candidates that are not hopeless, and keep what gains."""
        near = self._scores(means, candidates).diff(dim=0)[0] > -_HOPELESS * means.shape[-1]
        if not near.any():
            return means
        some = replace(self, points=self.points[near], weights=self.weights[near])
        climbed = some._climb(candidates[near], _THOROUGH)
        return means.index_put((near,), some._better(means[near], climbed))

    def _along_axes(self, means: Tensor) -> Tensor:
        """The best few projections of each mean onto lines through the origin that suit its points.

        Such a line is a principal axis, or else its reflection takes some axis to the narrowest.
        """
        moments = self._moments(spatial.log(means[:, None], self.points, UNIT))
        axes = torch.linalg.eigh(moments).eigenvectors.permute(2, 0, 1)
        identity = torch.eye(means.shape[-1]).to(means)[:, None]
        mirrors = normalize(torch.cat([identity[1:] - axes[0], identity[1:] + axes[0]]), dim=-1)
        lines = torch.cat([axes, identity[0] - 2 * mirrors[..., :1] * mirrors])
        along = spatial.dot(lines, means)
        candidates = lines * along.abs().clamp(min=_OFF_THE_ORIGIN).copysign(along)
        candidates = torch.cat([candidates, _beyond_the_wall(candidates[: len(axes)])])
        best = self._scores(*candidates).topk(_N_CANDIDATES, 0).indices
        return candidates.take_along_dim(best[..., None], 0)

    def _climb(self, means: Tensor, n_steps: int) -> Tensor:
        """L-BFGS, in coordinates in which its first step is that of Fisher scoring."""
        v = spatial.log(means[:, None], self.points, UNIT)
        spread = (self.weights * v.square().sum(-1)).sum(-1)[:, None, None] + self.floor
        polar = _Polar(means[:, None], spread.sqrt()) if self.family.rotated else None
        move: Move = polar or (lambda u: (spatial.exp(means[:, None], u, UNIT), u))
        basis, slope = self._whitening(move, spread)
        if not _LEAST_SLOPE < slope < math.inf:
            return means
        basis, lowest = slope * basis, torch.full_like(means, -math.inf)
        if polar is not None and polar.has_wall:
            basis, lowest[:, 0] = polar.square_to_the_wall(basis)

        def reach(y: Tensor) -> tuple[Tensor, Tensor]:
            return move(y.view(len(means), 1, -1) @ basis.mT)

        def loss(values: Array) -> tuple[float, Array]:
            y = torch.tensor(values, device=means.device, requires_grad=True)
            total = -self._profile(*reach(y)).sum() / slope**2
            gradient = torch.autograd.grad(total, y)[0].numpy()
            is_sound = math.isfinite(total.item()) and np.isfinite(gradient).all()
            return (total.item(), gradient) if is_sound else (1e100, np.zeros_like(gradient))

        found = minimize(
            loss,
            np.zeros(means.numel()),
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(lowest.flatten().numpy(), math.inf),
            options={"maxiter": n_steps, "ftol": 1e-13, "gtol": _LEAST_SLOPE / slope, "maxcor": 30},
        )
        return self._better(means, reach(torch.from_numpy(found.x))[0].squeeze(1))

    def _whitening(self, move: Move, spread: Tensor) -> tuple[Tensor, float]:
        """Steps in which the Fisher information is about 1, and the gradient's length in those."""
        u = torch.zeros_like(self.points, requires_grad=True)  # a mean for each point
        [shares] = torch.autograd.grad(self._profile(*move(u)).sum(), u)
        identity = torch.eye(u.shape[-1], dtype=u.dtype, device=u.device)
        fisher = (shares / self.weights.clamp(min=1e-300)[..., None]).mT @ shares
        factor = torch.linalg.cholesky_ex(fisher + identity / spread).L
        basis = torch.linalg.solve_triangular(factor, identity, upper=False).mT
        return basis, (shares.sum(1, keepdim=True) @ basis).norm().item()


class _Polar:
    """A `Move` whose radial part may pass through the origin, and whose rest turns the mean."""

    def __init__(self, means: Tensor, width: Tensor) -> None:
        first = pad(torch.ones_like(means[..., :1]), (0, means.shape[-1] - 1))
        means = means.where(means.norm(dim=-1, keepdim=True) > 0, _OFF_THE_ORIGIN * first)
        norm = means.norm(dim=-1, keepdim=True)
        self._direction, self._radius, self._lever = means / norm, norm.asinh(), norm.maximum(width)
        self._side, self.has_wall = _side(means), means.shape[-1] > 2

    def __call__(self, u: Tensor) -> tuple[Tensor, Tensor]:
        direction = self._direction + self._turn(u)
        if self.has_wall:  # rounding must not carry a mean across
            first = direction[..., :1]
            kept = self._side * (self._side * first.detach()).clamp(min=_OFF_THE_WALL)
            direction = torch.cat([kept + (first - first.detach()), direction[..., 1:]], -1)
        direction = direction / direction.norm(dim=-1, keepdim=True)
        return (self._radius + spatial.dot(u, self._direction)).sinh() * direction, direction

    def square_to_the_wall(self, basis: Tensor) -> tuple[Tensor, Tensor]:
        """The basis, turned so that only its first step leaves the wall; and the least of that."""
        basis = reflect(basis, self._turn(basis.mT)[:, None, :, 0])
        rate = self._side * self._turn(basis.mT)[:, :1, :1]
        return basis * _side(rate), -(self._direction[..., :1] / rate).abs().nan_to_num().flatten()

    def _turn(self, u: Tensor) -> Tensor:
        return (u - spatial.dot(u, self._direction) * self._direction) / self._lever


def _side(means: Tensor) -> Tensor:
    return torch.ones_like(means[..., :1]).masked_fill(means[..., :1] < 0, -1.0)


def _beyond_the_wall(means: Tensor) -> Tensor:
    first = -_side(means) * _OFF_THE_WALL * means.norm(dim=-1, keepdim=True)
    return torch.cat([first, means[..., 1:]], -1)
