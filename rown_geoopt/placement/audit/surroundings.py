"""What a node's other links say about a candidate parent."""

from collections.abc import Iterable
from itertools import chain
from typing import TypeAlias

import numpy as np
import torch
from scipy import sparse

from ..._arrays import Array, Indices, Ragged, offsets_of
from ..evidence import Evidence
from ..lists import as_matrix, numbered, pick, reduce

NEAR = 48
"""How many of a node's candidates come from the graph. The others come from its text."""

Matrix: TypeAlias = sparse.csr_array


class Surroundings:
    """A hierarchy, arranged for short walks from many nodes at once."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence, size = evidence, len(evidence.words)
        self.children = evidence.parents.T.tocsr()
        words, numbers = numbered(some.names[0] for some in evidence.tokens)
        self.names = (as_matrix(words, len(numbers)) > 0).astype(np.float32)
        """The words of each node's first name."""
        self.rarity = np.log((size + 1) / self.names.sum(0)).astype(np.float32)
        hierarchy = evidence.hierarchy
        rows = {str(name): row for row, name in enumerate(hierarchy.names)}
        targets = ({name for _, name in some} & rows.keys() for some in hierarchy.relations)
        stated = marks(([rows[name] for name in names] for names in targets), size)
        self.related = (stated + stated.T).tocsr()
        """The pairs between which the file states another relation than is-a, such as part_of."""


def members(matrix: Matrix, row: int) -> list[int]:
    return matrix.indices[matrix.indptr[row] : matrix.indptr[row + 1]].tolist()


def marks(rows: Iterable[Iterable[int]], width: int) -> Matrix:
    """A matrix with 1 at the members of each row."""
    lists = [sorted(set(row)) for row in rows]
    offsets = offsets_of(np.array(list(map(len, lists)), np.int64))
    return as_matrix(Ragged(offsets, np.fromiter(chain(*lists), np.int64)), width)


class Walks:
    """Nodes with the parents that they are taken to have. Their real ones play no part."""

    def __init__(self, around: Surroundings, own: Indices, given: Matrix) -> None:
        self._around, self.own, self.given = around, own, given
        self.above, self._hidden = given @ around.evidence.lineage, around.evidence.subtrees[own]
        self._lost = (self._hidden @ around.evidence.parents).sorted_indices()
        up, down = self._up, self._down
        siblings, uncles = down(given), _without(down(up(given)), given)
        others, cousins = _without(up(siblings), given), down(uncles)
        below = _shares(_without(self._hidden, marks(own[:, None], given.shape[1])))
        self.walks = {
            "siblings": siblings,
            "siblings' parents": others,
            "nephews": down(siblings),
            "uncles": uncles,
            "cousins": cousins,
            "great-uncles": down(up(up(given))),
            "cousins' parents": _without(up(cousins), uncles),
            "above siblings' parents": up(others),
            "below siblings' parents": down(others),
            "descendants' parents": up(below),
            "above descendants' parents": up(up(below)),
        }

    def _up(self, shares: Matrix) -> Matrix:
        return _without(shares @ self._around.evidence.parents, self._hidden)

    def _down(self, shares: Matrix) -> Matrix:
        start = shares.tocoo(copy=True)
        if start.nnz:
            start.data /= np.maximum(self._n_children(start.row, start.col), 1)
        return _without(start.tocsr() @ self._around.children, self._hidden)

    def _n_children(self, rows: Indices, nodes: Indices) -> Array:
        """Without those that are left out."""
        return np.diff(self._around.children.indptr)[nodes] - self._lost[rows, nodes]

    def nearest(self) -> Matrix:
        """The nodes that the walks reach most, inner ones first, without present ancestors."""
        total = _without(sum(self.walks.values()), self.above).tocoo()
        if total.nnz:
            total.data *= np.where(self._n_children(total.row, total.col), 1, 0.05)
        order = np.lexsort((total.col, -total.data, total.row))
        rows, nodes = total.row[order], total.col[order]
        kept = np.arange(len(rows)) - np.searchsorted(rows, rows) < NEAR
        return Matrix((np.ones(kept.sum(), np.float32), (rows[kept], nodes[kept])), total.shape)

    def columns(self, nodes: Indices) -> list[Array]:
        """Numbers for each node's candidates."""
        walks = [np.log1p(100 * pick(walk, nodes)) for walk in self.walks.values()]
        rows = np.arange(nodes.size) // nodes.shape[1]
        walks.append(np.log1p(self._n_children(rows, nodes.ravel())).reshape(nodes.shape))
        return [*walks, *self._kinship(nodes), *self._meaning(nodes), *self._wording(nodes)]

    def _kinship(self, nodes: Indices) -> list[Array]:
        """How many ancestors the link would bring, and where the two lines meet."""
        evidence, above = self._around.evidence, self.above.toarray() > 0
        sizes = np.diff(evidence.subtrees.indptr)

        def marked(lists: Matrix, table: Array) -> tuple[Matrix, Array, Array]:
            lists = lists[nodes.ravel()]
            rows = np.repeat(np.arange(nodes.size) // nodes.shape[1], np.diff(lists.indptr))
            held = table[rows, lists.indices]
            return lists, held, reduce(np.add, 1.0 * held, lists.indptr)

        line, held, shared = marked(evidence.closure, above)
        parents, _, known = marked(evidence.parents, above)
        rarity = np.log(len(sizes) / sizes)[line.indices]
        columns = (
            np.log1p(np.diff(line.indptr) - shared),
            np.log1p(np.repeat(above.sum(1), nodes.shape[1]) - shared),
            reduce(np.maximum, held * rarity, line.indptr),
            known / np.maximum(np.diff(parents.indptr), 1),
            marked(evidence.closure, self.given.toarray() > 0)[2] > 0,
        )
        return [column.reshape(nodes.shape) for column in columns]

    def _meaning(self, nodes: Indices) -> list[Array]:
        """How like each candidate the parents are, and what the node adds to them."""
        vectors = self._around.evidence.vectors
        parents = _shares(self.given) @ vectors.reshape(len(vectors), -1)
        theirs, ours = torch.from_numpy(parents).unflatten(1, (2, -1)), vectors[self.own]
        rest = ours - (ours * theirs.numpy()).sum(2, keepdims=True) * theirs.numpy()
        stacked = torch.stack([theirs, torch.from_numpy(rest), torch.from_numpy(ours)], 2)
        probes = torch.nn.functional.normalize(stacked, dim=3).numpy()
        products = [
            p @ vectors[row].transpose(1, 2, 0) for p, row in zip(probes, nodes, strict=True)
        ]
        return list(np.stack(products, 2).reshape(-1, *nodes.shape))

    def _wording(self, nodes: Indices) -> list[Array]:
        """The share of a candidate's name that the node's name has, or those above it."""
        names, rarity = self._around.names, self._around.rarity
        own, parents, above = (
            words.toarray() > 0
            for words in (names[self.own], self.given @ names, self.above @ names)
        )
        theirs = names[nodes.ravel()]
        rows = np.repeat(np.arange(nodes.size) // nodes.shape[1], np.diff(theirs.indptr))
        weights = rarity[theirs.indices]
        whole = reduce(np.add, weights, theirs.indptr) + 1e-6
        own, parents, above = (table[rows, theirs.indices] for table in (own, parents, above))
        kinds = own & ~parents, own & parents, own | parents, own | above
        return [
            (reduce(np.add, weights * k, theirs.indptr) / whole).reshape(nodes.shape) for k in kinds
        ]


def _without(matrix: Matrix, barred: Matrix) -> Matrix:
    return (matrix - matrix.multiply(barred > 0)).tocsr()


def _shares(matrix: Matrix) -> Matrix:
    return (sparse.diags_array(1 / np.maximum(matrix.sum(1), 1), dtype=np.float32) @ matrix).tocsr()
