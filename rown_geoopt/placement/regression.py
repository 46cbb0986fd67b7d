"""Where among the vectors a term's parent should lie, judging by the steps that the links take."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from .._arrays import Array, Indices
from .lists import Columns

RIDGE = 3.0
_KEPT = 0.5
"""Where the links say nothing, the parent is taken to lie this far from the centre to the term."""
_PROBES = "ridge", "analogy", "whitened_ridge", "whitened_term", "whitened_analogy", "other_side"
"""What a candidate's vectors are multiplied with. The last pairs its text with the term's name,
and its name with the term's text."""


def moments_of(vectors: Array, parents: sparse.csr_array) -> Array:
    """XᵀX and XᵀY: all that the regression needs of the links, and slow enough to be stored."""
    pairs = _Pairs(vectors, parents)
    sums = torch.zeros(2, len(pairs.centre), len(pairs.centre), dtype=torch.float64)
    for nodes in torch.from_numpy(np.flatnonzero(pairs.has_parent)).split(4096):
        x, y = pairs.of(nodes.numpy())
        sums += torch.stack([x.T @ x, x.T @ y])
    return sums.float().numpy()


class _Pairs:
    """X is a node's two vectors, end to end and centred; Y is the step to its parents' mean."""

    def __init__(self, vectors: Array, parents: sparse.csr_array) -> None:
        self.table = vectors.reshape(len(vectors), -1)
        self.centre = torch.from_numpy(self.table).mean(0)
        counts = np.diff(parents.indptr)
        self.has_parent = counts > 0
        self.average = parents.multiply(1 / np.maximum(counts, 1)[:, None]).tocsr().astype("f4")

    def of(self, nodes: Indices) -> tuple[Tensor, Tensor]:
        x = torch.from_numpy(self.table[nodes]) - self.centre
        return x, torch.from_numpy(self.average[nodes] @ self.table) - self.centre - _KEPT * x


class Regression:
    """Predicts the parent twice: by ridge regression over all links, and from the nearest few."""

    def __init__(self, vectors: Array, parents: sparse.csr_array, moments: Array) -> None:
        self._vectors, self._pairs = torch.from_numpy(vectors), _Pairs(vectors, parents)
        gram, cross = torch.from_numpy(moments).double()
        identity = torch.eye(len(gram), dtype=gram.dtype)
        inverse = torch.linalg.inv(gram + RIDGE * identity)
        self._inverse, self._map = inverse.float(), (inverse @ cross).float()
        self._whiten = torch.linalg.inv(gram / (gram.diag().mean() + 1e-9) + identity).float()

    def predict(self, query: Tensor, own: Indices) -> Tensor:
        """The centred parent of each centred term, as if the node ``own`` had not been there."""
        step = query @ self._map
        if (own >= 0).any():  # Sherman and Morrison's formula takes a row out of the fit
            x, y = self._pairs.of(own)
            lever = x @ self._inverse
            share = (lever * query).sum(1) / (1 - (lever * x).sum(1))
            share *= torch.from_numpy((own >= 0) & self._pairs.has_parent[own])
            step -= share[:, None] * (y - x @ self._map)
        return step + _KEPT * query

    def columns(
        self, vectors: Array, own: Indices, nearest: sparse.csr_array, nodes: Indices
    ) -> Columns:
        """Products of each candidate's two vectors with the term's, and with the predictions."""
        given, pairs = torch.from_numpy(vectors), self._pairs
        query = given.flatten(1) - pairs.centre
        guess = self.predict(query, own)
        analogy = query + torch.from_numpy((nearest @ pairs.average - nearest) @ pairs.table)
        whitened = torch.stack([guess, query, analogy], 1) @ self._whiten
        probes = torch.cat([torch.stack([guess, analogy], 1), whitened], 1)
        probes = torch.nn.functional.normalize(probes.unflatten(2, (2, -1)), dim=3)
        offsets = (probes * pairs.centre.view(2, -1)).sum(3).mT
        probes = torch.cat([probes, given.flip(1).unsqueeze(1)], 1).permute(0, 2, 3, 1).contiguous()
        products = torch.stack(  # a term at a time, so that its candidates stay in the cache
            [
                self._vectors.index_select(0, row).transpose(0, 1) @ probe
                for row, probe in zip(torch.from_numpy(nodes), probes, strict=True)
            ]
        )
        products[..., :-1] -= offsets.unsqueeze(2)
        names = [f"{side}_by_{probe}" for side in ("text", "name") for probe in _PROBES]
        return dict(zip(names, products.permute(1, 3, 0, 2).flatten(0, 1).numpy(), strict=True))
