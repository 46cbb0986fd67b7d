"""Where a term's parent should lie among the vectors, by ridge regression over the links."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from .._arrays import Array, Indices

RIDGE = 3.0
SHRINK = 1.0


class Regression:
    """Predicts the step from a node's two vectors to its parents'."""

    def __init__(self, vectors: Array, parents: sparse.csr_array) -> None:
        self._vectors = torch.from_numpy(vectors).flatten(1)
        counts = np.diff(parents.indptr)
        self._average = sparse.diags_array(1 / np.maximum(counts, 1), dtype=np.float32) @ parents
        self._average = self._average.tocsr()
        self._has_parent = torch.from_numpy(counts > 0)
        self._mean = self._vectors.mean(0)
        width = len(self._mean)
        gram, cross = torch.zeros(2, width, width, dtype=torch.float64)
        for nodes in torch.from_numpy(np.flatnonzero(counts)).split(4096):
            x, y = self._pairs(nodes)
            gram += x.T @ x
            cross += x.T @ y
        identity = torch.eye(width, dtype=torch.float64)
        inverse = torch.linalg.inv(gram + RIDGE * identity)
        self._inverse, self._map = inverse.float(), (inverse @ cross).float()
        self._whiten = torch.linalg.inv(
            gram / gram.diag().mean().clamp(min=1e-9) + SHRINK * identity
        ).float()

    def _pairs(self, nodes: Tensor) -> tuple[Tensor, Tensor]:
        x = self._vectors[nodes] - self._mean
        y = torch.from_numpy(self._average[nodes.numpy()] @ self._vectors.numpy()) - self._mean
        return x, y - 0.5 * x

    def columns(self, vectors: Array, own: Indices, nodes: Indices) -> list[Array]:
        """Products of each candidate's two vectors with the term's, and with the prediction."""
        given = torch.from_numpy(vectors)
        query = given.flatten(1) - self._mean
        step = query @ self._map
        if (own >= 0).any():  # Sherman and Morrison's formula takes a node out of the fit
            x, y = self._pairs(torch.from_numpy(own))
            lever = x @ self._inverse
            share = (lever * query).sum(1) / (1 - (lever * x).sum(1))
            share *= torch.from_numpy(own >= 0) & self._has_parent[own]
            step -= share[:, None] * (y - x @ self._map)
        guess = step + 0.5 * query
        probes = torch.stack([guess, guess @ self._whiten, query @ self._whiten], 1)
        probes = torch.nn.functional.normalize(probes.unflatten(2, (2, -1)), dim=3)
        offsets = (probes * self._mean.view(2, -1)).sum(3)
        probes = torch.cat([probes, given.flip(1).unsqueeze(1)], 1)
        table = self._vectors.unflatten(1, (2, -1))
        products = torch.stack(
            [
                torch.einsum("cvd,pvd->pvc", table[row], probe)
                for row, probe in zip(torch.from_numpy(nodes), probes, strict=True)
            ]
        )
        products[:, :3] -= offsets.unsqueeze(3)
        return list(products.flatten(1, 2).transpose(0, 1).numpy())
