"""The frames of Breakout that Nagano et al. (2019) published."""

import os

import numpy as np

from ._breakout import CROP, SIDE, BreakoutFrames, import_extra


def read_breakout(path: str | os.PathLike[str]) -> BreakoutFrames:
    """Read ``breakout_states_v2.h5`` of Nagano et al. (2019). It needs the ``breakout`` extra.

    The file holds ``states`` (84 × 84, of which the first channel is used), rewards ``r``, and
    ``t``, the step within the episode. A score is the sum of its episode's rewards so far.
    """
    h5py = import_extra("h5py")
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
        if states.ndim not in (3, 4) or states.shape[1:3] != (SIDE, SIDE) or not states.size:
            raise ValueError(f"The states in {path} have shape {states.shape}, not (N, 84, 84, 1).")
        if min(len(rewards), len(steps)) < len(states):
            raise ValueError(
                f"{path} has {len(states):,} states, but {len(rewards):,} rewards and "
                f"{len(steps):,} steps; each state needs one of each."
            )
        frames = states[(slice(None), CROP, CROP, 0)[: states.ndim]]
    if frames.dtype != np.uint8 and not np.isin(frames, np.arange(256)).all():
        raise ValueError(f"The states in {path} must be whole grey levels from 0 to 255.")
    begins = np.r_[True, steps[1 : len(frames)] == 0]
    episode, total = begins.cumsum() - 1, np.r_[0, rewards[: len(frames)].cumsum()]
    score = total[1:] - total[:-1][begins][episode]
    return BreakoutFrames(frames.astype(np.uint8, copy=False), score, episode)
