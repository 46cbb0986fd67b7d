import pytest

import rown_geoopt as rg
from tests.texts import catalogue, tiny_encoder


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("encoder") / "tiny")


@pytest.fixture(scope="session")
def model():
    return rg.HierarchyEmbedding(dim=4, epochs=20, random_state=0).fit(catalogue())


@pytest.fixture(scope="session")
def placer(encoder, model):
    """Shared, so a test that adds terms works on a copy."""
    return rg.TermPlacer(encoder, random_state=0).fit(model)
