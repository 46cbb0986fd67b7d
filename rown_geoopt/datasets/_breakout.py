"""Frames of Atari's Breakout, labelled by score."""

import importlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arguments import require_integer
from ._breakout_player import play

SIDE, CROP = 84, slice(2, -2)


@dataclass(frozen=True)
class BreakoutFrames:
    """Frames in the order of play."""

    frames: np.ndarray
    """Shape ``(N, 80, 80)``: grey levels from 0 to 255."""
    score: np.ndarray
    """The points won so far in the frame's episode. The whole wall gives 432."""
    episode: np.ndarray
    """The episode's number, from 0."""

    def __len__(self) -> int:
        return len(self.frames)

    def split(self, test_share: float = 0.1) -> tuple["BreakoutFrames", "BreakoutFrames"]:
        """A training and a test set with no episode in common; the last episodes are the test's."""
        if not 0 < test_share < 1:
            raise ValueError(f"test_share must lie between 0 and 1, got {test_share!r}.")
        starts = 1 + np.flatnonzero(np.diff(self.episode))
        if not len(starts):
            raise ValueError(f"The {len(self):,} frames are all of one episode; collect more.")
        cut = starts[np.abs(starts - (1 - test_share) * len(self)).argmin()]
        return self._take(slice(cut)), self._take(slice(cut, None))

    def _take(self, rows: slice) -> "BreakoutFrames":
        return BreakoutFrames(self.frames[rows], self.score[rows], self.episode[rows])


def breakout(
    n_frames: int = 100_000, stride: int = 8, random_state: int | None = None
) -> BreakoutFrames:
    """Frames of the real game, from a scripted player. It needs the ``breakout`` extra.

    As in the published data, the whole screen is turned grey, shrunk to 84 × 84 and cropped.

    Parameters
    ----------
    n_frames
        How many to keep. The last episode is cut short.
    stride
        Keep one frame in so many. An episode has about 10,000, and takes about a second.
    """
    require_integer("n_frames", n_frames)
    require_integer("stride", stride)
    frames = np.empty((n_frames, 80, 80), dtype=np.uint8)
    scores, episodes = np.empty((2, n_frames), dtype=np.int64)
    played = _play_on(stride, np.random.default_rng(random_state))
    for row in range(n_frames):
        frames[row], scores[row], episodes[row] = next(played)
    return BreakoutFrames(frames, scores, episodes)


def _play_on(stride: int, random: np.random.Generator) -> Iterator[tuple[np.ndarray, int, int]]:
    ale = import_extra("ale_py")
    ale.ALEInterface.setLoggerMode(ale.LoggerMode.Error)
    console = ale.ALEInterface()
    console.setInt("random_seed", int(random.integers(2**31)))
    console.setFloat("repeat_action_probability", 0.0)
    console.loadROM(import_extra("ale_py.roms").get_rom_path("breakout"))
    down, across = (_area_weights(length)[CROP] for length in console.getScreenDims())
    for episode in itertools.count():
        for score in itertools.islice(play(console, random), 0, None, stride):
            yield np.rint(down @ console.getScreenGrayscale() @ across.T), score, episode


def _area_weights(length: int) -> np.ndarray:
    """The matrix that shrinks ``length`` pixels to 84, each the mean over the span it covers."""
    edges = np.linspace(0, length, SIDE + 1)[:, None]
    covered = np.diff(np.clip(edges - np.arange(length), 0, 1), axis=0)
    return covered * (SIDE / length)


def import_extra(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise ImportError(
            f'Breakout data needs {name}: pip install ale-py h5py, or ".[breakout]" in a clone'
        ) from error
