"""A scripted player of Atari's Breakout, which reads the console's memory."""

from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

_WALL_SCORE = 432
_NOOP, _FIRE, _RIGHT, _LEFT = range(4)  # the game's minimal action set

# Addresses in memory, and positions in the units that it holds.
_PADDLE, _BALL_X, _BALL_Y = 72, 99, 101
_LEFT_WALL, _RIGHT_WALL, _PADDLE_HEIGHT = 57, 199, 177
_CENTRED = -8  # the paddle's position less the ball's, when the ball meets its middle

_AIM_SPREAD = 4.0
_SLIP_RATE = 0.02
_PATIENCE = 1000  # frames without a point, after which the ball counts as caught in a loop


def play(console: Any, random: np.random.Generator) -> Iterator[int]:
    """Play one episode on an ``ALEInterface``, and yield the score after each frame.

    The player moves to where the ball will come down, off centre by a new random amount for each
    return, and now and then makes a random move. It stops when the game is over or the wall gone.
    """
    console.reset_game()
    actions = console.getMinimalActionSet()
    seen: deque[np.ndarray] = deque(maxlen=5)
    score, idle, aim = 0, 0, 0.0
    while not console.game_over() and score < _WALL_SCORE and idle < _PATIENCE:
        seen.append(console.getRAM()[[_PADDLE, _BALL_X, _BALL_Y]].astype(int))
        if seen[-1][2] < seen[0][2]:
            aim = random.uniform(-_AIM_SPREAD, _AIM_SPREAD)
        slips = random.random() < _SLIP_RATE
        reward = console.act(actions[random.integers(4) if slips else _choose(seen, aim)])
        score, idle = score + reward, 0 if reward else idle + 1
        yield score


def _choose(seen: deque[np.ndarray], aim: float) -> int:
    paddle, x, y = seen[-1]
    if y == 0 or len(seen) < 2:
        return _FIRE
    _, dx, dy = seen[-1] - seen[0]
    if dy > 0:
        x = _bounce(x + dx / dy * max(0, _PADDLE_HEIGHT - y))
    coasting_to = paddle + 1.5 * (paddle - seen[-2][0])
    error = x + _CENTRED + aim - coasting_to
    return _NOOP if abs(error) <= 3 else _RIGHT if error > 0 else _LEFT


def _bounce(x: float) -> float:
    """Fold a position back between the side walls."""
    width = _RIGHT_WALL - _LEFT_WALL
    return _RIGHT_WALL - abs((x - _LEFT_WALL) % (2 * width) - width)
