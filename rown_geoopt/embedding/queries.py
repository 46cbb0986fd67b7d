"""What a fitted model answers. The hierarchy serves to look up names, and for nothing else."""

from collections.abc import Iterable, Sequence
from typing import Any, overload

import numpy as np
import torch

from .._arguments import require_integer
from .._arrays import Array, Indices
from ..hierarchy import Hierarchy, Name
from ..nn import DistributionEmbedding
from . import divergences
from .kernels.nodes import as_arrays

Ranked = list[tuple[Name, float]]

_PARENT_CANDIDATES = 48


class Queries:
    """The questions that `HierarchyEmbedding` takes. A unique label will do for a name."""

    hierarchy_: Hierarchy
    table_: DistributionEmbedding

    def ancestors(self, name: Name, top: int = 5) -> Ranked:
        """The likeliest ancestors with their `is_a` scores, the best first.

        The list always has ``top`` entries, however few ancestors the node really has.
        """
        return self._named(*self._best_above(self.hierarchy_.index(name), top))

    def descendants(self, name: Name, top: int = 5) -> Ranked:
        """The likeliest descendants among the less general nodes, with their `is_a` scores.

        The list does not end where the true descendants do: even a leaf gets one.
        """
        require_integer("top", top)
        node, widths = self.hierarchy_.index(name), self._log_widths(slice(None))
        rows = np.flatnonzero(widths < widths[node])
        places, scores = divergences.best_pairs(self.table_, rows, np.full_like(rows, node), top)
        return self._named(rows[places], scores)

    def parent(self, name: Name) -> Name | None:
        """The likeliest direct parent among the `ancestors`, or None if the node seems a root."""
        node = self.hierarchy_.index(name)
        rows, scores = self._best_above(node, _PARENT_CANDIDATES)
        gains = self._log_widths(rows) - self._log_widths(node)
        if gains[0] < 0:
            return None
        evidence = _evidence_of_parent(scores, gains, self._distances(node, rows))
        return self.hierarchy_.names[rows[evidence.argmax()]]

    def neighbors(self, name: Name, top: int = 5) -> Ranked:
        """The nodes whose means are nearest, with their geodesic distances."""
        require_integer("top", top)
        node, table = self.hierarchy_.index(name), self.table_
        rows = np.arange(len(table.loc))
        if table.family.hyperbolic:
            rows = _contenders(as_arrays(table).loc, node, top)
        rows = rows[rows != node]
        distances = self._distances(node, rows)
        best = _smallest(distances, top)
        return self._named(rows[best], distances[best])

    def is_a(self, pairs: Iterable[Sequence[Name]]) -> Array:
        """For each ``(child, ancestor)`` pair, -KL(child ‖ ancestor): the higher, the likelier.

        It is estimated from the samples that `evaluate` uses by default.
        """
        rows = []
        for pair in pairs:
            if not _is_many(pair) or len(pair) != 2:
                raise ValueError(
                    f"is_a takes (child, ancestor) pairs, but got {pair!r}. For one pair, write "
                    "is_a([(child, ancestor)])."
                )
            rows.append([self.hierarchy_.index(end) for end in pair])
        children, ancestors = np.array(rows, dtype=np.int64).reshape(-1, 2).T
        return divergences.estimate(self.table_, children, ancestors)

    @overload
    def generality(self, name: Name) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def generality(self, name: Iterable[Name]) -> Array: ...
    def generality(self, name: Name | Iterable[Name]) -> float | Array:
        """The share of the other nodes whose covariance has a smaller determinant: from 0 to 1.

        Several names give an array.
        """
        widths = self._log_widths(slice(None))
        return np.searchsorted(np.sort(widths), widths[self._rows(name)]) / (len(widths) - 1)

    @overload
    def spread(self, name: Name) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def spread(self, name: Iterable[Name]) -> Array: ...
    @torch.no_grad()
    def spread(self, name: Name | Iterable[Name]) -> float | Array:
        """The root mean square distance of the node's samples from its mean.

        Several names give an array.
        """
        rows, table = self._rows(name), self.table_
        log_scale = table.log_scale[rows.ravel()].expand(-1, table.dim)
        scale = table.family.scale(log_scale, table.shear[rows.ravel()])
        return scale.flatten(1).norm(dim=1).numpy().reshape(rows.shape)[()]

    def _rows(self, name: Any) -> Indices:
        """An array without axes for one name, and with one axis for several."""
        index = self.hierarchy_.index
        return np.array(list(map(index, name)) if _is_many(name) else index(name), dtype=np.int64)

    def _best_above(self, node: int, top: int) -> tuple[Indices, Array]:
        require_integer("top", top)
        rows = np.delete(np.arange(len(self.hierarchy_)), node)
        places, scores = divergences.best_pairs(self.table_, np.full_like(rows, node), rows, top)
        return rows[places], scores

    def _log_widths(self, rows: Indices | int | slice) -> Array:
        """The mean of log σ. It gives the covariance's determinant, which a shear keeps."""
        log_scale = as_arrays(self.table_).log_scale
        return np.einsum("...i->...", log_scale[rows]) / log_scale.shape[1]  # quicker than mean

    def _distances(self, node: int, rows: Indices) -> Array:
        means = self.table_.loc.data
        return self.table_.manifold.dist(means[node], means[rows]).numpy()

    def _named(self, rows: Indices, values: Array) -> Ranked:
        names = self.hierarchy_.names
        return [(names[row], value) for row, value in zip(rows, values.tolist(), strict=True)]


def _is_many(name: object) -> bool:
    return isinstance(name, Iterable) and not isinstance(name, str)


def _evidence_of_parent(scores: Array, gains: Array, distances: Array) -> Array:
    """Log-odds for a node's best-scoring candidates; ``gains`` are their log widths less its own.

    A parent is near, is clearly wider, and is the narrowest ancestor. Scores tend to drop where the
    ancestors end, so each drop votes for the narrowest candidate before it, and counts for little
    once one has been narrower than the node. docs/queries.md says where the weights come from.
    """
    drops = np.diff(scores, append=scores[-1]) ** 2 * 0.1 ** np.cumsum(gains < 0)
    narrowest = [gains[: cut + 1].argmin() for cut in range(len(gains))]
    votes = np.bincount(narrowest, drops, len(gains)) / (drops.sum() or 1)
    return 0.5 * np.log(votes + 1e-3) - 7 * distances - 4 * np.maximum(1 - gains, 0)


def _smallest(values: Array, top: int) -> Indices:
    """The places of the ``top`` least values, ascending; of equal ones, the first."""
    last = min(top, len(values)) - 1
    places = np.flatnonzero(values <= np.partition(values, last)[last])
    return places[np.argsort(values[places], kind="stable")[:top]]


def _contenders(points: Array, node: int, top: int) -> Indices:
    """The rows that may be nearest by cosh d = x₀y₀ - x·y, which is quick but loses digits."""
    times = points[:, 0] * points[node, 0]
    cosh, error = 2 * times - points @ points[node], 1e-12 * times
    worst = _smallest(cosh + error, top + 1)[-1]
    return np.flatnonzero(cosh - error <= cosh[worst] + error[worst])
