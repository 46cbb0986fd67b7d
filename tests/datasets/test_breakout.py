import sys

import h5py
import numpy as np
import pytest

from rown_geoopt.datasets import breakout, read_breakout
from rown_geoopt.datasets._breakout import _area_weights


@pytest.fixture(scope="module")
def played():
    return breakout(130, stride=100, random_state=0)


@pytest.fixture
def published(tmp_path):
    """As in the published file, there is one step more than there are states."""

    def write(**changes):
        states = np.random.default_rng(0).integers(256, size=(6, 84, 84, 1), dtype=np.uint8)
        arrays = {
            "states": states,
            "r": [0, 1, 4, 1, 0, 7, 9],
            "t": [5, 6, 7, 0, 1, 0, 1],
        } | changes
        with h5py.File(tmp_path / "frames.h5", "w") as file:
            file.update({name: array for name, array in arrays.items() if array is not None})
        return tmp_path / "frames.h5", states

    return write


def test_the_player_clears_most_of_the_wall_and_the_score_says_how_much(played):
    first, second = played.split(0.2)
    assert (set(first.episode), set(second.episode)) == ({0}, {1})
    assert (played.frames.shape, played.frames.dtype) == ((130, 80, 80), np.uint8)
    assert first.score[0] == second.score[0] == 0
    assert (np.diff(first.score) >= 0).all()
    assert first.score[-1] > 350
    wall = first.frames[:, 21:35, 3:77].mean((1, 2))
    assert wall[-1] < 0.2 * wall[0]
    assert np.corrcoef(wall, first.score)[0, 1] < -0.9


def test_the_seed_fixes_the_game(played):
    again, other = (breakout(8, stride=100, random_state=seed).frames for seed in (0, 1))
    assert np.array_equal(again, played.frames[:8])
    assert not np.array_equal(other, again)


def test_shrinking_takes_the_mean_over_each_pixels_span():
    line = np.random.default_rng(0).random(210)
    assert _area_weights(210) @ line == pytest.approx(line.repeat(84).reshape(84, 210).mean(1))


def test_the_published_layout_is_cropped_and_scored_by_episode(published):
    path, states = published()
    data = read_breakout(path)
    assert np.array_equal(data.frames, states[:, 2:82, 2:82, 0])
    assert data.score.tolist() == [0, 1, 5, 1, 1, 7]
    assert data.episode.tolist() == [0, 0, 0, 1, 1, 2]
    assert [len(part) for part in data.split(0.4)] == [3, 3]
    assert np.array_equal(
        read_breakout(published(states=states[..., 0] * 1.0)[0]).frames, data.frames
    )


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"r": None}, "needs 'states', 'r' and 't'"),
        ({"t": [0, 1]}, "6 states, but 7 rewards and 2 steps"),
        ({"states": np.zeros((6, 64, 64))}, r"shape \(6, 64, 64\)"),
        ({"states": np.full((6, 84, 84), 0.5)}, "from 0 to 255"),
    ],
)
def test_a_wrong_file_is_named(published, changes, message):
    with pytest.raises(ValueError, match=message):
        read_breakout(published(**changes)[0])


def test_a_missing_foreign_or_cut_file_is_named(published, tmp_path):
    with pytest.raises(FileNotFoundError, match="no file"):
        read_breakout(tmp_path / "absent.h5")
    path, _ = published()
    for content in (path.read_bytes()[:5000], b"<html>"):
        path.write_bytes(content)
        with pytest.raises(ValueError, match="download"):
            read_breakout(path)


def test_one_episode_cannot_be_split(published):
    with pytest.raises(ValueError, match="all of one episode"):
        read_breakout(published(t=range(7))[0]).split()


@pytest.mark.parametrize(
    ("module", "call"), [("ale_py", breakout), ("h5py", lambda: read_breakout("frames.h5"))]
)
def test_a_missing_extra_names_its_install_command(module, call, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match="pip install ale-py h5py"):
        call()
