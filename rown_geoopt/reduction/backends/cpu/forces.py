"""CO-SNE's loss in the plane, compiled: attraction from neighbours, repulsion from a tree."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from ...._arrays import Array, offsets_of
from ...._kernels.lanes import LANES, to_tiles
from ...._kernels.singles import new_singles
from ...._kernels.threads import in_parallel
from ...cloud import Cloud
from ...loss import ADVICE, Forces, LayoutLoss, normaliser
from .kernels import gradient, pairs, symmetry
from .kernels.attraction import Edges, attract
from .kernels.repulsion import SCRATCH_ROWS, repel
from .kernels.strain import strain
from .trees import PlaneTree

_ROUGH_OPENING = 1.5
_LEAVES_PER_THREAD = 25
_ROWS_PER_THREAD = 10_000


class TreeForces:
    """The twin of `ExactForces` for two components, in time n·log n on all cores.

    Each call overwrites the forces that the last one returned.
    """

    def __init__(self, affinities: csr_array, device: torch.device) -> None:
        n_targets, n_sources = affinities.shape
        self._edges = _as_edges(affinities)
        longest = -(-np.diff(self._edges.starts).max() // LANES)
        self._scratch_rows = max(pairs.ROWS * longest, SCRATCH_ROWS)
        self._sums = np.empty((2, n_targets, 3))
        self._targets, self.sources = PlaneTree(n_targets), PlaneTree(n_sources)

    def __call__(
        self, targets: Cloud, sources: Cloud, gamma: float, energy: bool, opening: float = 1.0
    ) -> Forces:
        tree = self.sources.fill(sources)
        own = tree if targets is sources else self._targets.fill(targets)
        pulls, pushes = self._sums

        def work(first: int, last: int) -> None:
            rows, scratch = slice(first * LANES, last * LANES), new_singles(self._scratch_rows)
            edges = self._edges._replace(starts=self._edges.starts[rows.start :])
            attract(own.disk[rows], tree.disk, edges, gamma, energy, scratch, pulls[rows])
            leaves, scratch = own.leaves[first:last], scratch[:SCRATCH_ROWS]
            repel(leaves, own.order[rows], tree, gamma, opening, scratch, pushes)

        in_parallel(work, len(own.leaves), _LEAVES_PER_THREAD)
        return Forces(torch.from_numpy(pulls), torch.from_numpy(pushes))


class TreeLoss(LayoutLoss):
    """Its gradient takes one pass over the points, where torch takes dozens."""

    forces: TreeForces

    def gradient(self, layout: Cloud, rough: bool = False) -> Tensor:
        sums = self.forces(layout, layout, self.gamma, False, _ROUGH_OPENING if rough else 1.0)
        if (total := float(normaliser(sums.repulsion))) == 0:
            raise FloatingPointError(f"The kernel has vanished between all points. {ADVICE}")
        kl_weight, out = 2 * len(layout) * float(self.kl_weight), np.zeros((len(layout), 3))
        weights = gradient.Weights(
            kl_weight * self.exaggeration,
            kl_weight / total,
            float(self.hierarchy_weight),
            self.scale,
            self.hierarchy_term == "norm",
        )
        (x, y), radii = layout.points.numpy().T, self.forces.sources.radii
        wanted, (pulls, pushes) = self.radii.numpy(), (force.numpy() for force in sums)

        def work(start: int, stop: int) -> None:
            i = slice(start, stop)
            gradient.combine(x[i], y[i], radii[i], wanted[i], pulls[i], pushes[i], weights, out[i])

        in_parallel(work, len(layout), _ROWS_PER_THREAD)
        return torch.from_numpy(out)

    def strain(self, layout: Cloud, landmarks: Cloud, wanted: Tensor) -> Tensor:
        table, tiles, lengths = (
            layout.table.numpy(),
            to_tiles(landmarks.table.numpy()),
            wanted.numpy(),
        )
        out = np.empty((len(layout), 2))

        def work(start: int, stop: int) -> None:
            i, scratch = slice(start, stop), new_singles(pairs.ROWS * len(tiles))
            strain(table[i], tiles, lengths[i], float(self.scale), scratch, out[i])

        in_parallel(work, len(layout), _LEAVES_PER_THREAD * LANES)
        return torch.from_numpy(out)


def add_transpose(columns: Array, values: Array, count: int) -> csr_array:
    """A + Aᵀ, for ``count`` entries in each row of A. Both arrays grow, and must have no views."""
    size = len(columns) // count
    sizes = np.full(size, count)
    symmetry.count_missing(columns, count, sizes)
    starts = offsets_of(sizes)
    for array in columns, values:
        array.resize(starts[-1], refcheck=False)
    symmetry.add_transpose(columns, values, count, starts, sizes)
    index = np.int32 if starts[-1] < 2**31 else np.int64
    return csr_array((values, columns, starts.astype(index)), shape=(size, size))


def _as_edges(affinities: csr_array) -> Edges:
    """Affinities in float32 are not copied, since they are most of a layout's memory."""
    columns = affinities.indices.astype(np.int32, copy=False).view(np.uint32)
    weights = affinities.data.astype(np.float32, copy=False)
    if len(weights) < LANES:
        columns, weights = np.pad(columns, (0, LANES)), np.pad(weights, (0, LANES))
    return Edges(affinities.indptr.astype(np.int64), columns, weights)
