"""Geodesics and density contours in the hyperbolic plane, at curvature -1."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..geometry import spatial
from ..geometry.spatial import UNIT
from ..reduction.cloud import Cloud

_N_RAYS, _N_STEPS = 96, 160
_REACH = 8.0  # standard deviations


def geodesics(starts: Tensor, ends: Tensor, n_points: int = 33) -> Cloud:
    """Points along the geodesic of each pair, with shape ``(..., n_points, 2)``."""
    steps = spatial.log(starts, ends, UNIT).unsqueeze(-2)
    shares = torch.linspace(0, 1, n_points, dtype=torch.float64)[:, None]
    return Cloud(spatial.exp(starts.unsqueeze(-2), shares * steps, UNIT))


def means_of(distribution: Any) -> Cloud:
    """The means of a batch of hyperbolic distributions in two dimensions, in one row each."""
    if not hasattr(distribution, "manifold") or distribution.event_shape != (3,):
        raise ValueError(
            "Only hyperbolic distributions in two dimensions have contours to draw; got "
            f"{type(distribution).__name__} with points of shape {tuple(distribution.event_shape)}."
        )
    loc, k = (
        value.detach().cpu().double() for value in (distribution.loc, distribution.manifold.k)
    )
    return Cloud(loc.reshape(-1, 3)[:, 1:] / k.sqrt())


@torch.no_grad()
def contours(distribution: Any, masses: Sequence[float]) -> Cloud:
    """The level lines of the density that enclose the given shares of the mass.

    The shape is ``(distributions, masses, 96, 2)``. Each line is met by rays from the mean, of
    which every 24th runs along a principal axis. The density falls along each ray.
    """
    if not all(0 < mass < 1 for mass in masses):
        raise ValueError(f"masses must lie between 0 and 1, got {list(masses)}.")
    means, rays = (
        means_of(distribution).points[:, None, None],
        principal_rays(distribution)[:, :, None],
    )
    widest = rays.norm(dim=-1).amax((1, 2), keepdim=True)
    steps = (_REACH + widest).minimum(50 / widest) * torch.linspace(0, 1, _N_STEPS).double()
    vectors = steps[..., None] * rays
    log_density = _log_density(distribution, spatial.exp(means, vectors, UNIT))
    log_area = steps.log() + spatial.log_sinh_ratio(spatial.dot(vectors, vectors))[..., 0]
    cell_masses = (log_density + log_area).flatten(1).softmax(1)
    reaches = [
        _reaches(densities.numpy(), shares.numpy(), places.numpy(), masses)
        for densities, shares, places in zip(log_density, cell_masses, steps[:, 0], strict=True)
    ]
    return Cloud(
        spatial.exp(means, torch.tensor(np.array(reaches))[..., None] * rays.transpose(1, 2), UNIT)
    )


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
    axes, deviations, _ = torch.linalg.svd((factors / distribution.manifold.k.sqrt()).cpu())
    angles = torch.arange(_N_RAYS).double() * (2 * math.pi / _N_RAYS)
    return (torch.column_stack([angles.cos(), angles.sin()]) * deviations[:, None]) @ axes.mT


def _log_density(distribution: Any, points: Tensor) -> Tensor:
    """At points of shape ``(distributions, rays, steps, 2)``."""
    k = distribution.manifold.k.cpu().double()
    values = (spatial.lift(points, UNIT) * k.sqrt()).movedim(0, -2).to(distribution.loc.device)
    values = values.reshape(_N_RAYS, _N_STEPS, *distribution.batch_shape, 3)
    return distribution.log_prob(values).reshape(_N_RAYS, _N_STEPS, -1).movedim(-1, 0).cpu()


def _reaches(
    log_density: np.ndarray, cell_masses: np.ndarray, steps: np.ndarray, masses: Sequence[float]
) -> list[list[float]]:
    """For each mass, how far along each ray the density falls to the level that encloses it."""
    order = np.argsort(-log_density, axis=None)
    distinct, level_of = np.unique(-log_density.flat[order].round(9), return_inverse=True)
    at_level = np.bincount(level_of, cell_masses[order])
    levels = np.interp(masses, at_level.cumsum() - at_level / 2, distinct)
    return [[np.interp(level, -ray, steps) for ray in log_density] for level in levels]
