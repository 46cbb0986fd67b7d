"""How a `Graph` is trained: on its edges, and on the pairs that share neighbours."""

import math
from functools import partial

import numpy as np
import torch
from scipy import sparse

from ..._arrays import Array, Ragged
from ...hierarchy import Graph
from ...nn import DistributionEmbedding
from ..backends.proposals import N_NEGATIVES
from .feeds import MeanFeed
from .optimizers import riemannian_adam
from .pairs import WeightedPairs
from .recipes import Recipe, cooling
from .starts import smoothed

_N_TWO_STEPS = 32  # for each node
_SCORES_IN_A_FIT = 3e8
_ROWS_AT_ONCE = 2**14


def recipe(graph: Graph, dim: int) -> Recipe:
    scores = graph.to_matrix().nnz + (_N_TWO_STEPS + N_NEGATIVES) * len(graph)  # in an epoch
    # Free scales would learn an undirected graph by heart, and score its edges one way only.
    scale_factor = 0.3 * graph.directed
    return Recipe(
        pairs=ties_of,
        start=start_smoothly,
        feed=MeanFeed,
        loss=partial(cooling, first=0.16 * (dim - 1), fall=2, margin=-2.0),
        epochs=int(np.clip(_SCORES_IN_A_FIT / scores, 60, 300)),
        learning_rate=0.1,
        optimizer=partial(riemannian_adam, scale_factor=scale_factor, shear_factor=scale_factor),
        pins_root=False,
    )


def ties_of(graph: Graph, *unused: object) -> WeightedPairs:
    """The pairs two steps apart are partners and negatives both, so they settle in between."""
    links = _links(graph)
    weight = 1 if graph.directed else 50  # a directed path says much less about a shortcut
    ties = links + weight * two_steps(links).power(2)
    ties = _divided(ties, np.sqrt(links.sum(1)))
    barred = Ragged.of_matrix(links)
    return WeightedPairs(Ragged.of_matrix(ties), graph.forest, ties.data, barred=barred)


def two_steps(links: sparse.csr_array, count: int = _N_TWO_STEPS) -> sparse.csr_array:
    """Each node's ``count`` best pairs without an edge, by resource allocation.

    That is the sum over the nodes between them of 1 / degree. A path goes on only along a node's
    ``count`` strongest edges, so that a hub costs no more than its degree.
    """
    size, parts = links.shape[0], []
    onward = _strongest(_divided(links, links.sum(1)), count)
    known = (links + sparse.eye_array(size, format="csr")).astype(bool)
    for start in range(0, size, _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        reached = links[rows] @ onward
        parts.append(_strongest(reached - reached * known[rows], count))
    return sparse.vstack(parts, format="csr")


@torch.no_grad()
def start_smoothly(table: DistributionEmbedding, graph: Graph, random: np.random.Generator) -> None:
    """Random directions, smoothed along the edges, with the hubs nearest to the origin.

    The scales are so wide that a hyperbolic log-density is nearly all its change of volume,
    -(n - 1)·log(sinh d / d). Flat scales are such that the two are alike at usual distances.
    """
    links, space = _links(graph), table.members.space
    ties = links + links.T
    degrees, first = np.diff(ties.indptr), random.standard_normal((len(graph), table.dim))
    ways = smoothed(first, _divided(ties, ties.sum(1)), random, anchor=0.0)
    radii = 1 + 0.3 * np.log((1 + degrees.max()) / (1 + degrees))
    table.loc.copy_(space.lift(torch.from_numpy(ways * space.norm_at(radii)[:, None])))
    is_flat = space.name == "euclidean"
    table.log_scale.fill_(math.log(math.sqrt(3 / (table.dim - 1)) if is_flat else 7.0))


def _links(graph: Graph) -> sparse.csr_array:
    """The weights, at a mean of 1."""
    matrix = graph.to_matrix()
    matrix.data /= matrix.data.max()  # lest their sum overflow
    matrix.data = np.maximum(matrix.data / matrix.data.mean(), 1e-100)  # an edge stays one
    return matrix


def _divided(matrix: sparse.csr_array, divisors: Array) -> sparse.csr_array:
    """Each row by its own."""
    values = matrix.data / divisors.repeat(np.diff(matrix.indptr))
    return sparse.csr_array((values, matrix.indices, matrix.indptr), shape=matrix.shape)


def _strongest(matrix: sparse.csr_array, count: int) -> sparse.csr_array:
    """Keep the ``count`` greatest entries of each row. Ties fall evenly on the columns."""
    rows, columns = matrix.tocoo().coords
    scatter = (rows * np.int64(40_503) + columns) * np.int64(2_654_435_761) % 2**32
    order = np.lexsort([scatter, -matrix.data, rows])
    kept = order[np.arange(matrix.nnz) - matrix.indptr[rows] < count]
    return sparse.csr_array((matrix.data[kept], (rows[kept], columns[kept])), shape=matrix.shape)
