"""The noisy synthetic binary tree of Cho et al. (2022)."""

from dataclasses import dataclass

import numpy as np

from .._arguments import require_integer

_DEEPEST = 12  # 100 copies of each node then take 6.7 GB


@dataclass(frozen=True)
class NoisyBinaryTree:
    """Node 0 is the root, and node i has the children 2i + 1 and 2i + 2."""

    train: np.ndarray
    """Noisy copies of the nodes, one a row, with entries from -1 to 1."""
    node: np.ndarray
    """The node that each row of ``train`` is a copy of."""
    angle: np.ndarray
    """The noise θ of that node itself, the last of its path; 0 for the root."""
    test: np.ndarray
    """Each node without noise: 1 for the nodes of its path from the root, and else -1."""

    @property
    def depth(self) -> np.ndarray:
        """The number of ancestors of each node."""
        return (self.test > 0).sum(1) - 1


def noisy_binary_tree(
    depth: int, n_copies: int = 100, random_state: int | None = None
) -> NoisyBinaryTree:
    """A full binary tree of ``depth`` levels, whose 2^depth - 1 nodes are given by their paths.

    In a noisy copy, each node of the path but the root gets its own θ from 0 to π/4: its entry
    becomes cos θ, and its sibling's sin θ. All entries are then mapped from [0, 1] to [-1, 1].

    Examples
    --------
    >>> tree = noisy_binary_tree(3)
    >>> tree.train.shape, tree.test[4]
    ((700, 7), array([ 1.,  1., -1., -1.,  1., -1., -1.], dtype=float32))
    """
    require_integer("depth", depth)
    require_integer("n_copies", n_copies)
    if depth > _DEEPEST:
        raise ValueError(
            f"depth is {depth}, but the data grows as 4^depth; use {_DEEPEST} or less."
        )
    nodes = np.arange(2**depth - 1)
    copies = nodes.repeat(n_copies)
    angles = np.random.default_rng(random_state).uniform(0, np.pi / 4, (depth, len(copies)))
    clean = _paths(nodes, np.zeros((depth, len(nodes))))
    return NoisyBinaryTree(_paths(copies, angles), copies, angles[0] * (copies > 0), clean)


def _paths(nodes: np.ndarray, angles: np.ndarray) -> np.ndarray:
    """Row j of ``angles`` is the noise of each node's j-th ancestor."""
    paths = np.full((len(nodes), nodes.max() + 1), -1, dtype=np.float32)
    paths[:, 0] = 1
    for height, angle in enumerate(angles):
        number = (nodes + 1) >> height  # counted from 1, siblings differ in their last bit
        rows = np.flatnonzero(number > 1)
        paths[rows, number[rows] - 1] = 2 * np.cos(angle[rows]) - 1
        paths[rows, (number[rows] ^ 1) - 1] = 2 * np.sin(angle[rows]) - 1
    return paths
