"""Geodesics and density contours in the hyperbolic plane, at curvature -1."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from contourpy import contour_generator
from torch import Tensor
from torch.distributions import MixtureSameFamily

from ..distributions.hyperbolic import HyperbolicDistribution
from ..distributions.mixture import Mixture, as_law
from ..geometry import spatial
from ..geometry.spatial import UNIT
from ..reduction.cloud import Cloud

_N_RAYS, _N_STEPS = 96, 160
_REACH = 8.0  # standard deviations
_OVERLAP = 0.5  # nats by which a component may trail the likeliest, and still draw a line


def geodesics(starts: Tensor, ends: Tensor, n_points: int = 33) -> Cloud:
    """Points along the geodesic of each pair, with shape ``(..., n_points, 2)``."""
    steps = spatial.log(starts, ends, UNIT).unsqueeze(-2)
    shares = torch.linspace(0, 1, n_points, dtype=torch.float64)[:, None]
    return Cloud(spatial.exp(starts.unsqueeze(-2), shares * steps, UNIT))


def is_mixture(distribution: Any) -> bool:
    return isinstance(distribution, Mixture | MixtureSameFamily)


def means_of(distribution: Any) -> Cloud:
    """The means of a batch of 2-d hyperbolic distributions, or of a mixture's, in one row each."""
    members = _members(distribution)
    loc = members._chart.to_spatial(members.loc) / members._k.sqrt()
    return Cloud(loc.detach().cpu().reshape(-1, 2))


@torch.no_grad()
def contours(distribution: Any, masses: Sequence[float]) -> Cloud:
    """The level lines of the density that enclose the given shares of the mass.

    The shape is ``(distributions, masses, 96, 2)``. Each line is met by rays from the mean, of
    which every 24th runs along a principal axis. The density falls along each ray.
    """
    members = _members(distribution)
    means, rays, steps, log_area = _polar_grids(members)
    log_density = _log_density(members, spatial.exp(means, steps[..., None] * rays, UNIT))
    cell_masses = (log_density + log_area).flatten(1).softmax(1)
    reaches = [
        _reaches(densities.numpy(), shares.numpy(), places.numpy(), masses)
        for densities, shares, places in zip(log_density, cell_masses, steps[:, 0], strict=True)
    ]
    return Cloud(
        spatial.exp(means, torch.tensor(np.array(reaches))[..., None] * rays.transpose(1, 2), UNIT)
    )


@torch.no_grad()
def mixture_contours(distribution: Any, masses: Sequence[float]) -> Cloud:
    """The level lines of a mixture's density, as segments: the shape is ``(segments, 2, 2)``.

    No one grid resolves components of all sizes. So each draws, on its own rays, the part of the
    lines where it is the likeliest.
    """
    members, mixture = _members(distribution), as_law(distribution)
    assert isinstance(mixture, Mixture)
    if mixture.batch_shape:
        raise ValueError(
            f"Draw one mixture at a time; got a batch of {tuple(mixture.batch_shape)}."
        )
    means, rays, steps, log_area = _polar_grids(members)
    points, log_weights = spatial.exp(means, steps[..., None] * rays, UNIT), mixture._log_weights

    def joint(x: Tensor) -> Tensor:
        return _log_prob(members, x.unsqueeze(-2)) + log_weights.cpu()

    log_density = torch.stack([_log_prob(mixture, grid) for grid in points]).numpy()
    cell_masses = (_log_density(members, points) + log_area).flatten(1).softmax(1)
    levels = _levels(log_density, (log_weights.cpu().exp()[:, None] * cell_masses).numpy(), masses)
    segments = [points.new_zeros(0, 2, 2)]
    for row, vectors in enumerate((steps[..., None] * rays).numpy()):
        grid = np.dstack([vectors, log_density[row]])
        tracer = contour_generator(*np.concatenate([grid, grid[:1]]).transpose(2, 0, 1))
        for line in (line for level in levels for line in tracer.lines(level)):
            x = spatial.exp(means[row, 0], torch.tensor(line), UNIT)
            leads = (shares := joint(x))[:, row] > shares.amax(1) - _OVERLAP
            segments.append(torch.stack([x[:-1], x[1:]], 1)[leads[:-1] | leads[1:]])
    return Cloud(torch.cat(segments))


def principal_axes(distribution: Any, lines: Cloud) -> Cloud:
    """Four geodesics from each mean to the last of its `contours`."""
    tips = lines.points[:, -1, :: _N_RAYS // 4]
    return geodesics(means_of(distribution).points[:, None], tips)


def principal_rays(distribution: Any) -> Tensor:
    """Vectors of one standard deviation in the frame of each mean, from the first axis round."""
    noise = torch.eye(2).to(distribution.loc.device, torch.float64)
    noise = noise.view(2, *[1] * len(distribution.batch_shape), 2)
    if hasattr(distribution, "_color"):
        colored = distribution._color(noise)
    else:
        colored = noise * distribution.scale[..., None]
    factors = colored.expand(2, *distribution.batch_shape, 2).reshape(2, -1, 2).permute(1, 2, 0)
    axes, deviations, _ = torch.linalg.svd((factors / distribution._k.sqrt()).cpu())
    angles = torch.arange(_N_RAYS).double() * (2 * math.pi / _N_RAYS)
    return (torch.column_stack([angles.cos(), angles.sin()]) * deviations[:, None]) @ axes.mT


def _members(distribution: Any) -> HyperbolicDistribution:
    """The batch itself, or that behind a mixture."""
    members = getattr(distribution, "component_distribution", distribution)
    if not isinstance(members, HyperbolicDistribution) or members._dim != 2:
        raise ValueError(
            "Only hyperbolic distributions in two dimensions have contours to draw; got "
            f"{type(members).__name__} with points of shape "
            f"{tuple(getattr(members, 'event_shape', ()))}. A fitted mixture has its distribution_."
        )
    return members


def _polar_grids(members: HyperbolicDistribution) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Means, rays, steps along the rays, and the log-areas of the cells, up to a constant each."""
    means, rays = means_of(members).points[:, None, None], principal_rays(members)[:, :, None]
    widest = rays.norm(dim=-1).amax((1, 2), keepdim=True)
    steps = (_REACH + widest).minimum(50 / widest) * torch.linspace(0, 1, _N_STEPS).double()
    return means, rays, steps, steps.log() + spatial.log_stretch(steps[..., None] * rays, UNIT)


def _log_prob(law: Any, x: Tensor) -> Tensor:
    """By hyperbolic volume, whatever coordinates the law has."""
    z = spatial.lift(x, UNIT).to(law._device)
    return law._log_prob(z * law._chart.k_for(z).sqrt(), z.dtype).cpu()


def _log_density(members: HyperbolicDistribution, points: Tensor) -> Tensor:
    """At points of shape ``(distributions, rays, steps, 2)``."""
    values = points.movedim(0, -2).reshape(_N_RAYS, _N_STEPS, *members.batch_shape, 2)
    return _log_prob(members, values).reshape(_N_RAYS, _N_STEPS, -1).movedim(-1, 0)


def _levels(
    log_density: np.ndarray, cell_masses: np.ndarray, masses: Sequence[float]
) -> np.ndarray:
    """For each mass, the log-density above which the cells hold it."""
    if not all(0 < mass < 1 for mass in masses):
        raise ValueError(f"masses must lie between 0 and 1, got {list(masses)}.")
    distinct, level_of = np.unique(-log_density.ravel().round(9), return_inverse=True)
    at_level = np.bincount(level_of, cell_masses.ravel())
    return -np.interp(masses, at_level.cumsum() - at_level / 2, distinct)


def _reaches(
    log_density: np.ndarray, cell_masses: np.ndarray, steps: np.ndarray, masses: Sequence[float]
) -> list[list[float]]:
    """For each mass, how far along each ray the density falls to the level that encloses it."""
    levels = _levels(log_density, cell_masses, masses)
    return [[np.interp(-level, -ray, steps) for ray in log_density] for level in levels]
