"""Points that are known by their distances: from a matrix, or from a metric on features."""

import copy
import math
from abc import abstractmethod
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from sklearn.metrics import pairwise_distances
from torch import Tensor
from torch.nn.functional import normalize, pad

from .._arrays import Array
from .cloud import Cloud, FlatCloud, PointSet, blocks

N_LANDMARKS = 64
_N_AXES = 10
_OUTLIER = 20  # times as far from the other landmarks as is usual


class Survey(NamedTuple):
    """Landmarks, and classical scaling on them (de Silva and Tenenbaum's landmark MDS)."""

    rows: Tensor
    """``N_LANDMARKS`` of them; some repeat if there are too few points."""
    unit: float
    """Of the lengths below, so that float32 holds them."""
    axes: Tensor
    mean_squares: Tensor


class Measured(PointSet):
    """A subclass gives `lengths`. All distances, neighbours and radii are then the true ones.

    Where directions are needed, stand-ins serve: coordinates that have about those distances.
    A centre is the number of a row, in a tensor.

    ``data`` has a row for each point. New points are measured against those that were ``fitted``.
    """

    def __init__(self, data: Any, fitted: "Measured | None" = None) -> None:
        self.data, self.rows = data, np.arange(data.shape[0])
        self.is_new, self._whole = fitted is not None, fitted

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: Tensor | slice) -> Self:
        part = copy.copy(self)
        for name in "_stand_ins", "to_landmarks":
            vars(part).pop(name, None)
        part._whole = self.whole
        part.rows = self.rows[rows if isinstance(rows, slice) else rows.numpy()]
        return part

    @property
    def whole(self) -> "Measured":
        """All the fitted points."""
        return self if self._whole is None else self._whole

    @abstractmethod
    def lengths(self, others: "Measured") -> Array:
        """A new float64 array of the distance from each point to each of some fitted ones."""

    def separations(self, others: Any) -> Tensor:
        return torch.from_numpy(self.lengths(others)).square_()

    def nearest(self, cloud: "Measured", count: int, barred: Tensor | None) -> tuple[Tensor, ...]:
        """As `neighbours.nearest`, with these points as the queries."""
        rows = torch.empty(len(self), count, dtype=torch.int64)
        distances = torch.empty(len(self), count, dtype=torch.float64)
        for block in blocks(len(self), len(cloud), 2**22):
            lengths = torch.from_numpy(self[block].lengths(cloud))
            if barred is not None:
                lengths.scatter_(1, barred[block, None], math.inf)
            distances[block], rows[block] = lengths.topk(count, largest=False)
        return rows, distances

    @cached_property
    def survey(self) -> Survey:
        """Of a whole cloud. An outlier would take all the digits, and so is no landmark."""
        rows = torch.from_numpy(np.random.default_rng(0).permutation(len(self))[:N_LANDMARKS])
        lengths = self[rows].lengths(self[rows])
        reach = np.median(lengths, axis=1)
        usual = np.median(reach)
        kept = np.resize(np.flatnonzero((reach <= _OUTLIER * usual) | (usual == 0)), N_LANDMARKS)
        lengths = lengths[np.ix_(kept, kept)]
        unit = float(lengths.max()) or 1.0
        squares = (lengths / unit) ** 2
        means = squares.mean(0)
        values, vectors = np.linalg.eigh(squares - means - means[:, None] + means.mean())
        values, vectors = -values[:_N_AXES] / 2, vectors[:, :_N_AXES]
        axes = -vectors / 2 / np.sqrt(np.where(values > 1e-5, values, np.inf))
        return Survey(rows[kept], unit, torch.from_numpy(axes), torch.from_numpy(means))

    @cached_property
    def to_landmarks(self) -> Tensor:
        """Each point's distance from each, in float32 and in the survey's unit."""
        survey, out = self.whole.survey, torch.empty(len(self), N_LANDMARKS, dtype=torch.float32)
        for block in blocks(N_LANDMARKS, len(self), 2**18):
            lengths = self.lengths(self.whole[survey.rows[block]]) / survey.unit
            out[:, block] = torch.from_numpy(lengths).clamp_(max=1e30)
        return out

    @cached_property
    def _stand_ins(self) -> Tensor:
        _, unit, axes, means = self.whole.survey
        parts = self.to_landmarks.split(2**12)
        return torch.cat([(part.double().square() - means) @ axes for part in parts]).mul_(unit)

    def tangents(self) -> Tensor:
        return self._stand_ins.clone()

    def mean(self) -> Tensor:
        return self.to_landmarks.norm(dim=1).argmin()

    def row(self, number: int) -> Tensor:
        return torch.tensor(number)

    def radii_from(self, centre: Tensor) -> Tensor:
        return torch.from_numpy(self.lengths(self.whole[centre[None]]))[:, 0]

    def centred_on(self, centre: Tensor) -> Cloud:
        offsets = self._stand_ins - self.whole._stand_ins[centre]
        # The last coordinate gives a direction to a point whose stand-in is the centre's.
        directions = normalize(pad(offsets, (0, 1), value=1e-100), eps=1e-300)
        return FlatCloud(directions * self.radii_from(centre)[:, None])


class Matrix(Measured):
    """``data`` holds each point's distances from the fitted ones."""

    def lengths(self, others: Measured) -> Array:
        return self.data[np.ix_(self.rows, others.rows)].astype(np.float64, copy=False)


class Features(Measured):
    """``data`` is dense or sparse, and ``metric`` is one of scikit-learn's or a function."""

    def __init__(self, data: Any, metric: Any, fitted: Measured | None = None) -> None:
        super().__init__(data, fitted)
        self.metric = metric

    def lengths(self, others: Measured) -> Array:
        lengths = pairwise_distances(self.data[self.rows], others.data[others.rows], self.metric)
        if not self.is_new:
            lengths[self.rows[:, None] == others.rows] = 0  # whatever rounding left
        if not (is_fine := np.isfinite(lengths) & (lengths >= -1e-9)).all():
            i, j = np.argwhere(~is_fine)[0]
            raise ValueError(
                f"The metric {self.metric!r} gives {lengths[i, j]} for the rows {self.rows[i]} and "
                f"{others.rows[j]} (counted from 0). Remove one, or choose another metric."
            )
        return np.abs(lengths, dtype=np.float64)
