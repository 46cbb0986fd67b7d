"""Programs written against a release keep working, and what they stored keeps opening."""

import lzma
import pickle
from pathlib import Path

import numpy as np
import pytest
import torch

from tests.released import pickles, surface

HERE = Path(__file__).parent


def test_every_released_name_argument_flag_and_import_path_remains():
    released = (HERE / "surface.txt").read_text("utf-8").splitlines()
    assert len(released) > 900
    assert sorted(set(released) - set(surface.facts())) == []


@pytest.mark.parametrize("name", pickles.USES)
def test_an_object_that_a_release_pickled_answers_as_it_did(name):
    stored = pickle.loads(lzma.decompress((HERE / "objects.pickle.xz").read_bytes()))
    data, answer = stored[name]
    torch.manual_seed(0)
    np.testing.assert_allclose(pickles.answer(name, data), answer, rtol=1e-4, atol=1e-5)
