import numpy as np
import pytest

import rown_geoopt as rg


def shape(h):
    n_parents, n_children = (np.bincount(ends, minlength=len(h)) for ends in h.edges.T)
    return [
        h.depth.mean(),
        h.depth.max(),
        (n_children == 0).mean(),
        (n_parents > 1).mean(),
        np.percentile(n_children[n_children > 0], 99),
    ]


def test_it_is_shaped_like_the_nouns():
    nouns = rg.datasets.wordnet()
    assert shape(rg.datasets.random_hierarchy(len(nouns), 0)) == pytest.approx(
        shape(nouns), rel=0.4
    )


@pytest.mark.parametrize("size", [2, 3, 10, 500])
def test_any_size_gives_one_root_and_a_seed_repeats(size):
    for seed in range(20):
        h = rg.datasets.random_hierarchy(size, seed)
        assert (len(h), len(h.roots)) == (size, 1)
        assert np.array_equal(h.edges, rg.datasets.random_hierarchy(size, seed).edges)
