import os

import numpy as np
import pytest
import torch
from threadpoolctl import threadpool_limits

import rown_geoopt as rg
import rown_geoopt._geoopt  # before any test imports geoopt itself

if "PYTEST_XDIST_WORKER" in os.environ:  # the workers fill the cores, and idle OpenMP threads spin
    os.environ["OMP_NUM_THREADS"] = "1"
    threadpool_limits(1)
    torch.set_num_threads(1)


def pytest_make_parametrize_id(val, argname):
    """Archives hold the time of their making, and all workers must collect the same names."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(params=["rown", "diagonal", "isotropic", "full", "euclidean"])
def family(request):
    return request.param


@pytest.fixture(scope="session")
def mammals():
    return rg.datasets.wordnet(root="mammal.n.01")


@pytest.fixture(scope="session")
def dag():
    """150 nodes below three roots; one in five has a second parent."""
    random = np.random.default_rng(0)
    edges = [(child, int(random.integers(child))) for child in range(3, 150)]
    edges += [(child, int(random.integers(child))) for child in range(5, 150, 5)]
    return rg.Hierarchy.from_edges([(f"n{child}", f"n{parent}") for child, parent in edges])


@pytest.fixture(autouse=True)
def _seed():
    torch.manual_seed(0)


@pytest.fixture(autouse=True)
def threads():
    """Put back after every test, since workers that fight for cores are many times slower."""
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)
