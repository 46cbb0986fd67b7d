"""What a fitted model answers. The hierarchy serves to look up names, and for nothing else."""

from collections.abc import Iterable, Sequence
from typing import overload

import numpy as np

from .._arguments import require_integer
from .._arrays import Array, Indices
from ..hierarchy import Hierarchy, Name
from . import parents
from .base import Embedding
from .lookups import Ranked, rows_of, rows_of_pairs
from .scoring import divergences
from .training.recipes import Recipe


class Queries(Embedding):
    """The questions that `HierarchyEmbedding` takes. A unique label will do for a name."""

    hierarchy_: Hierarchy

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
        node, members = self.hierarchy_.index(name), self._members
        widths = members.log_widths()
        narrower = np.flatnonzero(widths < widths[node])
        best = divergences.best_pairs(
            self._backend(), members, members[[node]], narrower, top, self._noise
        )
        return self._named(*best)

    def parent(self, name: Name) -> Name | None:
        """The likeliest direct parent among the `ancestors`, or None if the node seems a root."""
        node = self.hierarchy_.index(name)
        rows, gains, clues = self._parent_candidates(node)
        if gains[0] < 0 or not self._members.means[node].any():  # a sole root is at the origin
            return None
        return self.hierarchy_.names[rows[(clues @ parents.weights(self._recipe())).argmax()]]

    def is_a(self, pairs: Iterable[Sequence[Name]]) -> Array:
        """For each ``(child, ancestor)`` pair, -KL(child ‖ ancestor): the higher, the likelier.

        It is estimated from the samples that `evaluate` uses by default.
        """
        return self._is_a(rows_of_pairs(self.hierarchy_, pairs, "is_a", "ancestor"))

    @overload
    def generality(self, name: Name) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def generality(self, name: Iterable[Name]) -> Array: ...
    def generality(self, name: Name | Iterable[Name]) -> float | Array:
        """The share of the other nodes whose covariance has a smaller determinant: from 0 to 1.

        Several names give an array.
        """
        widths = self._members.log_widths()
        return np.searchsorted(np.sort(widths), widths[rows_of(self.hierarchy_, name)]) / (
            len(widths) - 1
        )

    def _recipe(self) -> Recipe:
        """That of the fit."""
        raise NotImplementedError

    @property
    def _noise(self) -> Array:
        return divergences.draw_noise(self.table_.dim)

    def _is_a(self, pairs: Indices) -> Array:
        return divergences.of_pairs(self._backend(), self._members, pairs, self._noise)

    def _best_above(self, node: int, top: int) -> tuple[Indices, Array]:
        require_integer("top", top)
        members, others = self._members, np.delete(np.arange(len(self.hierarchy_)), node)
        return divergences.best_pairs(
            self._backend(), members[[node]], members, others, top, self._noise
        )

    def _parent_candidates(self, node: int) -> tuple[Indices, Array, Array]:
        """Their rows, their log widths less the node's, and their `parents.clues`."""
        members, (rows, scores) = self._members, self._best_above(node, parents.N_CANDIDATES)
        widths, distances = members.log_widths(), self._distances(members.loc[node], rows)
        gains, over_leaves = widths[rows] - widths[node], widths[rows] - np.quantile(widths, 0.25)
        return rows, gains, parents.clues(scores, gains, distances, over_leaves)
