import networkx as nx
import numpy as np
import pytest
from scipy import stats

from rown_geoopt.datasets import noisy_binary_tree


def test_the_hamming_distance_of_clean_nodes_is_their_distance_in_the_tree():
    tree, graph = noisy_binary_tree(5, 1), nx.balanced_tree(2, 4)
    expected = nx.floyd_warshall_numpy(graph)
    assert np.array_equal((tree.test[:, None] != tree.test).sum(-1), expected)
    assert np.array_equal(tree.depth, expected[0])


def test_each_node_of_a_path_turns_towards_its_sibling_by_its_own_angle():
    tree = noisy_binary_tree(4, 300, random_state=0)
    assert np.array_equal(np.bincount(tree.node), [300] * 15)
    x = (tree.train[tree.node == 9] + 1) / 2
    path, siblings = [1, 4, 9], [2, 3, 10]
    assert np.hypot(x[:, path], x[:, siblings]) == pytest.approx(1)
    assert (x[:, 0] == 1).all()
    assert not np.delete(x, [0, *path, *siblings], 1).any()
    angles = np.arctan2(x[:, siblings], x[:, path])
    assert stats.kstest(angles.ravel(), stats.uniform(0, np.pi / 4).cdf).pvalue > 0.01
    assert np.abs(np.corrcoef(angles.T) - np.eye(3)).max() < 0.15
    assert angles[:, -1] == pytest.approx(tree.angle[tree.node == 9], abs=1e-6)
    assert (tree.train[:300] == tree.test[0]).all()
    assert not tree.angle[:300].any()


def test_the_seed_fixes_the_noise():
    first, again, other = (noisy_binary_tree(3, random_state=seed).train for seed in (0, 0, 1))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("depth", [0, 2.5, 40])
def test_a_bad_depth_is_named(depth):
    with pytest.raises(ValueError, match="depth"):
        noisy_binary_tree(depth)
