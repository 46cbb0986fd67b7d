import math
import pickle
from pathlib import Path

import pytest


def test_the_clouds_in_an_estimator_that_release_0_1_pickled_keep_their_space():
    """Each holds (0.3, 0.4) and the origin: in the plane, and in the ball."""
    clouds = pickle.loads((Path(__file__).parent / "saved/clouds-0.1.pickle").read_bytes())
    for flat, curved in clouds, pickle.loads(pickle.dumps(clouds)):
        assert flat[:1].radii.item() == pytest.approx(0.5)
        assert curved[:1].radii.item() == pytest.approx(math.log(3))
