"""Whether edges have the shape of a hierarchy, or look flat, upside down or like a network."""

from functools import cached_property

import numpy as np

from .._arrays import Indices
from .messages import AS_GRAPH, doubt, option
from .options import ReadOptions
from .record import Record


class Shape:
    """The counts of roots, leaves and forks, by which edges are judged."""

    def __init__(self, size: int, edges: Indices) -> None:
        keys = np.sort(edges @ [size, 1])
        self._child, self._parent = np.divmod(keys[np.diff(keys, prepend=-1) > 0], size)
        self._n_parents = np.bincount(self._child, minlength=size)
        self._n_children = np.bincount(self._parent, minlength=size)
        is_child, is_parent = self._n_parents > 0, self._n_children > 0
        self._n_roots = int(np.sum(is_parent & ~is_child))
        self._n_leaves = int(np.sum(is_child & ~is_parent))
        self._n_inner = int(np.sum(is_child & is_parent))

    def doubt(self, turn: str, is_stated: bool = True) -> str:
        """The cause and the fix, or "" if all is well.

        ``turn`` says how to turn the edges over, and is empty if their direction is certain.
        ``is_stated`` if something says that the edges lead to parents at all.
        """
        roots, leaves = self._n_roots, self._n_leaves
        tips = "1 leaf" if leaves == 1 else f"{leaves:,} leaves"
        counts = f"it has {roots:,} root{'s' * (roots != 1)} and {tips}"
        if self._is_tangled or (not is_stated and (self._is_crowded or self._has_triangles)):
            return (
                f"It looks like an undirected network, not a hierarchy: {counts}, and "
                f"{np.sum(self._n_parents > 1):,} of its nodes have several parents. {AS_GRAPH}"
            )
        is_top_heavy = roots > leaves > 0  # without a leaf it has a cycle, which Hierarchy names
        if turn and is_top_heavy and (2 * roots >= 3 * leaves or self._n_children.max() == 1):
            return f"The hierarchy looks upside down: {counts}. {turn}"
        return ""

    @property
    def flatness(self) -> str:
        """A few categories of many items are a hierarchy; parents of one child each are not."""
        if self._n_roots < 3 or 2 * self._n_roots <= self._n_leaves + 9 * self._n_inner:
            return ""
        return f"The hierarchy looks flat: it has {self._n_roots:,} roots, with little below each."

    @cached_property
    def _is_closure(self) -> bool:
        """There, whichever way up, each node has an edge straight to a root."""
        to_roots = self._child[self._n_parents[self._parent] == 0]
        from_leaves = self._parent[self._n_children[self._child] == 0]
        return any(
            np.array_equal(np.bincount(reached, minlength=len(degree)) > 0, degree > 0)
            for reached, degree in [(to_roots, self._n_parents), (from_leaves, self._n_children)]
        )

    @property
    def _is_tangled(self) -> bool:
        """Edges that point anywhere leave many roots, and many nodes with several parents."""
        size, (fewer, more) = len(self._n_parents), sorted([self._n_roots, self._n_leaves])
        n_forks = min(np.sum(self._n_parents > 1), np.sum(self._n_children > 1))
        if fewer < 4 or 7 * n_forks < size or self._is_closure:
            return False
        return (10 if 2 * len(self._child) >= 3 * size else 4) * fewer >= more

    @property
    def _is_crowded(self) -> bool:
        """Whether nearly every node has several parents, or several children."""
        n_forks = max(np.sum(self._n_parents > 1), np.sum(self._n_children > 1))
        return bool(4 * n_forks > 3 * len(self._n_parents) and not self._is_closure)

    @property
    def _has_triangles(self) -> bool:
        """A hierarchy lists the edges to grandparents hardly ever, or else always."""
        size, n_steps = len(self._n_parents), self._n_parents @ self._n_children
        if len(self._child) < size or n_steps > 20_000_000:
            return False
        from scipy.sparse import csr_array

        edges = csr_array((np.ones(len(self._child)), (self._child, self._parent)), (size, size))
        two_steps = edges @ edges
        n_shortcuts = two_steps.multiply(edges).nnz
        return bool(8 * n_shortcuts > edges.nnz and n_shortcuts < 0.75 * two_steps.nnz)


def doubt_shape(
    record: Record, options: ReadOptions, turn: str = "", is_stated: bool = True
) -> None:
    if options.as_is:
        return
    shape = Shape(len(record.names), record.edges)
    if cause := shape.doubt(turn, is_stated):
        doubt(cause, as_is=False)
    if not (is_stated or options.partial) and (cause := shape.flatness):
        fix = f"Set {option('parent_column')}, or {option('format')} to paths, codes or outline."
        doubt(f"{cause} {fix}", as_is=False)
