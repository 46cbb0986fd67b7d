"""Frames of Atari's Breakout, labelled by score."""

import importlib
import itertools
import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._arguments import require_integer
from ._breakout_player import play

_SIDE, _CROP = 84, slice(2, -2)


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


def read_breakout(path: str | os.PathLike[str]) -> BreakoutFrames:
    """Read ``breakout_states_v2.h5`` of Nagano et al. (2019). It needs the ``breakout`` extra.

    The file holds ``states`` (84 × 84, of which the first channel is used), rewards ``r``, and
    ``t``, the step within the episode. A score is the sum of its episode's rewards so far.
    """
    h5py = _import("h5py")
    path = os.path.expanduser(path)
    if not os.path.isfile(path):
        raise FileNotFoundError(f"There is no file {path}.")
    try:
        file = h5py.File(path, "r")
    except OSError as error:
        raise ValueError(
            f"Cannot read {path} as HDF5 ({error}); check that its download was complete."
        ) from error
    with file:
        if not all(isinstance(file.get(name), h5py.Dataset) for name in ("states", "r", "t")):
            raise ValueError(f"{path} holds {list(file)}, but needs 'states', 'r' and 't'.")
        states, rewards, steps = file["states"], file["r"][()].ravel(), file["t"][()].ravel()
        if states.ndim not in (3, 4) or states.shape[1:3] != (_SIDE, _SIDE) or not states.size:
            raise ValueError(f"The states in {path} have shape {states.shape}, not (N, 84, 84, 1).")
        if min(len(rewards), len(steps)) < len(states):
            raise ValueError(
                f"{path} has {len(states):,} states, but {len(rewards):,} rewards and "
                f"{len(steps):,} steps; each state needs one of each."
            )
        frames = states[(slice(None), _CROP, _CROP, 0)[: states.ndim]]
    if frames.dtype != np.uint8 and not np.isin(frames, np.arange(256)).all():
        raise ValueError(f"The states in {path} must be whole grey levels from 0 to 255.")
    begins = np.r_[True, steps[1 : len(frames)] == 0]
    episode, total = begins.cumsum() - 1, np.r_[0, rewards[: len(frames)].cumsum()]
    score = total[1:] - total[:-1][begins][episode]
    return BreakoutFrames(frames.astype(np.uint8, copy=False), score, episode)


def _play_on(stride: int, random: np.random.Generator) -> Iterator[tuple[np.ndarray, int, int]]:
    ale = _import("ale_py")
    ale.ALEInterface.setLoggerMode(ale.LoggerMode.Error)
    console = ale.ALEInterface()
    console.setInt("random_seed", int(random.integers(2**31)))
    console.setFloat("repeat_action_probability", 0.0)
    console.loadROM(_import("ale_py.roms").get_rom_path("breakout"))
    down, across = (_area_weights(length)[_CROP] for length in console.getScreenDims())
    for episode in itertools.count():
        for score in itertools.islice(play(console, random), 0, None, stride):
            yield np.rint(down @ console.getScreenGrayscale() @ across.T), score, episode


def _area_weights(length: int) -> np.ndarray:
    """The matrix that shrinks ``length`` pixels to 84, each the mean over the span it covers."""
    edges = np.linspace(0, length, _SIDE + 1)[:, None]
    covered = np.diff(np.clip(edges - np.arange(length), 0, 1), axis=0)
    return covered * (_SIDE / length)


def _import(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise ImportError(
            f'Breakout data needs {name}: pip install ale-py h5py, or ".[breakout]" in a clone'
        ) from error
