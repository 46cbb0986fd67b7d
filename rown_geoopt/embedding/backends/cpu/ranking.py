"""The compiled `Ranker`: it lays the targets out for the first bound."""

import numpy as np
import torch
from scipy.spatial import KDTree

from ...._arrays import Array, Indices, Ragged
from ...._kernels.lanes import LANES, new_tiles, to_tiles
from ...._kernels.threads import in_parallel
from ....distributions.members import Members
from ....geometry.space import Space
from ..bounds import log_peaks, scale_range
from .kernels import ranking
from .kernels.nodes import as_parameters, new_scratch
from .kernels.ranking import GROUP

_NEEDLE = 0.1  # a sideways scale over the radial one


class CompiledRanker:
    def __init__(self, targets: Members, noise: Array, device: torch.device) -> None:
        self._targets, self._noise = _as_targets(targets), noise

    def count_ahead(self, sources: Members, wanted: Ragged, selves: Indices) -> Indices:
        targets = self._targets
        scores, ahead = np.empty(len(wanted.values)), np.zeros_like(wanted.values)

        def work(start: int, stop: int) -> None:
            table, offsets = as_parameters(sources[start:stop]), wanted.offsets[start : stop + 1]
            some = ranking.Sources(table, selves[start:stop], offsets, wanted.values, scores, ahead)
            near, related = np.empty_like(targets.rows), np.full(len(targets.rows) + 1, -1, "int32")
            samples = _as_samples(self._noise)
            ranking.count_ahead(some, targets, samples, near, related, new_scratch(table))

        in_parallel(work, len(sources), grain=16)
        return ahead


def _padded(values: Array, multiple: int, padding: float) -> Array:
    shape = (-len(values) % multiple, *values.shape[1:])
    return np.concatenate([values, np.full(shape, padding, dtype=values.dtype)])


def _as_samples(noise: Array) -> ranking.Samples:
    tiles = to_tiles(noise)
    shares = _padded(np.full(len(noise), 1 / len(noise)), LANES, 0).reshape(-1, LANES)
    return ranking.Samples(tiles, shares, new_tiles(*tiles.shape[:-1]))


def _terms(means: Array, space: Space) -> Array:
    return np.concatenate([space.height(torch.from_numpy(means)).numpy()[..., None], means], -1)


def _radii(centers: Array, members: Array, space: Space) -> Array:
    """At least the distance from each center to its farthest member; both are given as terms."""
    leads = space.joint_height(centers[:, None, 0], members[..., 0]) * (1 + 1e-12)
    heights = leads - np.einsum("gi,gmi->gm", centers[:, 1:], members[..., 1:])
    return space.distance_at(torch.from_numpy(heights.max(1))).numpy()


def _axes(means: Array, sideways: Array, space: Space) -> Array:
    """`Targets.axes`, from the means and the sideways scales of each group's members."""
    norms = np.linalg.norm(means, axis=-1, keepdims=True)
    directions = means / np.where(norms > 0, norms, 1)
    axis = directions[:, GROUP // 2]
    chords = np.linalg.norm(directions - axis[:, None], axis=-1).max(1) + (norms == 0).any((1, 2))
    radii = space.distance_at(space.height(torch.from_numpy(means))).numpy().max(1)
    return to_tiles(np.column_stack([sideways.max(1), radii, chords, axis]))


def _as_targets(targets: Members) -> ranking.Targets:
    """Group those that are alike in width and near one another."""
    table, space, means = as_parameters(targets), targets.space, targets.means.numpy()
    narrowest, widest = (scales.numpy() for scales in scale_range(targets))
    sideways = np.exp(table.log_scale[:, 1:].max(1)) if table.rotated else widest
    are_needles = np.median(sideways / widest) < _NEEDLE
    order = KDTree(means, LANES, compact_nodes=False, balanced_tree=False).indices
    widths = sideways if are_needles else widest
    order = order[np.argsort(np.floor(np.log2(widths[order])), kind="stable")]
    groups = np.pad(order, (0, -len(order) % GROUP), mode="edge").reshape(-1, GROUP)
    members = _terms(means[groups], space)
    centers = _terms(members[..., 1:].mean(1), space)
    peak, radii = log_peaks(targets).numpy(), _radii(centers, members, space)
    extents = np.column_stack([radii, widest[groups].max(1), peak[groups].max(1)])
    terms = members.reshape(groups.size, -1)
    terms[len(order) :] = np.nan  # which is under no limit
    return ranking.Targets(
        table,
        groups.ravel(),
        to_tiles(terms),
        to_tiles(_padded(centers, LANES, np.nan)),
        to_tiles(extents),
        narrowest[:, None],
        _axes(means[groups], sideways[groups], space) if are_needles else new_tiles(0, 1),
    )
